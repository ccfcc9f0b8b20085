package ops

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func slicingOps(s *specs) {
	s.add("Slice", spec{
		Verify: checks(tensorop.Rank("begin size", 1), checkSlice),
		Infer:  infer(inferSlice),
		Eval:   eval(Slice),
		Cost:   tensorop.Picks,
	})
	s.add("StridedSlice", spec{
		Verify:     checks(checkSubscript),
		InferNeeds: "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask",
		Infer:      infer(inferStridedSlice),
		Fold:       fold(foldSliceOfShape),
		Eval:       eval(func(c *call) *tensor.Tensor { return c.StridedSlice(c.Input("input"), Subscript(c)) }),
		Cost:       tensorop.Picks,
	})
	s.add("StridedSliceGrad", spec{Infer: spelledBy("shape"), Eval: eval(func(c *call) *tensor.Tensor {
		dy := c.Input("dy")
		return c.UpdateStrided(c.Zeros(dy.Elem, c.Ints("shape")...), Subscript(c), dy)
	})})
	s.add("TensorStridedSliceUpdate", spec{Infer: like("input"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.UpdateStrided(c.Input("input"), Subscript(c), c.Input("value"))
	})})
	s.add("InplaceAdd InplaceUpdate", spec{Infer: like("x")})
}

func checkSlice(q query) error {
	t, begin, size := q.Type("input"), q.Type("begin"), q.Type("size")
	if !begin.IsStatic() || !size.IsStatic() {
		return nil
	}
	if begin.NumElements() != size.NumElements() {
		return q.Errorf("needs begin and size of one length, but has %s and %s", begin, size)
	}
	if err := cmp.Or(q.NeedOneEach("begin", t), q.NeedResults(dim.OfRank(t.Rank()))); err != nil {
		return err
	}
	if q.Constant("begin") == nil {
		return nil
	}
	sizes, known := q.Ints("size")
	if err := tensorop.SlicesWithin(q); err != nil || !known {
		return err
	}
	return q.NeedResults(dim.Join(sizes))
}

func inferSlice(q query) *ir.Type {
	t := q.Type("input")
	sizes, known := q.Ints("size")
	if !known {
		return meetAll(q.AsShape("size"), dim.OfRank(t.Rank()))
	}
	corner, _ := q.Ints("begin")
	for axis, size := range sizes {
		if size == -1 && axis < len(corner) && t.Dim(axis) != ir.Dynamic {
			sizes[axis] = t.Dim(axis) - corner[axis]
		}
	}
	return dim.Join(sizes)
}

// Slice takes the block of the operand input that begin and size give.
func Slice(c *tensorop.Call) *tensor.Tensor {
	return c.Slice(c.Input("input"), c.Ints("begin"), c.Ints("size"))
}

func subscriptOf(op *ir.Op, begin, end, strides []int64) tensor.Subscript {
	return tensor.Subscript{
		Begin: begin, End: end, Strides: strides,
		OpenBegin: op.Attr("begin_mask").Int(),
		OpenEnd:   op.Attr("end_mask").Int(),
		Ellipsis:  op.Attr("ellipsis_mask").Int(),
		NewAxis:   op.Attr("new_axis_mask").Int(),
		Shrink:    op.Attr("shrink_axis_mask").Int(),
	}
}

// Subscript reads the operands begin, end and strides, and their masks.
func Subscript(c *tensorop.Call) tensor.Subscript {
	return subscriptOf(c.Op, c.Ints("begin"), c.Ints("end"), c.Ints("strides"))
}

// knownSubscript is false unless the bounds and the strides are all known.
func knownSubscript(q query) (tensor.Subscript, bool) {
	begin, knownBegin := q.Ints("begin")
	end, knownEnd := q.Ints("end")
	strides, knownStrides := q.Ints("strides")
	return subscriptOf(q.Op, begin, end, strides), knownBegin && knownEnd && knownStrides
}

func checkSubscript(q query) error {
	var first *ir.Type
	for _, t := range ir.Types(q.Type("begin"), q.Type("end"), q.Type("strides")) {
		if !t.IsStatic() {
			continue
		}
		first = cmp.Or(first, t)
		if t.Rank() != 1 || dim.Clash(first, t) {
			return q.Errorf("needs begin, end and strides as vectors of one length, but one is %s", t)
		}
	}
	sub, _ := knownSubscript(q)
	switch {
	case slices.Contains(sub.Strides, 0):
		return q.Errorf("has the strides %v, of which none may be 0", sub.Strides)
	case bits.OnesCount32(uint32(sub.Ellipsis)) > 1:
		return q.Errorf("has more than one ellipsis")
	}
	return nil
}

func inferStridedSlice(q query) *ir.Type {
	t := q.Type("input")
	if _, knownStrides := q.Ints("strides"); !knownStrides || !t.HasRank() {
		return nil
	}
	sub, known := knownSubscript(q)
	if !known {
		return shapeWithoutBounds(sub, t.Shape())
	}
	slicing, err := sub.Resolve(t.Shape())
	if err != nil {
		return nil
	}
	return dim.Join(slicing.Shape)
}

// shapeWithoutBounds knows only the dimensions that the masks take whole: they are the same for any two guesses.
func shapeWithoutBounds(sub tensor.Subscript, shape []int64) *ir.Type {
	sub.OpenBegin &= sub.OpenEnd
	sub.OpenEnd = sub.OpenBegin
	guess := func(length int64) []int64 {
		sub.Begin, sub.End = nil, nil
		for _, step := range sub.Strides {
			direction := int64(cmp.Compare(step, 0))
			first := min(direction, 0)
			sub.Begin = append(sub.Begin, first)
			sub.End = append(sub.End, first+direction*length)
		}
		slicing, _ := sub.Resolve(shape)
		return slicing.Shape
	}
	none, all := guess(0), guess(1<<40)
	for axis := range none {
		if none[axis] != all[axis] {
			none[axis] = ir.Dynamic
		}
	}
	return dim.Join(none)
}

// foldSliceOfShape folds a slice of a tf.Shape that takes only known dimensions.
func foldSliceOfShape(q query) (opspec.Folded, error) {
	shape := q.Value("input").Def()
	if !shape.Is("tf.Shape") || !shape.Input("input").Type().HasRank() {
		return tensorop.Decline("the operand is not the shape of a tensor of known rank")
	}
	sub, known := knownSubscript(q)
	if !known || len(sub.Begin) != 1 {
		return tensorop.Decline(tensorop.NotConstant)
	}
	if sub.Ellipsis != 0 || sub.NewAxis != 0 {
		return tensorop.Decline("the slice has an ellipsis or a new axis")
	}
	sizes := tensor.Vector(ir.I64, shape.Input("input").Type().Shape()...)
	taken, err := tensor.Try(func() *tensor.Tensor { return new(tensor.Math).StridedSlice(sizes, sub) })
	if err != nil {
		return tensorop.Decline("the slice is out of bounds")
	}
	t := q.Out()
	if !t.IsStatic() {
		t = t.WithShape(taken.Shape...)
	}
	if slices.Contains(taken.Ints(), ir.Dynamic) || t.NumElements() != taken.Len() {
		return tensorop.Decline(tensorop.NotStatic)
	}
	return tensorop.ToConstant(ir.Dense(t, taken.Ints()...))
}
