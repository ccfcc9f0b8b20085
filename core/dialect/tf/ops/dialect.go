// Package ops has the specs of TensorFlow's ops.
package ops

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/canonical"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var (
	//go:embed tf.tsv
	table string
	//go:embed tf_saved_model.tsv
	savedModelTable string
)

// Dialect returns tf. It is not complete, since TensorFlow lets any op of its runtime stand in it.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name:        "tf",
			Table:       table,
			Ops:         slices.Concat(computations(), hintedOps),
			Marks:       marks,
			Plain:       func(elem *ir.Type) *ir.Type { return tf.DropSubtypes(tf.DropRef(elem)) },
			Fold:        Evaluate,
			Materialize: materialize,
		},
		Syntax:    syntax.Dialect{Closed: true},
		Canonical: canonical.Patterns(),
	}
}

// Types returns tf_type, which has only types and attributes.
func Types() dialect.Dialect { return dialect.Dialect{Syntax: tf.Syntax()} }

// SavedModel returns tf_saved_model.
func SavedModel() dialect.Dialect {
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "tf_saved_model", Complete: true, Table: savedModelTable},
		Syntax:    syntax.Dialect{Closed: true},
		Canonical: canonical.SavedModel,
	}
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	return b.Op("tf.Const", nil, ir.Types(t), ir.Named("value", value))
}
