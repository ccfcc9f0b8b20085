package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

const (
	writableAttr = "bufferization.writable"
	layoutAttr   = "bufferization.buffer_layout"
)

func functionModels() map[string]*model {
	return map[string]*model{
		funcs.Func: {
			sources: passedAs, readOnly: unwritableArgument, bufferType: argumentType,
			does: "take and return buffers", rewrite: rewriteFunction,
		},
		funcs.Return: {access: always(reads)},
		funcs.Call: {
			access: callAccess, aliases: callAliases, bufferType: calledType,
			does: "pass buffers", rewrite: rewriteCall,
		},
	}
}

func unwritableArgument(v *ir.Value) string {
	if !v.Block().IsEntry() {
		return ""
	}
	if writable := funcs.ArgAttrs(ownerOf(v), v.Index()).Get(writableAttr); writable == nil || writable.Bool() {
		return ""
	}
	return "a read-only argument, since it has " + writableAttr + " = false"
}

// boundaryType returns what a type in the signature of a function becomes.
func (z *bufferizer) boundaryType(t *ir.Type) *ir.Type {
	if !t.IsTensor() {
		return t
	}
	return withLayout(t, z.String("function-boundary-type-conversion"))
}

func (z *bufferizer) inputType(fn *ir.Op, i int) *ir.Type {
	t := funcs.Type(fn).Inputs()[i]
	if layout := funcs.ArgAttrs(fn, i).Get(layoutAttr); layout != nil && t.IsTensor() && t.HasRank() {
		return ir.MemRef(t.Elem(), t.Shape(), layout, nil)
	}
	return z.boundaryType(t)
}

func argumentType(r *rewriter, v *ir.Value) *ir.Type {
	if v.Block().IsEntry() {
		return r.inputType(ownerOf(v), v.Index())
	}
	return typeOfSources(r, v)
}

func calledType(r *rewriter, v *ir.Value) *ir.Type {
	return r.boundaryType(funcs.Type(r.calleeOf(v.Def())).Results()[v.Index()])
}

func rewriteFunction(r *rewriter, fn *ir.Op) error {
	inputs := make([]*ir.Type, len(funcs.Type(fn).Inputs()))
	for i := range inputs {
		inputs[i] = r.inputType(fn, i)
	}
	results := ir.Map(funcs.Type(fn).Results(), r.boundaryType)
	r.rewriteBlocks(fn.Region(0))
	for _, op := range returnsOf(fn) {
		for _, use := range tensorUses(op) {
			use.Set(ir.Before(op).Value(toBuffer, ir.Values(use.Value()), results[use.Index]))
		}
	}
	funcs.SetType(fn, inputs, results)
	return nil
}

func rewriteCall(r *rewriter, call *ir.Op) error {
	callee := r.calleeOf(call)
	r.called[callee] = true
	for _, use := range tensorUses(call) {
		buffer, wanted := r.buffer(use.Value()), r.inputType(callee, use.Index)
		converted := r.convert(r.Builder, buffer, wanted)
		if converted == nil {
			return call.Errorf("cannot pass %s as operand #%d, which must be %s", buffer.Type(), use.Index, wanted)
		}
		if converted != buffer && converted.Def().Is("memref.alloc") {
			const text = "operand #%d is copied: the function wants %s, and %s may have another layout"
			r.Decline(call, "work in place", text, use.Index, wanted, buffer.Type())
		}
		use.Set(converted)
	}
	r.retype(ir.After(call), call.Results())
	return nil
}

// finishFunction drops the attributes that were meant for this pass, and lets the function promise the layouts that its
// results are known to have.
func (r *rewriter) finishFunction(fn *ir.Op) {
	r.Rewrite("settle the signature", fn)
	for i := range funcs.Type(fn).Inputs() {
		if attrs := funcs.ArgAttrs(fn, i); attrs.Get(writableAttr) != nil || attrs.Get(layoutAttr) != nil {
			funcs.UpdateArgAttrs(fn, func(_ int, attrs ir.Attrs) ir.Attrs {
				return attrs.Without(writableAttr, layoutAttr)
			})
			break
		}
	}
	returns := returnsOf(fn)
	if r.String("function-boundary-type-conversion") != inferredLayout || len(returns) == 0 || r.called[fn] {
		return
	}
	for i := range returns[0].NumOperands() {
		t := beforeCast(returns[0].Operand(i)).Type()
		if slices.ContainsFunc(returns, func(op *ir.Op) bool { return beforeCast(op.Operand(i)).Type() != t }) {
			continue
		}
		for _, op := range returns {
			op.SetOperand(i, beforeCast(op.Operand(i)))
		}
	}
	funcs.SetType(fn, funcs.Type(fn).Inputs(), returns[0].OperandTypes())
}

func beforeCast(v *ir.Value) *ir.Value {
	if v.Def().Is("memref.cast") {
		return v.Def().Operand(0)
	}
	return v
}
