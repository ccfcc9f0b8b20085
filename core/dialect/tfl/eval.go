package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// eval makes an evaluator of an op's kernel for plain numbers, from which the one for quantized numbers follows.
func eval(plain tensorop.Kernel) opspec.Evaluator { return evalAll(tensorop.Single(plain)) }

func evalAll(plain tensorop.Kernels) opspec.Evaluator {
	return tensorop.EvalAll(func(c *call) []*tensor.Tensor { return onRealNumbers(c, plain) })
}

// An integerKernel computes a quantized result. It may call inSteps, which runs the plain kernel on the operands in
// steps of their scales.
type integerKernel func(c *call, inSteps stepper) *tensor.Tensor

// A stepper holds the steps as i32, or as f64, in which much larger sums of their products are exact.
type stepper func(elem *ir.Type) *tensor.Tensor

// evalEither is eval for an op that has a kernel in integers as well.
func evalEither(plain tensorop.Kernel, integer integerKernel) opspec.Evaluator {
	return tensorop.Eval(func(c *call) *tensor.Tensor {
		isReal := func(t *tensor.Tensor) bool { return t.Elem.IsFloat() }
		if c.Unrounded || !tensor.IsPerTensor(c.Elem(0)) || slices.ContainsFunc(c.Operands, isReal) {
			return onRealNumbers(c, tensorop.Single(plain))[0]
		}
		return integer(c, func(elem *ir.Type) *tensor.Tensor {
			stepped := *c
			stepped.Operands = ir.Map(c.Operands, func(t *tensor.Tensor) *tensor.Tensor { return inSteps(c, t, elem) })
			stepped.Results = ir.Types(ir.Unranked(elem))
			return plain(withFullProducts(&stepped))
		})
	})
}

// evalCopying is eval for an op whose kernel in TensorFlow Lite copies stored integers, and fills in stored zeros,
// whatever the scales and zero points are.
func evalCopying(plain tensorop.Kernel) opspec.Evaluator {
	return evalEither(plain, func(c *call, _ stepper) *tensor.Tensor {
		stored := *c
		stored.Operands = ir.Map(c.Operands, storedIntegers)
		return plain(&stored).WithElem(c.Elem(0))
	})
}

func storedIntegers(t *tensor.Tensor) *tensor.Tensor {
	if !tensor.IsQuantized(t.Elem) {
		return t
	}
	return t.WithElem(ir.IntType(t.Elem.Width()))
}

// withFullProducts turns off the rounding to bf16, which only a TPU does.
func withFullProducts(c *call) *call {
	if c.BF16 {
		exact := *c.Math
		exact.BF16 = false
		c.Math = &exact
	}
	return c
}

// onRealNumbers computes on what quantized operands stand for, and rounds the results. For 8 bits that is what a lookup
// table does.
func onRealNumbers(c *call, plain tensorop.Kernels) []*tensor.Tensor {
	onlyShapes := c.Op.Is("tfl.reshape", "tfl.squeeze", "tfl.expand_dims", "tfl.shape")
	if !onlyShapes && slices.ContainsFunc(c.Operands, isComplex) {
		tensor.Unsupportedf("has no kernel for complex numbers")
	}
	expressed := *c
	expressed.Operands = ir.Map(c.Operands, (*tensor.Tensor).Real)
	expressed.Results = ir.Map(c.Results, expressedType)
	results := slices.Clone(plain(withFullProducts(&expressed)))
	if low, high := activationRange(c); !math.IsInf(low, -1) {
		results[0] = c.Within(results[0], low, high)
	}
	for i := range min(len(results), len(c.Results)) {
		results[i] = c.Expressed(results[i], c.Elem(i))
	}
	return results
}

func expressedType(t *ir.Type) *ir.Type {
	if tensor.IsQuantized(t) {
		return t.WithElem(t.Quant().Expressed)
	}
	return t
}

// inSteps returns a quantized tensor's integers less their zero point.
func inSteps(c *call, t *tensor.Tensor, elem *ir.Type) *tensor.Tensor {
	if !tensor.IsQuantized(t.Elem) {
		return t
	}
	return c.InSteps(t, elem)
}

const activationAttr = "fused_activation_function"

// activationRange returns the range to which the op's fused activation clamps its result.
func activationRange(c *call) (low, high float64) {
	switch name := c.Attr(activationAttr).Str(); name {
	case "RELU":
		return 0, math.Inf(1)
	case "RELU6":
		return 0, 6
	case "RELU_N1_TO_1":
		return -1, 1
	case "NONE", "":
	default:
		tensor.Unsupportedf("has no kernel for the fused activation %s", name)
	}
	return math.Inf(-1), math.Inf(1)
}

// activated builds a quantized result from each element's steps from zero, within the range of the fused activation.
func activated(c *call, shape []int64, steps func(i int64) int64) *tensor.Tensor {
	low, high := activationRange(c)
	return c.Stored(shape, low, high, steps)
}
