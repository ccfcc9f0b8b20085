package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

func forPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("carry only what changes", dropCarried, forOp.Name),
		rewrite.On("remove a trivial loop", removeTrivialLoop, forOp.Name),
	}
}

func dropCarried(r *rewrite.Rewriter, loop *ir.Op) bool {
	initial, last := loop.Inputs("initArgs"), loop.Body().Last()
	dropped := make([]bool, len(initial))
	firstWith := map[[2]*ir.Value]int{}
	for i, first := range initial {
		argument, result, next := loop.Body().Arg(1+i), loop.Result(i), last.Operand(i)
		twin, hasTwin := firstWith[[2]*ir.Value{first, next}]
		switch {
		case next == argument || next == first || argument.Unused() && result.Unused():
			argument.ReplaceUses(first)
			result.ReplaceUses(first)
		case hasTwin:
			argument.ReplaceUses(loop.Body().Arg(1 + twin))
			result.ReplaceUses(loop.Result(twin))
		default:
			firstWith[[2]*ir.Value{first, next}] = i
			continue
		}
		dropped[i] = true
	}
	if !slices.Contains(dropped, true) {
		return r.Decline("each value that it carries changes, is used, and differs from the others")
	}
	loop.EraseOperands(markedFrom(loop.NumOperands()-len(initial), dropped))
	last.EraseOperands(marked(dropped))
	loop.Body().EraseArgs(markedFrom(1, dropped))
	loop.EraseResults(marked(dropped))
	return true
}

// distance returns upper - lower, if that is a known number.
func distance(lower, upper *ir.Value) (int64, bool) {
	from, isFromKnown := folding.Int(opspec.Constant(lower))
	to, isToKnown := folding.Int(opspec.Constant(upper))
	switch sum := folding.From(upper, "arith.addi"); {
	case lower == upper:
		return 0, true
	case isFromKnown && isToKnown:
		return to - from, to > from == (to-from > 0)
	case sum.Operand(0) == lower:
		return folding.Int(opspec.Constant(sum.Operand(1)))
	case sum.Operand(1) == lower:
		return folding.Int(opspec.Constant(sum.Operand(0)))
	}
	return 0, false
}

func removeTrivialLoop(r *rewrite.Rewriter, loop *ir.Op) bool {
	lower, initial, body := loop.Input("lowerBound"), loop.Inputs("initArgs"), loop.Body()
	span, isSpanKnown := distance(lower, loop.Input("upperBound"))
	step, isStepKnown := folding.Int(opspec.Constant(loop.Input("step")))
	switch {
	case isSpanKnown && span <= 0:
		return r.Replace(initial...)
	case !isSpanKnown || !isStepKnown:
		return r.Decline("the number of its turns is not known")
	case step >= span:
		return replaceByBody(loop, body, append(ir.Values(lower), initial...)...)
	case body.Len() > 1 || slices.ContainsFunc(body.Last().Operands(), loop.Region(0).Defines):
		return r.Decline("it runs several turns, and they compute something")
	}
	return r.Replace(body.Last().Operands()...)
}
