// Package generic has MLIR's own passes, which know no dialect.
package generic

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var Canonicalize = pass.Pass{
	Name: "canonicalize", Class: "Canonicalizer", On: pass.Any, Run: canonicalize,
	Summary: "Fold constants and simplify ops",
	Doc: `Removes dead ops, merges and hoists constants, folds, and applies each op's simplifying patterns until
		nothing changes: 2 + 3 becomes 5, x + 0 becomes x, and a branch on a constant becomes a jump. Later passes then
		meet one spelling of each computation, and need match no other. A remark names each dialect of the input for
		which Passlens lacks some of MLIR's rules.`,
	Options: []pass.Option{
		{Name: "top-down", Kind: pass.BoolOption, Default: "true", Help: "Visit ops in the order of the text"},
		{Name: "max-iterations", Kind: pass.IntOption, Default: "10", Help: "Sweeps over all ops; -1 for no limit"},
		{Name: "max-num-rewrites", Kind: pass.IntOption, Default: "-1", Help: "Patterns in one sweep; -1 for no limit"},
		{Name: "region-simplify", Default: "normal", Help: "disabled, or aggressive to merge equal blocks too"},
		{Name: "test-convergence", Kind: pass.BoolOption, Default: "false", Help: "Fail if the sweeps run out"},
	},
	Example: `
func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %five = arith.addi %two, %three : i32
  %zero = arith.subi %x, %x : i32
  %same = arith.addi %x, %zero : i32
  %holds = arith.cmpi slt, %two, %five : i32
  %result = scf.if %holds -> i32 {
    %product = arith.muli %five, %same : i32
    scf.yield %product : i32
  } else {
    scf.yield %zero : i32
  }
  return %result : i32
}`,
}

func canonicalize(c *pass.Context, root *ir.Op) error {
	level := c.String("region-simplify")
	if !slices.Contains([]string{"disabled", "normal", "aggressive", "false", "true"}, level) {
		return root.Errorf("cannot be simplified with region-simplify=%s; it is disabled, normal or aggressive", level)
	}
	remarkOnUnknownDialects(c, root)
	converged, err := rewrite.Greedily(c.Trace, root, dialect.CanonicalIndex(), rewrite.Config{
		TopDown:     c.Bool("top-down"),
		MaxRounds:   int(c.Int("max-iterations")),
		MaxRewrites: int(c.Int("max-num-rewrites")),
		KeepRegions: level == "disabled" || level == "false",
		MergeBlocks: level == "aggressive",
	})
	if err == nil && !converged && c.Bool("test-convergence") {
		return root.Errorf("still changes after %d sweeps", c.Int("max-iterations"))
	}
	return err
}

// remarkOnUnknownDialects keeps an op that stays as it is from being taken for one that MLIR would not simplify.
func remarkOnUnknownDialects(c *pass.Context, root *ir.Op) {
	var seen ir.Set[string]
	seen.AddAll("builtin", "math", "ub")
	for op := range root.Walk() {
		if opspec.IsConstant(op) || !seen.Add(op.Dialect()) {
			continue
		}
		const text = "canonicalize has %s rules for the %s dialect here, so MLIR's own may simplify more of its ops"
		switch op.Dialect() {
		case "affine", "linalg", "llvm", "memref", "tensor", "tosa", "vector":
			c.RemarkOnce(op, fmt.Sprintf(text, "only the common", op.Dialect()))
		default:
			if !dialect.CanonicalIndex().Covers(op.Dialect()) {
				c.RemarkOnce(op, fmt.Sprintf(text, "no", op.Dialect()))
			}
		}
	}
}
