package linalg

import (
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// filledBy returns the op that fills a tensor with a number of its own element type, or nil.
func filledBy(v *ir.Value) *ir.Op {
	if fill := v.Def(); fill.Is("linalg.fill") && fill.Operand(0).Type() == v.Type().Elem() {
		return fill
	}
	return nil
}

// refill builds a copy of a fill with another output.
func refill(b ir.Builder, fill *ir.Op, output *ir.Value) *ir.Value {
	clone := fill.Clone(ir.Mapping{fill.Operand(1): output})
	clone.Result(0).SetType(output.Type())
	return b.Insert(clone).Result(0)
}

const notFilled = "its operand does not come from a linalg.fill"

func fillAtOnce(r *rewrite.Rewriter, op *ir.Op) bool {
	if fill := filledBy(op.Operand(0)); fill != nil && op.Operand(1).Type().Elem() == op.Operand(0).Type().Elem() {
		return r.Replace(refill(r.Builder, fill, op.Operand(1)))
	}
	if fill := filledBy(op.Operand(1)); fill != nil && op.Is("linalg.copy") {
		op.SetOperand(1, fill.Operand(1))
		return true
	}
	return r.Decline(notFilled)
}

func fillReshaped(r *rewrite.Rewriter, op *ir.Op) bool {
	fill := op.Operand(0).Def()
	if !fill.Is("linalg.fill") {
		return r.Decline(notFilled)
	}
	output := r.Clone(op, ir.Mapping{op.Operand(0): fill.Operand(1)})
	return r.Replace(refill(r.Builder, fill, output.Result(0)))
}

func extractFilled(r *rewrite.Rewriter, op *ir.Op) bool {
	if fill := filledBy(op.Operand(0)); fill != nil {
		return r.Replace(fill.Operand(0))
	}
	return r.Decline(notFilled)
}

func fillPadded(r *rewrite.Rewriter, pad *ir.Op) bool {
	fill, t := filledBy(pad.Input("source")), pad.Result(0).Type()
	switch {
	case fill == nil:
		return r.Decline(notFilled)
	case pad.Body().Last().Operand(0) != fill.Operand(0):
		return r.Decline("it pads with another number than the one that fills its operand")
	}
	empty := tensors.Empty(r.Builder, t, tensors.PaddedSizes(r.Builder, pad))
	return r.Replace(tensors.Cast(r.Builder, refill(r.Builder, fill, empty), t))
}
