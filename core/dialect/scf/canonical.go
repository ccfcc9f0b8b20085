package scf

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/cf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

func canonical() []rewrite.Pattern {
	return slices.Concat(ifPatterns(), forPatterns(), whilePatterns(), parallelPatterns(), []rewrite.Pattern{
		rewrite.On("take the known case", takeKnownRegion, indexSwitch.Name),
		rewrite.On("unwrap the region", unwrapRegion, executeRegion.Name),
	})
}

// moveBody puts all ops of a block but the last in front of an op, with values for the block's arguments.
func moveBody(block *ir.Block, before *ir.Op, arguments ...*ir.Value) {
	for i, argument := range block.Args() {
		argument.ReplaceUses(arguments[i])
	}
	for _, op := range block.WithoutTerminator() {
		op.MoveBefore(before)
	}
}

// replaceByBody replaces op by one run of a block of its own.
func replaceByBody(op *ir.Op, block *ir.Block, arguments ...*ir.Value) bool {
	moveBody(block, op, arguments...)
	op.Replace(block.Last().Operands()...)
	return true
}

// marked turns a list of marks into what EraseArgs and its like take.
func marked(marks []bool) func(int) bool { return func(i int) bool { return marks[i] } }

// markedFrom is marked for a list in which the marks start at an offset.
func markedFrom(offset int, marks []bool) func(int) bool {
	return func(i int) bool { return i >= offset && marks[i-offset] }
}

func takeKnownRegion(r *rewrite.Rewriter, op *ir.Op) bool {
	jumps := opspec.Of(op).Flow(op, op, []*ir.Attr{opspec.Constant(op.Operand(0))})
	switch {
	case opspec.Constant(op.Operand(0)).Kind() != ir.IntAttr:
		return r.Decline("what it tests is not a constant")
	case jumps[0].To.Entry() == nil:
		return r.Erase()
	}
	return replaceByBody(op, jumps[0].To.Entry())
}

func unwrapRegion(r *rewrite.Rewriter, op *ir.Op) bool {
	if len(op.Region(0).Blocks()) == 1 && op.Body().Last().Is(yield) {
		return replaceByBody(op, op.Body())
	}
	if !analysis.IsFunction(op.Parent()) && !op.Parent().Is(op.Name()) {
		return r.Decline("it has several blocks, for which %s has no room", op.Parent().Name())
	}
	cf.Splice(op, op.Region(0), yield)
	return true
}
