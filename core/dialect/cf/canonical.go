package cf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

func canonical() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("drop an assertion that holds", dropAssertion, assert.Name),
		rewrite.On("join blocks", joinBlocks, Branch),

		rewrite.On("branch to the only case", onlyDefault, Switch),
		rewrite.On("drop cases like the default", dropDefaultCases, Switch),

		rewrite.On("take the known branch", takeKnownBranch, CondBranch, Switch),
		rewrite.On("skip blocks that only branch", skipEmptyBlocks, Branch, CondBranch, Switch),

		rewrite.On("branch to the only target", onlyTarget, CondBranch),
		rewrite.On("branch as the block before did", repeatDecision, CondBranch, Switch),
		rewrite.On("know the condition behind its branch", knowCondition, CondBranch),
		rewrite.On("drop cases that were ruled out", dropRuledOut, Switch),
	}
}

// target is a successor with the values that it is given.
type target struct {
	block  *ir.Block
	passed []*ir.Value
}

func targetOf(branch *ir.Op, i int) target {
	return target{branch.Successors()[i], opspec.Passed(branch, i)}
}

func (t target) equal(other target) bool {
	return t.block == other.block && slices.Equal(t.passed, other.passed)
}

// jump replaces a branch by one that always goes to a target.
func jump(r *rewrite.Rewriter, to target) bool {
	r.Op(Branch, to.passed, nil).SetSuccessors(to.block)
	return r.Erase()
}

func dropAssertion(r *rewrite.Rewriter, op *ir.Op) bool {
	if opspec.Constant(op.Operand(0)) != ir.Bool(true) {
		return r.Decline("its condition is not the constant true")
	}
	return r.Erase()
}

func joinBlocks(r *rewrite.Rewriter, branch *ir.Op) bool {
	next := branch.Successors()[0]
	if next == branch.Block() || next.OnlyEdge().Branch == nil {
		return r.Decline("another branch leads to the same block")
	}
	block, passed := branch.Block(), branch.Operands()
	branch.Erase()
	for i, argument := range next.Args() {
		argument.ReplaceUses(passed[i])
	}
	// A long chain that is joined from its end would otherwise move each op once for every block before it.
	const manyOps = 64
	if next.Len() > max(manyOps, block.Len()) && !block.IsEntry() {
		takePlaceOf(next, block)
		return true
	}
	for op := range next.Ops() {
		block.Append(op)
	}
	next.Erase()
	return true
}

// takePlaceOf gives a block, whose arguments are unused, the ops, arguments, branches and place of the one before it.
func takePlaceOf(heir, block *ir.Block) {
	heir.EraseArgs(func(int) bool { return true })
	for _, argument := range block.Args() {
		added := heir.AddArg(argument.Type())
		added.SetLoc(argument.Loc())
		argument.ReplaceUses(added)
	}
	for block.Last() != nil {
		heir.Prepend(block.Last())
	}
	for _, edge := range slices.Backward(slices.Collect(block.Edges())) {
		successors := slices.Clone(edge.Branch.Successors())
		successors[edge.Index] = heir
		edge.Branch.SetSuccessors(successors...)
	}
	block.Region().Insert(block, heir)
	block.Erase()
}

func takeKnownBranch(r *rewrite.Rewriter, branch *ir.Op) bool {
	constant := opspec.Constant(branch.Operand(0))
	if constant.Kind() != ir.IntAttr {
		return r.Decline("what it tests is not a constant")
	}
	return jump(r, targetOf(branch, opspec.Of(branch).Passes.Taken(branch, constant)))
}

// beyond returns where a target leads if its block does nothing but branch on.
func (t target) beyond() (target, bool) {
	onward := t.block.Last()
	if !onlyBranches(t.block) || leadsRound(t.block) {
		return t, false
	}
	for _, argument := range t.block.Args() {
		if argument.AnyUse(func(use ir.Use) bool { return use.Op != onward }) {
			return t, false
		}
	}
	given := ir.Mapping{}
	given.Set(t.block.Args(), t.passed)
	return target{onward.Successors()[0], given.GetAll(onward.Operands())}, true
}

func onlyBranches(block *ir.Block) bool { return block.Len() == 1 && block.Last().Is(Branch) }

// leadsRound finds a ring of empty blocks, in which skipping would never end. It looks only a few blocks far, to keep a
// long chain of them cheap; the driver's limit ends a larger ring.
func leadsRound(start *ir.Block) bool {
	const farthest = 16
	block := start
	for range farthest {
		block = block.Successors()[0]
		if block == start || !onlyBranches(block) {
			break
		}
	}
	return block == start
}

func skipEmptyBlocks(r *rewrite.Rewriter, branch *ir.Op) bool {
	successors, skips := slices.Clone(branch.Successors()), false
	for i := range successors {
		if next, isEmpty := targetOf(branch, i).beyond(); isEmpty {
			successors[i], skips = next.block, true
			opspec.Of(branch).Passes.Set(branch, i, next.passed)
		}
	}
	if !skips {
		return r.Decline("each of its targets does more than branch on")
	}
	branch.SetSuccessors(successors...)
	return true
}

func onlyTarget(r *rewrite.Rewriter, branch *ir.Op) bool {
	ifTrue, ifFalse := targetOf(branch, 0), targetOf(branch, 1)
	if ifTrue.block != ifFalse.block {
		return r.Decline("its targets are different blocks")
	}
	if ifTrue.equal(ifFalse) {
		return jump(r, ifTrue)
	}
	for edge := range ifTrue.block.Edges() {
		if edge.Branch != branch {
			return r.Decline("it gives different values to a block that other branches lead to as well")
		}
	}
	for i, value := range ifTrue.passed {
		if other := ifFalse.passed[i]; other != value {
			ifTrue.passed[i] = r.Value("arith.select", ir.Values(branch.Operand(0), value, other), value.Type())
		}
	}
	return jump(r, ifTrue)
}

// decidingEdge returns the one edge into the block of a branch, if that comes from the same test of the same value.
func decidingEdge(branch *ir.Op) (ir.Edge, bool) {
	edge := branch.Block().OnlyEdge()
	return edge, edge.Branch.Is(branch.Name()) && edge.Branch.Operand(0) == branch.Operand(0)
}

const notDecided = "its block is not reached only from a test of the same value"

func repeatDecision(r *rewrite.Rewriter, branch *ir.Op) bool {
	edge, isDecided := decidingEdge(branch)
	switch {
	case !isDecided:
		return r.Decline(notDecided)
	case branch.Is(CondBranch):
		return jump(r, targetOf(branch, edge.Index))
	case edge.Index == 0:
		return r.Decline("its block is reached by default, for no one value")
	}
	return jump(r, targetOf(branch, takenCase(branch, edge.Branch.Attr(caseValuesAttr).At(edge.Index-1))))
}

func knowCondition(r *rewrite.Rewriter, branch *ir.Op) bool {
	condition, changed := branch.Operand(0), false
	for i, block := range branch.Successors() {
		if block.OnlyEdge().Branch == nil {
			continue
		}
		var truth *ir.Value
		for _, op := range slices.Backward(block.OpList()) {
			for k := range op.NumOperands() {
				if op.Operand(k) != condition {
					continue
				}
				if truth == nil {
					truth, changed = arith.NewConstant(r.Builder, ir.Bool(i == 0)), true
				}
				op.SetOperand(k, truth)
			}
		}
	}
	return changed || r.Decline("no block that only it leads to uses its condition")
}

func onlyDefault(r *rewrite.Rewriter, op *ir.Op) bool {
	if len(op.Successors()) > 1 {
		return r.Decline("it has cases")
	}
	return jump(r, targetOf(op, 0))
}

func dropDefaultCases(r *rewrite.Rewriter, op *ir.Op) bool {
	isDefault := func(_ int64, to target) bool { return to.equal(targetOf(op, 0)) }
	return dropCases(op, isDefault) || r.Decline("each case differs from the default")
}

func dropRuledOut(r *rewrite.Rewriter, op *ir.Op) bool {
	edge, isDecided := decidingEdge(op)
	if !isDecided || edge.Index != 0 {
		return r.Decline(notDecided + ", by default")
	}
	tested := edge.Branch.Attr(caseValuesAttr).Ints()
	wasTested := func(value int64, _ target) bool { return slices.Contains(tested, value) }
	return dropCases(op, wasTested) || r.Decline("the switch before it has none of its cases")
}

// dropCases reports whether it found any to drop.
func dropCases(op *ir.Op, drop func(value int64, to target) bool) bool {
	var values []int64
	var counts []int
	var passed []*ir.Value
	successors := []*ir.Block{op.Successors()[0]}
	for i, value := range op.Attr(caseValuesAttr).Ints() {
		if to := targetOf(op, i+1); !drop(value, to) {
			values, counts = append(values, value), append(counts, len(to.passed))
			successors, passed = append(successors, to.block), append(passed, to.passed...)
		}
	}
	if len(successors) == len(op.Successors()) {
		return false
	}
	op.RemoveAttr(caseValuesAttr)
	if len(values) > 0 {
		op.SetAttr(caseValuesAttr, ir.Dense(ir.Vector(op.Operand(0).Type(), int64(len(values))), values...))
	}
	op.SetAttr(caseSegmentsAttr, ir.Segments(counts...))
	op.SetInput("caseOperands", passed...)
	op.SetSuccessors(successors...)
	return true
}
