package editing

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
)

// typeResults infers those of a new op, unless the user has given them.
func (e *Editor) typeResults(op *ir.Op, given []*ir.Type) error {
	e.waiting = slices.DeleteFunc(e.waiting, func(other *ir.Op) bool { return other == op })
	delete(e.retyped, op)
	if len(given) > 0 {
		return knowsResults(op)
	}
	switch open := OpenSlots(op); {
	case op.Is("scf.for", "affine.for", "scf.while"):
		given = ir.TypesOf(op.Inputs(open[len(open)-1]))
	case op.Is(executor.Island):
		op.EraseResults(func(int) bool { return true })
		given = ir.Types(executor.ControlType)
	case op.NumResults() == 0:
		given = wholeList(op)
	}
	for _, t := range given {
		op.AddResult(t)
	}
	for i, t := range infer(op) {
		if t != nil {
			op.Result(i).SetType(t)
		}
	}
	return knowsResults(op)
}

func knowsResults(op *ir.Op) error {
	if slices.Contains(op.ResultTypes(), ir.Unknown) {
		return ErrNeedsTypes
	}
	return nil
}

// rewrap makes the island of a new op yield the results that the op has come to have.
func rewrap(op *ir.Op) {
	island := op.Parent()
	island.EraseResults(func(i int) bool { return i < island.NumResults()-1 })
	for i, t := range op.ResultTypes() {
		island.InsertResult(i, t)
	}
	island.Body().Last().SetOperands(op.Results()...)
}

// restate makes the results of a function or an op those that a new exit gives.
func (e *Editor) restate(exit *ir.Op) {
	owner, values := exit.Parent(), exit.Operands()
	fixed := 0
	if exit.Is("scf.condition") {
		fixed = 1
	}
	kept := slices.Clone(values[:fixed])
	for i, t := range resultsOf(owner) {
		kept = append(kept, e.hole(exit.Block(), t))
		if fixed+i < len(values) {
			kept[fixed+i] = values[fixed+i]
		}
	}
	exit.SetOperands(kept...)
	for result := len(kept) - 1; result >= len(values); result-- {
		e.removeResult(owner, result-fixed)
	}
	for _, v := range values[min(len(kept), len(values)):] {
		e.addResult(owner, exit, v)
	}
	e.Touch(exit)
}
