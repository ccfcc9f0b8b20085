package loops

import (
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

// simplifyMaps does what MLIR's folders do to an affine op, but leaves the op in its place.
func simplifyMaps(op *ir.Op) {
	if change := formula.Tidy(op); change != nil {
		change()
	}
	if plainAccess(op) != "" && !op.Is("affine.vector_load", "affine.vector_store") {
		skipCasts(op)
	}
}

func skipCasts(op *ir.Op) {
	if change := memref.SkipCasts(op); change != nil {
		change()
	}
}

// foldConstantLoads replaces the loads of known elements of constant globals.
func foldConstantLoads(c *pass.Context, ops []*ir.Op) {
	for _, op := range ops {
		if op.Is("affine.load") {
			rewrite.Fold(c.Trace, op)
		}
	}
}
