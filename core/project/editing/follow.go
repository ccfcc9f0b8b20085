package editing

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// follow brings the types of an op in step with its operands.
func (e *Editor) follow(op *ir.Op) {
	retyped := e.retyped[op]
	delete(e.retyped, op)
	e.fitHoles(op)
	switch passes := opspec.Of(op).Passes; {
	case IsExit(op):
		e.handOn(op, retyped)
	case carries(op):
		e.carry(op)
	case passes != nil && opspec.HasParts(op) == nil:
		for i, block := range op.Successors() {
			start, end := passes.Range(op, i)
			for k := 0; k < end-start && k < len(block.Args()); k++ {
				e.Retype(block.Arg(k), op.Operand(start+k).Type())
			}
		}
	case !yields(op):
		e.followResults(op, retyped)
	}
}

func (e *Editor) followResults(op *ir.Op, retyped bool) {
	for i, t := range infer(op) {
		old := op.Result(i).Type()
		switch {
		case t == nil && retyped && old != executor.ControlType && op.NumOperands() > 0 && !choosesType(op):
			e.Unsure.Add(op)
		case t == nil, !retyped && t.Elem() == old.Elem() && ir.CompatibleShapes(t, old):
		default:
			e.Retype(op.Result(i), t)
		}
	}
	if retyped && op.Has(ir.ImplicitBody) {
		_ = implyBody(op) // the verifier tells of operands that have none
	}
}

// choosesType reports whether an op's operands are only sizes, so that they say nothing of its result.
func choosesType(op *ir.Op) bool {
	return !slices.ContainsFunc(op.OperandTypes(), func(t *ir.Type) bool { return t != ir.Index })
}

func (e *Editor) handOn(exit *ir.Op, retyped bool) {
	owner := exit.Parent()
	for i, v := range exit.Operands() {
		result := resultIndex(exit, i)
		switch {
		case result < 0 || !retyped || IsHole(v):
		case !carries(owner):
			e.declareResult(owner, result, v.Type())
		case IsHole(initOf(owner, result)):
			e.Retype(initOf(owner, result), v.Type())
		}
	}
}

func initOf(loop *ir.Op, result int) *ir.Value {
	return loop.Operand(max(0, loop.NumOperands()-loop.NumResults()+result))
}

// carry gives the arguments and the results of a loop the types of what it starts from.
func (e *Editor) carry(loop *ir.Op) {
	if loop.Is("scf.for") && loop.Body() != nil && len(loop.Body().Args()) > 0 {
		e.Retype(loop.Body().Arg(0), loop.Operand(0).Type())
	}
	for result := range loop.NumResults() {
		t := initOf(loop, result).Type()
		if t == nil {
			return
		}
		e.declareResult(loop, result, t)
		for _, exit := range exitsOf(loop) {
			if at := len(exit.Block().Args()) - loop.NumResults() + result; at >= 0 {
				e.Retype(exit.Block().Arg(at), t)
			}
		}
	}
}

// fitHoles gives each hole of an op the type that it needs, and a load or a store a hole for each missing index.
func (e *Editor) fitHoles(op *ir.Op) {
	if op.Is("memref.load", "memref.store", "tensor.extract", "tensor.insert") && opspec.HasParts(op) == nil {
		start, end := op.InputRange("indices")
		for range op.Operand(start-1).Type().Rank() - (end - start) {
			op.AddOperands(e.hole(op.Block(), ir.Index))
		}
	}
	for i, v := range op.Operands() {
		if IsHole(v) {
			v.SetType(Wanted(op, i))
		}
	}
}

// Wanted returns the type that an operand should have, going by the spec and the other operands.
func Wanted(op *ir.Op, index int) *ir.Type {
	present, slot := op.Operand(index).Type(), SlotOf(op, index)
	if result := resultIndex(op, index); result >= 0 && IsExit(op) {
		return resultsOf(op.Parent())[result]
	}
	if callee := calleeOf(op); callee != nil && index < len(funcs.Type(callee).Inputs()) {
		return funcs.Type(callee).Inputs()[index]
	}
	if slot == nil {
		return present
	}
	if only := onlyType(slot); only != nil {
		return only
	}
	candidates := likeOthers(op, index, slot)
	if op.Has(ir.Loop) && slot.Arity == ir.One {
		candidates = append(candidates, ir.Index)
	}
	if op.Dialect() == "linalg" && !present.IsShaped() && !op.Is("linalg.fill") {
		candidates = append(candidates, ir.Tensor(ir.F32, ir.Dynamic, ir.Dynamic))
	}
	candidates = append(candidates, present)
	for _, elem := range usualElements() {
		candidates = append(candidates, elem, ir.Unranked(elem), ir.Tensor(elem), ir.MemRef(elem, nil, nil, nil),
			ir.Vector(elem, 1))
	}
	return candidates[max(0, slices.IndexFunc(candidates, slot.Types.Allows))]
}

func usualElements() []*ir.Type {
	return ir.Types(ir.F32, ir.I32, ir.Index, ir.I1, ir.I64, ir.F64, ir.I8, ir.ComplexType(ir.F32))
}

func onlyType(slot *opspec.Slot) *ir.Type {
	if slot.Types.Only() == "" {
		return nil
	}
	t, _ := syntax.ParseType(slot.Types.Only()) // the name of a dialect's type may need parameters
	return t
}

func calleeOf(op *ir.Op) *ir.Op {
	if !op.Has(ir.Call) || op.Block() == nil {
		return nil
	}
	if callee := analysis.SymbolsOf(op).Callee(op); callee.Is(funcs.Func) {
		return callee
	}
	return nil
}

const (
	sameTypes    = ir.SameType | ir.SameTypeResolveRef | ir.CompatibleTypes
	sameElements = ir.Broadcastable | ir.SameElements | ir.SameOperandElements
)

// likeOthers returns the types that the other operands imply for one, the surest first.
func likeOthers(op *ir.Op, index int, slot *opspec.Slot) (types []*ir.Type) {
	group := func(s *opspec.Slot) string {
		if s.Tie != nil && s.Tie.Same {
			return s.Tie.To
		}
		return s.Name
	}
	var alike []*ir.Type
	for i, v := range op.Operands() {
		switch other := SlotOf(op, i); {
		case i == index, IsHole(v) && (slot.Tie == nil || slot.Tie.Same):
		case slot.Tie != nil && slot.Tie.To == other.Name:
			types = append(types, slot.Tie.Via(v.Type()))
		case other != slot && group(other) == group(slot), op.Has(sameTypes):
			types = append(types, v.Type())
		case op.Has(sameElements) && v.Type().IsTensor() && !op.Has(ir.SameShape):
			alike = append(alike, ir.Unranked(v.Type().Elem()), v.Type())
		case slot.Arity == ir.One && other.Types == slot.Types, op.Has(ir.ImplicitBody) && !op.Is("linalg.fill"):
			alike = append(alike, v.Type())
		}
	}
	return append(types, alike...)
}
