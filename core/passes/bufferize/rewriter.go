package bufferize

import (
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// rewriter turns ops on tensors into ops on buffers, one at a time. Where an op that is done meets one that is not, a
// bufferization.to_tensor or a bufferization.to_buffer stands between them, and in the end those cancel.
type rewriter struct {
	*analysis
	// Builder stands in front of the op that is being rewritten.
	ir.Builder
	types *typeMemo
}

func (z *bufferizer) rewriteAll(root *ir.Op) error {
	r := &rewriter{analysis: z.newAnalysis(root), types: &typeMemo{known: map[*ir.Value]*ir.Type{}}}
	var worklist []*ir.Op
	add := func(op *ir.Op) {
		if hasTensors(op) && !op.Is(toTensor, toBuffer) {
			worklist = append(worklist, op)
		}
	}
	for op := range root.WalkPost() {
		add(op)
	}
	defer root.Program().Listen(func(event ir.Event) {
		if event.Kind == ir.Inserted {
			add(event.Op)
		}
	})()
	for i := 0; i < len(worklist); i++ {
		if err := r.rewrite(worklist[i]); err != nil {
			return err
		}
	}
	r.cancelConversions(root)
	if root.Is(funcs.Func) {
		r.finishFunction(root)
	}
	return r.checkDone(worklist)
}

func (r *rewriter) rewrite(op *ir.Op) error {
	m := r.modelOf(op)
	if op.Erased() || m == nil || m.rewrite == nil || !hasTensors(op) {
		return nil
	}
	r.Rewrite(m.does, op)
	r.Builder = ir.Before(op)
	return m.rewrite(r, op)
}

func (r *rewriter) checkDone(ops []*ir.Op) error {
	for _, op := range ops {
		switch {
		case op.Erased() || !hasTensors(op):
		case op.Dialect() == "func" && !r.boundaries:
			r.Decline(op, "bufferize", "functions and calls keep their tensors without bufferize-function-boundaries")
		case !r.isAllowed(op):
			r.Decline(op, "bufferize", "its dialect is not in dialect-filter")
		case r.Bool("allow-unknown-ops") || op.Unused() && opspec.EffectsOf(op) == 0:
			r.Decline(op, "bufferize", "the pass does not know how this op would use buffers")
		default:
			return op.Errorf("was not bufferized, since the pass does not know how it would use buffers; " +
				"lower it first, or give the option allow-unknown-ops")
		}
	}
	return nil
}

// cancelConversions removes each way from a buffer to a tensor and back.
func (r *rewriter) cancelConversions(root *ir.Op) {
	for _, op := range root.Find(toBuffer) {
		source, to := op.Operand(0).Def(), op.Result(0).Type()
		if !source.Is(toTensor) {
			r.Decline(op, "cancel conversions", "its tensor does not come from a buffer")
			continue
		}
		r.Rewrite("cancel to_tensor and to_buffer", op, source)
		if converted := r.convert(ir.Before(op), source.Operand(0), to); converted != nil {
			op.Replace(converted)
		}
	}
	for _, op := range root.Find(toTensor) {
		if !op.Unused() {
			r.Decline(op, "cancel conversions", "an op that keeps its tensors uses it")
			continue
		}
		r.Rewrite("remove unused to_tensor", op)
		op.Erase()
	}
}

// convert returns a buffer of another type with the same contents, or nil if there can be none. It is a copy if the
// layout of the first may not fit.
func (r *rewriter) convert(b ir.Builder, buffer *ir.Value, to *ir.Type) *ir.Value {
	switch from := buffer.Type(); {
	case from.MemorySpace() != to.MemorySpace() || !from.HasRank() && to.HasRank():
		return nil
	case from == to || !to.HasRank() || memref.AlwaysCasts(from, to):
		return cast(b, buffer, to)
	}
	var sizes []*ir.Value
	for axis, size := range to.Shape() {
		if size == ir.Dynamic {
			sizes = append(sizes, slicing.Dim(b, buffer, axis))
		}
	}
	fresh := r.allocate(b, to, sizes)
	copyInto(b, buffer, fresh)
	return fresh
}

func cast(b ir.Builder, buffer *ir.Value, to *ir.Type) *ir.Value {
	if buffer.Type() == to {
		return buffer
	}
	return b.Value("memref.cast", ir.Values(buffer), to)
}

func copyInto(b ir.Builder, from, to *ir.Value) { b.Op("memref.copy", ir.Values(from, to), nil) }

// alignment returns the attribute of new buffers, or nil.
func (z *bufferizer) alignment() *ir.Attr {
	if bytes := z.Int("buffer-alignment"); bytes > 0 {
		return ir.Int64(bytes)
	}
	return nil
}

func (r *rewriter) allocate(b ir.Builder, t *ir.Type, sizes []*ir.Value) *ir.Value {
	return b.Value("memref.alloc", sizes, t,
		ir.Named("alignment", r.alignment()), ir.Named(ir.OperandSegmentsAttr, ir.Segments(len(sizes), 0)))
}

// buffer returns that of a tensor, and any other value itself.
func (r *rewriter) buffer(v *ir.Value) *ir.Value {
	switch {
	case !isTensor(v):
		return v
	case v.Def().Is(toTensor):
		return v.Def().Operand(0)
	}
	return ir.AfterValue(v).Value(toBuffer, ir.Values(v), r.typeOf(v))
}

// useBuffers gives an op the buffers of its tensor operands.
func (r *rewriter) useBuffers(op *ir.Op) {
	for _, use := range tensorUses(op) {
		use.Set(r.buffer(use.Value()))
	}
}

// standFor makes the users of a tensor use a buffer.
func standFor(b ir.Builder, tensor, buffer *ir.Value) {
	tensor.ReplaceUses(b.Value(toTensor, ir.Values(buffer), tensor.Type()))
}

// replace erases an op whose one result is now a buffer, or was no tensor.
func replace(op *ir.Op, with *ir.Value) error {
	if isTensor(op.Result(0)) {
		standFor(ir.Before(op), op.Result(0), with)
		op.Erase()
	} else {
		op.Replace(with)
	}
	return nil
}

// dropResults is replace for an op that stays, and has now written its results into some buffers.
func dropResults(op *ir.Op, buffers []*ir.Value) error {
	for i, result := range op.Results() {
		standFor(ir.After(op), result, buffers[i])
	}
	op.EraseResults(func(int) bool { return true })
	return nil
}

// retype turns the tensors among some results or block arguments into buffers, which b turns back for their users.
func (r *rewriter) retype(b ir.Builder, values []*ir.Value) {
	types := ir.Map(values, r.typeOf)
	for i, v := range values {
		if !isTensor(v) {
			continue
		}
		tensor := b.Value(toTensor, ir.Values(v), v.Type())
		v.SetType(types[i])
		v.ReplaceUsesExcept(tensor, tensor.Def())
	}
}
