package tosa

import (
	"math"
	"math/cmplx"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var imageOps = []opspec.Op{
	{Name: "tosa.resize", Verify: array.Verify(ranks(4)), Eval: eval(resize)},
	{Name: "tosa.fft2d", Verify: array.Verify(ranks(3, 3)), Eval: evalAll(complexTransform)},
	{Name: "tosa.rfft2d", Verify: array.Verify(ranks(3)), Eval: evalAll(realTransform)},
}

// sample is where one row or column of a resized image comes from: two of the input, each with a weight.
type sample struct{ indexes, weights [2]int64 }

// samples returns those along one axis, and the sum of the two weights of each.
func samples(c *call, axis int) (list []sample, unit int64) {
	size, scale := c.Input("input").Dim(int64(axis+1)), c.Ints("scale")
	unit, stride, offset := scale[2*axis], scale[2*axis+1], c.Ints("offset")[axis]
	if unit <= 0 || stride <= 0 {
		tensor.Failf("needs a positive scale, but got %v", scale)
	}
	count := ((size-1)*unit-offset+c.Ints("border")[axis])/stride + 1
	c.Reserve(count)
	isNearest := c.Attr("mode").Str() == "NEAREST_NEIGHBOR"
	inside := func(index int64) int64 { return min(max(index, 0), size-1) }
	for i := range count {
		at := i*stride + offset
		// Before the first pixel, MLIR's lowering for integers extrapolates, where the specification would not.
		rest := at % unit
		if rest < 0 && c.Elem(0).IsFloat() {
			rest += unit
		}
		before := (at - rest) / unit
		if isNearest {
			before, rest = before+max(2*rest/unit, 0), 0
		}
		list = append(list, sample{[2]int64{inside(before), inside(before + 1)}, [2]int64{unit - rest, rest}})
	}
	return list, unit
}

// resize leaves a blend of integers multiplied by the numerators of the scale.
func resize(c *call) *tensor.Tensor {
	x := tensor.NeedRank(c.Input("input"), 4)
	rows, rowUnit := samples(c, 0)
	columns, columnUnit := samples(c, 1)
	corner := func(row, column int) *tensor.Tensor {
		picked := c.Gather(x, listed(rows, func(s sample) int64 { return s.indexes[row] }), 1, 0)
		return c.Gather(picked, listed(columns, func(s sample) int64 { return s.indexes[column] }), 2, 0)
	}
	if c.Attr("mode").Str() == "NEAREST_NEIGHBOR" {
		return c.Cast(corner(0, 0), c.Elem(0))
	}
	m := exact(c)
	sum := m.Zeros(ir.F64)
	for i := range 4 {
		row, column := i/2, i%2
		byRow := listed(rows, func(s sample) int64 { return s.weights[row] }).AlongAxis(1, 4)
		byColumn := listed(columns, func(s sample) int64 { return s.weights[column] }).AlongAxis(2, 4)
		weights := m.Cast(m.Combine(tensor.Multiply, byRow, byColumn), ir.F64)
		sum = m.Combine(tensor.Add, sum, m.Combine(tensor.Multiply, m.Cast(corner(row, column), ir.F64), weights))
	}
	if x.Elem.IsFloat() {
		sum = m.Combine(tensor.Divide, sum, tensor.Scalar(ir.F64, rowUnit*columnUnit))
	}
	return c.Cast(sum, c.Elem(0))
}

func listed(list []sample, part func(sample) int64) *tensor.Tensor {
	return tensor.Vector(ir.I64, ir.Map(list, part)...)
}

func complexTransform(c *call) []*tensor.Tensor {
	re := c.Input("input_real")
	return fourier(c, re, tensor.NeedShape(c.Input("input_imag"), re.Shape...), re.Dim(2))
}

func realTransform(c *call) []*tensor.Tensor {
	re := c.Only()
	return fourier(c, re, c.Zeros(re.Elem, re.Shape...), re.Dim(2)/2+1)
}

// fourier returns the first columns of the discrete Fourier transform of each image. Its inverse is not normalized.
func fourier(c *call, re, im *tensor.Tensor, columns int64) []*tensor.Tensor {
	images, height, width := re.Dim(0), re.Dim(1), re.Dim(2)
	turn := -2 * math.Pi
	if c.Flag("inverse") {
		turn = -turn
	}
	var reals, imaginaries []float64
	for out := range images * height * columns {
		if c.Poll != nil {
			array.Need(c.Poll())
		}
		first, y, x := out/(height*columns)*height*width, out/columns%height, out%columns
		var sum complex128
		for at := range height * width {
			angle := float64(at/width*y%height)/float64(height) + float64(at%width*x%width)/float64(width)
			sum += complex(re.At(first+at), im.At(first+at)) * cmplx.Rect(1, turn*angle)
		}
		reals, imaginaries = append(reals, real(sum)), append(imaginaries, imag(sum))
	}
	shape := []int64{images, height, columns}
	return tensorop.Pair(c.Rounded(re.Elem, shape, reals), c.Rounded(re.Elem, shape, imaginaries))
}
