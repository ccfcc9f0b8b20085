package slicing

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Entry is one of a mixed list: a number, or else the value that gives it.
type Entry struct {
	Value  *ir.Value
	Number int64
}

// Number returns the entry that is a number.
func Number(n int64) Entry { return Entry{Number: n} }

// Given returns the entry that a value gives, even if that is a constant.
func Given(v *ir.Value) Entry { return Entry{Value: v} }

// Known returns the number that an entry is, or is a constant of.
func (e Entry) Known() (int64, bool) {
	if e.Value == nil {
		return e.Number, true
	}
	constant := opspec.Constant(e.Value)
	return constant.Int(), constant.Kind() == ir.IntAttr
}

// Is reports whether an entry is known to be a number.
func (e Entry) Is(n int64) bool {
	own, isKnown := e.Known()
	return isKnown && own == n
}

// Folded returns a number in place of a constant.
func (e Entry) Folded() Entry {
	if n, isKnown := e.Known(); isKnown {
		return Number(n)
	}
	return e
}

// Equal reports whether two entries are known to be the same.
func (e Entry) Equal(other Entry) bool { return e.Folded() == other.Folded() }

// In returns the entry as a value, for which it may have to build a constant.
func (e Entry) In(b ir.Builder) *ir.Value {
	if e.Value != nil {
		return e.Value
	}
	return Index(b, e.Number)
}

// Entries returns the list that a run of op's operands and an attribute make together.
func Entries(op *ir.Op, values, static string) []Entry {
	return Mix(op.Attr(static).Ints(), Dynamic, op.Inputs(values))
}

// Mix returns a list of numbers, with the next of some values in place of each that is the marker.
func Mix(numbers []int64, marker int64, values []*ir.Value) []Entry {
	entries := ir.Map(numbers, Number)
	for i, n := range numbers {
		if n == marker && len(values) > 0 {
			entries[i], values = Given(values[0]), values[1:]
		}
	}
	return entries
}

// Split returns the operands and the static list that stand for some entries.
func Split(entries []Entry) (values []*ir.Value, static []int64) {
	for _, e := range entries {
		if e.Value == nil {
			static = append(static, e.Number)
		} else {
			values, static = append(values, e.Value), append(static, Dynamic)
		}
	}
	return values, static
}

// ShapeOf returns the shape that has some sizes.
func ShapeOf(sizes []Entry) []int64 {
	_, static := Split(sizes)
	return Shape(static)
}

// ElementAt returns one of some dense elements, or nil unless the indexes are known and in bounds or do not matter.
func ElementAt(elements *ir.Attr, indexes []Entry) *ir.Attr {
	if elements.Kind() != ir.DenseAttr {
		return nil
	}
	if elements.IsSplat() {
		return elements.At(0)
	}
	position, isKnown := Position(elements.Type().Shape(), indexes)
	if !isKnown {
		return nil
	}
	return elements.At(position)
}

// Position returns the place of an element in the row-major order of a shape, if its indexes are known and in bounds.
func Position(shape []int64, indexes []Entry) (position int, isKnown bool) {
	for axis, entry := range indexes {
		index, isKnown := entry.Known()
		if !isKnown || index < 0 || index >= shape[axis] {
			return 0, false
		}
		position = position*int(shape[axis]) + int(index)
	}
	return position, true
}

// Refines reports whether one ranked type has each size that another has, and perhaps more.
func Refines(t, other *ir.Type) bool {
	knows := func(size, others int64) bool { return size == others || others == ir.Dynamic }
	return t.HasRank() && other.HasRank() && slices.EqualFunc(t.Shape(), other.Shape(), knows)
}

// FoldSizes returns sizes with numbers in place of the constants that a type can have.
func FoldSizes(sizes []Entry) []Entry {
	return ir.Map(sizes, func(size Entry) Entry {
		if folded := size.Folded(); folded.Number >= 0 {
			return folded
		}
		return size
	})
}

// AsksBeyondRank is the trap of an op that asks its first operand for the size of a dimension.
func AsksBeyondRank(op *ir.Op) string {
	axis, isKnown := Given(op.Operand(1)).Known()
	if t := op.Operand(0).Type(); !isKnown || !t.HasRank() || axis < 0 || axis >= int64(t.Rank()) {
		return "may ask for a dimension that is not there"
	}
	return ""
}
