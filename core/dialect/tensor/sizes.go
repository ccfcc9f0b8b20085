package tensors

import (
	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// dynamicSizes returns the shape of op's result, in which each dynamic size is what a function builds.
func dynamicSizes(op *ir.Op, build func(axis int) slicing.Entry) []slicing.Entry {
	sizes := ir.Map(op.Result(0).Type().Shape(), slicing.Number)
	for axis, size := range sizes {
		if size.Is(ir.Dynamic) {
			sizes[axis] = build(axis)
		}
	}
	return sizes
}

func combined(b ir.Builder, kind affine.Kind, terms ...slicing.Entry) slicing.Entry {
	all := affine.Sym(0)
	for i := 1; i < len(terms); i++ {
		all = affine.Binary(kind, all, affine.Sym(i))
	}
	return formula.Evaluate(b, all, nil, terms...)
}

// CollapsedSizes builds those of the result of a tensor.collapse_shape.
func CollapsedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	groups := slicing.GroupsOf(op)
	return dynamicSizes(op, func(axis int) slicing.Entry {
		factors := ir.Map(groups[axis], func(inner int64) slicing.Entry {
			return slicing.Given(slicing.OrFolded(slicing.Dim(b, op.Operand(0), int(inner))))
		})
		return combined(b, affine.Mul, factors...)
	})
}

// PaddedSizes builds those of the result of a tensor.pad.
func PaddedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	low, high := slicing.Entries(op, "low", "static_low"), slicing.Entries(op, "high", "static_high")
	return dynamicSizes(op, func(axis int) slicing.Entry {
		inner := slicing.Given(slicing.OrFolded(slicing.Dim(b, op.Operand(0), axis)))
		return combined(b, affine.Add, inner, low[axis], high[axis])
	})
}

// JoinedSizes builds those of the result of a tensor.concat.
func JoinedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	return dynamicSizes(op, func(axis int) slicing.Entry {
		if int64(axis) != op.Attr("dim").Int() {
			return slicing.Size(b, op.Operand(0), axis)
		}
		return combined(b, affine.Add, ir.Map(op.Operands(), func(part *ir.Value) slicing.Entry {
			return slicing.Given(slicing.OrFolded(slicing.Dim(b, part, axis)))
		})...)
	})
}
