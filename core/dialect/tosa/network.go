package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var networkOps = []opspec.Op{
	{
		Name: "tosa.matmul", Traits: ir.Contraction, Verify: array.Verify(ranks(3, 3)),
		Eval: eval(matMul), Cost: tensorop.Multiplies(matMulWork),
	},
	convolution{"tosa.conv2d", 2, 1, convolve}.spec(),
	convolution{"tosa.conv3d", 3, 1, convolve}.spec(),
	convolution{"tosa.transpose_conv2d", 2, 1, convolveTransposed}.spec(),
	convolution{"tosa.depthwise_conv2d", 2, 0, convolveDepthwise}.spec(),
}

// centered returns an operand less its zero point. Integers become i32 if the result is one, and otherwise f64, in which
// their products and sums are exact.
func centered(c *call, name string) *tensor.Tensor {
	x, elem := c.Input(name), c.Elem(0)
	if x.Elem.IsFloat() {
		return c.Cast(x, elem)
	}
	if elem != ir.I32 {
		elem = ir.F64
	}
	m := exact(c)
	return m.Combine(tensor.Add, m.Cast(x, elem), tensor.Scalar(elem, -c.Int(name+"_zp")))
}

func mathFor(c *call) *tensor.Math {
	if c.Elem(0).IsFloat() {
		return c.Math
	}
	return exact(c)
}

func matMul(c *call) *tensor.Tensor {
	return c.Cast(mathFor(c).MatMul(centered(c, "a"), centered(c, "b"), false, false), c.Elem(0))
}

func matMulWork(r tensorop.Ran) opspec.Matmul {
	return tensorop.Product(r.Type("a"), r.Type("b"), r.Out, false)
}

// convolution is an op that adds a bias to some sums of products.
type convolution struct {
	name string
	// axes counts the spatial dimensions, and firstAxis is the first of them in the weights.
	axes, firstAxis int
	sums            func(c *call, input, weight *tensor.Tensor) *tensor.Tensor
}

func (v convolution) spec() opspec.Op {
	return opspec.Op{
		Name:   v.name,
		Traits: ir.Contraction,
		Verify: array.Verify(ranks(v.axes+2, v.axes+2, 1), windowChecks(v.axes), v.verifyWindows),
		Eval:   eval(v.compute),
		Cost:   tensorop.Multiplies(v.work),
	}
}

func (v convolution) verifyWindows(op *ir.Op) error {
	if !op.Def().IsProperty("pad") {
		return nil
	}
	sweeps := sweepsOf(op, "pad")
	for i := range sweeps {
		sweeps[i].Width = op.Input("weight").Type().Dim(v.firstAxis + i)
	}
	return verifyCounts(op, sweeps)
}

// verifyCounts checks that the result has an element for each place of a window.
func verifyCounts(op *ir.Op, sweeps []tensor.Sweep) error {
	input, result := op.Operand(0).Type(), op.Result(0).Type()
	for i, sweep := range sweeps {
		if count, _, _ := sweep.Over(input.Dim(i + 1)); dim.Differ(count, result.Dim(i+1)) {
			return op.Errorf("has %d windows along dimension %d, but gives %s", count, i+1, result)
		}
	}
	return nil
}

func (v convolution) compute(c *call) *tensor.Tensor {
	sums := v.sums(c, centered(c, "input"), centered(c, "weight"))
	return c.Combine(tensor.Add, c.Cast(sums, c.Elem(0)), c.Cast(c.Input("bias"), c.Elem(0)))
}

func (v convolution) work(r tensorop.Ran) opspec.Matmul {
	weight := r.Type("weight")
	if v.firstAxis > 0 {
		return tensorop.Unrolled(weight, 0, r.Out)
	}
	return tensorop.Unrolled(weight.WithShape(weight.Dim(0), weight.Dim(1), weight.Dim(2)*weight.Dim(3)), -1, r.Out)
}

// windowChecks checks the attributes that say how a window moves along some axes.
func windowChecks(axes int) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		for _, list := range []struct {
			name         string
			count, least int
		}{{"kernel", axes, 1}, {"stride", axes, 1}, {"dilation", axes, 1}, {"pad", 2 * axes, 0}} {
			if !op.Def().IsProperty(list.name) {
				continue
			}
			entries := op.Attr(list.name).Ints()
			if len(entries) != list.count || slices.Min(entries) < int64(list.least) {
				const message = "needs %d numbers of at least %d as '%s', but has %v"
				return op.Errorf(message, list.count, list.least, list.name, entries)
			}
		}
		return nil
	}
}

// sweepsOf reads the attributes of a window, of which the kernel or the dilation is missing.
func sweepsOf(op *ir.Op, padding string) (sweeps []tensor.Sweep) {
	for axis, margin := range margins(op.Attr(padding).Ints()) {
		sweep := tensor.Sweep{Stride: op.Attr("stride").IntAt(axis), Dilation: 1, Padding: margin}
		if op.Def().IsProperty("kernel") {
			sweep.Width = op.Attr("kernel").IntAt(axis)
		}
		if op.Def().IsProperty("dilation") {
			sweep.Dilation = op.Attr("dilation").IntAt(axis)
		}
		sweeps = append(sweeps, sweep)
	}
	return sweeps
}

func convolve(c *call, input, weight *tensor.Tensor) *tensor.Tensor {
	featuresLast := append(tensor.Count(weight.Rank())[1:], 0)
	return mathFor(c).Convolve(input, c.Transpose(weight, featuresLast...), sweepsOf(c.Op, "pad"))
}

func convolveDepthwise(c *call, input, weight *tensor.Tensor) *tensor.Tensor {
	return mathFor(c).Convolve(input, weight.Reshape(weight.Dim(0), weight.Dim(1), 1, -1), sweepsOf(c.Op, "pad"))
}

// convolveTransposed is the transpose of a convolution from its result to its input, which crops what this pads.
func convolveTransposed(c *call, input, weight *tensor.Tensor) *tensor.Tensor {
	sweeps, shape := sweepsOf(c.Op, "out_pad"), []int64{input.Dim(0)}
	for i, sweep := range sweeps {
		axis, margin := int64(i+1), sweep.Padding
		shape = append(shape, (input.Dim(axis)-1)*sweep.Stride+weight.Dim(axis)+margin.Before+margin.After)
		sweeps[i].Padding = tensor.Margin{Before: -margin.Before, After: -margin.After}
	}
	return mathFor(c).ConvolveToInput(append(shape, weight.Dim(0)), c.Transpose(weight, 1, 2, 0, 3), input, sweeps)
}
