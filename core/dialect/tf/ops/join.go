package ops

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// joiningOps are those that put tensors together, or take one apart.
func joiningOps(s *specs) {
	s.add("Concat", concatenation("concat_dim"))
	s.add("ConcatV2", concatenation("axis"))
	s.add("Pack", spec{
		Verify:     checks(checkPack),
		InferNeeds: "axis",
		Infer:      infer(inferPack),
		Fold:       fold(foldRepackedShape),
		Eval:       eval(func(c *call) *tensor.Tensor { return c.Stack(c.Inputs("values"), c.Attr("axis").Int()) }),
	})
	s.add("Unpack", spec{
		Verify:     checks(tensorop.Unpacks("value")),
		InferNeeds: "axis",
		Infer:      infer(func(q query) *ir.Type { return dim.Remove(q.Type("value"), q.Attr("axis").Int()) }),
		Eval: evalAll(func(c *call) []*tensor.Tensor {
			return c.Unstack(c.Input("value"), c.Attr("axis").Int())
		}),
	})
	s.add("Split", spec{
		Verify: checks(tensorop.Rank("split_dim", 0), tensorop.RankAtLeast("value", 1), tensorop.SplitsEvenly),
		Infer:  infer(inferSplit),
		Eval:   evalAll(Split),
	})
	s.add("SplitV", spec{
		Verify: checks(tensorop.RankAtLeast("value", 1), tensorop.SplitsBySizes),
		Infer:  inferAll(inferSplitV),
		Eval:   evalAll(SplitV),
	})
}

func concatenation(axis string) spec {
	return spec{
		Verify: checks(tensorop.RankWithin(axis, 0, 1), func(q query) error { return needAlike(q, 1) }),
		Infer:  infer(func(q query) *ir.Type { return inferConcat(q, axis) }),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Concat(c.Inputs("values"), c.Int(axis)) }),
	}
}

// needAlike returns an error unless the operands values have one rank, and differ in at most so many dimensions.
func needAlike(q query, allowed int) error {
	var all *ir.Type
	var differing ir.Set[int]
	for _, t := range q.Types("values") {
		all = meetAll(all, t)
		if t.HasRank() && t.Rank() != all.Rank() {
			return q.Errorf("needs values of one rank, but has %s and %s", all, t)
		}
		for axis, size := range t.Shape() {
			if dim.Differ(size, all.Dim(axis)) {
				differing.Add(axis)
			}
		}
		if differing.Len() > allowed {
			return q.Errorf("cannot join %s and %s: the values differ in the dimensions %v", all, t, differing.Items())
		}
	}
	return nil
}

func inferConcat(q query, axisOperand string) *ir.Type {
	parts := q.Types("values")
	axis, known := q.Int(axisOperand)
	if !known {
		return dim.OfRank(slices.Max(append(ir.Map(parts, (*ir.Type).Rank), -1)))
	}
	var size int64
	var all *ir.Type
	for _, part := range parts {
		all = meetAll(all, dim.With(part, axis, ir.Dynamic))
		size = dim.Plus(size, part.Dim(int(axis)))
	}
	return dim.With(all, axis, size)
}

func checkPack(q query) error {
	all := meetAll(q.Types("values")...)
	if !all.HasRank() {
		return nil
	}
	return cmp.Or(needAlike(q, 0), q.NeedAxis(q.Attr("axis").Int(), all.Rank()+1))
}

func inferPack(q query) *ir.Type {
	parts := q.Types("values")
	return dim.Insert(meetAll(parts...), q.Attr("axis").Int(), int64(len(parts)))
}

// foldRepackedShape folds pack(shape(x)[0], d1, d2, ...) to shape(x), where those are the other dimensions of x.
func foldRepackedShape(q query) (opspec.Folded, error) {
	const other = "the operands are not the first dimension of a tensor's shape and then its other, known ones"
	parts := q.Inputs("values")
	slice := parts[0].Def()
	if len(parts) < 2 || q.Attr("axis").Int() != 0 || !takesFirstElement(slice) {
		return tensorop.Decline(other)
	}
	shape := slice.Input("input")
	if !shape.Def().Is("tf.Shape") {
		return tensorop.Decline(other)
	}
	t := shape.Def().Input("input").Type()
	if t.Rank() != len(parts) || t.Dim(0) != ir.Dynamic {
		return tensorop.Decline(other)
	}
	spells := func(a *ir.Attr, size int64) bool { return size >= 0 && a.Len() == 1 && a.IntAt(0) == size }
	if !slices.EqualFunc(q.Constants("values")[1:], t.Shape()[1:], spells) {
		return tensorop.Decline(other)
	}
	return tensorop.ToValue(shape)
}

// takesFirstElement reports whether op is x[0].
func takesFirstElement(op *ir.Op) bool {
	if !op.Is("tf.StridedSlice") {
		return false
	}
	sub, known := knownSubscript(tensorop.Look(op))
	isPlain := sub.OpenBegin|sub.OpenEnd|sub.Ellipsis|sub.NewAxis == 0 && sub.Shrink == 1
	bounds := slices.Concat(sub.Begin, sub.End, sub.Strides)
	return known && isPlain && slices.Equal(bounds, []int64{0, 1, 1})
}

func inferSplit(q query) *ir.Type {
	t := q.Type("value")
	axis, known := q.Int("split_dim")
	if !known {
		return dim.OfRank(t.Rank())
	}
	return dim.With(t, axis, dim.Over(t.Dim(int(axis)), int64(q.NumResults())))
}

// Split cuts the operand value along split_dim into equal parts.
func Split(c *tensorop.Call) []*tensor.Tensor {
	return c.SplitEvenly(c.Input("value"), c.Int("split_dim"), len(c.Results))
}

func inferSplitV(q query) []*ir.Type {
	t := q.Type("value")
	axis, known := q.Int("split_dim")
	if !known {
		return q.ForAll(dim.OfRank(t.Rank()))
	}
	sizes, known := q.Ints("size_splits")
	if !known {
		return q.ForAll(dim.With(t, axis, ir.Dynamic))
	}
	open, rest := slices.Index(sizes, -1), t.Dim(int(axis))
	if open >= 0 && rest != ir.Dynamic {
		for _, size := range sizes {
			rest -= max(size, 0)
		}
		sizes[open] = rest
	}
	return ir.Map(sizes, func(size int64) *ir.Type { return dim.With(t, axis, size) })
}

// SplitV cuts the operand value along split_dim into parts of size_splits.
func SplitV(c *tensorop.Call) []*tensor.Tensor {
	return c.Split(c.Input("value"), c.Int("split_dim"), c.Ints("size_splits"))
}
