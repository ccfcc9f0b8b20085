// Package bufferization is MLIR's dialect of the step from tensors to buffers.
package bufferization

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed bufferization.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{allocTensor, deallocTensor, toTensor, toBuffer, materialize, clone, dealloc}
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "bufferization", Table: table, Ops: folding.Into(ops, "bufferization", laws())},
		Canonical: canonical(),
	}
}
