package cluster

import (
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const (
	partitionedInput  = "tf.TPUPartitionedInputV2"
	partitionedOutput = "tf.TPUPartitionedOutputV2"
)

// replicate puts a cluster of several replicas in a tf_device.replicate.
func replicate(c *pass.Context, cluster, metadata *ir.Op) error {
	replicas, cores := int(metadata.Attr("num_replicas").Int()), int(metadata.Attr("num_cores_per_replica").IntOr(1))
	if replicas < 1 {
		return cluster.Errorf("needs num_replicas of at least 1")
	}
	c.Rewrite("replicate cluster", cluster)
	if err := exposePartitions(cluster, replicas, cores); err != nil || replicas == 1 {
		return err
	}
	inputs, err := replicatedInputsOf(cluster, replicas, cores)
	if err != nil {
		return err
	}
	var replicated, packed []device.Input
	var mirrored []int
	for i, input := range inputs {
		if one := (device.Input{Values: input.Operands(), Type: input.Input("inputs").Type()}); input.Attr("is_packed").Bool() {
			packed = append(packed, one)
		} else {
			replicated = append(replicated, one)
		}
		if input.Attr("is_mirrored_variable").Bool() {
			mirrored = append(mirrored, i)
		}
	}
	op := device.NewReplicate(ir.Before(cluster), replicas, nil, replicated, packed, nil)
	if len(mirrored) > 0 {
		op.SetAttr(tf.MirroredAttr, ir.IntArray(mirrored...))
	}
	for i, input := range inputs {
		for _, use := range input.Result(0).Uses() {
			if use.Op.Is(partitionedInput) && use.Op.Block() != op.Body() {
				op.Body().Append(use.Op)
			}
			if use.Op.Is(partitionedInput) || cluster.Contains(use.Op) {
				use.Set(op.Body().Arg(i))
			}
		}
	}
	op.Body().Append(cluster)
	return returnReplicated(op, cluster)
}

// replicatedInputsOf returns the TPUReplicatedInputs that feed a cluster, the packed ones last.
func replicatedInputsOf(cluster *ir.Op, replicas, cores int) ([]*ir.Op, error) {
	var found ir.Set[*ir.Op]
	for _, value := range ir.Captures(cluster.Region(0)) {
		sources := ir.Values(value)
		if def := value.Def(); def.Is(partitionedInput) {
			if sources = def.Operands(); len(sources) != cores {
				return nil, def.Errorf("needs an operand for each of %d cores, but has %d", cores, len(sources))
			}
		}
		for _, source := range sources {
			if source.Def().Is(replicatedInput) {
				found.Add(source.Def())
			}
		}
	}
	var replicated, packed []*ir.Op
	for _, input := range found.Items() {
		switch isPacked := input.Attr("is_packed").Bool(); {
		case isPacked && input.NumOperands() == 1:
			packed = append(packed, input)
		case !isPacked && input.NumOperands() == replicas:
			replicated = append(replicated, input)
		default:
			return nil, input.Errorf("needs an operand for each of %d replicas, or one if it is packed, but has %d", replicas, input.NumOperands())
		}
	}
	return append(replicated, packed...), nil
}

// returnReplicated gives the replicate its results, and hands them to the users of the cluster's.
func returnReplicated(op, cluster *ir.Op) error {
	replicas := device.Replicas(op)
	var returned []*ir.Value
	give := func(value *ir.Value) (perReplica []*ir.Value) {
		returned = append(returned, value)
		for range replicas {
			perReplica = append(perReplica, op.AddResult(value.Type()))
		}
		return perReplica
	}
	for _, result := range cluster.Results() {
		uses := result.Uses()
		if partitions := partitionsOf(result); partitions != nil {
			inner := ir.AtEnd(op.Body()).Clone(partitions[0], ir.Mapping{partitions[0].Input("inputs"): result})
			for core, shard := range inner.Results() {
				for replica, value := range give(shard) {
					partitions[replica].Result(core).ReplaceUses(value)
				}
			}
			for _, partition := range partitions {
				partition.Erase()
			}
			continue
		}
		perReplica := give(result)
		for _, use := range uses {
			if !use.Op.Is(replicatedOutput) {
				use.Set(perReplica[0])
			} else if use.Op.NumResults() != replicas {
				return use.Op.Errorf("needs a result for each of %d replicas, but has %d", replicas, use.Op.NumResults())
			} else {
				use.Op.ReplaceUses(perReplica...)
			}
		}
	}
	device.EndWith(op.Body(), returned...)
	return nil
}

// partitionsOf returns the ops that split a result among the cores, in the order of the replicas that have one.
func partitionsOf(result *ir.Value) (partitions []*ir.Op) {
	output := soleUser(result, replicatedOutput)
	if output == nil {
		return nil
	}
	for _, perReplica := range output.Results() {
		if partition := soleUser(perReplica, partitionedOutput); partition != nil {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

// soleUser returns the op of some name that a value reaches through identities alone and without a fork, or nil.
func soleUser(value *ir.Value, name string) *ir.Op {
	for value.HasOneUse() && value.OnlyUser().Is("tf.Identity") {
		value = value.OnlyUser().Result(0)
	}
	if !value.HasOneUse() || !value.OnlyUser().Is(name) {
		return nil
	}
	return value.OnlyUser()
}

// exposePartitions checks that all replicas split a result or none does, and removes the identities on the way.
func exposePartitions(cluster *ir.Op, replicas, cores int) error {
	for _, result := range cluster.Results() {
		partitions := partitionsOf(result)
		for _, partition := range partitions {
			if len(partitions) != replicas {
				return partition.Errorf("must split a result in all %d replicas or in none", replicas)
			}
			if replicas > 1 && partition.NumResults() != cores {
				return partition.Errorf("needs a result for each of %d cores, but has %d", cores, partition.NumResults())
			}
			for partition.Input("inputs").Def().Is("tf.Identity") {
				identity := partition.Input("inputs").Def()
				identity.Replace(identity.Input("input"))
			}
		}
	}
	return nil
}
