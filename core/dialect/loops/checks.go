package loops

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Indexes returns the type index so many times.
func Indexes(count int) []*ir.Type { return slices.Repeat(ir.Types(ir.Index), count) }

// CheckBlock checks that a region is one block, which has these arguments and ends in this terminator.
func CheckBlock(region *ir.Region, arguments []*ir.Type, terminator string) error {
	op := region.Parent()
	if len(region.Blocks()) != 1 {
		return op.Errorf("needs one block in region #%d", region.Index())
	}
	block := region.Entry()
	if last := block.Last(); !last.Is(terminator) {
		return op.Errorf("needs '%s' at the end of region #%d, not '%s'", terminator, region.Index(), last.Name())
	}
	return opspec.SameTypes(op, "block arguments", ir.TypesOf(block.Args()), "the ones that it needs", arguments)
}

// CheckYielding is CheckBlock for a region whose terminator gives the results of the op.
func CheckYielding(region *ir.Region, arguments []*ir.Type, terminator string) error {
	if err := CheckBlock(region, arguments, terminator); err != nil {
		return err
	}
	return CheckYield(region.Entry().Last())
}

// CheckYield checks that the operands of a terminator have the types of its parent's results.
func CheckYield(yield *ir.Op) error {
	whose := "the results of '" + yield.Parent().Name() + "'"
	return opspec.SameTypes(yield, "operands", yield.OperandTypes(), whose, yield.Parent().ResultTypes())
}

// CheckCarried checks that the operands in a slot have the types of op's results.
func CheckCarried(op *ir.Op, slot string) error {
	return opspec.SameTypes(op, "initial values", ir.TypesOf(op.Inputs(slot)), "its results", op.ResultTypes())
}

// CheckBranches checks the two regions of a conditional.
func CheckBranches(op *ir.Op, terminator string) error {
	if err := CheckYielding(op.Region(0), nil, terminator); err != nil {
		return err
	}
	switch {
	case op.Region(1).Entry() != nil:
		return CheckYielding(op.Region(1), nil, terminator)
	case op.NumResults() > 0:
		return op.Errorf("has results, so it needs an else region")
	}
	return nil
}

// CarriedBy pairs the operands in a slot with the last arguments of op's body. It is nil if those are too few.
func CarriedBy(op *ir.Op, slot string) (carried []opspec.Carried) {
	firsts, arguments := op.Inputs(slot), op.Body().Args()
	if len(arguments) < len(firsts) {
		return nil
	}
	for i, argument := range arguments[len(arguments)-len(firsts):] {
		carried = append(carried, opspec.Carried{Argument: argument, First: firsts[i]})
	}
	return carried
}

// Passing makes the Fits of a part that can print only an op which passes a check.
func Passing(check func(*ir.Op) error) func(*ir.Op) bool {
	return func(op *ir.Op) bool { return check(op) == nil }
}

// Described makes the Loop of a spec, which says nothing of an op that fails its check.
func Described(check func(*ir.Op) error, describe func(*ir.Op) opspec.Loop) func(*ir.Op) opspec.Loop {
	return func(op *ir.Op) opspec.Loop {
		if opspec.HasParts(op) != nil || check(op) != nil {
			return opspec.Loop{}
		}
		return describe(op)
	}
}
