// Package affines is MLIR's dialect of loops and accesses with affine bounds and indices.
package affines

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed affine.tsv
var table string

const yield = "affine.yield"

var yieldOp = opspec.Op{Name: yield, Verify: opspec.Checks(opspec.Inside(forOp.Name, ifOp.Name, parallelOp.Name))}

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{
		applyOp, minOp, maxOp, delinearize, linearize, forOp, ifOp, parallelOp, yieldOp,
		load, store, vectorLoad, vectorStore, prefetch, dmaStart, dmaWait,
	}
	ops = folding.Into(ops, "affine", laws())
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "affine", Table: table, Ops: ops, Materialize: arith.Materialize},
		Canonical: canonical(),
	}
}
