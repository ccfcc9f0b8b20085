// Package generic has MLIR's own passes, which know no dialect.
package generic

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var Canonicalize = pass.Pass{
	Name: "canonicalize", Class: "Canonicalizer", On: pass.Any, Run: canonicalize,
	Summary: "Fold constants and simplify ops",
	Doc: `Removes dead ops, merges and hoists constants, folds, and applies each op's simplifying patterns until
		nothing changes. Later passes then meet one spelling of each computation, and need match no other. A remark
		names each dialect of the input for which Passlens has no patterns.`,
	Options: []pass.Option{
		{Name: "top-down", Kind: pass.BoolOption, Default: "true", Help: "Visit ops in the order of the text"},
		{Name: "max-iterations", Kind: pass.IntOption, Default: "10", Help: "Sweeps over all ops; -1 for no limit"},
		{Name: "max-num-rewrites", Kind: pass.IntOption, Default: "-1", Help: "Patterns applied in one sweep; -1 for no limit"},
		{Name: "region-simplify", Default: "normal", Help: "disabled leaves blocks as they are; aggressive merges equal ones"},
		{Name: "test-convergence", Kind: pass.BoolOption, Default: "false", Help: "Fail if the sweeps run out"},
	},
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %dead = "tf.Sqrt"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %0 = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tf.Neg"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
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
		if !op.Has(ir.ConstantLike) && seen.Add(op.Dialect()) && !dialect.CanonicalIndex().Covers(op.Dialect()) {
			const text = "canonicalize has no rules for the %s dialect here, so MLIR's own may simplify more of its ops"
			c.RemarkOnce(op, fmt.Sprintf(text, op.Dialect()))
		}
	}
}
