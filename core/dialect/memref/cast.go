package memref

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var cast = opspec.Op{
	Name:       "memref.cast",
	Traits:     ir.View,
	NameResult: called("cast"),
	Verify:     opspec.Checks(keepsElements, keepsSpace, between(checkCast)),
	Eval:       OnBuffer(evalCast),
}

func checkCast(op *ir.Op, from, to *ir.Type) error {
	own, isStrided := layoutOf(from)
	switch {
	case !from.HasRank() && !to.HasRank():
		return op.Errorf("needs a rank on one side at least")
	case !ir.CompatibleShapes(from, to), isStrided && !own.mayBeThatOf(to):
		return op.Errorf("cannot cast %s to %s", from, to)
	}
	return nil
}

// evalCast holds the buffer to what the new type says, which lowered code would simply believe.
func evalCast(c *opspec.Call, b *interp.Buffer) error {
	c.Out[0] = c.In[0]
	from, to := c.Op.Operand(0).Type(), c.Op.Result(0).Type()
	if !to.HasRank() {
		return nil
	}
	fits := func(size, want int64) bool { return size == want || want == ir.Dynamic }
	if !slices.EqualFunc(b.Sizes, to.Shape(), fits) {
		return fmt.Errorf("casts a buffer of the shape %v to %s", b.Sizes, to)
	}
	actual := layout{b.Offset, slices.Clone(b.Strides)}
	for axis, size := range b.Sizes {
		if size <= 1 {
			actual.strides[axis] = ir.DynamicIndex
		}
	}
	if from.Layout() != to.Layout() && !actual.mayBeThatOf(to) {
		return fmt.Errorf("casts a buffer of the layout %s to %s", ir.Strided(b.Offset, b.Strides), to)
	}
	return nil
}

func handOn(c *opspec.Call) error { return c.Give(c.In, nil) }

var spaceCast = opspec.Op{
	Name:       "memref.memory_space_cast",
	Traits:     ir.View,
	NameResult: called("memspacecast"),
	Verify: opspec.Checks(keepsElements, between(func(op *ir.Op, from, to *ir.Type) error {
		if from.Rank() != to.Rank() || !slices.Equal(from.Shape(), to.Shape()) || from.Layout() != to.Layout() {
			return op.Errorf("may change only the memory space, but casts %s to %s", from, to)
		}
		return nil
	})),
	Eval: handOn,
}

var assumeAlignment = opspec.Op{
	Name:       "memref.assume_alignment",
	Traits:     ir.View,
	NameResult: called("assume_align"),
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		if alignment := op.Attr("alignment").Int(); alignment <= 0 || alignment&(alignment-1) != 0 {
			return op.Errorf("needs a power of two as its alignment, not %d", alignment)
		}
		return nil
	})),
	Eval: handOn,
}

var reinterpretCast = opspec.Op{
	Name:       "memref.reinterpret_cast",
	Traits:     ir.View,
	NameResult: called("reinterpret_cast"),
	Verify:     opspec.Checks(keepsElements, keepsSpace, between(checkReinterpreted)),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		lists := slicing.ListsOf(op)
		return OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
			s := lists.In(c)
			return giveView(c, b.View(s.Offsets[0], s.Sizes, s.Strides))
		}), nil
	}),
}

// giveView makes a view the result, unless its sizes are negative or beyond what a run can go through.
func giveView(c *opspec.Call, view *interp.Buffer) error {
	c.Out[0].Object = view
	return tensor.Fits(view.Sizes, 1<<62)
}

func checkReinterpreted(op *ir.Op, _, to *ir.Type) error {
	if err := slicing.CheckLists(op, 1, to.Rank()); err != nil {
		return err
	}
	s := slicing.ListsOf(op).Static()
	if !ir.CompatibleShapes(to, to.WithShape(slicing.Shape(s.Sizes)...)) {
		return op.Errorf("has sizes that are not those of %s", to)
	}
	return layout{s.Offsets[0], s.Strides}.check(op)
}

var view = opspec.Op{
	Name:       "memref.view",
	Traits:     ir.View,
	NameResult: called("view"),
	Verify: opspec.Checks(keepsSpace, hasPlainLayouts, between(func(op *ir.Op, from, _ *ir.Type) error {
		if from.Rank() != 1 || from.Elem() != ir.I8 {
			return op.Errorf("needs a memref of i8 and of rank 1, not %s", from)
		}
		return CheckDynamicSizes(op, "sizes")
	})),
	Eval: OnBuffer(func(c *opspec.Call, bytes *interp.Buffer) error {
		t := c.Op.Result(0).Type()
		element, err := interp.ElementFor(t.Elem())
		if err != nil {
			return err
		}
		sizes := Sizes(t, c.In[2:])
		return giveView(c, &interp.Buffer{
			Memory: bytes.Memory, Element: element, Base: bytes.Base + bytes.Offset + c.In[1].Int(),
			Sizes: sizes, Strides: ir.RowMajor(sizes),
		})
	}),
}
