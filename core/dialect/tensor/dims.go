package tensors

import (
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// DimPatterns returns the canonical patterns that ask an earlier tensor for a size.
func DimPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On("ask the tensor that it comes from", dimOfSource, "tensor.dim")}
}

func dimOfSource(r *rewrite.Rewriter, op *ir.Op) bool {
	source := op.Input("source")
	switch def := source.Def(); {
	case def.Is("tensor.cast"):
		op.SetInput("source", def.Operand(0))
	case Destination(source) != nil:
		op.SetInput("source", Destination(source))
	case def.Is("tensor.reshape"):
		shape := def.Input("shape")
		size := r.Value("tensor.extract", ir.Values(shape, op.Input("index")), shape.Type().Elem())
		if size.Type() != ir.Index {
			size = r.Value("arith.index_cast", ir.Values(size), ir.Index)
		}
		return r.Replace(size)
	default:
		return r.Decline("its tensor is no cast, no reshape and no update of another")
	}
	return true
}

// Destination returns the operand of which a result is an updated copy, or nil.
func Destination(result *ir.Value) *ir.Value {
	switch op := result.Def(); {
	case op.Is("tensor.insert", "tensor.insert_slice", "linalg.pack", "linalg.unpack",
		"bufferization.materialize_in_destination"):
		return op.Input("dest")
	case op.Is("vector.transfer_write"):
		return op.Input("base")
	case op != nil && op.Def().Known && (op.Dialect() == "linalg" || op.Is("scf.forall")) && result.Type().IsTensor():
		return op.Operand(op.NumOperands() - op.NumResults() + result.Index())
	}
	return nil
}

// SliceSizes returns the size of each dimension of what a tensor.extract_slice gives.
func SliceSizes(op *ir.Op) []slicing.Entry {
	return slicing.Mix(op.Result(0).Type().Shape(), ir.Dynamic, op.Inputs("sizes"))
}
