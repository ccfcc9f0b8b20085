package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// while names the parts of a loop. Values go from its operands and from back to before, and from test to after and to
// its results.
type while struct {
	*ir.Op
	before, after *ir.Block
	test, back    *ir.Op
}

func whilePatterns() []rewrite.Pattern {
	on := func(name string, simplify func(while) bool, otherwise string) rewrite.Pattern {
		return rewrite.On(name, func(r *rewrite.Rewriter, op *ir.Op) bool {
			before, after := op.Region(0).Entry(), op.Region(1).Entry()
			return simplify(while{op, before, after, before.Last(), after.Last()}) || r.Decline("%s", otherwise)
		}, whileOp.Name)
	}
	return []rewrite.Pattern{
		on("carry only what changes", while.dropInvariantArguments, "each value that it carries may change"),
		on("hand on only what the test computes", while.dropInvariantResults, "its test hands on no outer value"),
		on("know the condition in the body", while.knowCondition, "its body does not use its condition"),
		on("know the comparison in the body", while.knowComparison, "its body does not repeat its comparison"),
		on("drop unused results", while.dropUnusedResults, "each result is used, in its body or behind it"),
		on("drop repeated results", while.dropRepeatedResults, "its test hands on no value twice"),
		on("drop unused arguments", while.dropUnusedArguments, "its test uses each argument"),
		on("hand on the arguments in order", while.alignArguments, "its test does not just reorder its arguments"),
	}
}

func (w while) handed(i int) *ir.Value { return w.test.Operand(1 + i) }

func (w while) dropArguments(dropped []bool) bool {
	w.EraseOperands(marked(dropped))
	w.back.EraseOperands(marked(dropped))
	w.before.EraseArgs(marked(dropped))
	return slices.Contains(dropped, true)
}

func (w while) dropResults(dropped []bool) bool {
	w.test.EraseOperands(markedFrom(1, dropped))
	w.after.EraseArgs(marked(dropped))
	w.EraseResults(marked(dropped))
	return slices.Contains(dropped, true)
}

func (w while) dropInvariantArguments() bool {
	isInvariant := ir.Map(w.before.Args(), func(argument *ir.Value) bool {
		first, next := w.Operand(argument.Index()), w.back.Operand(argument.Index())
		if next.IsArg() && next.Block() == w.after {
			next = w.handed(next.Index())
		}
		return next == first || next == argument
	})
	for i, argument := range w.before.Args() {
		if isInvariant[i] {
			argument.ReplaceUses(w.Operand(i))
		}
	}
	return w.dropArguments(isInvariant)
}

func (w while) dropInvariantResults() bool {
	isOuter := ir.Map(w.test.Inputs("args"), func(v *ir.Value) bool { return v.Block() != w.before })
	for i, result := range w.Results() {
		if isOuter[i] {
			w.after.Arg(i).ReplaceUses(w.handed(i))
			result.ReplaceUses(w.handed(i))
		}
	}
	return w.dropResults(isOuter)
}

func (w while) knowCondition() bool {
	var truth *ir.Value
	for i, argument := range w.after.Args() {
		if w.handed(i) != w.test.Operand(0) || argument.Unused() {
			continue
		}
		if truth == nil {
			truth = arith.NewConstant(ir.Before(w.Op), ir.Bool(true))
		}
		argument.ReplaceUses(truth)
	}
	return truth != nil
}

func (w while) knowComparison() (changed bool) {
	tested := folding.From(w.test.Operand(0), "arith.cmpi")
	for i, argument := range w.after.Args() {
		for _, use := range argument.Uses() {
			again, side := use.Op, use.Index
			if !again.Is("arith.cmpi") || tested.Operand(side) != w.handed(i) || again.Operand(1-side) == nil {
				continue
			}
			truth, follows := arith.Follows(tested, again)
			if follows && tested.Operand(1-side) == again.Operand(1-side) {
				again.Replace(arith.NewConstant(ir.Before(w.Op).From(again), ir.Bool(truth)))
				changed = true
			}
		}
	}
	return changed
}

func (w while) dropUnusedResults() bool {
	return w.dropResults(ir.Map(w.Results(), func(v *ir.Value) bool {
		return v.Unused() && w.after.Arg(v.Index()).Unused()
	}))
}

func (w while) dropRepeatedResults() bool {
	firstAt, isRepeated := map[*ir.Value]int{}, make([]bool, w.NumResults())
	for i, value := range w.test.Inputs("args") {
		first, isSeen := firstAt[value]
		if !isSeen {
			firstAt[value] = i
			continue
		}
		isRepeated[i] = true
		w.after.Arg(i).ReplaceUses(w.after.Arg(first))
		w.Result(i).ReplaceUses(w.Result(first))
	}
	return w.dropResults(isRepeated)
}

func (w while) dropUnusedArguments() bool {
	return w.dropArguments(ir.Map(w.before.Args(), (*ir.Value).Unused))
}

// alignArguments comes after dropRepeatedResults, so arguments that are all handed on are a permutation.
func (w while) alignArguments() bool {
	handed, arguments := w.test.Inputs("args"), w.before.Args()
	isOther := func(v *ir.Value) bool { return !v.IsArg() || v.Block() != w.before }
	if len(handed) != len(arguments) || slices.Equal(handed, arguments) || slices.ContainsFunc(handed, isOther) {
		return false
	}
	count := len(handed)
	for _, argument := range arguments {
		w.after.AddArg(argument.Type())
		w.AddResult(argument.Type())
	}
	for i, argument := range handed {
		w.after.Arg(i).ReplaceUses(w.after.Arg(count + argument.Index()))
		w.Result(i).ReplaceUses(w.Result(count + argument.Index()))
	}
	isOld := func(i int) bool { return i < count }
	w.after.EraseArgs(isOld)
	w.EraseResults(isOld)
	w.test.SetInput("args", arguments...)
	return true
}
