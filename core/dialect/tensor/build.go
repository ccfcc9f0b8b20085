package tensors

import (
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// Cast returns a tensor as one of a type, for which it builds a cast if that is another.
func Cast(b ir.Builder, v *ir.Value, to *ir.Type) *ir.Value {
	if v.Type() == to {
		return v
	}
	return b.Value("tensor.cast", ir.Values(v), to)
}

// Retype gives a result another type, and its users a cast back to the old one.
func Retype(result *ir.Value, to *ir.Type) {
	old := result.Type()
	if old == to {
		return
	}
	result.SetType(to)
	back := Cast(ir.After(result.Def()), result, old)
	result.ReplaceUsesExcept(back, back.Def())
}

// Empty builds a tensor of some sizes that has no contents yet. Its elements and encoding are those of a type.
func Empty(b ir.Builder, like *ir.Type, sizes []slicing.Entry) *ir.Value {
	values, _ := slicing.Split(sizes)
	return b.Value("tensor.empty", values, ir.EncodedTensor(like.Elem(), slicing.ShapeOf(sizes), like.Encoding()))
}
