// Package tfl is TensorFlow Lite's dialect.
package tfl

import (
	_ "embed"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed tfl.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name: "tfl", Complete: true, Table: table, Ops: append(computations(), controlNode),
			Marks: marks, Verify: checkSameScale, Materialize: materialize,
		},
		Syntax:    syntax.Dialect{Respell: respell},
		Canonical: rules.Canonical,
	}
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	name := "arith.constant"
	if value == ir.Unit {
		name = "tfl.no_value"
	} else if value.Type() != t {
		name = "tfl.pseudo_const"
	}
	return b.Op(name, nil, ir.Types(t), ir.Named("value", value))
}

var controlNode = opspec.Op{
	Name:   "tfl.control_node",
	Format: "custom<Island>",
	Custom: opspec.Directives{"Island": executor.IslandSyntax("controls", "tfl.yield", ir.DialectType("tfl.control"))},
	Verify: opspec.Checks(opspec.Bodies("tfl.yield")),
	Eval:   runControlNode,
}

var marks = map[ir.Trait][]string{
	ir.Contraction: strings.Fields(`
		tfl.batch_matmul tfl.conv_2d tfl.conv_3d tfl.conv_3d_transpose tfl.depthwise_conv_2d tfl.fully_connected
		tfl.transpose_conv`),
}
