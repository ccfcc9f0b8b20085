package arith

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	addi  = "arith.addi"
	subi  = "arith.subi"
	muli  = "arith.muli"
	xori  = "arith.xori"
	cmpi  = "arith.cmpi"
	extsi = "arith.extsi"
	extui = "arith.extui"
	extf  = "arith.extf"
)

var notation = &pattern.Notation{Qualify: func(name string) string { return "arith." + name }}

type match = pattern.Match

// rule has the same benefit as all others, so that they are tried in their order.
func rule(name, tree string, steps ...pattern.Step) rewrite.Pattern {
	return notation.Rule(name, tree, steps...).WithBenefit(0)
}

func canonical() []rewrite.Pattern {
	return slices.Concat(sumRules(), extendedRules(), bitRules(), castRules(), choiceRules(), []rewrite.Pattern{
		rule("-x * -y = x * y", "mulf(negf(x), negf(y))", keepingAttrs("x", "y")),
		rule("-x / -y = x / y", "divf(negf(x), negf(y))", keepingAttrs("x", "y")),
		rule("compare as integers", "cmpf(sitofp|uitofp(x), #c)", pattern.Do(compareAsIntegers)),
	})
}

func sumRules() []rewrite.Pattern {
	sum := func(a, b int64) int64 { return a + b }
	difference := func(a, b int64) int64 { return a - b }
	reversed := func(a, b int64) int64 { return b - a }
	product := func(a, b int64) int64 { return a * b }
	return []rewrite.Pattern{
		rule("(x + a) + b = x + (a + b)", "addi(inner=addi(x, #a), #b)", regroup(sum, "addi(x, c)")),
		rule("(x - a) + b = x + (b - a)", "addi(inner=subi(x, #a), #b)", regroup(reversed, "addi(x, c)")),
		rule("(a - x) + b = (a + b) - x", "addi(inner=subi(#a, x), #b)", regroup(sum, "subi(c, x)")),
		rule("x + y * -1 = x - y", "addi(x, muli(y, -1))", pattern.Becomes("subi(x, y)")),
		rule("x * -1 + y = y - x", "addi(muli(x, -1), y)", pattern.Becomes("subi(y, x)")),
		rule("(x + a) - b = x + (a - b)", "subi(addi(x, #a), #b)", regroup(difference, "addi(x, c)")),
		rule("b - (x + a) = (b - a) - x", "subi(#b, inner=addi(x, #a))", regroup(reversed, "subi(c, x)")),
		rule("(x - a) - b = x - (a + b)", "subi(inner=subi(x, #a), #b)", regroup(sum, "subi(x, c)")),
		rule("(a - x) - b = (a - b) - x", "subi(inner=subi(#a, x), #b)", regroup(difference, "subi(c, x)")),
		rule("b - (x - a) = (a + b) - x", "subi(#b, inner=subi(x, #a))", regroup(sum, "subi(c, x)")),
		rule("b - (a - x) = x + (b - a)", "subi(#b, inner=subi(#a, x))", regroup(reversed, "addi(x, c)")),
		rule("(x - y) - x = 0 - y", "subi(inner=subi(x, y), x)", keepingOverflow("subi(0, y)")),
		rule("(x * a) * b = x * (a * b)", "muli(inner=muli(x, #a), #b)", regroup(product, "muli(x, c)")),
	}
}

// regroup joins the constants a and b into c, and then builds a tree.
func regroup(join func(a, b int64) int64, tree string) pattern.Step {
	build := keepingOverflow(tree)
	return pattern.Do(func(m *match) bool {
		a, b := opspec.Constant(m.Bound("a")), opspec.Constant(m.Bound("b"))
		if a.Kind() != ir.IntAttr || b.Kind() != ir.IntAttr {
			return m.Decline("its constants are not scalars")
		}
		m.Bind("c", NewConstant(m.Builder, ir.Int(a.Type(), join(a.Int(), b.Int()))))
		return build.Run(m)
	})
}

// keepingOverflow builds a tree that makes the promises about overflow which both the root and inner made. Without
// that label it makes none.
func keepingOverflow(tree string) pattern.Step {
	return pattern.Do(func(m *match) bool {
		return pattern.Becomes(tree, sharedOverflow(m.Root, m.Bound("inner").Def())).Run(m)
	})
}

// keepingAttrs builds an op like the root on other operands.
func keepingAttrs(labels ...string) pattern.Step {
	return pattern.Do(func(m *match) bool {
		return m.ReplaceWithOp(m.Root.Name(), ir.Map(labels, m.Bound), m.Root.Def().PropertiesIn(m.Root.Attrs())...)
	})
}

func extendedRules() []rewrite.Pattern {
	lowOnly := func(plain string) pattern.Step {
		return pattern.Do(func(m *match) bool {
			if !m.Root.Result(1).Unused() {
				return m.Decline("its second result is used")
			}
			m.Root.Result(0).ReplaceUses(m.Value(plain, m.Root.Operands(), m.Root.Result(0).Type()))
			return m.Erase()
		})
	}
	return []rewrite.Pattern{
		rule("drop an unused carry", "addui_extended(x, y)", lowOnly(addi)),
		rule("drop an unused high half", "mulsi_extended|mului_extended(x, y)", lowOnly(muli)),
		rule("x * 1 = x, below its sign", "mulsi_extended(x, 1)", pattern.Do(func(m *match) bool {
			x := m.Bound("x")
			if widthOf(x) == 1 || x.Type().Elem() == ir.Index {
				return m.Decline("a sign cannot be extended to %s", x.Type())
			}
			isNegative := compare(m.Builder, slt, x, NewConstant(m.Builder, folding.Integer(x.Type(), 0)))
			return m.Replace(x, m.Value(extsi, ir.Values(isNegative), x.Type()))
		})),
	}
}

func compare(b ir.Builder, predicate int64, x, y *ir.Value) *ir.Value {
	return b.Value(cmpi, ir.Values(x, y), x.Type().WithElem(ir.I1), ir.Named(predicateAttr, ir.Int64(predicate)))
}

// Not builds the opposite of a condition.
func Not(b ir.Builder, condition *ir.Value) *ir.Value {
	t := condition.Type()
	return b.Value(xori, ir.Values(condition, NewConstant(b, folding.Truth(t, true))), t)
}

func sameSource() pattern.Step {
	holds := func(m *match) bool { return m.Bound("x").Type() == m.Bound("y").Type() }
	return pattern.When(holds, "its operands are widened from different types")
}

func bitRules() []rewrite.Pattern {
	rules := []rewrite.Pattern{
		rule("negate the comparison", "xori(test=cmpi(x, y), 1)", pattern.Do(func(m *match) bool {
			if m.Root.Result(0).Type() != ir.I1 {
				return m.Decline("it is not on scalars")
			}
			predicate := opposite[predicateOf(m.Bound("test").Def())]
			return m.Replace(compare(m.Builder, predicate, m.Bound("x"), m.Bound("y")))
		})),
	}
	isEquality := pattern.When(func(m *match) bool { return predicateOf(m.Root) <= ne }, "it tests no equality")
	for _, widen := range []string{"extui", "extsi"} {
		operands := "(" + widen + "(x), " + widen + "(y))"
		for _, logic := range []string{"andi", "ori", "xori"} {
			narrow := pattern.Becomes(widen + "(" + logic + "(x, y))")
			rules = append(rules, rule("combine bits before "+widen, logic+operands, sameSource(), narrow))
		}
		narrow := keepingAttrs("x", "y")
		rules = append(rules, rule("compare before "+widen, "cmpi"+operands, sameSource(), isEquality, narrow))
	}
	return rules
}

func castRules() []rewrite.Pattern {
	returns := pattern.When(func(m *match) bool { return m.Bound("x").Type() == m.Root.Result(0).Type() },
		"it does not lead back to the first type")
	staysWider := pattern.When(func(m *match) bool { return widthOf(m.Root.Result(0)) > widthOf(m.Bound("x")) },
		"it cuts off more than the widening added")
	keepsTop := pattern.When(func(m *match) bool {
		shift, isKnown := folding.Int(opspec.Constant(m.Bound("n")))
		return isKnown && shift == int64(widthOf(m.Bound("x"))-widthOf(m.Root.Result(0)))
	}, "it does not keep just the top bits")
	roundsToNearest := pattern.When(func(m *match) bool { return !m.Root.HasAttr("roundingmode") },
		"it has a rounding mode")
	return []rewrite.Pattern{
		rule("cast there and back", "index_cast(index_cast(x))", returns, pattern.Becomes("x")),
		rule("cast without extsi", "index_cast(extsi(x))", pattern.Becomes("index_cast(x)")),
		rule("cast there and back", "index_castui(index_castui(x))", returns, pattern.Becomes("x")),
		rule("cast without extui", "index_castui(extui(x))", pattern.Becomes("index_castui(x)")),
		rule("two bitcasts are one", "bitcast(bitcast(x))", pattern.Becomes("bitcast(x)")),
		rule("extend by zeros at once", "extsi(extui(x))", pattern.Becomes("extui(x)")),
		rule("extend the sign less far", "trunci(extsi(x))", staysWider, pattern.Becomes("extsi(x)")),
		rule("extend by fewer zeros", "trunci(extui(x))", staysWider, pattern.Becomes("extui(x)")),
		rule("shift without the sign", "trunci(shrsi(x, #n))", keepsTop, pattern.Do(func(m *match) bool {
			x, amount := m.Bound("x"), NewConstant(m.Builder, opspec.Constant(m.Bound("n")))
			m.Bind("shifted", m.Value("arith.shrui", ir.Values(x, amount), x.Type()))
			return keepingAttrs("shifted").Run(m)
		})),
		rule("convert to the narrow float", "truncf(sitofp(x))", roundsToNearest, pattern.Becomes("sitofp(x)")),
		rule("convert to the narrow float", "truncf(uitofp(x))", roundsToNearest, pattern.Becomes("uitofp(x)")),
	}
}

func choiceRules() []rewrite.Pattern {
	isScalar := pattern.Every("c", func(t *ir.Type) bool { return t == ir.I1 }, "is no plain i1")
	isBit := pattern.When(func(m *match) bool { return m.Root.Result(0).Type() == ir.I1 }, "it chooses no i1")
	isWide := pattern.When(func(m *match) bool {
		t := m.Root.Result(0).Type()
		return t.IsInt() && t != ir.I1
	}, "it chooses no integer that is wider than a bit")
	return []rewrite.Pattern{
		rule("choose once", "select(c, x, select(c, _, y))", pattern.Becomes("select(c, x, y)")),
		rule("choose once", "select(c, select(c, x, _), y)", pattern.Becomes("select(c, x, y)")),
		rule("!c ? x : y = c ? y : x", "select(xori(c, 1), x, y)", isScalar, pattern.Becomes("select(c, y, x)")),
		rule("c ? false : true = !c", "select(c, 0, 1)", isBit, pattern.Becomes("xori(c, 1)")),
		rule("c ? 1 : 0 = extui(c)", "select(c, 1, 0)", isWide, pattern.Becomes("extui(c)")),
		rule("c ? 0 : 1 = extui(!c)", "select(c, 0, 1)", isWide, pattern.Becomes("extui(xori(c, 1))")),
	}
}
