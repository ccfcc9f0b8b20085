// Package loops has MLIR's passes that tile and unroll affine loops, and lower loops step by step to branches.
package loops

import (
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

const (
	affineFor      = "affine.for"
	affineIf       = "affine.if"
	affineParallel = "affine.parallel"
	affineApply    = "affine.apply"
	affineYield    = "affine.yield"
	scfFor         = "scf.for"
	scfIf          = "scf.if"
	scfParallel    = "scf.parallel"
	scfYield       = "scf.yield"
)

// The predicates of arith.cmpi.
const (
	equal          = 0
	less           = 2
	lessOrEqual    = 3
	greaterOrEqual = 5
)

// builder makes the arithmetic of indexes, and ops with several runs of operands.
type builder struct{ ir.Builder }

func before(op *ir.Op) builder { return builder{ir.Before(op)} }

// atEnd builds at the end of a block, from op.
func atEnd(block *ir.Block, op *ir.Op) builder { return builder{ir.AtEnd(block).From(op)} }

func (b builder) constant(value *ir.Attr) *ir.Value { return arith.NewConstant(b.Builder, value) }

func (b builder) index(value int64) *ir.Value { return slicing.Index(b.Builder, value) }

func (b builder) binary(name string, x, y *ir.Value) *ir.Value {
	return b.Value(name, ir.Values(x, y), x.Type())
}

// exact is binary with a promise of no overflow: flags are "nsw" or "nsw, nuw".
func (b builder) exact(name, flags string, x, y *ir.Value) *ir.Value {
	promise := ir.Opaque("#arith.overflow<"+flags+">", nil)
	return b.Value(name, ir.Values(x, y), x.Type(), ir.Named("overflowFlags", promise))
}

func (b builder) compare(predicate int, x, y *ir.Value) *ir.Value {
	return b.Value("arith.cmpi", ir.Values(x, y), ir.I1, ir.Named("predicate", ir.Int64(predicate)))
}

func (b builder) choose(condition, x, y *ir.Value) *ir.Value {
	return b.Value("arith.select", ir.Values(condition, x, y), x.Type())
}

func (b builder) segmented(name string, runs [][]*ir.Value, results []*ir.Type, attrs ...ir.NamedAttr) *ir.Op {
	var operands []*ir.Value
	var sizes []int
	for _, run := range runs {
		operands, sizes = append(operands, run...), append(sizes, len(run))
	}
	return b.Op(name, operands, results, append(attrs, ir.Named(ir.OperandSegmentsAttr, ir.Segments(sizes...)))...)
}

// moveOps puts all ops of a block but its terminator in front of an op.
func moveOps(from *ir.Block, anchor *ir.Op) {
	for _, op := range from.WithoutTerminator() {
		op.MoveBefore(anchor)
	}
}

// replaceAll redirects the uses of each value to the one at its place in another list.
func replaceAll(values, with []*ir.Value) {
	for i, value := range values {
		value.ReplaceUses(with[i])
	}
}

// numberOf returns the value of an integer constant.
func numberOf(v *ir.Value) (int64, bool) { return slicing.Given(v).Known() }
