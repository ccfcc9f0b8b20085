package slicing

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Index builds a constant of type index.
func Index(b ir.Builder, n int64) *ir.Value {
	return b.Value("arith.constant", nil, ir.Index, ir.Named("value", ir.Int(ir.Index, n)))
}

// OrFolded returns the result of a new op, or else erases the op and returns what it folds to.
func OrFolded(result *ir.Value) *ir.Value {
	op := result.Def()
	folded, err := opspec.Fold(op)
	if err != nil || len(folded) == 0 {
		return result
	}
	value := folded[0].Value
	if value == nil {
		value = opspec.Materialize(op.Dialect(), ir.Before(op), folded[0].Attr, result.Type()).Result(0)
	}
	if value == nil {
		return result
	}
	op.Erase()
	return value
}

// Dim builds the op that asks a tensor or a memref for the size of a dimension.
func Dim(b ir.Builder, of *ir.Value, axis int) *ir.Value {
	name := "tensor.dim"
	if of.Type().IsMemRef() {
		name = "memref.dim"
	}
	return b.Value(name, ir.Values(of, Index(b, int64(axis))), ir.Index)
}

// Size returns that of a dimension of a tensor or a memref. It builds only what it has to.
func Size(b ir.Builder, of *ir.Value, axis int) Entry {
	if size := of.Type().Dim(axis); size != ir.Dynamic {
		return Number(size)
	}
	return Given(OrFolded(Dim(b, of, axis)))
}

// Sizes is [Size] for each dimension.
func Sizes(b ir.Builder, of *ir.Value) (sizes []Entry) {
	for axis := range of.Type().Rank() {
		sizes = append(sizes, Size(b, of, axis))
	}
	return sizes
}

// DynamicDims builds a [Dim] for each dynamic dimension.
func DynamicDims(b ir.Builder, of *ir.Value) (sizes []*ir.Value) {
	for axis, size := range of.Type().Shape() {
		if size == ir.Dynamic {
			sizes = append(sizes, Dim(b, of, axis))
		}
	}
	return sizes
}

// Attr returns the groups as the attribute reassociation.
func (g Groups) Attr() ir.NamedAttr {
	lists := ir.Map(g, func(group []int64) *ir.Attr { return ir.IntArray(group...) })
	return ir.Named("reassociation", ir.Array(lists...))
}

// BuildCollapse makes the op that collapses a tensor or a memref to a type.
func (g Groups) BuildCollapse(b ir.Builder, source *ir.Value, to *ir.Type) *ir.Value {
	name := "tensor.collapse_shape"
	if to.IsMemRef() {
		name = "memref.collapse_shape"
	}
	return b.Value(name, ir.Values(source), to, g.Attr())
}

// BuildExpand makes the op that expands a tensor or a memref to a type, which has some sizes.
func (g Groups) BuildExpand(b ir.Builder, source *ir.Value, to *ir.Type, sizes []Entry) *ir.Value {
	name := "tensor.expand_shape"
	if to.IsMemRef() {
		name = "memref.expand_shape"
	}
	values, static := Split(sizes)
	shape := ir.Named("static_output_shape", ir.DenseArray(ir.I64, static...))
	return b.Value(name, append(ir.Values(source), values...), to, g.Attr(), shape)
}

// OutputShape returns the sizes to which an op expands.
func OutputShape(expand *ir.Op) []Entry {
	return Entries(expand, "output_shape", "static_output_shape")
}
