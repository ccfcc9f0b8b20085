package arith

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const (
	fixedWidth   = "like(i1,int)"
	optionalFast = "fastmath?: #arith.fastmath"
	roundingAttr = "roundingmode?: i32(to_nearest_even,downward,upward,toward_zero,to_nearest_away)"
	fromTo       = " attr-dict `:` type($in) `to` type($out)"
)

func castOps() []opspec.Op {
	extendFloat := cast("extf", floats, floats, widens)
	extendFloat.Attrs = opspec.Attrs(optionalFast)
	extendFloat.Format = "$in" + fastMathFormat + fromTo

	truncateFloat := cast("truncf", floats, floats, narrows)
	truncateFloat.Attrs = opspec.Attrs(roundingAttr + "; " + optionalFast)
	truncateFloat.Format = "$in ($roundingmode^)?" + fastMathFormat + fromTo

	return []opspec.Op{
		extendFloat, truncateFloat,
		cast("extsi", fixedWidth, fixedWidth, widens), cast("extui", fixedWidth, fixedWidth, widens),
		cast("trunci", fixedWidth, fixedWidth, narrows),
		cast("sitofp", fixedWidth, floats), cast("uitofp", fixedWidth, floats),
		cast("fptosi", floats, fixedWidth), cast("fptoui", floats, fixedWidth),
		cast("index_cast", "", "", hasOneIndex), cast("index_castui", "", "", hasOneIndex),
		cast("bitcast", "", "", keepsWidth),
	}
}

func cast(name, from, to string, checks ...opspec.Check) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("in: " + from),
		Results:  opspec.Named("out: " + to),
		Traits:   pure | ir.SameShape,
		Format:   "$in" + fromTo,
		Verify:   checks,
	}
}

// ofElements makes a check of a condition on the element types of a cast.
func ofElements(need string, holds func(from, to *ir.Type) bool) opspec.Check {
	return opspec.Locally(func(op *ir.Op) error {
		from, to := op.Input("in").Type().Elem(), op.Output("out").Type().Elem()
		if from.Width() > 0 && to.Width() > 0 && !holds(from, to) {
			return op.Errorf("needs %s, but casts %s to %s", need, from, to)
		}
		return nil
	})
}

var (
	widens     = ofElements("a wider result", func(from, to *ir.Type) bool { return from.Width() < to.Width() })
	narrows    = ofElements("a narrower result", func(from, to *ir.Type) bool { return from.Width() > to.Width() })
	keepsWidth = ofElements("a result of the same width", func(from, to *ir.Type) bool { return from.Width() == to.Width() })

	hasOneIndex = ofElements("an index on one side, and an integer on the other", func(from, to *ir.Type) bool {
		return from == ir.Index && to.IsInt() || from.IsInt() && to == ir.Index
	})
)
