package loops

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Choice is the flow of an op that runs one of its regions once. The function returns the number of that region, or -1
// if the constants of the op's operands do not tell.
func Choice(choose func(op *ir.Op, constants []*ir.Attr) int) opspec.Flow {
	return func(op, from *ir.Op, constants []*ir.Attr) (jumps []opspec.Jump) {
		if from != op {
			return []opspec.Jump{{Values: from.Operands()}}
		}
		chosen := choose(op, constants)
		for i, region := range op.Regions() {
			if chosen < 0 || chosen == i {
				jumps = append(jumps, opspec.Jump{To: region})
			}
		}
		return jumps
	}
}

// AnyRegion is the flow of an op that runs one of its regions once, whatever its operands are.
var AnyRegion = Choice(func(*ir.Op, []*ir.Attr) int { return -1 })

// Turns is the flow of a loop that carries the operands of a name. The function counts its turns, or returns -1.
func Turns(slot string, count func(op *ir.Op) int64) opspec.Flow {
	return func(op, from *ir.Op, _ []*ir.Attr) []opspec.Jump {
		carried := from.Operands()
		if from == op {
			carried = op.Inputs(slot)
		}
		again, leave := opspec.Jump{To: op.Region(0), Values: carried}, opspec.Jump{Values: carried}
		switch turns := count(op); {
		case from == op && turns > 0:
			return []opspec.Jump{again}
		case from == op && turns == 0, from != op && turns == 1:
			return []opspec.Jump{leave}
		}
		return []opspec.Jump{again, leave}
	}
}

// MayNotEnd is the trap of a counting loop. One with steps of 1 cannot overflow past its bound.
func MayNotEnd(step int64) string {
	if step == 1 {
		return ""
	}
	return "may never end, since its step is not 1"
}
