package tfl

import (
	"math"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// spectrumOps are those of a Fourier transform. Tensors hold no complex numbers, so a spectrum keeps its real and
// imaginary numbers as two parts, and can only be reshaped until one of these ops makes it real.
func spectrumOps(s *specs) {
	s.add("rfft2d", spec{Eval: eval(fourier)})
	s.add("real", fromComplex(func(re, _ float64) float64 { return re }))
	s.add("imag", fromComplex(func(_, im float64) float64 { return im }))
	s.add("complex_abs", fromComplex(math.Hypot))
}

func isComplex(t *tensor.Tensor) bool { return t.Elem.Kind() == ir.ComplexKind }

func fromComplex(f func(re, im float64) float64) spec {
	return spec{Eval: tensorop.Eval(func(c *call) *tensor.Tensor {
		x := c.Input("input")
		if len(x.Parts) != 2 {
			tensor.Unsupportedf("has no kernel for complex numbers other than those of tfl.rfft2d")
		}
		return c.Cast(c.Combine(tensor.Binary{Float: f}, x.Parts[0], x.Parts[1]), c.Elem(0)).WithShape(x.Shape...)
	})}
}

// fourier multiplies by the matrix of each transform. Their sizes also crop the input, or pad it with zeros.
func fourier(c *call) *tensor.Tensor {
	x, lengths := c.Wide(c.Input("input")), c.Ints("fft_length")
	times := func(a, b *tensor.Tensor) *tensor.Tensor { return c.MatMul(a, b, false, false) }
	cosines, sines := waves(c, x.Dim(-1), lengths[1]/2+1, lengths[1])
	re, im := c.Transposed(times(x, cosines)), c.Transposed(times(x, sines))
	cosines, sines = waves(c, x.Dim(-2), lengths[0], lengths[0])
	parts := tensorop.Pair(
		c.Transposed(c.Combine(tensor.Subtract, times(re, cosines), times(im, sines))),
		c.Transposed(c.Combine(tensor.Add, times(re, sines), times(im, cosines))))
	return &tensor.Tensor{Elem: c.Elem(0), Shape: parts[0].Shape, Parts: parts}
}

// waves returns the two parts of the matrix that takes samples to the frequencies of a period.
func waves(c *call, samples, frequencies, period int64) (cosines, sines *tensor.Tensor) {
	cosines, sines = c.Zeros(ir.F64, samples, frequencies), c.Zeros(ir.F64, samples, frequencies)
	for i := range min(samples, period) * frequencies {
		turns := float64(i / frequencies * (i % frequencies) % period)
		sine, cosine := math.Sincos(-2 * math.Pi * turns / float64(period))
		cosines.SetFloat(i, cosine)
		sines.SetFloat(i, sine)
	}
	return cosines, sines
}
