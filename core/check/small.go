package check

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Lowering takes tensors apart, so the values of a sequential program are compared number by number.

// maxNumbers is the most that are taken from one tensor.
const maxNumbers = 1 << 16

// smallExecution describes the run of an op on scalars or vectors. A load has read what it gives: its number comes from
// the op that stored it, and not from its indexes.
func smallExecution(c *opspec.Call) execution {
	e := execution{op: c.Op, read: numberPrints(c.Op.Operands(), c.In), written: numberPrints(c.Op.Results(), c.Out)}
	if opspec.EffectsOf(c.Op)&opspec.Reads != 0 {
		e.read, e.written = e.written, nil
	}
	return e
}

func numberPrints(names []*ir.Value, values []interp.Value) (prints []fingerprint) {
	for i, v := range values {
		if vector, isVector := v.Object.(*tensor.Tensor); isVector {
			prints = append(prints, elementPrints(vector)...)
		} else if t := names[i].Type(); interp.IsScalar(t) {
			prints = append(prints, numberPrint(t, v))
		}
	}
	return prints
}

func elementPrints(tensors ...*tensor.Tensor) (prints []fingerprint) {
	for _, t := range tensors {
		if t == nil || !t.HasNumbers() || !interp.IsScalar(t.Elem) {
			continue
		}
		for i := range min(t.Len(), maxNumbers) {
			prints = append(prints, numberPrint(t.Elem, interp.ElementOf(t, i)))
		}
	}
	return prints
}

func numberPrint(t *ir.Type, v interp.Value) fingerprint {
	if t == ir.Index {
		t = ir.I64
	}
	f := fingerprint{of: t, hash: v.Bits}
	if t.IsFloat() && isFinite(v.Float()) {
		f.sum, f.size = v.Float(), math.Abs(v.Float())
	}
	return f
}
