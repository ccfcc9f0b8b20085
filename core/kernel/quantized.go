package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func isQuantized(t *ir.Type) bool { return t.Quant() != nil && len(t.Quant().Scales) > 0 }

// channel returns which of its type's scales and zero points hold for element i of a quantized tensor.
func (t *Tensor) channel(i int64) int64 {
	q := t.Elem.Quant()
	if q.Scheme != ir.PerAxis || q.Axis >= len(t.Shape) {
		return 0
	}
	return i / ir.Product(t.Shape[q.Axis+1:]) % int64(len(q.Scales))
}

// steps returns how many steps of its scale element i is from zero.
func (t *Tensor) steps(i int64) int64 { return t.Ints[i] - t.Elem.Quant().ZeroPoints[t.channel(i)] }

// Step returns the widest distance between two neighboring values of a quantized type, and 0 for any other type.
func Step(t *ir.Type) float64 {
	if !isQuantized(t) {
		return 0
	}
	return slices.Max(t.Quant().Scales)
}

// Real returns the real numbers that a quantized tensor stands for, and any other tensor as it is.
func (t *Tensor) Real() *Tensor {
	if t == nil || !isQuantized(t.Elem) {
		return t
	}
	result := Zeros(t.Elem.Quant().Expressed, t.Shape...)
	for i := range t.Len() {
		result.Floats[i] = t.At(i)
	}
	return result.narrow()
}

// Quantize rounds real numbers to a quantized element type.
func Quantize(x *Tensor, elem *ir.Type) *Tensor {
	result, q := Zeros(elem, x.Shape...), elem.Quant()
	for i := range x.Len() {
		k := result.channel(i)
		steps := math.Round(float64(float32(x.At(i)) / float32(q.Scales[k])))
		result.Ints[i] = int64(min(max(onlyIf(!math.IsNaN(steps), steps)+float64(q.ZeroPoints[k]), float64(q.Min)), float64(q.Max)))
	}
	return result
}

// expressed gives real numbers the quantized element type of a result.
func (c *Call) expressed(x *Tensor, elem *ir.Type) *Tensor {
	if !isQuantized(elem) {
		return x
	}
	if !c.Unrounded {
		return Quantize(x, elem)
	}
	// Passes drop a relu that a type's range implies, so the range still has to hold.
	result, layout, q := x.clone(), &Tensor{Elem: elem, Shape: x.Shape}, elem.Quant()
	for i, value := range result.Floats {
		k := layout.channel(int64(i))
		result.Floats[i] = min(max(value, q.Scales[k]*float64(q.Min-q.ZeroPoints[k])), q.Scales[k]*float64(q.Max-q.ZeroPoints[k]))
	}
	return result
}

func init() {
	for _, name := range []string{"tfl.quantize", "quantfork.qcast", "quant.qcast"} {
		kernels[name] = func(c *Call) []*Tensor {
			if x := c.Inputs[0]; isPerTensor(x.Elem) && isPerTensor(c.resultElem(0)) && !c.Unrounded {
				return []*Tensor{requantize(c, nil)}
			}
			return []*Tensor{c.expressed(c.Inputs[0].Real(), c.resultElem(0))}
		}
	}
	for _, name := range []string{"tfl.dequantize", "quantfork.dcast", "quant.dcast", "quantfork.stats"} {
		kernels[name] = func(c *Call) []*Tensor { return []*Tensor{c.cast(c.Inputs[0].Real(), c.resultElem(0))} }
	}
	kernels["tfl.pseudo_qconst"] = func(c *Call) []*Tensor {
		stored, q := constant(c), c.resultElem(0).Quant()
		for i, x := range stored.Ints {
			if !q.Signed {
				stored.Ints[i] = x & (1<<q.Bits - 1)
			}
		}
		return []*Tensor{{Elem: c.resultElem(0), Shape: stored.Shape, Ints: stored.Ints}}
	}
}

func isPerTensor(elem *ir.Type) bool { return isQuantized(elem) && elem.Quant().Scheme == ir.PerTensor }

// quantized runs an op of which some operands or results are quantized. Without a kernel in integers, it computes on the
// real numbers and rounds the result, which for 8 bits is what a lookup table does.
func (c *Call) quantized(plain func(*Call) []*Tensor) []*Tensor {
	call := *c
	call.BF16 = false
	if kernel := integerKernels[c.Name]; kernel != nil && !c.Unrounded && isPerTensor(c.resultElem(0)) && !slices.ContainsFunc(c.Inputs, isReal) {
		call.Results = ir.Types(ir.Unranked(ir.F64))
		return []*Tensor{kernel(c, func() *Tensor {
			call.Inputs = ir.Map(c.Inputs, inSteps)
			return plain(&call)[0]
		})}
	}
	call.Inputs = ir.Map(c.Inputs, (*Tensor).Real)
	call.Results = ir.Map(c.Results, func(t *ir.Type) *ir.Type {
		if isQuantized(t) {
			return t.WithElem(t.Quant().Expressed)
		}
		return t
	})
	results := slices.Clone(call.activated(plain(&call)))
	for i, result := range results {
		results[i] = c.expressed(result, c.resultElem(i))
	}
	return results
}

func isReal(t *Tensor) bool { return t.Elem.IsFloat() }

// inSteps returns a quantized tensor's integers less their zero point. They are held as float64, in which sums of their
// products are exact, so that the blocked kernels serve as integer ones.
func inSteps(t *Tensor) *Tensor {
	if !isQuantized(t.Elem) {
		return t
	}
	result := Zeros(ir.F64, t.Shape...)
	for i := range t.Len() {
		result.Floats[i] = float64(t.steps(i))
	}
	return result
}
