package ops

import (
	"math"
	"strings"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// An optimizer changes some variables by a gradient, element by element.
type optimizer struct {
	// variables and gradient are the names of those operands. The first variable has the weights.
	variables, gradient string
	// prepare reads the op's other operands, which are scalars.
	prepare func(c *call) step
}

// A step gets one element of each variable and of the gradient, and changes those of the variables.
type step func(v []float64, g float64)

func optimizerOps(s *specs) {
	var (
		momentum      = optimizer{"var accum", "grad", momentumStep}
		kerasMomentum = optimizer{"var accum", "grad", kerasMomentumStep}
		adagrad       = optimizer{"var accum", "grad", plainAdagradStep}
		adagradV2     = optimizer{"var accum", "grad", func(c *call) step { return adagradStep(c, c.Float("epsilon")) }}
		proximal      = optimizer{"var accum", "grad", proximalAdagradStep}
		adadelta      = optimizer{"var accum accum_update", "grad", adadeltaStep}
		rmsProp       = optimizer{"var ms mom", "grad", rmsPropStep}
		centered      = optimizer{"var mg ms mom", "grad", centeredRMSPropStep}
		ftrl          = optimizer{"var accum linear", "grad", func(c *call) step { return ftrlStep(c, 0) }}
		ftrlV2        = optimizer{"var accum linear", "grad", ftrlV2Step}
	)
	s.add("ResourceApplyGradientDescent", optimizer{"var", "delta", descentStep}.dense())
	s.add("ResourceApplyMomentum", momentum.dense())
	s.add("ResourceApplyKerasMomentum", kerasMomentum.dense())
	s.add("ResourceApplyAdagrad", adagrad.dense())
	s.add("ResourceApplyAdagradV2", adagradV2.dense())
	s.add("ResourceApplyProximalAdagrad", proximal.dense())
	s.add("ResourceApplyAdadelta", adadelta.dense())
	s.add("ResourceApplyRMSProp", rmsProp.dense())
	s.add("ResourceApplyCenteredRMSProp", centered.dense())
	s.add("ResourceApplyFtrl", ftrl.dense())
	s.add("ResourceApplyFtrlV2", ftrlV2.dense())
	s.add("ResourceApplyAdam", optimizer{"var m v", "grad", adamStep}.dense())
	s.add("ResourceApplyAdaMax", optimizer{"var m v", "grad", adaMaxStep}.dense())
	s.addUnregistered("ResourceApplyAdamWithAmsgrad",
		"var; m; v; vhat; beta1_power; beta2_power; lr; beta1; beta2; epsilon; grad",
		optimizer{"var m v vhat", "grad", amsgradStep}.dense())

	s.add("ResourceSparseApplyAdagrad", adagrad.sparse())
	s.add("ResourceSparseApplyAdagradV2", adagradV2.sparse())
	s.add("ResourceSparseApplyFtrl", ftrl.sparse())
	s.addUnregistered("ResourceSparseApplyMomentum", "var; accum; lr; grad; indices; momentum", momentum.sparse())
	s.addUnregistered("ResourceSparseApplyKerasMomentum",
		"var; accum; lr; grad; indices; momentum", kerasMomentum.sparse())
	s.addUnregistered("ResourceSparseApplyProximalAdagrad", "var; accum; lr; l1; l2; grad; indices", proximal.sparse())
	s.addUnregistered("ResourceSparseApplyAdadelta",
		"var; accum; accum_update; lr; rho; epsilon; grad; indices", adadelta.sparse())
	s.addUnregistered("ResourceSparseApplyRMSProp",
		"var; ms; mom; lr; rho; momentum; epsilon; grad; indices", rmsProp.sparse())
	s.addUnregistered("ResourceSparseApplyCenteredRMSProp",
		"var; mg; ms; mom; lr; rho; momentum; epsilon; grad; indices", centered.sparse())
	s.addUnregistered("ResourceSparseApplyFtrlV2",
		"var; accum; linear; grad; indices; lr; l1; l2; l2_shrinkage; lr_power", ftrlV2.sparse())
}

func plainAdagradStep(c *call) step { return adagradStep(c, 0) }

func (o optimizer) dense() spec {
	return spec{Eval: tensorop.Do(func(c *call) {
		gradient := tensor.NeedShape(c.Input(o.gradient), c.Load("var").Shape...)
		o.apply(c, gradient, []int64{0}, gradient.Len())
	})}
}

// sparse is the spec of the op whose gradient has only the rows that the operand indices names.
func (o optimizer) sparse() spec {
	return spec{Eval: tensorop.Do(func(c *call) {
		shape, rows := c.Load("var").Shape, c.Ints("indices")
		for _, row := range rows {
			tensor.NeedIndex(row, shape[0])
		}
		gradient := tensor.NeedShape(c.Input(o.gradient), tensor.WithDim(shape, 0, int64(len(rows)))...)
		o.apply(c, gradient, rows, ir.Product(shape[1:]))
	})}
}

// apply steps some rows of the variables, each of size elements.
func (o optimizer) apply(c *call, gradient *tensor.Tensor, rows []int64, size int64) {
	step, names, shape := o.prepare(c), strings.Fields(o.variables), c.Load("var").Shape
	variables := ir.Map(names, func(name string) []float64 {
		return tensor.NeedFloats(tensor.NeedShape(c.Load(name), shape...)).Floats()
	})
	state := make([]float64, len(names))
	for n, row := range rows {
		for i := range size {
			at := row*size + i
			for k, variable := range variables {
				state[k] = variable[at]
			}
			step(state, gradient.At(int64(n)*size+i))
			for k, variable := range variables {
				variable[at] = state[k]
			}
		}
	}
	for k, name := range names {
		c.Variable(name).Value = c.Rounded(c.Load(name).Elem, shape, variables[k])
	}
}

// decay moves a running average toward a new value.
func decay(average, value, keep float64) float64 { return keep*average + (1-keep)*value }

// shrink moves x toward zero.
func shrink(x, by float64) float64 { return tensor.Sign.Float(x) * max(math.Abs(x)-by, 0) }

func descentStep(c *call) step {
	rate := c.Float("alpha")
	return func(v []float64, g float64) { v[0] -= rate * g }
}

func momentumStep(c *call) step {
	rate, momentum, nesterov := c.Float("lr"), c.Float("momentum"), c.Flag("use_nesterov")
	return func(v []float64, g float64) {
		v[1] = v[1]*momentum + g
		direction := v[1]
		if nesterov {
			direction = g + momentum*v[1]
		}
		v[0] -= rate * direction
	}
}

func kerasMomentumStep(c *call) step {
	rate, momentum, nesterov := c.Float("lr"), c.Float("momentum"), c.Flag("use_nesterov")
	return func(v []float64, g float64) {
		v[1] = v[1]*momentum - rate*g
		change := v[1]
		if nesterov {
			change = momentum*v[1] - rate*g
		}
		v[0] += change
	}
}

// adamRate is the learning rate, corrected for averages that started at zero.
func adamRate(c *call) float64 {
	return c.Float("lr") * math.Sqrt(1-c.Float("beta2_power")) / (1 - c.Float("beta1_power"))
}

func adamStep(c *call) step {
	rate, nesterov := adamRate(c), c.Flag("use_nesterov")
	beta1, beta2, epsilon := c.Float("beta1"), c.Float("beta2"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g, beta1)
		v[2] = decay(v[2], g*g, beta2)
		direction := v[1]
		if nesterov {
			direction = decay(v[1], g, beta1)
		}
		v[0] -= rate * direction / (math.Sqrt(v[2]) + epsilon)
	}
}

func amsgradStep(c *call) step {
	rate, beta1, beta2, epsilon := adamRate(c), c.Float("beta1"), c.Float("beta2"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g, beta1)
		v[2] = decay(v[2], g*g, beta2)
		v[3] = max(v[3], v[2])
		v[0] -= rate * v[1] / (math.Sqrt(v[3]) + epsilon)
	}
}

func adaMaxStep(c *call) step {
	rate := c.Float("lr") / (1 - c.Float("beta1_power"))
	beta1, beta2, epsilon := c.Float("beta1"), c.Float("beta2"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g, beta1)
		v[2] = max(beta2*v[2], math.Abs(g))
		v[0] -= rate * v[1] / (v[2] + epsilon)
	}
}

func adagradStep(c *call, epsilon float64) step {
	rate, updatesSlots := c.Float("lr"), c.Attr("update_slots") != ir.Bool(false)
	return func(v []float64, g float64) {
		v[1] += onlyIf(updatesSlots, g*g)
		v[0] -= rate * g / (math.Sqrt(v[1]) + epsilon)
	}
}

func proximalAdagradStep(c *call) step {
	baseRate, l1, l2 := c.Float("lr"), c.Float("l1"), c.Float("l2")
	return func(v []float64, g float64) {
		v[1] += g * g
		rate := baseRate / math.Sqrt(v[1])
		v[0] = shrink(v[0]-rate*g, rate*l1) / (1 + rate*l2)
	}
}

func adadeltaStep(c *call) step {
	rate, rho, epsilon := c.Float("lr"), c.Float("rho"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g*g, rho)
		update := math.Sqrt((v[2]+epsilon)/(v[1]+epsilon)) * g
		v[2] = decay(v[2], update*update, rho)
		v[0] -= rate * update
	}
}

func rmsPropStep(c *call) step {
	rate, rho, momentum, epsilon := c.Float("lr"), c.Float("rho"), c.Float("momentum"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g*g, rho)
		v[2] = momentum*v[2] + rate*g/math.Sqrt(v[1]+epsilon)
		v[0] -= v[2]
	}
}

func centeredRMSPropStep(c *call) step {
	rate, rho, momentum, epsilon := c.Float("lr"), c.Float("rho"), c.Float("momentum"), c.Float("epsilon")
	return func(v []float64, g float64) {
		v[1] = decay(v[1], g, rho)
		v[2] = decay(v[2], g*g, rho)
		v[3] = momentum*v[3] + rate*g/math.Sqrt(v[2]-v[1]*v[1]+epsilon)
		v[0] -= v[3]
	}
}

func ftrlV2Step(c *call) step { return ftrlStep(c, c.Float("l2_shrinkage")) }

func ftrlStep(c *call, shrinkage float64) step {
	if c.Flag("multiply_linear_by_lr") {
		tensor.Unsupportedf("has no kernel for multiply_linear_by_lr")
	}
	rate, l1, l2, power := c.Float("lr"), c.Float("l1"), c.Float("l2"), c.Float("lr_power")
	return func(v []float64, g float64) {
		before := math.Pow(v[1], -power)
		v[1] += g * g
		after := math.Pow(v[1], -power)
		v[2] += g + 2*shrinkage*v[0] - (after-before)/rate*v[0]
		v[0] = -shrink(v[2], l1) / (after/rate + 2*l2)
	}
}
