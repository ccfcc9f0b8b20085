package cluster

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var TPUClusterFormation = pass.Pass{
	Name: "tf-tpu-cluster-formation", Class: "TPUClusterFormationPass", On: pass.Module, Run: formTPUClusters,
	Summary: "Gather the ops of each TPU computation into a cluster",
	Doc: `Ops that share a _replication_info are moved into one tf_device.cluster, which takes over the attributes
		of their TPUReplicateMetadata. With more than one replica the cluster is put in a tf_device.replicate, whose
		arguments and results take the place of TPUReplicatedInput and TPUReplicatedOutput. From here on, what runs
		on the TPU is a region and no longer a mark on scattered ops.`,
	Example: `
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", _xla_compile_device_type = "TPU", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<4xf32>) -> tensor<4xf32>
  %out:2 = "tf.TPUReplicatedOutput"(%y) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return %out#0, %out#1 : tensor<4xf32>, tensor<4xf32>
}`,
}

const (
	replicateMetadata = "tf.TPUReplicateMetadata"
	replicatedInput   = "tf.TPUReplicatedInput"
	replicatedOutput  = "tf.TPUReplicatedOutput"
	formCluster       = "form cluster"
)

func formTPUClusters(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, formCluster, "it is not directly in a block that has a TPUReplicateMetadata")
	// A constant may be shared by several clusters and the host. Each cluster gets its own copy later.
	c.Rewrite("free constants from their clusters", module)
	for _, constant := range module.Find("tf.Const") {
		constant.SetAttrs(ir.MakeAttrs(ir.Named("value", constant.Attr("value"))))
	}
	symbols := analysis.SymbolsOf(module)
	for _, fn := range funcs.In(module) {
		if fn.Body() == nil {
			continue
		}
		if fn.Region(0).Branches() {
			return fn.Errorf("has several blocks, but clusters are formed in functions of one")
		}
		if err := formInBlock(c, fn.Body(), effects.OrderIn(fn, symbols)); err != nil {
			return err
		}
		if err := removeReplicationOps(c, fn); err != nil {
			return err
		}
	}
	return nil
}

func formInBlock(c *pass.Context, block *ir.Block, order *effects.Order) error {
	metadata := map[string]*ir.Op{}
	for op := range block.Ops() {
		if !op.Is(replicateMetadata) {
			continue
		}
		name := op.Attr(tf.ReplicationAttr).Str()
		if name == "" || metadata[name] != nil {
			return op.Errorf("needs a %s that no other metadata has", tf.ReplicationAttr)
		}
		c.Rewrite("take metadata", op)
		metadata[name] = op
		op.Erase()
	}
	if len(metadata) == 0 {
		return formInRegions(c, block, order)
	}
	groups, err := groupByCluster(c, block)
	if err != nil {
		return err
	}
	for _, members := range groups {
		description := metadata[members[0].Attr(tf.ReplicationAttr).Str()]
		if description == nil {
			for _, op := range members {
				c.Decline(op, formCluster, "no TPUReplicateMetadata in its block has its %s", tf.ReplicationAttr)
			}
			continue
		}
		c.Rewrite(formCluster, members...)
		cluster := gather(members, description, order)
		cluster.SetAttrs(description.Attrs().Without("name", "num_replicas"))
		if err := replicate(c, cluster, description); err != nil {
			return err
		}
	}
	return nil
}

func formInRegions(c *pass.Context, block *ir.Block, order *effects.Order) error {
	for op := range block.Ops() {
		for _, region := range op.Regions() {
			for _, inner := range region.Blocks() {
				if err := formInBlock(c, inner, order); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func groupByCluster(c *pass.Context, block *ir.Block) (groups [][]*ir.Op, err error) {
	var names ir.Set[string]
	var kind *ir.Attr
	for op := range block.Ops() {
		if err := tf.CheckCompilationAttrs(op); err != nil {
			return nil, err
		}
		if own := op.Attr(tf.CompileDeviceAttr); own.Str() != "" {
			if kind != nil && kind != own {
				return nil, op.Errorf("is to be compiled for %s, and an earlier op of its block for %s", own.Str(), kind.Str())
			}
			kind = own
		}
		name := op.Attr(tf.ReplicationAttr).Str()
		if name == "" || op.Attr(tf.CompileDeviceAttr).Str() != "TPU" {
			c.Decline(op, formCluster, "it is not marked for a TPU computation with %s", tf.ReplicationAttr)
			continue
		}
		if names.Add(name) {
			groups = append(groups, nil)
		}
		groups[names.Index(name)] = append(groups[names.Index(name)], op)
	}
	return groups, nil
}

// gather builds the cluster where its last op was, and moves behind it the ops in between that depend on it.
func gather(members []*ir.Op, description *ir.Op, order *effects.Order) *ir.Op {
	followers := followersOf(members, order)
	cluster := move.IntoDeviceOp(ir.Before(members[len(members)-1]).From(description), device.Cluster, members)
	for op := range cluster.Region(0).Walk() {
		unmark(op)
	}
	for _, op := range slices.Backward(followers) {
		op.MoveAfter(cluster)
	}
	return cluster
}

// followersOf leaves out an op that the cluster also depends on. TensorFlow keeps such an op in front.
func followersOf(members []*ir.Op, order *effects.Order) (followers []*ir.Op) {
	block := members[0].Block()
	leads, follows := make(map[*ir.Op]bool, len(members)), make(map[*ir.Op]bool, len(members))
	for _, op := range members {
		leads[op], follows[op] = true, true
	}
	var between []*ir.Op
	for op := members[0]; op != members[len(members)-1]; op = op.Next() {
		if !leads[op] {
			between = append(between, op)
		}
	}
	for _, op := range slices.Backward(between) {
		leads[op] = slices.ContainsFunc(append(move.UsersIn(block, op), order.After(op)...), func(other *ir.Op) bool { return leads[other] })
	}
	for _, op := range between {
		producers := append(ir.Map(move.Inputs(op), (*ir.Value).Def), order.Before(op)...)
		if !leads[op] && slices.ContainsFunc(producers, func(other *ir.Op) bool { return follows[other] }) {
			follows[op], followers = true, append(followers, op)
		}
	}
	return followers
}

// removeReplicationOps removes those that a replicate has taken over, and those of a single replica.
func removeReplicationOps(c *pass.Context, fn *ir.Op) error {
	for _, op := range fn.Find(replicatedInput, replicatedOutput) {
		c.Rewrite("remove replication op", op)
		switch {
		case op.NumOperands() == op.NumResults():
			op.Replace(op.Operands()...)
		case op.Unused():
			op.Erase()
		default:
			return op.Errorf("is still used, but belongs to no replicated cluster")
		}
	}
	return nil
}
