package arith

import (
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type query = folding.Query

func integerLaws() folding.Laws {
	compute, signed := folding.Compute(), folding.Compute(QuotientFits)
	byOne := left("x / 1 = x").IfRight(folding.One)
	same := left("min(x, x) = max(x, x) = x").If(folding.SameOperands)
	return folding.Laws{
		"addi": {
			left("x + 0 = x").IfRight(folding.Zero), folding.ToValue("(a - b) + b = a", addedBack), compute,
		},
		"subi": {
			zero("x - x = 0").If(folding.SameOperands), left("x - 0 = x").IfRight(folding.Zero),
			folding.ToValue("(a + b) - b = a", func(q query) *ir.Value { return other(q.From(0, addi), q.Operand(1)) }),
			compute,
		},
		"muli": {right("x * 0 = 0").IfRight(folding.Zero), left("x * 1 = x").IfRight(folding.One), compute},

		"divui":       {byOne, dividedBack("nuw"), compute},
		"divsi":       {byOne, dividedBack("nsw"), signed},
		"ceildivui":   {byOne, compute},
		"ceildivsi":   {byOne, folding.Compute(negatable)},
		"floordivsi":  {byOne, signed},
		"remui remsi": {zero("x % 1 = 0").IfRight(folding.One), compute},

		"maxsi": extremeLaws(same, "max", folding.Greatest, folding.Least),
		"maxui": extremeLaws(same, "max", folding.AllOnes, folding.Zero),
		"minsi": extremeLaws(same, "min", folding.Least, folding.Greatest),
		"minui": extremeLaws(same, "min", folding.Zero, folding.AllOnes),

		"addui_extended": {leftAndZero("x + 0 = x, without a carry").IfRight(folding.Zero), compute},
		"mulsi_extended": {bothZero().IfRight(folding.Zero), compute},
		"mului_extended": {
			bothZero().IfRight(folding.Zero), leftAndZero("x * 1 = x, and no high half").IfRight(folding.One), compute,
		},
	}
}

func bitLaws() folding.Laws {
	compute := folding.Compute()
	rightConstant := func(q query) *ir.Attr { return q.Constants[1] }
	hasComplement := func(q query) bool { return complementIn(q) != nil }
	return folding.Laws{
		"andi": {
			right("x & 0 = 0").IfRight(folding.Zero), left("x & -1 = x").IfRight(folding.AllOnes),
			zero("x & ~x = 0").If(hasComplement), folding.ToValue("a & (a & b) = a & b", maskedTwice), compute,
		},
		"ori": {
			left("x | 0 = x").IfRight(folding.Zero),
			folding.ToConstant("x | -1 = -1", rightConstant).IfRight(folding.AllOnes),
			folding.ToValue("x | ~x = -1", func(q query) *ir.Value { return complementIn(q).Operand(1) }), compute,
		},
		"xori": {
			left("x ^ 0 = x").IfRight(folding.Zero), zero("x ^ x = 0").If(folding.SameOperands),
			folding.ToValue("(x ^ a) ^ a = x", flippedTwice), compute,
		},
		"shli shrui shrsi": {
			left("a shift by 0 changes nothing").IfRight(folding.Zero), folding.Compute(ShiftFits).If(isUnpoisoned),
		},
	}
}

func left(says string) folding.Law  { return folding.Keeps(says, 0) }
func right(says string) folding.Law { return folding.Keeps(says, 1) }

func zero(says string) folding.Law {
	return folding.ToConstant(says, func(q query) *ir.Attr { return folding.Integer(q.Type(), 0) })
}

func extremeLaws(same folding.Law, name string, wins, loses func(*ir.Attr) bool) []folding.Law {
	return []folding.Law{
		same, right(name + " with the one bound of the type is that bound").IfRight(wins),
		left(name + " with its other bound is x").IfRight(loses), folding.Compute(),
	}
}

func leftAndZero(says string) folding.Law {
	return folding.Law{Says: says, Try: func(q query) ([]opspec.Folded, error) {
		if none := folding.Integer(q.Result(1).Type(), 0); none != nil {
			return []opspec.Folded{{Value: q.Operand(0)}, {Attr: none}}, nil
		}
		return nil, nil
	}}
}

func bothZero() folding.Law {
	return folding.Law{Says: "x * 0 = 0", Try: func(q query) ([]opspec.Folded, error) {
		return []opspec.Folded{{Attr: q.Constants[1]}, {Attr: q.Constants[1]}}, nil
	}}
}

// other returns the operand of op that stands beside one, or nil.
func other(op *ir.Op, one *ir.Value) *ir.Value {
	switch one {
	case op.Operand(1):
		return op.Operand(0)
	case op.Operand(0):
		return op.Operand(1)
	}
	return nil
}

func addedBack(q query) *ir.Value {
	for i := range 2 {
		if difference := q.From(i, subi); difference.Operand(1) == q.Operand(1-i) {
			return difference.Operand(0)
		}
	}
	return nil
}

func dividedBack(flag string) folding.Law {
	return folding.ToValue("(a * b) / b = a, if the product is "+flag, func(q query) *ir.Value {
		if product := q.From(0, muli); hasFlag(product.Attr(overflowAttr), flag) {
			return other(product, q.Operand(1))
		}
		return nil
	})
}

// complementIn returns the op by which one operand is the complement of the other, or nil.
func complementIn(q query) *ir.Op {
	for _, i := range [...]int{1, 0} {
		flip := q.From(i, xori)
		if flip.Operand(0) == q.Operand(1-i) && folding.AllOnes(opspec.Constant(flip.Operand(1))) {
			return flip
		}
	}
	return nil
}

func maskedTwice(q query) *ir.Value {
	for i := range 2 {
		if other(q.From(i, "arith.andi"), q.Operand(1-i)) != nil {
			return q.Operand(i)
		}
	}
	return nil
}

func flippedTwice(q query) *ir.Value {
	for i := range 2 {
		if x := other(q.From(i, xori), q.Operand(1-i)); x != nil {
			return x
		}
	}
	return nil
}

// QuotientFits guards a signed division.
func QuotientFits(t interp.Types, in, _ []opspec.Value) string {
	if in[0].Int() == folding.LeastOf(t.In) && in[1].Int() == -1 {
		return "the quotient overflows"
	}
	return ""
}

// negatable is for a division that MLIR works out on magnitudes.
func negatable(t interp.Types, in, _ []opspec.Value) string {
	if least := folding.LeastOf(t.In); in[0].Int() == least || in[0].Int() != 0 && in[1].Int() == least {
		return "the magnitude of an operand overflows"
	}
	return ""
}

// ShiftFits guards a shift.
func ShiftFits(t interp.Types, in, _ []opspec.Value) string {
	if interp.Unsigned(t.In, in[1]) >= uint64(t.In.Width()) {
		return "it shifts by the width of its type or more, which gives poison"
	}
	return ""
}
