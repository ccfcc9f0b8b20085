package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// An optimizer's operands are its variables, and then its other inputs. Its step gets one element of each, and changes
// those of the variables.
type optimizer struct {
	variables int
	step      func(v []float64, in []float64, options optimizerOptions)
}

type optimizerOptions struct{ nesterov, updateSlots bool }

var optimizers = map[string]optimizer{
	"GradientDescent": {1, func(v, in []float64, _ optimizerOptions) { v[0] -= in[0] * in[1] }},
	"Momentum": {2, func(v, in []float64, o optimizerOptions) {
		rate, g, momentum := in[0], in[1], in[2]
		v[1] = v[1]*momentum + g
		v[0] -= rate * (onlyIf(o.nesterov, g+momentum*v[1]) + onlyIf(!o.nesterov, v[1]))
	}},
	"KerasMomentum": {2, func(v, in []float64, o optimizerOptions) {
		rate, g, momentum := in[0], in[1], in[2]
		v[1] = v[1]*momentum - rate*g
		v[0] += onlyIf(o.nesterov, momentum*v[1]-rate*g) + onlyIf(!o.nesterov, v[1])
	}},
	"Adam": {3, func(v, in []float64, o optimizerOptions) {
		rate, beta1, beta2, epsilon, g := in[2]*math.Sqrt(1-in[1])/(1-in[0]), in[3], in[4], in[5], in[6]
		v[1], v[2] = decay(v[1], g, beta1), decay(v[2], g*g, beta2)
		v[0] -= rate * (onlyIf(o.nesterov, decay(v[1], g, beta1)) + onlyIf(!o.nesterov, v[1])) / (math.Sqrt(v[2]) + epsilon)
	}},
	"AdamWithAmsgrad": {4, func(v, in []float64, _ optimizerOptions) {
		rate, beta1, beta2, epsilon, g := in[2]*math.Sqrt(1-in[1])/(1-in[0]), in[3], in[4], in[5], in[6]
		v[1], v[2] = decay(v[1], g, beta1), decay(v[2], g*g, beta2)
		v[3] = max(v[3], v[2])
		v[0] -= rate * v[1] / (math.Sqrt(v[3]) + epsilon)
	}},
	"AdaMax": {3, func(v, in []float64, _ optimizerOptions) {
		rate, beta1, beta2, epsilon, g := in[1]/(1-in[0]), in[2], in[3], in[4], in[5]
		v[1], v[2] = decay(v[1], g, beta1), max(beta2*v[2], math.Abs(g))
		v[0] -= rate * v[1] / (v[2] + epsilon)
	}},
	"Adagrad":   {2, func(v, in []float64, o optimizerOptions) { adagrad(v, in[0], 0, in[1], o) }},
	"AdagradV2": {2, func(v, in []float64, o optimizerOptions) { adagrad(v, in[0], in[1], in[2], o) }},
	"Adadelta": {3, func(v, in []float64, _ optimizerOptions) {
		rate, rho, epsilon, g := in[0], in[1], in[2], in[3]
		v[1] = decay(v[1], g*g, rho)
		update := math.Sqrt((v[2]+epsilon)/(v[1]+epsilon)) * g
		v[0], v[2] = v[0]-rate*update, decay(v[2], update*update, rho)
	}},
	"RMSProp": {3, func(v, in []float64, _ optimizerOptions) {
		rate, rho, momentum, epsilon, g := in[0], in[1], in[2], in[3], in[4]
		v[1] = decay(v[1], g*g, rho)
		v[2] = momentum*v[2] + rate*g/math.Sqrt(v[1]+epsilon)
		v[0] -= v[2]
	}},
	"CenteredRMSProp": {4, func(v, in []float64, _ optimizerOptions) {
		rate, rho, momentum, epsilon, g := in[0], in[1], in[2], in[3], in[4]
		v[1], v[2] = decay(v[1], g, rho), decay(v[2], g*g, rho)
		v[3] = momentum*v[3] + rate*g/math.Sqrt(v[2]-v[1]*v[1]+epsilon)
		v[0] -= v[3]
	}},
	"ProximalAdagrad": {2, func(v, in []float64, _ optimizerOptions) {
		l1, l2, g := in[1], in[2], in[3]
		v[1] += g * g
		rate := in[0] / math.Sqrt(v[1])
		v[0] = shrink(v[0]-rate*g, rate*l1) / (1 + rate*l2)
	}},
	"Ftrl":   {3, func(v, in []float64, _ optimizerOptions) { ftrl(v, in[0], in[1], in[2], in[3], 0, in[4]) }},
	"FtrlV2": {3, func(v, in []float64, _ optimizerOptions) { ftrl(v, in[0], in[1], in[2], in[3], in[4], in[5]) }},
}

// decay moves a running average toward a new value.
func decay(average, value, keep float64) float64 { return keep*average + (1-keep)*value }

// shrink moves x toward zero.
func shrink(x, by float64) float64 { return sign(x) * max(math.Abs(x)-by, 0) }

func adagrad(v []float64, rate, epsilon, g float64, o optimizerOptions) {
	v[1] += onlyIf(o.updateSlots, g*g)
	v[0] -= rate * g / (math.Sqrt(v[1]) + epsilon)
}

func ftrl(v []float64, g, rate, l1, l2, shrinkage, power float64) {
	before, after := math.Pow(v[1], -power), math.Pow(v[1]+g*g, -power)
	v[1], v[2] = v[1]+g*g, v[2]+g+2*shrinkage*v[0]-(after-before)/rate*v[0]
	v[0] = -shrink(v[2], l1) / (after/rate + 2*l2)
}

func init() {
	define(func(c *Call) *Tensor { return c.load(0) }, "ReadVariableOp")
	define(func(c *Call) *Tensor { return vector(c.resultElem(0), c.load(0).Shape...) }, "VariableShape")
	define(func(c *Call) *Tensor { return scalarOf(ir.I1, truth(c.variable(0).Value != nil)) }, "VarIsInitializedOp")
	defineMany(func(c *Call) []*Tensor { return c.store(0, c.Inputs[1]) }, "AssignVariableOp")
	for name, f := range map[string]binary{"AssignAddVariableOp": add, "AssignSubVariableOp": subtract} {
		defineMany(func(c *Call) []*Tensor {
			return c.store(0, c.combine(f, c.load(0), needShape(c.Inputs[1], c.load(0).Shape)))
		}, name)
	}
	for name, o := range optimizers {
		defineMany(o.apply, "ResourceApply"+name)
	}
	// A sparse optimizer takes the operands of the dense one, with the indexes of its rows after the gradient.
	for name, gradient := range map[string]int{
		"Momentum": 3, "KerasMomentum": 3, "Adagrad": 3, "AdagradV2": 4, "Adadelta": 6, "RMSProp": 7, "CenteredRMSProp": 8,
		"ProximalAdagrad": 5, "Ftrl": 3, "FtrlV2": 3,
	} {
		defineMany(func(c *Call) []*Tensor { return optimizers[name].applyToRows(c, gradient) }, "ResourceSparseApply"+name)
	}
}

func (c *Call) variable(i int) *Variable {
	if c.Inputs[i].Variable == nil {
		fail("needs a variable as operand #%d, but got %s", i, c.Inputs[i].Type())
	}
	return c.Inputs[i].Variable
}

func (c *Call) load(i int) *Tensor {
	if c.variable(i).Value == nil {
		fail("reads a variable that was never assigned")
	}
	return c.variable(i).Value
}

// store assigns a variable, and returns the results of an op that has none.
func (c *Call) store(i int, value *Tensor) []*Tensor {
	c.variable(i).Value = c.Jitter.round(value)
	return nil
}

func (o optimizer) apply(c *Call) []*Tensor {
	if c.flag("multiply_linear_by_lr") {
		unsupported("has no kernel for multiply_linear_by_lr")
	}
	options := optimizerOptions{c.flag("use_nesterov"), c.Attrs.Get("update_slots") != ir.Bool(false)}
	first, operands := c.load(0), make([]*Tensor, len(c.Inputs))
	for i, input := range c.Inputs {
		if operands[i] = input; i < o.variables {
			operands[i] = c.load(i).clone()
		}
		if i < o.variables || input.rank() > 0 {
			needShape(operands[i], first.Shape)
		}
	}
	numbers := make([]float64, len(operands))
	for at := range first.Len() {
		for i, operand := range operands {
			numbers[i] = operand.Floats[at*truth(operand.rank() > 0)]
		}
		o.step(numbers[:o.variables], numbers[o.variables:], options)
		for i := range o.variables {
			operands[i].Floats[at] = numbers[i]
		}
	}
	for i := range o.variables {
		c.store(i, operands[i])
	}
	return nil
}

func (o optimizer) applyToRows(c *Call, gradient int) []*Tensor {
	variables, size := make([]*Tensor, o.variables), ir.Product(c.load(0).Shape[1:])
	for i := range variables {
		variables[i] = needShape(c.load(i), c.load(0).Shape).clone()
	}
	dense := *c
	dense.Inputs = slices.Concat(c.Inputs[:gradient+1], c.Inputs[gradient+2:])
	for n, row := range c.ints(gradient + 1) {
		start := needIndex(row, c.load(0).Shape[0]) * size
		for i, variable := range variables {
			dense.Inputs[i] = Handle(&Variable{variable.span(start, size)})
		}
		dense.Inputs[gradient] = c.Inputs[gradient].span(int64(n)*size, size)
		o.apply(&dense)
		for i, variable := range variables {
			variable.copySpan(start, dense.load(i), 0, size)
		}
	}
	for i, variable := range variables {
		c.store(i, variable)
	}
	return nil
}
