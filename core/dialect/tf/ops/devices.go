package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// deviceOps are those that pass tensors between replicas, cores and the host. The machine executes them.
func deviceOps(s *specs) {
	s.add("XlaReplicaId TPUCompilationResult", spec{Infer: scalar})
	s.add("TPUReplicatedInput", spec{Infer: likeAll})
	s.add("TPUReplicatedOutput", spec{Infer: like("input")})
	s.add("TPUPartitionedInput TPUPartitionedInputV2", spec{
		Verify: checks(func(q query) error { return opspec.AtLeast(1).Check(q.Op, "operands", q.NumOperands()) }),
		Infer:  infer(func(q query) *ir.Type { return partitioned(q, q.NumOperands(), dim.Times) }),
	})
	s.add("TPUPartitionedOutput TPUPartitionedOutputV2", spec{
		Infer: infer(func(q query) *ir.Type { return partitioned(q, q.NumResults(), dim.Over) }),
	})
	s.add("TPUCopyWithDynamicShape", spec{Infer: inferAll(func(q query) []*ir.Type { return q.Types("tensors") })})
	s.add("TPUAnnotateTensorsWithDynamicShape", spec{
		Verify: checks(func(q query) error {
			return opspec.Exactly(q.NumOperands()).Check(q.Op, "results", q.NumResults())
		}),
	})

	s.add("CrossReplicaSum XlaAllReduce CollectivePermute CollectiveReduceV2", spec{Infer: like("input")})
	s.add("AllToAll", spec{Infer: infer(inferAllToAll)})

	s.add("InfeedDequeue XlaRecvFromHost XlaRecv", spec{Infer: byShapeAttr})
	s.addUnregistered("OutfeedDequeue", "", spec{Infer: byShapeAttr})
	s.add("XlaHostCompute", spec{
		Infer: inferAll(func(q query) []*ir.Type { return ir.Map(q.Attr("shapes").Elems(), (*ir.Attr).Type) }),
	})
}

// partitioned scales the dimensions along which the operand inputs is cut into parts.
func partitioned(q query, parts int, scale scaling) *ir.Type {
	t := q.Type("inputs")
	if axis := q.Attr("partition_dim").Int(); !q.HasAttr("partition_dims") && axis >= 0 {
		return dim.With(t, axis, scale(t.Dim(int(axis)), int64(parts)))
	}
	for axis, count := range q.Attr("partition_dims").Ints() {
		t = dim.With(t, int64(axis), scale(t.Dim(axis), count))
	}
	return t
}

func inferAllToAll(q query) *ir.Type {
	t, count := q.Type("input"), q.Attr("split_count").Int()
	join, cut := q.Attr("concat_dimension").Int(), q.Attr("split_dimension").Int()
	joined := dim.With(t, join, dim.Times(t.Dim(int(join)), count))
	return dim.With(joined, cut, dim.Over(joined.Dim(int(cut)), count))
}
