// Package cluster has the passes that gather the ops to be compiled into clusters, and turn those into functions.
package cluster

import (
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var CanonicalizeCompileAndReplicateAttributes = pass.Pass{
	Name: "tf-canonicalize-compile-and-replicate-attributes", Class: "CanonicalizeCompileAndReplicateAttributesPass",
	On: funcs.Func, Run: modernizeAttributes,
	Summary: "Spell compilation and replication in one way",
	Doc: `Python marks ops with _tpu_replicate, which means both "compile" and "replicate", or with _XlaMustCompile.
		This pass turns them into _replication_info and _xla_compile_device_type, the only two that later passes read.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Relu"(%x) {_tpu_replicate = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

var ConvertToLegacyCompileAndReplicateAttributes = pass.Pass{
	Name: "tf-convert-to-legacy-compile-and-replicate-attributes", Class: "ConvertToLegacyCompileAndReplicateAttributesPass",
	On: funcs.Func, Run: restoreLegacyAttributes,
	Summary: "Spell replication as _tpu_replicate again",
	Doc: `Turns _replication_info with _xla_compile_device_type back into _tpu_replicate, for the older bridge that
		works on GraphDefs and knows only that.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

var TPUCleanupClusterAttributes = pass.Pass{
	Name: "tf-tpu-cleanup-cluster-attributes", Class: "TPUCleanupClusterAttributesPass",
	On: pass.Module, Run: cleanUpAttributes,
	Roots:   []string{"tf_device.cluster"},
	Summary: "Drop cluster marks and devices from ops inside clusters",
	Doc: `Ops that inlining brings into a cluster still carry their own cluster name, colocation and device. The
		cluster now says all that, so they go; only an assignment to a logical core stays.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf_device.cluster"() ({
    %1 = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU", device = "/device:TPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %1 : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

func modernizeAttributes(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "modernize attributes", "it has neither _tpu_replicate nor _XlaMustCompile")
	tpu := ir.String("TPU")
	for op := range fn.Walk() {
		if name := op.Attr(tf.LegacyReplicationAttr); name != nil {
			c.Rewrite("split _tpu_replicate", op)
			op.RemoveAttr(tf.LegacyReplicationAttr)
			op.SetAttr(tf.ReplicationAttr, name)
			op.SetAttr(tf.CompileDeviceAttr, tpu)
		}
		if must := op.Attr(tf.MustCompileAttr); must != nil {
			c.Rewrite("replace _XlaMustCompile", op)
			if op.RemoveAttr(tf.MustCompileAttr); !must.Bool() || op.HasAttr(tf.CompileDeviceAttr) {
				continue
			}
			name, ok := tf.ParseDevice(tf.Device(op))
			if !ok {
				return op.Errorf("must be compiled, but its device %q is no device name", tf.Device(op))
			}
			op.SetAttr(tf.CompileDeviceAttr, ir.String(name.Type))
		}
	}
	return nil
}

func restoreLegacyAttributes(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "restore _tpu_replicate", "it has no _replication_info")
	for op := range fn.WalkPost() {
		if err := tf.CheckCompilationAttrs(op); err != nil {
			return err
		}
		if name := op.Attr(tf.ReplicationAttr); name != nil {
			c.Rewrite("restore _tpu_replicate", op)
			op.SetAttrs(op.Attrs().Without(tf.ReplicationAttr, tf.CompileDeviceAttr).With(tf.LegacyReplicationAttr, name))
		}
	}
	return nil
}

func cleanUpAttributes(c *pass.Context, module *ir.Op) error {
	for _, cluster := range module.Find(device.Cluster) {
		c.Otherwise(cluster, "clean up cluster", "nothing in it has an attribute that the cluster makes needless")
		c.Rewrite("clean up cluster", cluster)
		for op := range cluster.Region(0).Walk() {
			if !op.Is(device.Cluster) {
				unmark(op)
				op.RemoveAttr("_class")
			}
		}
	}
	return nil
}

// unmark removes from an op in a cluster what the cluster now says for it.
func unmark(op *ir.Op) {
	if op.Is(device.Launch) || tf.DeviceType(tf.Device(op)) == tf.ReplicatedCoreType {
		op.RemoveAttr(tf.ReplicationAttr, tf.CompileDeviceAttr)
	} else {
		op.RemoveAttr(tf.ReplicationAttr, tf.CompileDeviceAttr, tf.DeviceAttr)
	}
}
