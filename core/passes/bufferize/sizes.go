package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
)

// sizesFromOperands builds the sizes of a result without asking the result itself. Those that its type has may be
// wrong. It is false for an op that cannot tell.
func sizesFromOperands(b ir.Builder, v *ir.Value) ([]slicing.Entry, bool) {
	switch op := v.Def(); {
	case op.Is("tensor.empty", "tensor.generate"):
		return slicing.Mix(v.Type().Shape(), ir.Dynamic, op.Operands()), true
	case op.Is("tensor.splat"):
		return slicing.Mix(v.Type().Shape(), ir.Dynamic, op.Inputs("dynamicSizes")), true
	case op.Is(allocTensor) && op.Input("copy") != nil:
		return slicing.Mix(v.Type().Shape(), ir.Dynamic, slicing.DynamicDims(b, op.Input("copy"))), true
	case op.Is(allocTensor):
		return slicing.Mix(v.Type().Shape(), ir.Dynamic, op.Inputs("dynamic_sizes")), true
	case op.Is("tensor.extract_slice"):
		return tensors.SliceSizes(op), true
	case op.Is("tensor.expand_shape"):
		return slicing.OutputShape(op), true
	case op.Is("tensor.insert_slice", materialize):
		return slicing.Sizes(b, op.Input("dest")), true
	case op.Is("tensor.collapse_shape"):
		return collapsedSizes(b, op), true
	case op.Is("tensor.pad"):
		return paddedSizes(b, op), true
	case op.Is("tensor.concat"):
		return joinedSizes(b, op), true
	case linalg.IsStructured(op):
		return outputSizes(b, op)[v.Index()], true
	}
	return nil, false
}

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

func collapsedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	groups := slicing.GroupsOf(op)
	return dynamicSizes(op, func(axis int) slicing.Entry {
		factors := ir.Map(groups[axis], func(inner int64) slicing.Entry {
			return slicing.Given(slicing.OrFolded(slicing.Dim(b, op.Operand(0), int(inner))))
		})
		return combined(b, affine.Mul, factors...)
	})
}

func paddedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	low, high := slicing.Entries(op, "low", "static_low"), slicing.Entries(op, "high", "static_high")
	return dynamicSizes(op, func(axis int) slicing.Entry {
		inner := slicing.Given(slicing.OrFolded(slicing.Dim(b, op.Operand(0), axis)))
		return combined(b, affine.Add, inner, low[axis], high[axis])
	})
}

func joinedSizes(b ir.Builder, op *ir.Op) []slicing.Entry {
	return dynamicSizes(op, func(axis int) slicing.Entry {
		if int64(axis) != op.Attr("dim").Int() {
			return slicing.Size(b, op.Operand(0), axis)
		}
		return combined(b, affine.Add, ir.Map(op.Operands(), func(part *ir.Value) slicing.Entry {
			return slicing.Given(slicing.OrFolded(slicing.Dim(b, part, axis)))
		})...)
	})
}

// outputSizes takes the size of a dimension from an input where one gives it.
func outputSizes(b ir.Builder, op *ir.Op) [][]slicing.Entry {
	described := linalg.Of(op)
	lengths := described.Lengths(b)
	isGiven := func(index *affine.Expr) bool {
		return index.Kind == affine.Dimension && slices.ContainsFunc(described.Inputs, func(input linalg.Access) bool {
			return slices.ContainsFunc(input.Map.Results, index.Equal)
		})
	}
	return ir.Map(described.Outputs, func(output linalg.Access) (sizes []slicing.Entry) {
		for axis, index := range output.Map.Results {
			if output.Value.Type().Dim(axis) == ir.Dynamic && isGiven(index) {
				sizes = append(sizes, slicing.Given(lengths[index.Value].Folded().In(b)))
			} else {
				sizes = append(sizes, slicing.Size(b, output.Value, axis))
			}
		}
		return sizes
	})
}
