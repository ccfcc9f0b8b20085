package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Deal works out what each member of a group gets from a collective, given the operands of each. The pairs are those of
// a collective_permute, as places in the group.
func (in *Instruction) Deal(c *opspec.Call, operands [][]*tensor.Tensor, pairs [][]int64) (
	results [][]*tensor.Tensor, err error,
) {
	defer tensor.Recover(&err)
	switch {
	case in.Name == "ragged_all_to_all":
		return raggedAllToAll(&c.Math, operands), nil
	case in.Name == "all_to_all" && in.Attrs.Get("split_dimension") == nil:
		if len(operands[0]) != len(operands) {
			const message = "needs an operand for each of the %d members of its group, but has %d"
			tensor.Failf(message, len(operands), len(operands[0]))
		}
		return transposed(operands), nil
	case len(operands[0]) != len(in.Results):
		tensor.Unsupportedf("has no kernel for %d operands and %d results", len(operands[0]), len(in.Results))
	}
	byOperand := transposed(operands)
	for i, parts := range byOperand {
		byOperand[i] = in.dealOne(c, parts, in.Results[i].Elem(), pairs)
	}
	return transposed(byOperand), nil
}

func transposed(rows [][]*tensor.Tensor) [][]*tensor.Tensor {
	if len(rows) == 0 {
		return nil
	}
	columns := make([][]*tensor.Tensor, len(rows[0]))
	for i := range columns {
		columns[i] = ir.Map(rows, func(row []*tensor.Tensor) *tensor.Tensor { return row[i] })
	}
	return columns
}

// dealOne deals out one operand, of which each member has brought a part.
func (in *Instruction) dealOne(
	c *opspec.Call, parts []*tensor.Tensor, elem *ir.Type, pairs [][]int64,
) []*tensor.Tensor {
	toAll := func(t *tensor.Tensor) []*tensor.Tensor { return slices.Repeat([]*tensor.Tensor{t}, len(parts)) }
	axis := func(name string) int64 { return in.Attrs.Get(name).Int() }
	switch in.Name {
	case "all_gather":
		return toAll(c.Concat(parts, axis("all_gather_dim")))
	case "reduce_scatter":
		return c.SplitEvenly(in.reduced(c, parts, elem), axis("scatter_dimension"), len(parts))
	case "all_to_all":
		return AllToAll(&c.Math, parts, axis("split_dimension"), axis("concat_dimension"))
	case "collective_permute":
		return Permute(parts, pairs)
	case "collective_broadcast":
		return toAll(parts[0])
	}
	return toAll(in.reduced(c, parts, elem))
}

// reduced combines tensors element by element with the instruction's computation, or without one adds them.
func (in *Instruction) reduced(c *opspec.Call, parts []*tensor.Tensor, elem *ir.Type) *tensor.Tensor {
	parts = ir.Map(parts, func(part *tensor.Tensor) *tensor.Tensor { return c.Cast(part, elem) })
	if len(in.Computations) == 0 {
		return c.Reduce(tensor.Sum, c.Stack(parts, 0), 0).Drop(0)
	}
	total := parts[0]
	pairwise := &Instruction{Op: in.Op, Name: "map", Results: ir.Types(total.Type()), Computations: in.Computations}
	combine := tensor.Must(kernels[pairwise.Name].prepare(pairwise))
	step := *c
	for _, part := range parts[1:] {
		step.In, step.Out = []opspec.Value{{Object: total}, {Object: part}}, make([]opspec.Value, 1)
		if err := combine(&step); err != nil {
			tensor.Fail(err)
		}
		total = step.Out[0].Object.(*tensor.Tensor)
	}
	return total
}

// AllToAll cuts each member's tensor into a piece for each member, who joins those that it gets.
func AllToAll(m *tensor.Math, parts []*tensor.Tensor, cutAxis, joinAxis int64) []*tensor.Tensor {
	cut := func(part *tensor.Tensor) []*tensor.Tensor { return m.SplitEvenly(part, cutAxis, len(parts)) }
	join := func(pieces []*tensor.Tensor) *tensor.Tensor { return m.Concat(pieces, joinAxis) }
	return ir.Map(transposed(ir.Map(parts, cut)), join)
}

// Permute hands the tensor of each pair's source to its target. A member that is no target gets zeros.
func Permute(parts []*tensor.Tensor, pairs [][]int64) []*tensor.Tensor {
	results := slices.Repeat([]*tensor.Tensor{tensor.Zeros(parts[0].Elem, parts[0].Shape...)}, len(parts))
	for _, pair := range pairs {
		if len(pair) != 2 || slices.Min(pair) < 0 || slices.Max(pair) >= int64(len(parts)) {
			tensor.Failf("sends between replicas %v, but there are %d", pair, len(parts))
		}
		results[pair[1]] = parts[pair[0]]
	}
	return results
}

// raggedAllToAll writes runs of rows of each member's input into the outputs of the others. Each member gets equally
// many runs from each.
func raggedAllToAll(m *tensor.Math, operands [][]*tensor.Tensor) [][]*tensor.Tensor {
	const input, output, inputOffsets, sendSizes, outputOffsets, count = 0, 1, 2, 3, 4, 6
	members := int64(len(operands))
	if len(operands[0]) != count || operands[0][sendSizes].Len()%members != 0 {
		tensor.Failf("needs %d operands, with equally many sizes for each of its %d members", count, members)
	}
	outputs := ir.Map(transposed(operands)[output], (*tensor.Tensor).Clone)
	for _, sender := range operands {
		from, sizes := sender[input], sender[sendSizes].Ints()
		sources := tensor.NeedShape(sender[inputOffsets], int64(len(sizes))).Ints()
		targets := tensor.NeedShape(sender[outputOffsets], int64(len(sizes))).Ints()
		for i, rows := range sizes {
			to := outputs[int64(i)*members/int64(len(sizes))]
			if rows == 0 {
				continue
			}
			if rows < 0 || targets[i] < 0 || targets[i]+rows > to.Dim(0) {
				tensor.Failf("sends %d rows to row %d of an output that has %d", rows, targets[i], to.Dim(0))
			}
			corner := tensor.WithDim(make([]int64, from.Rank()), 0, sources[i])
			run := tensor.NeedElem(m.Slice(from, corner, tensor.WithDim(to.Shape, 0, rows)), to.Elem)
			to.CopySpan(targets[i]*run.Len()/rows, run, 0, run.Len())
		}
	}
	return slices.Collect(slices.Chunk(outputs, 1))
}
