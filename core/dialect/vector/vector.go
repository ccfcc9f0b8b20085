// Package vector is MLIR's dialect of vectors.
package vector

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

//go:embed vector.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat(
		buildOps, layoutOps, positionOps, reduceOps, productOps, memoryOps, transferOps, maskOps, printOps,
	)
	for i := range ops {
		if ops[i].Eval != nil {
			ops[i].Eval = ofFixedSize(ops[i].Eval)
		}
	}
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name: "vector", Table: table, Ops: folding.Into(ops, "vector", laws()), Materialize: arith.Materialize,
		},
	}
}

const errScalable = tensor.Unsupported("has no kernel for scalable vectors, whose size is up to the machine")

func ofFixedSize(eval opspec.Evaluator) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		if slices.ContainsFunc(append(op.OperandTypes(), op.ResultTypes()...), isScalable) {
			return nil, errScalable
		}
		return eval, nil
	})
}

func isScalable(t *ir.Type) bool { return t.Scalable() != nil }
