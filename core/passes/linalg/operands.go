package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/tensor"
)

// dropped is the place of an operand that a new op lacks.
const dropped = -1

// takeBody moves the body of a structured op into a new one, in which each operand has some place. Those that stay keep
// their order, and also their arguments, so that the ops of a long body need not be looked at again.
func takeBody(to, from *ir.Op, places []int) *ir.Block {
	to.Region(0).TakeBlocks(from.Region(0))
	body := to.Body()
	kept := make([]*ir.Value, to.NumOperands())
	old := slices.Clone(body.Args())
	for i, argument := range old {
		switch place := places[i]; {
		case place == dropped:
		case kept[place] == nil:
			kept[place] = argument
		default:
			argument.ReplaceUses(kept[place])
		}
	}
	body.EraseArgs(func(i int) bool { return places[i] == dropped || kept[places[i]] != old[i] })
	for place, t := range to.OperandTypes() {
		if t.IsTensor() || t.IsMemRef() {
			t = t.Elem()
		}
		if kept[place] == nil {
			body.InsertArg(place, t)
		}
	}
	return body
}

func inlineFills(r *rewrite.Rewriter, op *ir.Op) bool {
	found := false
	for input := range linalg.NumInputs(op) {
		fill := op.Operand(input).Def()
		if !fill.Is("linalg.fill") || !linalg.BodyReads(op, input) {
			continue
		}
		// The body of a fill converts its number to the type of the elements.
		mapping := ir.Mapping{fill.Body().Arg(0): fill.Operand(0)}
		for _, conversion := range fill.Body().WithoutTerminator() {
			r.Clone(conversion, mapping)
		}
		op.Body().Arg(input).ReplaceUses(mapping.Get(fill.Body().Last().Operand(0)))
		found = true
	}
	return found || r.Decline("no input that its body reads comes from a linalg.fill")
}

func inlineConstant(r *rewrite.Rewriter, op *ir.Op) bool {
	if !linalg.OnTensors(op) {
		return r.Decline(onBuffers)
	}
	rest := linalg.Of(op)
	numberOf := func(input linalg.Access) *ir.Attr {
		if input.Value.Type().IsVector() || input.Value.Type().Elem().IsUnsigned() {
			return nil
		}
		return folding.Scalar(opspec.Constant(input.Value))
	}
	at := slices.IndexFunc(rest.Inputs, func(input linalg.Access) bool { return numberOf(input) != nil })
	if at < 0 {
		return r.Decline("no input is a constant whose elements are all the same")
	}
	number := numberOf(rest.Inputs[at])
	rest.Inputs = slices.Delete(rest.Inputs, at, at+1)
	if !rest.HasLengths() {
		return r.Decline("the constant input #%d is the only operand from which the length of a loop is known", at)
	}
	op.Body().Arg(at).ReplaceUses(arith.NewConstant(r.Builder, number))
	places := slices.Insert(upTo(op.NumOperands()-1), at, dropped)
	simpler := rest.Build(r.Builder)
	takeBody(simpler, op, places)
	return r.Replace(simpler.Results()...)
}

func upTo(count int) []int {
	return ir.Map(tensor.Count(int64(count)), func(i int64) int { return int(i) })
}

// emptyOutputs frees an op from waiting for a tensor of which it needs only the shape.
func emptyOutputs(r *rewrite.Rewriter, op *ir.Op) bool {
	found := false
	for i := linalg.NumInputs(op); i < op.NumOperands(); i++ {
		output := op.Operand(i)
		if output.Type().IsTensor() && !linalg.BodyReads(op, i) && !output.Def().Is("tensor.empty") {
			op.SetOperand(i, tensors.Empty(r.Builder, output.Type(), slicing.Sizes(r.Builder, output)))
			found = true
		}
	}
	return found || r.Decline("each output is a buffer, is read by the body, or is empty already")
}

func dropOperands(r *rewrite.Rewriter, op *ir.Op) bool {
	old := linalg.Of(op)
	operands, inputs, yield := old.Operands(), len(old.Inputs), op.Body().Last()
	rest := linalg.Structured{Reduces: old.Reduces}
	places := make([]int, len(operands))
	var yielded []int
	for i, operand := range operands {
		without := linalg.Structured{Inputs: rest.Operands(), Outputs: operands[i+1:], Reduces: old.Reduces}
		twin := twinOf(op, operands, places[:i])
		switch {
		case isUnused(op, i) && without.HasLengths() && len(without.Operands()) > 0:
			places[i] = dropped
		case twin >= 0:
			places[i] = places[twin]
		case i < inputs:
			places[i], rest.Inputs = len(rest.Inputs), append(rest.Inputs, operand)
		default:
			places[i], rest.Outputs = len(rest.Inputs)+len(rest.Outputs), append(rest.Outputs, operand)
			yielded = append(yielded, i-inputs)
		}
	}
	if len(rest.Operands()) == len(operands) {
		return r.Decline("each operand is needed, and differs from the others")
	}
	simpler := rest.Build(r.Builder)
	simpler.SetAttrs(ir.MakeAttrs(slices.Concat(op.Attrs(), simpler.Attrs())...))
	yield.SetOperands(ir.Map(yielded, yield.Operand)...)
	takeBody(simpler, op, places)
	for i, result := range op.Results() {
		if place := places[inputs+i]; place != dropped {
			result.ReplaceUses(simpler.Result(place - len(rest.Inputs)))
		}
	}
	return r.Erase()
}

// isUnused reports whether an operand has no bearing on the results that are used, but for its shape.
func isUnused(op *ir.Op, operand int) bool {
	output, element := operand-linalg.NumInputs(op), op.Body().Arg(operand)
	if output < 0 {
		return element.Unused()
	}
	isHandedOn := element.HasOneUse() && op.Body().Last().Operand(output) == element
	return linalg.OnTensors(op) && op.Result(output).Unused() && (element.Unused() || isHandedOn)
}

// twinOf returns an earlier operand that makes the one behind those with places needless, or -1.
func twinOf(op *ir.Op, operands []linalg.Access, places []int) int {
	own, inputs, yield := len(places), linalg.NumInputs(op), op.Body().Last()
	for other, place := range places {
		isAlike := operands[other].Value == operands[own].Value && operands[other].Map.Equal(operands[own].Map)
		switch {
		case place == dropped || !isAlike:
		case own < inputs:
			return other
		case other >= inputs && linalg.OnTensors(op) && !linalg.BodyReads(op, own) &&
			yield.Operand(other-inputs) == yield.Operand(own-inputs):
			return other
		}
	}
	return -1
}

// dropCycles removes an op that takes an element of an output and yields the next, if that result is not used.
func dropCycles(r *rewrite.Rewriter, op *ir.Op) bool {
	found, yield := false, op.Body().Last()
	for i, result := range op.Results() {
		element := op.Body().Arg(linalg.NumInputs(op) + i)
		step := element.OnlyUser()
		if result.Unused() && step != nil && step.NumResults() == 1 && step.Result(0).HasOneUse() &&
			yield.Operand(i) == step.Result(0) && opspec.RemovableIfUnused(step) {
			step.Replace(element)
			found = true
		}
	}
	return found || r.Decline("no unused result is computed from its own output alone")
}

func transposeConstant(r *rewrite.Rewriter, op *ir.Op) bool {
	s, body := linalg.Of(op), op.Body()
	moves := op.NumOperands() == 2 && op.NumResults() == 1 && s.Inputs[0].IsPermutation() &&
		s.Outputs[0].IsPermutation() && body.Len() == 1 && body.Last().Operand(0) == body.Arg(0)
	if !moves {
		return r.Decline("it does more than put the elements of one tensor in another order")
	}
	elements, t := opspec.Constant(op.Operand(0)), op.Result(0).Type()
	switch {
	case elements.Kind() != ir.DenseAttr || !t.IsStatic() || !op.Operand(0).Type().IsTensor():
		return r.Decline("its input is not a constant")
	case !op.Operand(0).HasOneUse():
		return r.Decline("the constant has other users, so that its elements would be kept twice")
	case elements.IsSplat():
		return r.Replace(arith.NewConstant(r.Builder, elements.Reshaped(t)))
	}
	axes, _ := compose(s.Outputs[0].Map, s.Inputs[0].Inverse()).Positions()
	strides := ir.RowMajor(elements.Type().Shape())
	raw, width := elements.Raw(), int64(t.Elem().ByteWidth())
	moved := make([]byte, 0, len(raw))
	for at := range t.NumElements() {
		from := int64(0)
		for axis, size := range slices.Backward(t.Shape()) {
			from, at = from+at%size*strides[axes[axis]], at/size
		}
		moved = append(moved, raw[from*width:][:width]...)
	}
	return r.Replace(arith.NewConstant(r.Builder, ir.DenseRaw(t, string(moved))))
}
