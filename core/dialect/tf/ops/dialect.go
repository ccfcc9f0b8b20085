// Package ops has the specs of TensorFlow's ops.
package ops

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/fold"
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
			Ops:         slices.Concat([]opspec.Op{constant}, controlOps(), tpuOps(), fold.Specs()),
			Plain:       func(elem *ir.Type) *ir.Type { return tf.DropSubtypes(tf.DropRef(elem)) },
			Fold:        fold.Evaluate,
			Materialize: materialize,
		},
		Syntax: syntax.Dialect{Closed: true},
	}
}

// Types returns tf_type, which has only types and attributes.
func Types() dialect.Dialect { return dialect.Dialect{Syntax: tf.Syntax()} }

// SavedModel returns tf_saved_model.
func SavedModel() dialect.Dialect {
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "tf_saved_model", Complete: true, Table: savedModelTable},
		Syntax: syntax.Dialect{Closed: true},
	}
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	return b.Op("tf.Const", nil, ir.Types(t), ir.Named("value", value))
}

var constant = opspec.Op{
	Name:       "tf.Const",
	NameResult: func(*ir.Op, int) string { return "cst" },
	Verify:     opspec.Checks(opspec.Locally(checkConstant)),
}

func checkConstant(op *ir.Op) error {
	value, result := op.Attr("value").Type(), op.Output("output").Type()
	if value != nil && !tf.BroadcastCompatible(value, result) {
		return op.Errorf("has a value of type %s, but gives %s", value, result)
	}
	return nil
}

func tpuOps() []opspec.Op {
	hasInputs := func(op *ir.Op) error { return opspec.AtLeast(1).Check(op, "operands", op.NumOperands()) }
	passesEachOn := func(op *ir.Op) error { return opspec.Exactly(op.NumOperands()).Check(op, "results", op.NumResults()) }
	return []opspec.Op{
		{Name: "tf.TPUPartitionedInputV2", Verify: opspec.Checks(opspec.Locally(hasInputs))},
		{Name: "tf.TPUAnnotateTensorsWithDynamicShape", Verify: opspec.Checks(opspec.Locally(passesEachOn))},
	}
}
