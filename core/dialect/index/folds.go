package index

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

const dependsOnWidth = "the result depends on whether an index has 32 or 64 bits"

func laws() folding.Laws {
	compute := onAnyTarget()
	return folding.Laws{
		"add": {compute, folding.Keeps("x + 0 = x", 0).IfRight(folding.Zero)},
		"sub": {compute, folding.Keeps("x - 0 = x", 0).IfRight(folding.Zero)},
		"mul": {
			compute, folding.Keeps("x * 1 = x", 0).IfRight(folding.One),
			folding.Keeps("x * 0 = 0", 1).IfRight(folding.Zero),
		},

		"and or xor maxs maxu mins minu divu ceildivu remu rems": {compute},

		"divs ceildivs floordivs": {onAnyTarget(arith.QuotientFits, quotientFitsNarrow)},
		"shl shrs shru":           {onAnyTarget(shiftFits)},
		"casts":                   {folding.Compute(castAgrees(true))},
		"castu":                   {folding.Compute(castAgrees(false))},
		"cmp": {
			compute, folding.ToConstant("a min or max bounds its result", comparedWithBound),
			folding.ToConstant("x equals itself", func(q folding.Query) *ir.Attr {
				return ir.Bool(arith.Holds(predicateOf(q.Op), 0, 0))
			}).If(folding.SameOperands),
		},
	}
}

// onAnyTarget computes an op on constants if an index of 32 bits would get the low half of the same result.
func onAnyTarget(guards ...folding.Guard) folding.Law {
	compute := folding.Compute(guards...)
	return folding.Law{Says: compute.Says, Try: func(q folding.Query) ([]opspec.Folded, error) {
		if q.Constants[0].Kind() != ir.IntAttr || q.Constants[1].Kind() != ir.IntAttr {
			return nil, nil
		}
		wide, err := compute.Try(q)
		if err != nil {
			return nil, err
		}
		result := narrowed(wide[0].Attr)
		operands := ir.Values(ir.Placeholder(ir.I32), ir.Placeholder(ir.I32))
		twin := ir.NewOp(ir.State{Def: q.Def(), Operands: operands, Types: ir.Types(result.Type()), Attrs: q.Attrs()})
		narrow, err := folding.Compute().Try(folding.Query{Op: twin, Constants: ir.Map(q.Constants, narrowed)})
		if err != nil || narrow[0].Attr != result {
			return nil, opspec.Declined(dependsOnWidth)
		}
		return wide, nil
	}}
}

func narrowed(a *ir.Attr) *ir.Attr {
	if a.Type() != ir.Index {
		return a
	}
	return ir.Int(ir.I32, a.Int())
}

func quotientFitsNarrow(_ interp.Types, in, _ []opspec.Value) string {
	if int32(in[0].Int()) == math.MinInt32 && int32(in[1].Int()) == -1 {
		return dependsOnWidth
	}
	return ""
}

func shiftFits(_ interp.Types, in, _ []opspec.Value) string {
	if in[1].Bits >= 32 {
		return dependsOnWidth
	}
	return ""
}

func castAgrees(signed bool) folding.Guard {
	return func(t interp.Types, in, out []opspec.Value) string {
		low := int64(uint32(in[0].Bits))
		if signed {
			low = int64(int32(low))
		}
		if t.Out != ir.Index && interp.Int(t.Out, low) != out[0] {
			return dependsOnWidth
		}
		return ""
	}
}

func predicateOf(op *ir.Op) int64 {
	word := opspec.EnumWord(op.Name(), "pred", op.Attr("pred"))
	return int64(slices.Index(strings.Fields("eq ne slt sle sgt sge ult ule ugt uge"), word))
}

// comparedWithBound decides the comparison of a constant with the min or max of anything and another constant.
func comparedWithBound(q folding.Query) *ir.Attr {
	extreme := q.From(0, "index.mins", "index.minu", "index.maxs", "index.maxu")
	bound, other := opspec.Constant(extreme.Operand(1)), q.Constants[1]
	if bound.Kind() != ir.IntAttr || other.Kind() != ir.IntAttr {
		return nil
	}
	isSigned, isMin := strings.HasSuffix(extreme.Name(), "s"), strings.Contains(extreme.Name(), "min")
	predicate := predicateOf(q.Op)
	var answers ir.Set[bool]
	var orders ir.Set[[2]int]
	for _, t := range ir.Types(ir.I32, ir.I64) {
		least, limit, with := folding.LeastOf(t), interp.Int(t, bound.Int()).Int(), interp.Int(t, other.Int()).Int()
		// The answer changes only at the other constant and where a reading wraps round, so a few results tell it.
		for _, x := range []int64{limit, with, least, ^least, 0, -1} {
			isBelow := isSigned && x < limit || !isSigned && uint64(x) < uint64(limit)
			if x == limit || isBelow == isMin {
				answers.Add(arith.Holds(predicate, x, with))
				orders.Add([2]int{cmp.Compare(x, with), cmp.Compare(uint64(x), uint64(with))})
			}
		}
	}
	// MLIR decides equality only for a range that lies on one side, with and without signs.
	isEquality := arith.Holds(predicate, 1, 2) == arith.Holds(predicate, 2, 1)
	if answers.Len() != 1 || isEquality && orders.Len() != 1 {
		return nil
	}
	return ir.Bool(answers.Has(true))
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	switch {
	case value.Kind() != ir.IntAttr || value.Type() != t:
		return nil
	case t == ir.I1:
		return b.Op("index.bool.constant", nil, ir.Types(t), ir.Named("value", value))
	case t == ir.Index:
		return b.Op("index.constant", nil, ir.Types(t), ir.Named("value", value))
	}
	return nil
}

func canonical() (rules []rewrite.Pattern) {
	notation := &pattern.Notation{Qualify: func(name string) string { return "index." + name }}
	for name := range strings.FieldsSeq("add mul maxs maxu mins minu and or xor") {
		tree := name + "(" + name + "(x, #a), #b)"
		rules = append(rules, notation.Rule("join the constants", tree, pattern.Do(joinConstants)))
	}
	direct := pattern.Do(func(m *pattern.Match) bool {
		operands := ir.Values(m.Bound("x"), m.Bound("y"))
		return m.ReplaceWithOp("index.cmp", operands, ir.Named("pred", m.Root.Attr("pred")))
	})
	return append(rules,
		notation.Rule("compare without subtracting", "cmp(sub(x, y), 0)", direct),
		notation.Rule("compare without subtracting", "cmp(0, sub(y, x))", direct),
	)
}

func joinConstants(m *pattern.Match) bool {
	constants := []*ir.Attr{opspec.Constant(m.Bound("a")), opspec.Constant(m.Bound("b"))}
	joined, err := onAnyTarget().Try(folding.Query{Op: m.Root, Constants: constants})
	if err != nil {
		return m.Decline("%s", err)
	}
	constant := materialize(m.Builder, joined[0].Attr, ir.Index)
	return m.ReplaceWithOp(m.Root.Name(), ir.Values(m.Bound("x"), constant.Result(0)))
}
