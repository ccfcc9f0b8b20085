// Package tfl is TensorFlow Lite's dialect.
package tfl

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tfl/fold"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed tfl.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	const binary = `tfl.add sub mul div pow floor_div squared_difference logical_and logical_or greater greater_equal less
		less_equal not_equal`
	ops := opspec.Family(binary, opspec.Op{Format: "custom<Binary>", Custom: opspec.Directives{"Binary": binarySyntax}})
	ops = append(ops,
		controlNode,
		opspec.Op{Name: "tfl.while", Traits: ir.KeepsConstants},
		opspec.Op{Name: "tfl.quantize", Traits: ir.NoEffects, Verify: opspec.Checks(opspec.Locally(checkQuantize))},
		opspec.Op{Name: "tfl.dequantize", Traits: ir.NoEffects},
	)
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name: "tfl", Complete: true, Table: table, Ops: ops,
			Verify: checkSameScale, Fold: fold.Fold, Materialize: fold.Materialize,
		},
		Syntax: syntax.Dialect{Respell: respell},
	}
}

var controlNode = opspec.Op{
	Name:   "tfl.control_node",
	Format: "custom<Island>",
	Custom: opspec.Directives{"Island": executor.IslandSyntax("controls", "tfl.yield", ir.DialectType("tfl.control"))},
	Verify: opspec.Checks(opspec.Bodies("tfl.yield")),
}
