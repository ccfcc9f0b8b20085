package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

func parallelPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("drop counters that do not count", dropParallelCounters, parallelOp.Name),
		rewrite.On("join nested parallel loops", joinParallels, parallelOp.Name),
		rewrite.On("write constant bounds as numbers", spellBounds, forall),
		rewrite.On("share only what is written and used", dropOutputs, forall),
		rewrite.On("drop counters that do not count", dropForallCounters, forall),
		rewrite.On("know a counter that does not count", knowForallCounters, forall),
	}
}

const eachCounts = "each of its counters may take several values"

// fewTurns returns 0 or 1 if a counter takes so many values, and otherwise -1.
func fewTurns(lower, upper, step slicing.Entry) int {
	from, isFromKnown := lower.Known()
	to, isToKnown := upper.Known()
	by, isStepKnown := step.Known()
	switch {
	case lower == upper:
		return 0
	case !isFromKnown || !isToKnown || !isStepKnown || by <= 0:
		return -1
	case to <= from && to-from > -by:
		return 0
	case to > from && uint64(to-from) <= uint64(by):
		return 1
	}
	return -1
}

func dropParallelCounters(r *rewrite.Rewriter, loop *ir.Op) bool {
	if checkBounds(loop) != nil {
		return r.Decline("its bounds and steps differ in number")
	}
	lowers, uppers, strides := loop.Inputs("lowerBound"), loop.Inputs("upperBound"), loop.Inputs("step")
	single := make([]bool, len(lowers))
	for i := range lowers {
		turns := fewTurns(slicing.Given(lowers[i]), slicing.Given(uppers[i]), slicing.Given(strides[i]))
		if turns == 0 {
			return r.Replace(loop.Inputs("initVals")...)
		}
		single[i] = turns == 1
	}
	switch {
	case !slices.Contains(single, true):
		return r.Decline(eachCounts)
	case !slices.Contains(single, false):
		return reduceOnce(loop)
	}
	for i, counter := range loop.Body().Args() {
		if single[i] {
			counter.ReplaceUses(lowers[i])
		}
	}
	for _, list := range boundLists {
		loop.SetInput(list.slot, unmarked(loop.Inputs(list.slot), single)...)
	}
	loop.Body().EraseArgs(marked(single))
	return true
}

func unmarked[T any](items []T, marks []bool) (kept []T) {
	for i, item := range items {
		if !marks[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// reduceOnce replaces a parallel loop by its one turn.
func reduceOnce(loop *ir.Op) bool {
	moveBody(loop.Body(), loop, loop.Inputs("lowerBound")...)
	reduction, results := loop.Body().Last(), loop.Inputs("initVals")
	for i, region := range reduction.Regions() {
		moveBody(region.Entry(), loop, results[i], reduction.Operand(i))
		results[i] = region.Entry().Last().Operand(0)
	}
	loop.Replace(results...)
	return true
}

func joinParallels(r *rewrite.Rewriter, outer *ir.Op) bool {
	inner := outer.Body().First()
	switch {
	case !inner.Is(outer.Name()) || outer.Body().Len() != 2:
		return r.Decline("its body is more than one parallel loop")
	case slices.ContainsFunc(inner.Operands(), outer.Region(0).Defines):
		return r.Decline("the bounds of the inner loop depend on its counters")
	case outer.NumResults()+inner.NumResults() > 0:
		return r.Decline("one of the loops reduces")
	}
	for _, list := range boundLists {
		outer.SetInput(list.slot, slices.Concat(outer.Inputs(list.slot), inner.Inputs(list.slot))...)
	}
	moveBody(inner.Body(), inner, ir.Map(ir.TypesOf(inner.Body().Args()), outer.Body().AddArg)...)
	inner.Erase()
	return true
}

func (l mixedList) entries(op *ir.Op) []slicing.Entry { return slicing.Entries(op, l.values, l.static) }

func (l mixedList) set(op *ir.Op, entries []slicing.Entry) {
	values, static := slicing.Split(entries)
	op.SetInput(l.values, values...)
	op.SetAttr(l.static, ir.DenseArray(ir.I64, static...))
}

func spellBounds(r *rewrite.Rewriter, loop *ir.Op) bool {
	count := loop.NumOperands()
	for _, list := range mixedLists {
		list.set(loop, ir.Map(list.entries(loop), slicing.Entry.Folded))
	}
	return loop.NumOperands() < count || r.Decline("none of its operands is a constant bound or step")
}

func dropOutputs(r *rewrite.Rewriter, loop *ir.Op) bool {
	outputs := loop.Inputs("outputs")
	rank := len(loop.Body().Args()) - len(outputs)
	dropped := make([]bool, len(outputs))
	for i, shared := range loop.Body().Args()[rank:] {
		inserts := slices.DeleteFunc(shared.Users(), func(user *ir.Op) bool {
			return user.Parent() != loop.Body().Last() || user.Input("dest") != shared
		})
		if len(inserts) > 0 && !loop.Result(i).Unused() {
			continue
		}
		dropped[i] = true
		for _, insert := range inserts {
			insert.Erase()
		}
		shared.ReplaceUses(outputs[i])
		loop.Result(i).ReplaceUses(outputs[i])
	}
	if !slices.Contains(dropped, true) {
		return r.Decline("each of its outputs is written, and used behind it")
	}
	loop.SetInput("outputs", unmarked(outputs, dropped)...)
	loop.Body().EraseArgs(markedFrom(rank, dropped))
	loop.EraseResults(marked(dropped))
	return true
}

func forallTurns(loop *ir.Op) (turns []int) {
	uppers, strides := upperBounds.entries(loop), steps.entries(loop)
	for i, lower := range lowerBounds.entries(loop) {
		turns = append(turns, fewTurns(lower, uppers[i], strides[i]))
	}
	return turns
}

// fixCounters replaces those that take one value, and reports whether any was used.
func fixCounters(loop *ir.Op, turns []int) (changed bool) {
	for i, lower := range lowerBounds.entries(loop) {
		if counter := loop.Body().Arg(i); turns[i] == 1 && !counter.Unused() {
			first, _ := lower.Known()
			counter.ReplaceUses(slicing.Index(ir.Before(loop), first))
			changed = true
		}
	}
	return changed
}

func dropForallCounters(r *rewrite.Rewriter, loop *ir.Op) bool {
	turns, outputs := forallTurns(loop), loop.Inputs("outputs")
	single := ir.Map(turns, func(count int) bool { return count == 1 })
	switch {
	case loop.Attr("mapping").Len() > 0:
		return r.Decline("its counters are mapped to processors")
	case slices.Contains(turns, 0):
		return r.Replace(outputs...)
	case !slices.Contains(single, true):
		return r.Decline(eachCounts)
	}
	fixCounters(loop, turns)
	for _, list := range mixedLists {
		list.set(loop, unmarked(list.entries(loop), single))
	}
	loop.Body().EraseArgs(func(i int) bool { return i < len(single) && single[i] })
	if slices.Contains(single, false) {
		return true
	}
	results := slices.Clone(outputs)
	inserts := loop.Body().Last().Body().OpList()
	targets := ir.Map(inserts, func(insert *ir.Op) int { return insert.Input("dest").Index() })
	moveBody(loop.Body(), loop, outputs...)
	for k, insert := range inserts {
		insert.SetInput("dest", results[targets[k]])
		t := insert.Input("dest").Type()
		results[targets[k]] = r.From(insert).Value("tensor.insert_slice", insert.Operands(), t, insert.Attrs()...)
	}
	return r.Replace(results...)
}

func knowForallCounters(r *rewrite.Rewriter, loop *ir.Op) bool {
	return fixCounters(loop, forallTurns(loop)) || r.Decline(eachCounts+", or is unused")
}
