package tensor

import "github.com/passlens/passlens/core/ir"

// NewTuple returns a value that holds other values. Its Elem is its whole type, and it has no elements of its own.
func NewTuple(parts ...*Tensor) *Tensor {
	return &Tensor{Elem: ir.Tuple(ir.Map(parts, (*Tensor).Type)...), Parts: parts}
}

// IsTuple reports whether t was made by NewTuple.
func (t *Tensor) IsTuple() bool { return t.Elem.Kind() == ir.TupleKind }

// Leaves returns the values with each tuple, however deep, replaced by what it holds.
func Leaves(values ...*Tensor) (leaves []*Tensor) {
	for _, value := range values {
		if value.IsTuple() {
			leaves = append(leaves, Leaves(value.Parts...)...)
		} else {
			leaves = append(leaves, value)
		}
	}
	return leaves
}
