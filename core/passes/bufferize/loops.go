package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

const (
	counted = "scf.for"
	while   = "scf.while"
	forall  = "scf.forall"
)

// loopModels has the loops that carry tensors. Each counts as writing the buffers that it starts with.
func loopModels() map[string]*model {
	const does = "carry buffers through the loop"
	return map[string]*model{
		counted: {
			access: countedAccess, aliases: carriedAlias, check: checkCarried, yieldsCopies: foreignYields,
			bufferType: countedType, does: does, rewrite: rewriteLoop,
		},
		while: {
			access: always(reads | writes), aliases: carriedAlias, check: checkCarried, yieldsCopies: foreignConditions,
			bufferType: whileType, does: does, rewrite: rewriteLoop,
		},
		"scf.condition": {access: always(reads), pinned: true, does: "yield buffers", rewrite: rewriteCondition},
		forall: {
			access: always(reads | writes), aliases: carriedAlias, bufferType: sharedType,
			does: "let the turns share the buffers", rewrite: rewriteForall,
		},
	}
}

// repeats reports whether an op is known to run its body more than once, or may do so.
func (a *analysis) repeats(op *ir.Op) bool {
	if !op.Is(counted, while, forall) || a.modelOf(op) == nil {
		return false
	}
	if !op.Is(forall) {
		return true
	}
	starts := slicing.Entries(op, "dynamicLowerBound", "staticLowerBound")
	steps := slicing.Entries(op, "dynamicStep", "staticStep")
	for i, bound := range slicing.Entries(op, "dynamicUpperBound", "staticUpperBound") {
		start, hasStart := starts[i].Known()
		step, hasStep := steps[i].Known()
		end, hasEnd := bound.Known()
		if !hasStart || !hasStep || !hasEnd || start+step < end {
			return true
		}
	}
	return false
}

// firstCarried returns the index of the first operand that a loop carries.
func firstCarried(loop *ir.Op) int {
	if loop.Is(while) {
		return 0
	}
	return loop.NumOperands() - loop.NumResults()
}

// carriedArgs returns the arguments of a loop's first block that are no counters.
func carriedArgs(loop *ir.Op) []*ir.Value {
	arguments := loop.Body().Args()
	return arguments[len(arguments)-loop.NumOperands()+firstCarried(loop):]
}

// carriedIndex returns the place of a result or an argument among those that its loop carries.
func carriedIndex(v *ir.Value) int {
	if !v.IsArg() {
		return v.Index()
	}
	return v.Index() - carriedArgs(ownerOf(v))[0].Index()
}

func countedAccess(a *analysis, use ir.Use) access {
	start, hasStart := slicing.Given(use.Op.Input("lowerBound")).Known()
	end, hasEnd := slicing.Given(use.Op.Input("upperBound")).Known()
	runs := hasStart && hasEnd && start < end
	if runs && !a.isRead(carriedArgs(use.Op)[use.Index-firstCarried(use.Op)]) {
		return writes
	}
	return reads | writes
}

func carriedAlias(a *analysis, use ir.Use) []alias {
	at := use.Index - firstCarried(use.Op)
	result := use.Op.Result(at)
	if result.Type() != use.Value().Type() {
		return nil
	}
	isKept := use.Op.Is(forall) || a.strayYield(use.Op, at) == nil
	return []alias{{use, result, isKept, isKept}}
}

// strayYield returns the terminator of a loop that hands on, at some place, another buffer than its block was given.
func (a *analysis) strayYield(loop *ir.Op, at int) *ir.Op {
	for _, region := range loop.Regions() {
		given, terminator := region.Entry().Args(), region.Entry().Last()
		if loop.Is(counted) {
			given = given[1:]
		}
		handed := terminator.Operand(at)
		if !terminator.Is(yield) {
			handed = terminator.Operand(at + 1)
		}
		if (isTensor(handed) || at < len(given) && isTensor(given[at])) &&
			(at >= len(given) || handed == nil || !a.areSame(given[at], handed)) {
			return terminator
		}
	}
	return nil
}

func checkCarried(a *analysis, loop *ir.Op) error {
	if a.Bool("allow-return-allocs-from-loops") {
		return nil
	}
	for at := range max(loop.NumResults(), len(carriedArgs(loop))) {
		if terminator := a.strayYield(loop, at); terminator != nil {
			return terminator.Errorf("hands on another buffer as the loop's value #%d than the one that it was given; "+
				"give the option allow-return-allocs-from-loops to allow that", at)
		}
	}
	return nil
}

// foreignYields returns the yielded tensors that may lie in a buffer from outside the loop, or in that of another
// value that it carries.
func foreignYields(a *analysis, loop *ir.Op) []ir.Use {
	return slices.DeleteFunc(tensorUses(loop.Body().Last()), func(use ir.Use) bool {
		isForeign := func(v *ir.Value) bool {
			return v != carriedArgs(loop)[use.Index] && (ownerOf(v) == loop || !loop.Contains(ownerOf(v)))
		}
		return !slices.ContainsFunc(a.bufferOf(use.Value()).values, isForeign)
	})
}

func foreignConditions(a *analysis, loop *ir.Op) []ir.Use {
	isKept := func(use ir.Use) bool { return a.strayYield(loop, use.Index-1) == nil }
	return slices.DeleteFunc(tensorUses(loop.Body().Last()), isKept)
}

func countedType(r *rewriter, v *ir.Value) *ir.Type {
	loop, at := ownerOf(v), carriedIndex(v)
	if !v.IsArg() {
		return r.typeOf(carriedArgs(loop)[at])
	}
	return r.meet(v, loop.Operand(firstCarried(loop)+at), loop.Body().Last().Operand(at))
}

func whileType(r *rewriter, v *ir.Value) *ir.Type {
	loop := ownerOf(v)
	if v.Block() == loop.Body() {
		return r.meet(v, loop.Operand(v.Index()), loop.Region(1).Entry().Last().Operand(v.Index()))
	}
	return r.typeOf(loop.Body().Last().Operand(v.Index() + 1))
}

func sharedType(r *rewriter, v *ir.Value) *ir.Type {
	loop := ownerOf(v)
	return r.typeOf(loop.Operand(firstCarried(loop) + carriedIndex(v)))
}

func rewriteLoop(r *rewriter, loop *ir.Op) error {
	r.handOver(loop, firstCarried(loop), carriedArgs(loop))
	for _, region := range loop.Regions() {
		r.retype(ir.AtStart(region.Entry()), region.Entry().Args())
	}
	r.retype(ir.After(loop), loop.Results())
	return nil
}

func rewriteCondition(r *rewriter, op *ir.Op) error {
	r.handOver(op, 1, op.Parent().Region(1).Entry().Args())
	return nil
}

func rewriteForall(r *rewriter, loop *ir.Op) error {
	buffers, shared := ir.Map(loop.Inputs("outputs"), r.buffer), carriedArgs(loop)
	inside := ir.AtStart(loop.Body())
	for i, argument := range shared {
		standFor(inside, argument, buffers[i])
	}
	counters := len(loop.Body().Args()) - len(shared)
	loop.Body().EraseArgs(func(i int) bool { return i >= counters })
	loop.SetInput("outputs")
	return dropResults(loop, buffers)
}
