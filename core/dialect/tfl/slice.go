package tfl

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/tensor"
)

// slicingOps are those that take a block out of a tensor, or put one into a larger.
func slicingOps(s *specs) {
	s.add("slice", spec{
		Verify: checks(checkSlice),
		Fold:   computes(sameStaticType),
		Eval:   eval(ops.Slice),
		Cost:   tensorop.Picks,
	})
	s.add("strided_slice", spec{
		Fold: folds(operandIf("input", takesAll)),
		Eval: eval(stridedSlice),
		Cost: tensorop.Picks,
	})
	s.add("dynamic_update_slice", spec{Fold: computes(), Eval: eval(func(c *call) *tensor.Tensor {
		return c.UpdateWithin(c.Input("operand"), c.Input("update"), c.Ints("start_indices"))
	})})
	s.add("pad", spec{Fold: folds(sameStaticType), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Pad(c.Input("input"), margins(c, "padding"), nil)
	})})
	s.add("padv2", spec{Fold: folds(sameStaticType), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Pad(c.Input("input"), margins(c, "padding"), c.Input("constant_values"))
	})})
	s.add("dilate", spec{Eval: eval(dilate)})
	s.add("mirror_pad", spec{Eval: eval(func(c *call) *tensor.Tensor {
		withEdge := c.Attr("mode").String() != "#tfl<mirror_pad_attr REFLECT>"
		return c.MirrorPad(c.Input("input"), margins(c, "pad"), withEdge)
	})})
}

func checkSlice(q query) error {
	t := q.Type("input")
	if !t.IsStatic() || !q.Type("begin").IsStatic() || !q.Type("size").IsStatic() {
		return nil
	}
	return cmp.Or(q.NeedOneEach("begin", t), q.NeedOneEach("size", t), tensorop.SlicesWithin(q))
}

func takesAll(q query) bool {
	for _, mask := range []string{"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"} {
		if q.Attr(mask).Int() != 0 {
			return false
		}
	}
	t := q.Type("input")
	end, _ := q.Ints("end")
	fromStart := tensorop.IsSplatOf(q.Constant("begin"), 0) && tensorop.IsSplatOf(q.Constant("strides"), 1)
	return fromStart && t.IsStatic() && slices.Equal(end, t.Shape())
}

func stridedSlice(c *call) *tensor.Tensor {
	sub := ops.Subscript(c)
	if c.Flag("offset") {
		for i := range sub.End {
			sub.End[i] += sub.Begin[i]
		}
	}
	return c.StridedSlice(c.Input("input"), sub)
}

func dilate(c *call) *tensor.Tensor {
	x, steps := c.Input("input"), c.Ints("dilations")
	shape := slices.Clone(x.Shape)
	for axis, size := range shape {
		if steps[axis] < 1 {
			tensor.Failf("needs dilations of at least 1, but got %v", steps)
		}
		shape[axis] = max(0, (size-1)*steps[axis]+1)
	}
	result := c.Broadcast(c.Scalar("padding_value"), shape).Clone()
	result.Paste(tensor.Box{Offsets: make([]int64, len(shape)), Sizes: x.Shape, Strides: steps}, x)
	return result
}

func margins(c *call, name string) []tensor.Margin {
	return tensor.Margins(c.Input(name), c.Input("input").Rank())
}
