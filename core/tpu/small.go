package tpu

import (
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Small ops neither take nor give a tensor. In a sequential program they run without the machine, and take no time.

const smallOpsCaveat = "work on scalars, vectors and memrefs is not in the estimate"

// isSequential reports whether a program has none of TensorFlow's or XLA's ops, and so no devices or graphs.
func isSequential(root *ir.Op) bool {
	for op := range root.Walk() {
		if strings.HasPrefix(op.Dialect(), "tf") || isOfXLA(op) {
			return false
		}
	}
	return true
}

// afterSmallOp returns what the options ask for after each run of a small op, or nil.
func (m *machine) afterSmallOp(op *ir.Op) func(*opspec.Call) {
	if !op.Has(ir.Terminator|ir.ConstantLike) && !runsOthers(op) {
		m.hasSmallOps = true
	}
	var hooks []func(*opspec.Call)
	givesFloat := op.NumResults() == 1 && op.Result(0).Type().Elem().IsFloat() && !op.Result(0).Type().IsMemRef()
	takesFloat := slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool { return v.Type().Elem().IsFloat() })
	if givesFloat && takesFloat && m.Jitter.Seed != 0 && opspec.EffectsOf(op) == 0 && !runsOthers(op) {
		hooks = append(hooks, m.jitter)
	}
	if givesFloat && m.Summaries {
		hooks = append(hooks, m.noteNaN)
	}
	if m.ObserveSmall != nil && !runsOthers(op) {
		hooks = append(hooks, m.ObserveSmall)
	}
	switch len(hooks) {
	case 0:
		return nil
	case 1:
		return hooks[0]
	}
	return func(c *opspec.Call) {
		for _, hook := range hooks {
			hook(c)
		}
	}
}

// jitter moves the numbers that were computed, and not only picked or negated.
func (m *machine) jitter(c *opspec.Call) {
	given := map[float64]bool{}
	for i, operand := range c.Op.Operands() {
		if t := operand.Type(); t.Elem().IsFloat() && !t.IsMemRef() {
			for _, x := range floatsOf(c.In[i]) {
				given[math.Abs(x)] = true
			}
		}
	}
	elem, numbers := c.Op.Result(0).Type().Elem(), floatsOf(c.Out[0])
	for i, x := range numbers {
		if !given[math.Abs(x)] {
			numbers[i] = m.Jitter.MovedResult(elem, x)
		}
	}
	if vector, isVector := c.Out[0].Object.(*tensor.Tensor); isVector {
		c.Out[0].Object = tensor.Of(elem, vector.Shape, numbers...)
	} else {
		c.Out[0] = interp.Float(elem, numbers[0])
	}
}

func floatsOf(v interp.Value) []float64 {
	if vector, isVector := v.Object.(*tensor.Tensor); isVector {
		return vector.Floats()
	}
	return []float64{v.Float()}
}

func (m *machine) noteNaN(c *opspec.Call) {
	vector, isVector := c.Out[0].Object.(*tensor.Tensor)
	hasNaN := math.IsNaN(c.Out[0].Float()) || isVector && vector.HasFloat(math.IsNaN)
	if hasNaN && m.report.FirstNaN == 0 {
		m.report.FirstNaN = c.Op.ID()
	}
}
