package xla

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// call is one execution of an instruction on tensors. Its methods fail as those of package tensor do.
type call struct {
	*tensor.Math
	*Instruction
	outer    *opspec.Call
	operands []*tensor.Tensor
	// onReals says that quantized operands were made real numbers, and that the results will be quantized.
	onReals bool
	// compiled keeps the instruction's scalar computations from one call to the next.
	compiled map[compiledKey]*scalarFunc
}

// A routine computes the results of an instruction.
type routine = func(c *call) []*tensor.Tensor

// single makes a routine of a function that gives the only result.
func single(compute func(c *call) *tensor.Tensor) routine {
	return func(c *call) []*tensor.Tensor { return []*tensor.Tensor{compute(c)} }
}

// computing is the kernel of a routine that sees quantized operands as real numbers.
func computing(run routine) kernel { return kernel{prepare: evaluating(run, true)} }

// moving is the kernel of a routine that takes quantized numbers as they are stored.
func moving(run routine) kernel { return kernel{prepare: evaluating(run, false)} }

func evaluating(run routine, needsReals bool) func(in *Instruction) (opspec.Evaluator, error) {
	return func(in *Instruction) (opspec.Evaluator, error) {
		for _, t := range in.Results {
			if t.Elem().Kind() == ir.ComplexKind {
				return nil, tensor.Unsupported("has no kernel for complex numbers")
			}
		}
		var compiled map[compiledKey]*scalarFunc
		if len(in.Computations) > 0 {
			compiled = map[compiledKey]*scalarFunc{}
		}
		return func(outer *opspec.Call) error {
			c := call{Math: &outer.Math, Instruction: in, outer: outer, compiled: compiled}
			c.onReals = needsReals || outer.Unrounded
			results, err := tensor.Try(func() []*tensor.Tensor { return c.compute(run) })
			if errors.Is(err, tensor.ErrMisfit) {
				return fmt.Errorf("cannot be computed on (%s) with these attributes", ir.JoinTypes(in.Op.OperandTypes()))
			}
			return outer.Give(asValues(results), err)
		}, nil
	}
}

func (c *call) compute(run routine) []*tensor.Tensor {
	c.operands = asTensors(c.outer.In)
	if c.onReals {
		c.operands = ir.Map(c.operands, (*tensor.Tensor).Real)
	}
	results := slices.Clone(run(c))
	if len(results) != len(c.Results) {
		tensor.Failf("has %d results, but computed %d", len(c.Results), len(results))
	}
	for i, declared := range c.Results {
		if !declared.IsTensor() {
			continue
		}
		if tensor.IsQuantized(declared) {
			results[i] = c.quantized(results[i], declared.Elem())
		} else if results[i].Elem != declared.Elem() {
			tensor.Failf("declares result #%d as %s, but computed %s", i, declared, results[i].Type())
		}
		if !fitsShape(declared, results[i].Shape) {
			tensor.Failf("has a shape mismatch: result #%d is declared as %s, but is %s", i, declared, results[i].Type())
		}
	}
	return results
}

func fitsShape(declared *ir.Type, shape []int64) bool {
	fits := func(wanted, size int64) bool { return wanted == size || wanted == ir.Dynamic }
	return !declared.HasRank() || slices.EqualFunc(declared.Shape(), shape, fits)
}

func asValues(tensors []*tensor.Tensor) []opspec.Value {
	return ir.Map(tensors, func(t *tensor.Tensor) opspec.Value { return opspec.Value{Object: t} })
}

func asTensors(values []opspec.Value) []*tensor.Tensor {
	return ir.Map(values, func(v opspec.Value) *tensor.Tensor {
		t, isTensor := v.Object.(*tensor.Tensor)
		if !isTensor {
			tensor.Unsupportedf("has no kernel for values that are not tensors")
		}
		return t
	})
}

// operand returns one that the instruction must have.
func (c *call) operand(i int) *tensor.Tensor {
	if i >= len(c.operands) {
		tensor.Failf("needs at least %d operands, but has %d", i+1, len(c.operands))
	}
	return c.operands[i]
}

// elem returns the element type in which a result is computed.
func (c *call) elem(result int) *ir.Type {
	elem := c.Results[result].Elem()
	if c.onReals && tensor.IsQuantized(elem) {
		return elem.Quant().Expressed
	}
	return elem
}

// shape returns that of a result which has nothing but its type to go by.
func (c *call) shape(result int) []int64 {
	if !c.Results[result].IsStatic() {
		tensor.Failf("needs a static shape for its result, but has %s", c.Results[result])
	}
	return c.Results[result].Shape()
}

// run runs one of the instruction's computations. Where that gives one tuple for several values, it is unpacked.
func (c *call) run(computation int, arguments ...*tensor.Tensor) []*tensor.Tensor {
	if computation >= len(c.Computations) {
		tensor.Failf("lacks a computation")
	}
	return tensor.Leaves(asTensors(tensor.Must(c.Computations[computation].Run(c.outer, asValues(arguments))))...)
}
