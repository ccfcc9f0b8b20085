package canonical

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

var controlPatterns = []rewrite.Pattern{
	rewrite.On("call the branch that is taken", callTakenBranch, "tf.If", "tf.Case"),
	rewrite.On("drop output_shapes", dropOutputShapes, "tf.If", "tf.Case"),
	rewrite.On("inline the branch that is taken", inlineTakenBranch, "tf.IfRegion"),
	rewrite.On("bypass the branches", bypassBranches, "tf.IfRegion", "tf.CaseRegion"),
	rewrite.On("cast what enters a loop", castLoopOperands, "tf.WhileRegion"),
	rewrite.On("drop what a loop only passes on", dropLoopInvariants, "tf.WhileRegion"),
	rewrite.On("drop an assertion that holds", func(r *rewrite.Rewriter, assert *ir.Op) bool {
		if !tensorop.IsSplatOf(constantInput(assert, "condition"), 1) {
			return r.Decline("the condition is not the constant true")
		}
		return r.Erase()
	}, "tf.Assert"),
	rewrite.On("drop an unused test", func(r *rewrite.Rewriter, test *ir.Op) bool {
		if !test.Unused() {
			return r.Decline("its result is used")
		}
		return r.Erase()
	}, "tf.VarIsInitializedOp"),
}

// takenBranch returns the index of the branch that a constant first operand picks.
func takenBranch(op *ir.Op) (index int, known bool) {
	selector := "cond"
	if op.Is("tf.Case") {
		selector = "branch_index"
	}
	switch choice := constantInput(op, selector); {
	case choice.Kind() != ir.DenseAttr || choice.Len() != 1:
		return 0, false
	case !op.Is("tf.Case"):
		return 1 - int(choice.IntAt(0)), choice.Type().Elem() == ir.I1
	case choice.IntAt(0) >= 0 && choice.IntAt(0) < int64(op.Attr("branches").Len()):
		return int(choice.IntAt(0)), true
	}
	return op.Attr("branches").Len() - 1, true
}

func callTakenBranch(r *rewrite.Rewriter, op *ir.Op) bool {
	index, known := takenBranch(op)
	if !known {
		return r.Decline("the branch is not picked by a constant")
	}
	branches, call, empty := op.Attr("branches"), "tf.PartitionedCall", ir.String("")
	if op.Is("tf.If") {
		branches = ir.Array(op.Attr("then_branch"), op.Attr("else_branch"))
		if !op.Attr("is_stateless").Bool() {
			call = "tf.StatefulPartitionedCall"
		}
	}
	return replaceInPlace(r, op, call, op.Inputs("input"), ir.Named("f", branches.At(index)),
		ir.Named("config", empty), ir.Named("config_proto", empty), ir.Named("executor_type", empty))
}

func dropOutputShapes(r *rewrite.Rewriter, op *ir.Op) bool {
	if !op.HasAttr("output_shapes") {
		return r.Decline("it has none")
	}
	op.RemoveAttr("output_shapes")
	return true
}

func inlineTakenBranch(r *rewrite.Rewriter, op *ir.Op) bool {
	index, known := takenBranch(op)
	if !known {
		return r.Decline("the condition is not a constant")
	}
	branch := op.Region(index).Entry()
	for _, inner := range branch.WithoutTerminator() {
		inner.MoveBefore(op)
	}
	results := branch.Last().Operands()
	for i, result := range results {
		if t := op.Result(i).Type(); result.Type() != t {
			results[i] = tf.CastTo(r.Builder, result, t)
		}
	}
	return r.Replace(results...)
}

// bypassBranches drops each result for which all branches yield the same value from outside.
func bypassBranches(r *rewrite.Rewriter, op *ir.Op) bool {
	yields := ir.Map(op.Regions(), func(branch *ir.Region) *ir.Op { return branch.Entry().Last() })
	bypassed := make([]bool, op.NumResults())
	for i, result := range op.Results() {
		v := yields[0].Operand(i)
		fits := v.Type() == result.Type() || !result.AnyUse(func(use ir.Use) bool { return !tf.Owns(use.Op) })
		bypassed[i] = v.Block() != yields[0].Block() && fits
		if bypassed[i] && slices.ContainsFunc(yields, func(yield *ir.Op) bool { return yield.Operand(i) != v }) {
			return r.Decline("result #%d is an outside value in the first branch, and something else in another", i)
		}
	}
	if !slices.Contains(bypassed, true) {
		return r.Decline("no result is the same outside value in all branches")
	}
	for i, result := range op.Results() {
		if bypassed[i] {
			result.ReplaceUses(yields[0].Operand(i))
		}
	}
	for _, yield := range yields {
		yield.EraseOperands(func(i int) bool { return bypassed[i] })
	}
	op.EraseResults(func(i int) bool { return bypassed[i] })
	return true
}

func castLoopOperands(r *rewrite.Rewriter, loop *ir.Op) bool {
	changed := false
	for i, argument := range loop.Region(1).Entry().Args() {
		operand, tested := loop.Operand(i), loop.Region(0).Entry().Arg(i)
		if operand.Type() != argument.Type() && tested.Type() == argument.Type() {
			loop.SetOperand(i, tf.CastTo(r.Builder, operand, argument.Type()))
			changed = true
		}
	}
	return changed || r.Decline("each operand has the type that condition and body agree on")
}

func throughIdentities(v *ir.Value) *ir.Value {
	for v.Def().Is("tf.Identity", "tf.IdentityN") {
		v = v.Def().Operand(v.Index())
	}
	return v
}

func dropLoopInvariants(r *rewrite.Rewriter, loop *ir.Op) bool {
	cond, body := loop.Region(0).Entry(), loop.Region(1).Entry()
	forwards := cond.Last().NumOperands() > 1
	if forwards && !slices.Equal(cond.Last().Operands()[1:], cond.Args()) {
		return r.Decline("the condition changes the values that it passes to the body")
	}
	dropped := make([]bool, loop.NumOperands())
	for i, operand := range loop.Operands() {
		carriers := ir.Values(body.Arg(i), cond.Arg(i), loop.Result(i))
		next := throughIdentities(body.Last().Operand(i))
		for _, carrier := range carriers {
			if (next == body.Arg(i) || next == operand) && carrier.Type() == operand.Type() {
				carrier.ReplaceUses(operand)
			}
		}
		dropped[i] = !slices.ContainsFunc(carriers, func(carrier *ir.Value) bool { return !carrier.Unused() })
	}
	if !slices.Contains(dropped, true) {
		return r.Decline("each value changes from one iteration to the next, and is used")
	}
	drop := func(i int) bool { return dropped[i] }
	cond.Last().EraseOperands(func(i int) bool { return i > 0 && dropped[i-1] })
	body.Last().EraseOperands(drop)
	cond.EraseArgs(drop)
	body.EraseArgs(drop)
	loop.EraseOperands(drop)
	loop.EraseResults(drop)
	return true
}
