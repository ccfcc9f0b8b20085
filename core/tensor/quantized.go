package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// IsQuantized reports whether the elements of a type are integers with a scale and a zero point.
func IsQuantized(t *ir.Type) bool { return t.Quant() != nil && len(t.Quant().Scales) > 0 }

// IsPerTensor reports whether a type is quantized with one scale for all elements.
func IsPerTensor(t *ir.Type) bool { return IsQuantized(t) && t.Quant().Scheme == ir.PerTensor }

// Step returns the widest distance between two neighboring values of a quantized type, and 0 for any other type.
func Step(t *ir.Type) float64 {
	if !IsQuantized(t) {
		return 0
	}
	return slices.Max(t.Quant().Scales)
}

// channel returns which of its type's scales and zero points hold for element i of a quantized tensor.
func (t *Tensor) channel(i int64) int64 {
	q := t.Elem.Quant()
	if q.Scheme != ir.PerAxis || q.Axis >= len(t.Shape) {
		return 0
	}
	return i / ir.Product(t.Shape[q.Axis+1:]) % int64(len(q.Scales))
}

// channels tells the same for one element after the other.
type channels struct {
	// A channel lasts for run elements, of which the current one has left.
	current, count int
	run, left      int64
}

func channelsOf(elem *ir.Type, shape []int64) channels {
	q := elem.Quant()
	if q.Scheme != ir.PerAxis || q.Axis >= len(shape) {
		return channels{count: 1, run: math.MaxInt64, left: math.MaxInt64}
	}
	run := ir.Product(shape[q.Axis+1:])
	return channels{count: len(q.Scales), run: run, left: run}
}

func (c *channels) next() int {
	if c.left == 0 {
		c.current, c.left = c.current+1, c.run
		if c.current == c.count {
			c.current = 0
		}
	}
	c.left--
	return c.current
}

// Steps returns how many steps of its scale element i of a quantized tensor is from zero.
func (t *Tensor) Steps(i int64) int64 { return t.Int(i) - t.Elem.Quant().ZeroPoints[t.channel(i)] }

// Real returns the real numbers that a quantized tensor stands for, and any other tensor as it is.
func (t *Tensor) Real() *Tensor {
	if t == nil || !IsQuantized(t.Elem) {
		return t
	}
	if result := t.realOnVectors(); result != nil {
		return result
	}
	q, channel := t.Elem.Quant(), channelsOf(t.Elem, t.Shape)
	result := Zeros(q.Expressed, t.Shape...)
	var stored [chunk]int64
	var numbers [chunk]float64
	for at, count := int64(0), t.Len(); at < count; at += chunk {
		size := min(chunk, count-at)
		t.loadInts(at, stored[:size])
		for i := range size {
			k := channel.next()
			numbers[i] = q.Scales[k] * float64(stored[i]-q.ZeroPoints[k])
		}
		result.storeFloats(at, numbers[:size])
	}
	return result
}

// realOnVectors is Real for bytes whose scales are f32, so that a product of f32 gives the same, or else nil.
func (t *Tensor) realOnVectors() *Tensor {
	q, channel := t.Elem.Quant(), channelsOf(t.Elem, t.Shape)
	isWider := func(scale float64) bool { return !isExact(ir.F32, scale) }
	run := min(channel.run, t.Len())
	if q.Expressed != ir.F32 || t.storage.size() != 1 || t.Len() < chunk || slices.ContainsFunc(q.Scales, isWider) ||
		t.Len()%(run*int64(channel.count)) != 0 {
		return nil
	}
	result := new(Math).InSteps(t, ir.I32).WithElem(ir.F32)
	scales := Of(ir.F32, []int64{int64(channel.count), 1}, q.Scales[:channel.count]...)
	shape := []int64{t.Len() / run / scales.Len(), scales.Len(), run}
	e := simd.Elementwise{Op: simd.ScaleInts, Out: simd.Rows{Words: elements[simd.Word](result)}}
	if !computeInRows(e, whole(result.WithShape(shape...)), whole(scales).stretched(shape)) {
		return nil
	}
	return result
}

// InSteps returns the Steps of all elements, as i32 or as f64.
func (m *Math) InSteps(t *Tensor, elem *ir.Type) *Tensor {
	result, zeros := m.blank(elem, t.Shape...), t.Elem.Quant().ZeroPoints
	if elem == ir.I32 && t.storage.size() == 1 && slices.Min(zeros) == slices.Max(zeros) {
		w := simd.Widening{Out: elements[int32](result), In: t.bytes, Offset: -int32(zeros[0])}
		if t.storage == ints8 {
			w.Flip, w.Offset = 0x80, w.Offset-0x80
		}
		w.Compute()
		return result
	}
	channel := channelsOf(t.Elem, t.Shape)
	for i := range t.Len() {
		if steps := int64(t.Word(i)) - zeros[channel.next()]; elem == ir.I32 {
			elements[int32](result)[i] = int32(steps)
		} else {
			elements[float64](result)[i] = float64(steps)
		}
	}
	return result
}

// Quantize rounds real numbers to a quantized element type.
func Quantize(x *Tensor, elem *ir.Type) *Tensor {
	return quantize(x, elem, func(value, scale, zero float64) float64 {
		return math.Round(float64(float32(value)/float32(scale))) + zero
	})
}

// QuantizeToEven is Quantize, but computes in the expressed type, and rounds ties to even after adding the zero point.
func QuantizeToEven(x *Tensor, elem *ir.Type) *Tensor {
	expressed := elem.Quant().Expressed
	decode, encode := Decoder(expressed), Jitter{}.Encoder(expressed)
	round := func(x float64) float64 { return decode(encode(x)) }
	return quantize(x, elem, func(value, scale, zero float64) float64 {
		return math.RoundToEven(round(round(value/round(scale)) + zero))
	})
}

func quantize(x *Tensor, elem *ir.Type, nearest func(value, scale, zero float64) float64) *Tensor {
	result, q, channel := Zeros(elem, x.Shape...), elem.Quant(), channelsOf(elem, x.Shape)
	for i := range x.Len() {
		k := channel.next()
		stored := nearest(x.At(i), q.Scales[k], float64(q.ZeroPoints[k]))
		if math.IsNaN(stored) {
			stored = float64(q.ZeroPoints[k])
		}
		result.SetWord(i, uint64(int64(min(max(stored, float64(q.Min)), float64(q.Max)))))
	}
	return result
}

// Confine keeps real numbers within the range of a quantized element type, and does not round them to its grid.
func Confine(x *Tensor, elem *ir.Type) *Tensor {
	q, channel := elem.Quant(), channelsOf(elem, x.Shape)
	values := NeedFloats(x).Floats()
	for i, value := range values {
		k := channel.next()
		low := q.Scales[k] * float64(q.Min-q.ZeroPoints[k])
		high := q.Scales[k] * float64(q.Max-q.ZeroPoints[k])
		values[i] = min(max(value, low), high)
	}
	return Of(x.Elem, x.Shape, values...)
}

// Grid is the numbers that so many bits can tell apart in a range, which is nudged to hold zero.
type Grid struct {
	Low, High float64
	Bits      int64
	// Narrow leaves the lowest code out.
	Narrow bool
}

// Snap returns the function that keeps a number within the grid's range and, if asked, rounds it to the grid.
func (g Grid) Snap(round bool) func(float64) float64 {
	if g.Low == g.High {
		return func(float64) float64 { return 0 }
	}
	first, last := float32(truth(g.Narrow)), float32(int64(1)<<g.Bits-1)
	scale := float32(g.High-g.Low) / (last - first)
	zero := float32(math.Round(float64(first - float32(g.Low)/scale)))
	zero = min(max(zero, first), last)
	from, to := float32((first-zero)*scale), float32((last-zero)*scale)
	if !round {
		return func(x float64) float64 { return min(max(x, float64(from)), float64(to)) }
	}
	return func(x float64) float64 {
		within := min(max(float32(x), from), to)
		steps := float32(math.Floor(float64((within-from)/scale + 0.5)))
		return float64((steps + first - zero) * scale)
	}
}
