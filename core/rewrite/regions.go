package rewrite

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// simplifyRegions removes the blocks that cannot be reached, and the ops and block arguments on which nothing depends.
// As in MLIR, arguments that go are no reason for another round, so it reports only whether an op went or was merged.
func simplifyRegions(trace *Trace, root *ir.Op, mergeBlocks bool) (changed bool) {
	defer root.Program().Listen(func(event ir.Event) { changed = changed || event.Kind == ir.Erased })()
	branching := removeAllUnreachable(trace, root)
	for _, region := range slices.Backward(branching) {
		removeDeadValues(trace, region)
	}
	before := root.Program().Changes()
	for _, region := range branching {
		if mergeBlocks && !region.Parent().Erased() {
			mergeEqualBlocks(trace, region)
			dropUniformArguments(trace, region)
		}
	}
	return changed || root.Program().Changes() != before
}

// removeAllUnreachable returns the regions inside root that had several blocks.
func removeAllUnreachable(trace *Trace, root *ir.Op) (branching []*ir.Region) {
	for op := range root.Walk() {
		for _, region := range op.Regions() {
			if region.Branches() {
				removeUnreachable(trace, region)
				branching = append(branching, region)
			}
		}
	}
	return branching
}

// removeDeadOps goes from the last op to the first, so that it finds whole chains.
func removeDeadOps(trace *Trace, root *ir.Op) {
	for _, op := range slices.Backward(slices.Collect(root.Walk())[1:]) {
		if opspec.IsDead(op) {
			trace.Rewrite("remove dead op", op)
			op.Erase()
		}
	}
}

func removeUnreachable(trace *Trace, region *ir.Region) {
	var reached ir.Set[*ir.Block]
	reached.Add(region.Entry())
	for i := 0; i < reached.Len(); i++ {
		reached.AddAll(reached.Items()[i].Successors()...)
	}
	trace.Rewrite("remove unreachable blocks", region.Parent())
	for _, block := range region.Blocks() {
		if !reached.Has(block) {
			block.Erase()
		}
	}
}

// needs are the ops and block arguments of one region on which an effect or a result depends.
type needs struct {
	region    *ir.Region
	ops       map[*ir.Op]bool
	arguments map[*ir.Value]bool
	pending   []*ir.Value
}

// removeDeadValues also finds those that only feed each other, round a loop.
func removeDeadValues(trace *Trace, region *ir.Region) {
	n := needsOf(region)
	trace.Rewrite("remove unused block arguments", region.Parent())
	isDead := func(argument *ir.Value) bool { return !n.arguments[argument] }
	for _, block := range region.Blocks()[1:] {
		dropPassed(block, ir.Map(block.Args(), isDead))
	}
	for _, block := range region.Blocks() {
		for _, op := range slices.Backward(block.OpList()) {
			if !n.ops[op] {
				op.Erase()
			}
		}
	}
	for _, block := range region.Blocks()[1:] {
		block.EraseArgs(func(i int) bool { return isDead(block.Arg(i)) })
	}
}

func needsOf(region *ir.Region) *needs {
	n := &needs{region: region, ops: map[*ir.Op]bool{}, arguments: map[*ir.Value]bool{}}
	for _, block := range region.Blocks() {
		if !takesPassedValues(block) {
			n.pending = append(n.pending, block.Args()...)
		}
		for op := range block.Ops() {
			if !opspec.RemovableIfUnused(op) {
				n.needOp(op)
			}
		}
	}
	for len(n.pending) > 0 {
		value := n.pending[len(n.pending)-1]
		n.pending = n.pending[:len(n.pending)-1]
		switch {
		case value.Block().Region() != region:
		case value.IsArg():
			n.needArgument(value)
		default:
			n.needOp(value.Def())
		}
	}
	return n
}

// takesPassedValues reports whether each branch to a block is known to give an operand for each of its arguments.
func takesPassedValues(block *ir.Block) bool {
	for edge := range block.Edges() {
		if opspec.Of(edge.Branch).Passes == nil || len(opspec.Passed(edge.Branch, edge.Index)) != len(block.Args()) {
			return false
		}
	}
	return true
}

func (n *needs) needOp(op *ir.Op) {
	if n.ops[op] {
		return
	}
	n.ops[op] = true
	n.pending = append(n.pending, opspec.Unpassed(op)...)
	n.pending = append(n.pending, ir.Captures(op.Regions()...)...)
}

func (n *needs) needArgument(argument *ir.Value) {
	if n.arguments[argument] {
		return
	}
	n.arguments[argument] = true
	for edge := range argument.Block().Edges() {
		if passes := opspec.Of(edge.Branch).Passes; passes != nil {
			_, end := passes.Range(edge.Branch, edge.Index)
			if passed := edge.Branch.Operand(end - len(argument.Block().Args()) + argument.Index()); passed != nil {
				n.pending = append(n.pending, passed)
			}
		}
	}
}

// dropPassed makes the branches to a block give nothing for some of its arguments.
func dropPassed(block *ir.Block, dropped []bool) {
	if !slices.Contains(dropped, true) {
		return
	}
	for edge := range block.Edges() {
		var kept []*ir.Value
		for i, value := range opspec.Passed(edge.Branch, edge.Index) {
			if !dropped[i] {
				kept = append(kept, value)
			}
		}
		opspec.Of(edge.Branch).Passes.Set(edge.Branch, edge.Index, kept)
	}
}
