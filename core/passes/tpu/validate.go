package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ValidateInputs = pass.Pass{
	Name: "tf-tpu-validate-inputs", Class: "TPUValidateInputsPass", On: pass.Module, Run: validateInputs,
	Summary: "Check that the graph is one that the TPU bridge can take",
	Doc: `The first pass of the bridge. Replicated and partitioned inputs and outputs must agree with their cluster's
		metadata, clusters must not feed each other directly, and shardings must name cores that exist. Mistakes are
		far easier to understand here than after clustering.`,
	Example: `
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %c0 = tf_executor.island wraps "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 2} : () -> ()
    %in, %c1 = tf_executor.island wraps "tf.TPUReplicatedInput"(%x, %x, %x) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
    %y, %c2 = tf_executor.island wraps "tf.Exp"(%in) {_tpu_replicate = "step"} : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch
  }
  return
}`,
}

// sparseCoreAttrs mark the programs that need the passes tf-embedding-*, which we do not have.
var sparseCoreAttrs = []string{"_embedding_pipelining"}

func validateInputs(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "validate", "this pass only checks, and changes nothing")
	metadata := map[string]*ir.Op{}
	for _, op := range module.Find("tf.TPUReplicateMetadata") {
		metadata[op.Attr(tf.LegacyReplicationAttr).Str()] = op
	}
	for op := range module.WalkPost() {
		if slices.ContainsFunc(sparseCoreAttrs, op.HasAttr) || op.Is(sparseCoreOps...) && clusterOf(op) != "" {
			return op.Errorf("is part of a SparseCore program. That needs the passes tf-embedding-pipelining, " +
				"tf-embedding-sequencing and tf-embedding-program-key, which Passlens does not have")
		}
		if op.Attr(tf.CompileDeviceAttr).Str() == "TPU" && !op.HasAttr(tf.LegacyReplicationAttr) {
			return op.Errorf("is to be compiled for a TPU without %s; the replicated bridge cannot do that",
				tf.LegacyReplicationAttr)
		}
		if !op.Parent().Is(executor.Island) || !tf.Owns(op) || op.Is("tf.TPUReplicateMetadata", "tf.Const", "tf.NoOp") {
			continue
		}
		if err := validateOp(op, metadata); err != nil {
			return err
		}
	}
	return nil
}

// neighbours returns the ops that make op's operands and those that use its results, looking through their islands.
func neighbours(op *ir.Op) (producers, users []*ir.Op) {
	for i := range op.NumOperands() {
		if producer := executor.Wrapped(op.Operand(i).Def()); producer != nil {
			producers = append(producers, producer)
		}
	}
	if executor.Wrapped(op.Parent()) == op {
		for _, output := range executor.Outputs(op.Parent()) {
			for use := range output.EachUse {
				if tf.Owns(use.Op) {
					users = append(users, use.Op)
				}
			}
		}
	}
	return producers, users
}

func clusterOf(op *ir.Op) string { return op.Attr(tf.LegacyReplicationAttr).Str() }

func validateOp(op *ir.Op, metadata map[string]*ir.Op) error {
	producers, users := neighbours(op)
	cluster := clusterOf(op)
	if cluster == "" {
		for _, producer := range producers {
			if producer.Is(replicatedInput) && !isPartitioning(op) &&
				!op.Is(replicatedInput, "tf.TPUReplicatedOutput") {
				return producer.Errorf("gives a value to %s, which is in no cluster", op.Name())
			}
		}
		for _, user := range users {
			if user.Is("tf.TPUReplicatedOutput") && !isPartitioning(op) {
				return user.Errorf("takes a value from %s, which is in no cluster", op.Name())
			}
		}
		return nil
	}
	for _, user := range users {
		if other := clusterOf(user); other != "" && other != cluster {
			return user.Errorf("is in the cluster %q, but takes a value from %s in %q", other, op.Name(), cluster)
		}
	}
	if metadata[cluster] == nil {
		return nil
	}
	replicas, cores := int(metadata[cluster].Attr("num_replicas").Int()), int(metadata[cluster].Attr(coresAttr).IntOr(1))
	for _, boundary := range append(producers, users...) {
		count, wanted := max(boundary.NumOperands(), boundary.NumResults()), replicas
		if isPartitioning(boundary) {
			wanted = cores
		} else if !boundary.Is(replicatedInput, "tf.TPUReplicatedOutput") {
			continue
		}
		if boundary.Attr(packedAttr).Bool() {
			wanted = 1
		}
		if count != wanted {
			return boundary.Errorf("has %d values, where a cluster of %d replicas with %d cores each needs %d", count,
				replicas, cores, wanted)
		}
	}
	return validateSharding(op, cores)
}

func validateSharding(op *ir.Op, cores int) error {
	sharding, ok := tpu.ParseSharding(op.Attr(shardingAttr).Str())
	if !ok || !op.HasAttr(shardingAttr) {
		return nil
	}
	parts := []tpu.Sharding{sharding}
	if sharding.Kind() == tpu.Tuple {
		values := op.NumResults()
		if op.Is("tf.OutfeedEnqueueTuple") {
			values = op.NumOperands()
		}
		if parts = sharding.Elements(); len(parts) != values && !op.Is("tf.InfeedDequeueTuple") {
			return op.Errorf("has %d shardings for %d values", len(parts), values)
		}
	}
	for _, part := range parts {
		if slices.ContainsFunc(part.Cores(), func(core int64) bool { return core < 0 || core >= int64(cores) }) {
			return op.Errorf("has the sharding %s, but a replica has only %d cores", part, cores)
		}
	}
	return nil
}

var sparseCoreOps = []string{
	"tf.XlaSparseCoreAdagrad", "tf.XlaSparseCoreAdagradMomentum", "tf.XlaSparseCoreAdam", "tf.XlaSparseCoreFtrl",
	"tf.XlaSparseCoreSgd", "tf.XlaSparseDenseMatmulGradWithAdagradAndCsrInput",
	"tf.XlaSparseDenseMatmulGradWithAdagradAndStaticBufferSize",
	"tf.XlaSparseDenseMatmulGradWithAdagradMomentumAndCsrInput",
	"tf.XlaSparseDenseMatmulGradWithAdagradMomentumAndStaticBufferSize",
	"tf.XlaSparseDenseMatmulGradWithAdamAndCsrInput", "tf.XlaSparseDenseMatmulGradWithAdamAndStaticBufferSize",
	"tf.XlaSparseDenseMatmulGradWithCsrInput", "tf.XlaSparseDenseMatmulGradWithFtrlAndCsrInput",
	"tf.XlaSparseDenseMatmulGradWithFtrlAndStaticBufferSize", "tf.XlaSparseDenseMatmulGradWithSgdAndCsrInput",
	"tf.XlaSparseDenseMatmulGradWithSgdAndStaticBufferSize", "tf.XlaSparseDenseMatmulWithCsrInput",
	"tf.XlaSparseDenseMatmulWithStaticBufferSize",
}
