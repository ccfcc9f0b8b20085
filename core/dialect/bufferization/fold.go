package bufferization

import (
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	toTensorName = "bufferization.to_tensor"
	toBufferName = "bufferization.to_buffer"
)

func laws() folding.Laws {
	undoes := func(opposite string) folding.Law {
		return folding.ToValue("it undoes the conversion before it", func(q folding.Query) *ir.Value {
			if source := q.From(0, opposite).Operand(0); source.Type() == q.Type() {
				return source
			}
			return nil
		})
	}
	// An op between the two might write into the buffer.
	followsAtOnce := func(q folding.Query) bool { return q.Prev() == q.Operand(0).Def() }
	return folding.Laws{
		"to_buffer": {undoes(toTensorName)},
		"to_tensor": {undoes(toBufferName).If(followsAtOnce)},
		"clone":     {memref.LooksThroughCasts()},
	}
}

func canonical() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("ask what was converted", askSource, "tensor.dim", "memref.dim"),
		rewrite.On("take the size that was allocated", allocatedSize, "tensor.dim"),
		rewrite.On("read the tensor itself", loadFromTensor, "memref.load"),
		rewrite.On("cast the buffer itself", castBuffer, toBufferName),
	}
}

func askSource(r *rewrite.Rewriter, op *ir.Op) bool {
	switch conversion := op.Operand(0).Def(); {
	case conversion.Is(toTensorName):
		return r.ReplaceWithOp("memref.dim", ir.Values(conversion.Operand(0), op.Operand(1)))
	case conversion.Is(toBufferName):
		return r.ReplaceWithOp("tensor.dim", ir.Values(conversion.Operand(0), op.Operand(1)))
	}
	return r.Decline("its operand is not converted between a tensor and a buffer")
}

func allocatedSize(r *rewrite.Rewriter, op *ir.Op) bool {
	alloc, t := op.Operand(0).Def(), op.Operand(0).Type()
	axis, isKnown := slicing.Given(op.Operand(1)).Known()
	if !alloc.Is("bufferization.alloc_tensor") || !isKnown || axis < 0 || axis >= int64(t.Rank()) {
		return r.Decline("it does not ask for a known dimension of a bufferization.alloc_tensor")
	}
	if source := alloc.Input("copy"); source != nil {
		return r.Replace(slicing.Dim(r.Builder, source, int(axis)))
	}
	return r.Replace(slicing.Mix(t.Shape(), ir.Dynamic, alloc.Inputs("dynamic_sizes"))[axis].In(r.Builder))
}

func loadFromTensor(r *rewrite.Rewriter, op *ir.Op) bool {
	conversion := op.Operand(0).Def()
	if !conversion.Is(toBufferName) || !conversion.HasAttr("read_only") {
		return r.Decline("its buffer is not that of a tensor, marked read_only")
	}
	return r.ReplaceWithOp("tensor.extract", append(conversion.Operands(), op.Inputs("indices")...))
}

func castBuffer(r *rewrite.Rewriter, op *ir.Op) bool {
	conversion, to := op.Operand(0).Def(), op.Result(0).Type()
	if !conversion.Is(toTensorName) {
		return r.Decline("its tensor does not come from a buffer")
	}
	if from := conversion.Operand(0).Type(); from.MemorySpace() != to.MemorySpace() || !memref.AlwaysCasts(from, to) {
		return r.Decline("not every buffer of the type %s is one of the type %s", from, to)
	}
	return r.ReplaceWithOp("memref.cast", conversion.Operands())
}
