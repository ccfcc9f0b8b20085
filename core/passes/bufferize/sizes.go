package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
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
		return tensors.CollapsedSizes(b, op), true
	case op.Is("tensor.pad"):
		return tensors.PaddedSizes(b, op), true
	case op.Is("tensor.concat"):
		return tensors.JoinedSizes(b, op), true
	case linalg.IsStructured(op):
		return outputSizes(b, op)[v.Index()], true
	}
	return nil, false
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
