// Package linalg has the passes that rewrite, fuse and lower MLIR's structured ops.
package linalg

import (
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var GeneralizeNamedOps = pass.Pass{
	Name: "linalg-generalize-named-ops", Class: "LinalgGeneralizeNamedOpsPass", On: pass.Any, Run: generalizeAll,
	Dialects: []string{"linalg"},
	Summary:  "Spell out named linalg ops as linalg.generic",
	Doc: `A named op such as linalg.matmul is short for a linalg.generic: a nest of loops, a map for each operand from
		the loops' counters to the element that a turn touches, and a body that computes with those elements. This pass
		writes all three out, so that you can read them and later passes need to know only one op. It also folds, and
		removes dead ops.`,
	Example: `
func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}`,
}

func generalizeAll(c *pass.Context, root *ir.Op) error {
	pattern := rewrite.On("spell out as generic", generalize, linalg.StructuredOps()...)
	return apply(c, root, false, []rewrite.Pattern{pattern})
}

// apply runs the greedy driver as MLIR does by default, which is to merge equal blocks too.
func apply(c *pass.Context, root *ir.Op, topDown bool, patterns ...[]rewrite.Pattern) error {
	config := rewrite.Config{TopDown: topDown, MergeBlocks: true}
	_, err := rewrite.Greedily(c.Trace, root, rewrite.Index(patterns...), config)
	return err
}

func generalize(r *rewrite.Rewriter, op *ir.Op) bool {
	switch {
	case op.Is(linalg.Generic):
		return r.Decline("it is generic already")
	case op.Is("linalg.map"):
		return r.Decline("its body has no argument for the output, as that of a generic op must")
	}
	generic := linalg.Of(op).Build(r.Builder)
	generic.Region(0).TakeBlocks(op.Region(0))
	return r.Replace(generic.Results()...)
}
