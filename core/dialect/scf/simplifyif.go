package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

const ifName = "scf.if"

func ifPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("join two ifs", joinIfs, ifName),
		rewrite.On("join nested ifs", joinNestedIfs, ifName),
		rewrite.On("know the condition inside", knowCondition, ifName),
		rewrite.On("select instead of branching", selectResults, ifName),
		rewrite.On("drop an empty else", dropEmptyElse, ifName),
		rewrite.On("take the known branch", takeKnownRegion, ifName),
		rewrite.On("drop unused results", dropUnusedResults, ifName),
		rewrite.On("use the condition as the result", yieldCondition, ifName),
	}
}

// negated returns the value whose opposite a condition is, or nil.
func negated(condition *ir.Value) *ir.Value {
	if flip := folding.From(condition, "arith.xori"); folding.One(opspec.Constant(flip.Operand(1))) {
		return flip.Operand(0)
	}
	return nil
}

var swapBranches = folding.InPlace("swap the branches of a negated condition", func(q folding.Query) func() {
	then, otherwise := q.Region(0).Entry(), q.Region(1).Entry()
	if otherwise == nil || negated(q.Operand(0)) == nil {
		return nil
	}
	return func() {
		q.SetOperand(0, negated(q.Operand(0)))
		q.Region(0).Insert(nil, otherwise)
		q.Region(1).Insert(nil, then)
	}
})

// yielded returns the value that a branch gives for result i.
func yielded(op *ir.Op, branch, i int) *ir.Value { return op.Region(branch).Entry().Last().Operand(i) }

func joinIfs(r *rewrite.Rewriter, second *ir.Op) bool {
	first := second.Prev()
	switch {
	case !first.Is(ifName):
		return r.Decline("no scf.if stands right before it")
	case !testAlike(first, second):
		return r.Decline("the scf.if before it tests another condition")
	case !isLarge(first) && !isLarge(second):
		absorb(first, second)
		return true
	}
	// A long row is joined at once, or each other pattern would go through the growing if after every join.
	for testAlike(first.Prev(), first) {
		first = first.Prev()
	}
	for testAlike(first, first.Next()) {
		absorb(first, first.Next())
	}
	return true
}

func isLarge(op *ir.Op) bool {
	const manyOps = 64
	otherwise := op.Region(1).Entry()
	return op.Body().Len() > manyOps || otherwise != nil && otherwise.Len() > manyOps
}

// testAlike reports whether two ops are ifs on one condition, or on a condition and its opposite.
func testAlike(first, second *ir.Op) bool {
	a, b := first.Operand(0), second.Operand(0)
	return first.Is(ifName) && second.Is(ifName) && (a == b || negated(a) == b || negated(b) == a)
}

// absorb moves the branches of an if into those of the one before it.
func absorb(first, second *ir.Op) {
	// Branch i of the first runs together with regions[i] of the second.
	regions := slices.Clone(second.Regions())
	if first.Operand(0) != second.Operand(0) {
		slices.Reverse(regions)
	}
	for i, region := range regions {
		for inner := range region.Walk() {
			for k := range inner.NumOperands() {
				if operand := inner.Operand(k); operand.Def() == first {
					inner.SetOperand(k, yielded(first, i, operand.Index()))
				}
			}
		}
		switch own, added := first.Region(i).Entry(), region.Entry(); {
		case added == nil:
		case own == nil:
			first.Region(i).TakeBlocks(region)
		default:
			moveBody(added, own.Last())
			own.Last().AddOperands(added.Last().Operands()...)
		}
	}
	second.Replace(ir.Map(second.ResultTypes(), first.AddResult)...)
}

func hasWorkInElse(op *ir.Op) bool {
	return op.Region(1).Entry() != nil && op.Region(1).Entry().Len() > 1
}

func joinNestedIfs(r *rewrite.Rewriter, outer *ir.Op) bool {
	inner := outer.Body().First()
	switch {
	case !inner.Is(ifName) || outer.Body().Len() != 2:
		return r.Decline("its first branch is more than one scf.if")
	case hasWorkInElse(outer) || hasWorkInElse(inner):
		return r.Decline("an else computes something")
	}
	results := outer.Body().Last().Operands()
	for i, value := range results {
		if value.Def() == inner && yielded(inner, 1, value.Index()) != yielded(outer, 1, i) {
			return r.Decline("the two else branches give different values for result #%d", i)
		}
	}
	condition := outer.Operand(0)
	outer.SetOperand(0, r.Value("arith.andi", ir.Values(condition, inner.Operand(0)), ir.I1))
	for i, value := range results {
		if value.Def() != inner {
			outer.Result(i).ReplaceUses(selected(r.Builder, condition, value, yielded(outer, 1, i)))
		}
	}
	replaceByBody(inner, inner.Body())
	if otherwise := outer.Region(1).Entry(); otherwise != nil && len(results) == 0 {
		otherwise.Erase()
	}
	return true
}

func selected(b ir.Builder, condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	return b.Value("arith.select", ir.Values(condition, ifTrue, ifFalse), ifTrue.Type())
}

func knowCondition(r *rewrite.Rewriter, op *ir.Op) bool {
	condition := op.Operand(0)
	if opspec.Constant(condition) != nil {
		return r.Decline("its condition is a constant already")
	}
	var truths [2]*ir.Value
	for _, use := range usesInside(op, condition) {
		branch := 1
		if op.Region(0).Contains(use.Op) {
			branch = 0
		}
		if truths[branch] == nil {
			truths[branch] = arith.NewConstant(r.Builder, ir.Bool(branch == 0))
		}
		use.Set(truths[branch])
	}
	return truths != [2]*ir.Value{} || r.Decline("nothing inside it uses its condition")
}

// usesInside looks through the uses of the value or through the ops inside, whichever are fewer. So neither many ifs on
// one condition nor a deep nest takes quadratic time.
func usesInside(op *ir.Op, value *ir.Value) (uses []ir.Use) {
	const few = 16
	count := 0
	hasMany := value.AnyUse(func(ir.Use) bool {
		count++
		return count > few
	})
	if !hasMany {
		return slices.DeleteFunc(value.Uses(), func(use ir.Use) bool { return !op.Contains(use.Op.Parent()) })
	}
	for inner := range op.Walk() {
		for i := range inner.NumOperands() {
			if inner != op && inner.Operand(i) == value {
				uses = append(uses, ir.Use{Op: inner, Index: i})
			}
		}
	}
	slices.Reverse(uses)
	return uses
}

func selectResults(r *rewrite.Rewriter, op *ir.Op) bool {
	hoisted := make([]bool, op.NumResults())
	for i, result := range op.Results() {
		ifTrue, ifFalse := yielded(op, 0, i), yielded(op, 1, i)
		hoisted[i] = ifTrue.Block().Parent() != op && ifFalse.Block().Parent() != op
		switch {
		case !hoisted[i]:
		case ifTrue == ifFalse:
			result.ReplaceUses(ifTrue)
		default:
			result.ReplaceUses(selected(r.Builder, op.Operand(0), ifTrue, ifFalse))
		}
	}
	return dropResults(op, hoisted) || r.Decline("it has no result whose two values both come from outside")
}

func dropResults(op *ir.Op, dropped []bool) bool {
	if !slices.Contains(dropped, true) {
		return false
	}
	for _, region := range op.Regions() {
		region.Entry().Last().EraseOperands(marked(dropped))
	}
	op.EraseResults(marked(dropped))
	return true
}

func dropEmptyElse(r *rewrite.Rewriter, op *ir.Op) bool {
	otherwise := op.Region(1).Entry()
	if otherwise == nil || otherwise.Len() > 1 || op.NumResults() > 0 {
		return r.Decline("it has no else that does nothing")
	}
	otherwise.Erase()
	return true
}

func dropUnusedResults(r *rewrite.Rewriter, op *ir.Op) bool {
	return dropResults(op, ir.Map(op.Results(), (*ir.Value).Unused)) || r.Decline("all its results are used")
}

func yieldCondition(r *rewrite.Rewriter, op *ir.Op) bool {
	changed := false
	for i, result := range op.Results() {
		ifTrue, ifFalse := opspec.Constant(yielded(op, 0, i)), opspec.Constant(yielded(op, 1, i))
		switch {
		case result.Unused():
			continue
		case ifTrue == ir.Bool(true) && ifFalse == ir.Bool(false):
			result.ReplaceUses(op.Operand(0))
		case ifTrue == ir.Bool(false) && ifFalse == ir.Bool(true):
			result.ReplaceUses(arith.Not(r.Builder, op.Operand(0)))
		default:
			continue
		}
		changed = true
	}
	return changed || r.Decline("no result is true in one branch and false in the other")
}
