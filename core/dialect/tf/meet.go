package tf

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
)

// Meet returns have with all that known adds to its shape and its subtype. Where they disagree, have wins.
func Meet(have, known *ir.Type) *ir.Type {
	otherRank := have.HasRank() && known.HasRank() && have.Rank() != known.Rank()
	if have == known || !have.IsTensor() || !known.IsTensor() || otherRank {
		return have
	}
	have = meetSubtypes(have, known)
	if !known.HasRank() || have.IsStatic() {
		return have
	}
	sizes := dim.List(have, known.Rank())
	for axis, size := range known.Shape() {
		if sizes[axis] == ir.Dynamic {
			sizes[axis] = size
		}
	}
	return ir.EncodedTensor(have.Elem(), sizes, have.Encoding())
}

func meetSubtypes(have, known *ir.Type) *ir.Type {
	own, other := Subtypes(have), Subtypes(known)
	if len(other) != 1 || len(own) > 1 || have.Elem().Name() != known.Elem().Name() {
		return have
	}
	subtype := other[0]
	// A list whose items are declared as bare variants says nothing about them.
	if len(own) == 1 && (own[0].HasRank() || own[0].Elem() != Variant()) {
		subtype = Meet(own[0], subtype)
	}
	return have.WithElem(ir.DialectType(have.Elem().Name(), subtype))
}
