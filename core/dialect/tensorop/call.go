// Package tensorop has what the specs of ops on tensors share, whatever their dialect: it hands operands to kernels, to
// rules for shapes and to folds by their names, and has the usual kernels, checks and costs.
package tensorop

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Call is one execution of an op on tensors. Its methods fail as those of package tensor do.
type Call struct {
	*tensor.Math
	Op *ir.Op
	// Operands are in the op's order. One that is left out has the element type none.
	Operands []*tensor.Tensor
	// Results are the types that the op declares. Kernels take element types from them, and no shapes.
	Results []*ir.Type
	// Unrounded is that of the settings.
	Unrounded bool

	outer *opspec.Call
}

// Kernel computes the one result of an op, and Kernels any number.
type (
	Kernel  = func(c *Call) *tensor.Tensor
	Kernels = func(c *Call) []*tensor.Tensor
)

// Single makes Kernels of a Kernel.
func Single(kernel Kernel) Kernels {
	return func(c *Call) []*tensor.Tensor { return []*tensor.Tensor{kernel(c)} }
}

// Eval makes an evaluator of a kernel.
func Eval(kernel Kernel) opspec.Evaluator { return EvalAll(Single(kernel)) }

// Do makes an evaluator for an op that has no results.
func Do(act func(c *Call)) opspec.Evaluator {
	return EvalAll(func(c *Call) []*tensor.Tensor {
		act(c)
		return nil
	})
}

// EvalAll makes an evaluator of a kernel with any number of results.
func EvalAll(kernel Kernels) opspec.Evaluator {
	return func(outer *opspec.Call) error {
		c := &Call{Math: &outer.Math, Op: outer.Op, Results: outer.Op.ResultTypes(), outer: outer}
		c.Unrounded = outer.Unrounded
		c.Operands = make([]*tensor.Tensor, len(outer.In))
		for i, value := range outer.In {
			operand, isTensor := value.Object.(*tensor.Tensor)
			if !isTensor {
				return tensor.Unsupported("has no kernel for an operand of type " + c.Op.Operand(i).Type().String())
			}
			c.Operands[i] = operand
		}
		results, err := tensor.Try(func() []*tensor.Tensor { return kernel(c) })
		if errors.Is(err, tensor.ErrMisfit) {
			types := ir.Map(c.Operands, (*tensor.Tensor).Type)
			return fmt.Errorf("%w on (%s) with these attributes", err, ir.JoinTypes(types))
		}
		return outer.Give(ir.Map(results, valueOf), err)
	}
}

func valueOf(t *tensor.Tensor) opspec.Value { return opspec.Value{Object: t} }

// Inputs returns the run of operands of a name.
func (c *Call) Inputs(name string) []*tensor.Tensor {
	start, end := c.Op.InputRange(name)
	return c.Operands[start:end:end]
}

// Input returns the operand of a name.
func (c *Call) Input(name string) *tensor.Tensor {
	inputs := c.Inputs(name)
	if len(inputs) == 0 {
		tensor.Failf("lacks its operand %s", name)
	}
	return inputs[0]
}

// Optional is Input, but gives nil for an operand that is left out.
func (c *Call) Optional(name string) *tensor.Tensor {
	inputs := c.Inputs(name)
	if len(inputs) == 0 || inputs[0].Elem == ir.None {
		return nil
	}
	return inputs[0]
}

// Only returns the operand of an op that has just one.
func (c *Call) Only() *tensor.Tensor { return c.Operands[0] }

// Ints returns the elements of an operand that must be of an integer type.
func (c *Call) Ints(name string) []int64 {
	input := c.Input(name)
	if !tensor.IsInteger(input.Elem) {
		tensor.Failf("needs integers as %s, but got %s", name, input.Type())
	}
	return input.Ints()
}

// Scalar returns an operand that must be one number.
func (c *Call) Scalar(name string) *tensor.Tensor {
	input := c.Input(name)
	if input.Len() != 1 || !input.HasNumbers() {
		tensor.Failf("needs one number as %s, but got %s", name, input.Type())
	}
	return input
}

// Int returns the one integer of an operand.
func (c *Call) Int(name string) int64 { return c.Scalar(name).Int(0) }

// Float returns the one number of an operand.
func (c *Call) Float(name string) float64 { return c.Scalar(name).At(0) }

// Attr returns an attribute of the op, or nil.
func (c *Call) Attr(name string) *ir.Attr { return c.Op.Attr(name) }

// Flag returns an attribute that is false if it is missing.
func (c *Call) Flag(name string) bool { return c.Attr(name).Bool() }

// FloatAttr returns a number among the attributes, or what a missing one stands for.
func (c *Call) FloatAttr(name string, missing float64) float64 {
	if a := c.Attr(name); a != nil {
		return a.Float()
	}
	return missing
}

// Elem returns the element type of a result.
func (c *Call) Elem(result int) *ir.Type { return c.Results[result].Elem() }

// Seed returns a new seed for a random op that has the attributes seed and seed2, and draws a tensor of a shape.
func (c *Call) Seed(shape []int64) uint64 {
	if c.outer.Machine == nil {
		tensor.Unsupportedf("draws random numbers, which it can only do in a run")
	}
	return c.outer.Machine.Seed(fmt.Sprint(c.Op.Name(), c.Attr("seed").Int(), c.Attr("seed2").Int(), shape))
}

// Rescale returns the fixed-point form of a factor, and tells the run that the op uses it.
func (c *Call) Rescale(of string, factor float64) tensor.Rescale {
	rescale := tensor.NewRescale(of, factor)
	c.outer.Rescales = append(c.outer.Rescales, rescale)
	return rescale
}

// Variable returns the variable that an operand refers to.
func (c *Call) Variable(name string) *tensor.Variable {
	input := c.Input(name)
	if input.Variable == nil {
		tensor.Failf("needs a variable as %s, but got %s", name, input.Type())
	}
	return input.Variable
}

// Load returns the value of the variable that an operand refers to.
func (c *Call) Load(name string) *tensor.Tensor {
	value := c.Variable(name).Value
	if value == nil {
		tensor.Failf("reads a variable that was never assigned")
	}
	return value
}

// Pair lists the two results of a kernel.
func Pair(first, second *tensor.Tensor) []*tensor.Tensor { return []*tensor.Tensor{first, second} }
