package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
)

// takesReferences reports whether an op works on TensorFlow 1's variables themselves. Other ops get their values.
func takesReferences(op *ir.Op) bool {
	return op.Is("tf.IsVariableInitialized", executor.Yield) || slices.ContainsFunc(op.ResultTypes(), tf.IsRef)
}

// dereference replaces each reference among the first operands of an op by the value that its variable has now.
func (t thread) dereference(op *ir.Op, operands []interp.Value) error {
	for i, operand := range operands {
		handle := tensorIn(operand)
		if handle == nil || handle.Variable == nil || !tf.IsRef(op.Operand(i).Type()) || takesReferences(op) {
			continue
		}
		if handle.Variable.Value == nil {
			return t.code.Faultf(op, "reads a variable that was never assigned")
		}
		operands[i] = interp.Value{Object: handle.Variable.Value}
	}
	return nil
}
