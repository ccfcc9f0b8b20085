package editing

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// carries reports whether the last operands of a loop go through its regions, and come out as its results.
func carries(op *ir.Op) bool {
	return op.Is("scf.for", "affine.for") || op.Is("scf.while") && op.NumOperands() == op.NumResults()
}

// yields reports whether an op's results are the last operands of the terminators in it.
func yields(op *ir.Op) bool {
	return carries(op) || op.Is("scf.if", "scf.index_switch", "scf.execute_region", "affine.if",
		executor.Graph, executor.Island, device.Launch, device.Cluster, tf.IfRegion, tf.CaseRegion)
}

// IsExit reports whether an op hands its operands to the function or the op around it, as the results.
func IsExit(op *ir.Op) bool {
	return op.Is(funcs.Return) && op.Parent().Is(funcs.Func) ||
		op.Has(ir.Terminator) && len(op.Successors()) == 0 && yields(op.Parent())
}

func exitsOf(owner *ir.Op) (exits []*ir.Op) {
	for _, region := range owner.Regions() {
		for _, block := range region.Blocks() {
			if IsExit(block.Last()) {
				exits = append(exits, block.Last())
			}
		}
	}
	return exits
}

// resultsOf returns the types that a function or an op gives, less an island's control.
func resultsOf(owner *ir.Op) []*ir.Type {
	if owner.Is(funcs.Func) {
		return funcs.Type(owner).Results()
	}
	return ir.TypesOf(dataResults(owner))
}

func dataResults(op *ir.Op) []*ir.Value {
	isControl := func(v *ir.Value) bool { return v.Type() == executor.ControlType }
	return slices.DeleteFunc(slices.Clone(op.Results()), isControl)
}

// resultIndex returns the result that an operand of an exit or a loop becomes, or a negative number.
func resultIndex(op *ir.Op, operand int) int {
	data := len(executor.DataOperands(op))
	switch {
	case operand >= data:
	case IsExit(op):
		return operand - data + len(resultsOf(op.Parent()))
	case carries(op):
		return operand - data + op.NumResults()
	}
	return -1
}

// callersOf returns the calls whose operands and results are those of a function.
func callersOf(fn *ir.Op) (calls []*ir.Op) {
	if !fn.Is(funcs.Func) {
		return nil
	}
	symbols, t := analysis.SymbolsOf(fn.Parent()), funcs.Type(fn)
	for op := range symbols.Module().Walk() {
		fits := op.Has(ir.Call) && op.NumOperands() == len(t.Inputs()) && op.NumResults() == len(t.Results())
		if fits && symbols.Callee(op) == fn {
			calls = append(calls, op)
		}
	}
	return calls
}

// SlotOf returns the slot of an op's spec that an operand is in. It is nil if the op has none or does not fit them.
func SlotOf(op *ir.Op, operand int) *opspec.Slot {
	if opspec.Of(op).CheckCounts(op) != nil {
		return nil
	}
	return opspec.SlotOf(op, operand)
}

// OpenSlots names those that can take one more operand. An op without a spec has one, which is "".
func OpenSlots(op *ir.Op) (names []string) {
	spec := opspec.Of(op)
	if !op.Def().Known {
		return []string{""}
	}
	if spec.CheckCounts(op) != nil {
		return nil
	}
	for k, slot := range spec.Operands {
		if start, end := op.OperandRun(k); slot.Arity == ir.Variadic || slot.Arity == ir.Optional && start == end {
			names = append(names, slot.Name)
		}
	}
	return names
}

// AddOperand appends to a slot, and a hole for nil. An exit or a loop gets a result with it. It returns the index.
func (e *Editor) AddOperand(op *ir.Op, slot string, v *ir.Value) (index int, err error) {
	open := OpenSlots(op)
	if !slices.Contains(open, slot) {
		return 0, op.Errorf("takes no further operand as '%s'", slot)
	}
	if v == nil {
		v = e.hole(op.Block(), ir.F32)
	} else if v, err = e.reach(op, v); err != nil {
		return 0, err
	}
	e.Touch(op)
	switch isData := v.Type() != executor.ControlType; {
	case IsExit(op) && isData:
		e.addResult(op.Parent(), op, v)
	case carries(op) && slot == open[len(open)-1]:
		e.addResult(op, op, v)
	case slot == "":
		op.AddOperands(v)
		return op.NumOperands() - 1, nil
	default:
		op.SetInput(slot, append(op.Inputs(slot), v)...)
		_, end := op.InputRange(slot)
		return end - 1, nil
	}
	return len(executor.DataOperands(op)) - 1, nil
}

// addResult lets one op give a value for it. The other exits get holes, and those of a loop hand the value on.
func (e *Editor) addResult(owner, giver *ir.Op, v *ir.Value) {
	t, isLoop, calls := v.Type(), carries(owner), callersOf(owner)
	given := func(op *ir.Op) *ir.Value {
		if op == giver {
			return v
		}
		return e.hole(op.Block(), t)
	}
	for _, exit := range exitsOf(owner) {
		var next *ir.Value
		if isLoop {
			next = exit.Block().AddArg(t)
		}
		if !isLoop || exit == giver {
			next = given(exit)
		}
		exit.SetOperands(slices.Insert(exit.Operands(), len(executor.DataOperands(exit)), next)...)
	}
	if open := OpenSlots(owner); isLoop && len(open) > 0 {
		slot := open[len(open)-1]
		owner.SetInput(slot, append(owner.Inputs(slot), given(owner))...)
	}
	if !owner.Is(funcs.Func) {
		owner.InsertResult(len(dataResults(owner)), t)
		return
	}
	funcs.SetType(owner, funcs.Type(owner).Inputs(), append(slices.Clone(resultsOf(owner)), t))
	for _, call := range calls {
		call.AddResult(t)
	}
}

// RemoveOperand takes one out of a slot of open length. An exit or a loop loses a result with it.
func (e *Editor) RemoveOperand(op *ir.Op, index int) error {
	if index < 0 || index >= op.NumOperands() {
		return op.Errorf("has no operand %d", index)
	}
	old, slot := op.Operand(index), SlotOf(op, index)
	switch result := resultIndex(op, index); {
	case result >= 0 && IsExit(op):
		e.removeResult(op.Parent(), result)
	case result >= 0:
		e.removeResult(op, result)
	case slot != nil && slot.Arity == ir.One:
		op.SetOperand(index, e.hole(op.Block(), old.Type()))
	default:
		eraseOperand(op, index)
		e.Touch(op)
	}
	dropUnusedConstants(old)
	return nil
}

func eraseOperand(op *ir.Op, index int) {
	slot := SlotOf(op, index)
	if slot == nil {
		op.EraseOperands(func(i int) bool { return i == index })
		return
	}
	start, _ := op.InputRange(slot.Name)
	op.SetInput(slot.Name, slices.Delete(op.Inputs(slot.Name), index-start, index-start+1)...)
}

func (e *Editor) removeResult(owner *ir.Op, result int) {
	fromEnd, isLoop := len(resultsOf(owner))-result, carries(owner)
	is := func(index int) func(int) bool { return func(i int) bool { return i == index } }
	holders := []*ir.Op{owner}
	if owner.Is(funcs.Func) {
		holders = callersOf(owner)
		funcs.EraseResults(owner, is(result))
	} else {
		for _, exit := range exitsOf(owner) {
			exit.EraseOperands(is(len(executor.DataOperands(exit)) - fromEnd))
			if at := len(exit.Block().Args()) - fromEnd; isLoop && at >= 0 {
				e.disconnect(exit.Block().Arg(at))
				exit.Block().EraseArgs(is(at))
			}
		}
	}
	if at := owner.NumOperands() - fromEnd; isLoop && at >= 0 {
		eraseOperand(owner, at)
	}
	for _, holder := range holders {
		e.disconnect(holder.Result(result))
		holder.EraseResults(is(result))
	}
}
