package memref

import (
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// CheckIndexes checks that op has an index for each dimension of a memref.
func CheckIndexes(op *ir.Op, buffer *ir.Type, indexes int) error {
	if buffer.Rank() != indexes {
		return op.Errorf("needs an index for each dimension of %s, but has %d", buffer, indexes)
	}
	return nil
}

// CheckElements checks that two shaped types have one element type.
func CheckElements(op *ir.Op, a, b *ir.Type) error {
	if a.Elem() != b.Elem() {
		return op.Errorf("needs one element type, but has %s and %s", a, b)
	}
	return nil
}

// CheckDynamicSizes checks that a run of operands has one for each dynamic dimension of op's result.
func CheckDynamicSizes(op *ir.Op, slot string) error {
	t := op.Result(0).Type()
	if count := len(op.Inputs(slot)); count != slicing.Count(t.Shape(), ir.Dynamic) {
		return op.Errorf("needs a size for each dynamic dimension of %s, but has %d", t, count)
	}
	return nil
}

// between makes a check of a condition on the types of an op's first operand and of its result.
func between(check func(op *ir.Op, from, to *ir.Type) error) opspec.Check {
	return opspec.Locally(func(op *ir.Op) error { return check(op, op.Operand(0).Type(), op.Result(0).Type()) })
}

var (
	keepsElements = between(CheckElements)

	keepsSpace = between(func(op *ir.Op, from, to *ir.Type) error {
		if from.MemorySpace() != to.MemorySpace() {
			return op.Errorf("needs one memory space, but has %s and %s", from, to)
		}
		return nil
	})

	hasPlainLayouts = between(func(op *ir.Op, from, to *ir.Type) error {
		if from.Layout() != nil || to.Layout() != nil {
			return op.Errorf("needs memrefs without layouts, but has %s and %s", from, to)
		}
		return nil
	})
)

// layout is where the elements of a view lie. Any entry may be [ir.DynamicIndex].
type layout struct {
	offset  int64
	strides []int64
}

func layoutOf(t *ir.Type) (layout, bool) {
	offset, strides, isStrided := t.Strides()
	return layout{offset, strides}, isStrided
}

func mayBeEqual(a, b int64) bool { return a == b || a == ir.DynamicIndex || b == ir.DynamicIndex }

// mayBeThatOf reports whether a type of the same rank may have this layout. A dimension of 1 may have any stride.
func (l layout) mayBeThatOf(t *ir.Type) bool {
	other, isStrided := layoutOf(t)
	if !isStrided {
		return true
	}
	for axis, stride := range l.strides {
		if t.Dim(axis) != 1 && !mayBeEqual(stride, other.strides[axis]) {
			return false
		}
	}
	return mayBeEqual(l.offset, other.offset)
}

// check returns an error unless op's result may have this layout.
func (l layout) check(op *ir.Op) error {
	if t := op.Result(0).Type(); !l.mayBeThatOf(t) {
		return op.Errorf("gives the layout %s, which is not that of %s", ir.Strided(l.offset, l.strides), t)
	}
	return nil
}

// times and plus compute with offsets and strides that may not be known.
func times(a, b int64) int64 {
	if a != 0 && b != 0 && (a == ir.DynamicIndex || b == ir.DynamicIndex) {
		return ir.DynamicIndex
	}
	return a * b
}

func plus(a, b int64) int64 {
	if a == ir.DynamicIndex || b == ir.DynamicIndex {
		return ir.DynamicIndex
	}
	return a + b
}

// pick returns the entries of a list at some places.
func pick(list []int64, places []int) []int64 {
	return ir.Map(places, func(place int) int64 { return list[place] })
}
