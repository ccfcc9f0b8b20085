package tfl

import (
	"math"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func recurrentOps(s *specs) {
	s.add("lstm", spec{Eval: tensorop.Eval(func(c *call) *tensor.Tensor {
		return c.Expressed(newLSTM(c).step(c.Input("input").Real()), c.Elem(0))
	})})
	s.add("unidirectional_sequence_lstm", spec{
		Infer: tensorop.Infer(inferSequenceLSTM),
		Eval:  tensorop.Eval(sequenceLSTM),
	})
}

func inferSequenceLSTM(q query) *ir.Type {
	state := q.Type("input_activation_state")
	if state.Rank() != 2 {
		return nil
	}
	return dim.With(q.Type("input"), -1, state.Dim(1))
}

func sequenceLSTM(c *call) *tensor.Tensor {
	timeAxis := int64(1)
	if c.Flag("time_major") {
		timeAxis = 0
	}
	outputs := ir.Map(c.Unstack(tensor.NeedRank(c.Input("input"), 3).Real(), timeAxis), newLSTM(c).step)
	return c.Expressed(c.Stack(outputs, timeAxis), c.Elem(0))
}

// lstm computes on real numbers. Where its state is quantized, it rounds that after each step.
type lstm struct {
	*call
	output, cell *tensor.Tensor
}

func newLSTM(c *call) *lstm {
	expressed := *c
	expressed.Operands = ir.Map(c.Operands, (*tensor.Tensor).Real)
	l := &lstm{call: withFullProducts(&expressed)}
	l.output, l.cell = l.Input("input_activation_state"), l.Input("input_cell_state")
	return l
}

func (l *lstm) step(x *tensor.Tensor) *tensor.Tensor {
	forget := l.Apply(tensor.Logistic, l.gate("forget", x))
	admit := l.Map(forget, func(f float64) float64 { return 1 - f })
	if l.Optional("input_to_input_weights") != nil {
		admit = l.Apply(tensor.Logistic, l.gate("input", x))
	}
	kept := l.Combine(tensor.Multiply, forget, l.cell)
	admitted := l.Combine(tensor.Multiply, admit, l.activate(l.gate("cell", x)))
	l.cell = l.asState("input_cell_state", l.clip(l.Combine(tensor.Add, kept, admitted), "cell_clip"))

	output := l.asHidden(l.Combine(tensor.Multiply, l.Apply(tensor.Logistic, l.gate("output", x)), l.activate(l.cell)))
	if l.Optional("projection_weights") != nil {
		output = l.clip(l.plus(l.times(output, "projection_weights"), "projection_bias"), "proj_clip")
	}
	l.output = l.asState("input_activation_state", output)
	return l.output
}

// gate returns the one of a name, before its activation.
func (l *lstm) gate(name string, x *tensor.Tensor) *tensor.Tensor {
	recurrent := l.times(l.output, "recurrent_to_"+name+"_weights")
	sum := l.Combine(tensor.Add, l.times(x, "input_to_"+name+"_weights"), recurrent)
	bias := "cell_bias"
	if name != "cell" {
		bias = name + "_gate_bias"
		if peephole := l.Optional("cell_to_" + name + "_weights"); peephole != nil {
			sum = l.Combine(tensor.Add, sum, l.Combine(tensor.Multiply, l.cell, peephole))
		}
	}
	if coefficients := l.Optional(name + "_layer_norm_coefficients"); coefficients != nil {
		sum = l.Combine(tensor.Multiply, l.normalize(sum), coefficients)
	}
	return l.plus(sum, bias)
}

// times multiplies by a matrix of weights, or by a vector that is the diagonal of one.
func (l *lstm) times(x *tensor.Tensor, weights string) *tensor.Tensor {
	if l.Input(weights).Rank() == 1 {
		return l.Combine(tensor.Multiply, x, l.Input(weights))
	}
	return l.MatMul(hybrid(byRow).rounded(l.call, x, weights), l.Input(weights), false, true)
}

func (l *lstm) plus(x *tensor.Tensor, bias string) *tensor.Tensor {
	if l.Optional(bias) == nil {
		return x
	}
	return l.Combine(tensor.Add, x, l.Input(bias))
}

func (l *lstm) normalize(x *tensor.Tensor) *tensor.Tensor {
	const epsilon = 1e-8
	rowMeans := func(t *tensor.Tensor) *tensor.Tensor { return l.Mean(t, 1).Reshape(-1, 1) }
	centered := l.Combine(tensor.Subtract, x, rowMeans(x))
	variances := rowMeans(l.Apply(tensor.Square, centered))
	deviations := l.Map(variances, func(v float64) float64 { return math.Sqrt(v + epsilon) })
	return l.Combine(tensor.Divide, centered, deviations)
}

func (l *lstm) activate(x *tensor.Tensor) *tensor.Tensor {
	if l.Attr(activationAttr).Str() == "TANH" {
		return l.Map(x, math.Tanh)
	}
	low, high := activationRange(l.call)
	return l.Within(x, low, high)
}

func (l *lstm) clip(x *tensor.Tensor, attr string) *tensor.Tensor {
	if limit := l.FloatAttr(attr, 0); limit > 0 {
		return l.Within(x, -limit, limit)
	}
	return x
}

func (l *lstm) asState(operand string, x *tensor.Tensor) *tensor.Tensor {
	return l.Expressed(x, l.Op.Input(operand).Type().Elem()).Real()
}

// asHidden rounds the output before its projection. Without one, TensorFlow Lite takes those integers for the state's,
// although the converter may have measured another range for them.
func (l *lstm) asHidden(x *tensor.Tensor) *tensor.Tensor {
	hidden, state := l.Attr("effective_hidden_scale_intermediate").Type(), l.Op.Input("input_activation_state").Type()
	if l.Unrounded || !tensor.IsPerTensor(hidden) || !tensor.IsPerTensor(state) {
		return x
	}
	stored := tensor.Quantize(x, hidden.Elem())
	if l.Optional("projection_weights") == nil {
		stored = stored.WithElem(state.Elem())
	}
	return stored.Real()
}
