package kernel

import (
	"math"

	"github.com/passlens/passlens/core/ir"
)

// unary is an elementwise function of one operand. Either form may be missing.
type unary struct {
	onFloat func(float64) float64
	onInt   func(int64) int64
}

const (
	seluScale = 1.0507009873554804934193349852946
	seluAlpha = 1.6732632423543772848170429916717
)

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func same[T any](x T) T { return x }

func sign[N int64 | float64](x N) N {
	if x > 0 || x < 0 {
		return N(2*truth(x > 0) - 1)
	}
	return x
}

func elu(x, alpha float64) float64 {
	if x < 0 {
		return alpha * math.Expm1(x)
	}
	return x
}

var unaries = map[string]unary{
	"Abs":        {math.Abs, func(x int64) int64 { return max(x, -x) }},
	"Neg":        {func(x float64) float64 { return -x }, func(x int64) int64 { return -x }},
	"Square":     {func(x float64) float64 { return x * x }, func(x int64) int64 { return x * x }},
	"Sign":       {sign[float64], sign[int64]},
	"Relu":       {func(x float64) float64 { return max(x, 0) }, func(x int64) int64 { return max(x, 0) }},
	"Relu6":      {func(x float64) float64 { return min(max(x, 0), 6) }, func(x int64) int64 { return min(max(x, 0), 6) }},
	"Round":      {math.RoundToEven, same[int64]},
	"Rint":       {onFloat: math.RoundToEven},
	"Floor":      {onFloat: math.Floor},
	"Ceil":       {onFloat: math.Ceil},
	"Exp":        {onFloat: math.Exp},
	"Expm1":      {onFloat: math.Expm1},
	"Log":        {onFloat: math.Log},
	"Log1p":      {onFloat: math.Log1p},
	"Sqrt":       {onFloat: math.Sqrt},
	"Reciprocal": {onFloat: func(x float64) float64 { return 1 / x }},
	"Inv":        {onFloat: func(x float64) float64 { return 1 / x }},
	"Sin":        {onFloat: math.Sin},
	"Cos":        {onFloat: math.Cos},
	"Tan":        {onFloat: math.Tan},
	"Asin":       {onFloat: math.Asin},
	"Acos":       {onFloat: math.Acos},
	"Atan":       {onFloat: math.Atan},
	"Sinh":       {onFloat: math.Sinh},
	"Cosh":       {onFloat: math.Cosh},
	"Tanh":       {onFloat: math.Tanh},
	"Asinh":      {onFloat: math.Asinh},
	"Acosh":      {onFloat: math.Acosh},
	"Atanh":      {onFloat: math.Atanh},
	"Erf":        {onFloat: math.Erf},
	"Erfc":       {onFloat: math.Erfc},
	"Lgamma":     {onFloat: func(x float64) float64 { y, _ := math.Lgamma(x); return y }},
	"Sigmoid":    {onFloat: sigmoid},
	"Softplus":   {onFloat: func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }},
	"Softsign":   {onFloat: func(x float64) float64 { return x / (1 + math.Abs(x)) }},
	"Elu":        {onFloat: func(x float64) float64 { return elu(x, 1) }},
	"Selu":       {onFloat: func(x float64) float64 { return seluScale * elu(x, seluAlpha) }},
	"LogicalNot": {onInt: func(x int64) int64 { return 1 - x }},
	"Invert":     {onInt: func(x int64) int64 { return ^x }},
}

var floatTests = map[string]func(float64) bool{
	"IsNan":    math.IsNaN,
	"IsInf":    func(x float64) bool { return math.IsInf(x, 0) },
	"IsFinite": func(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) },
}

func init() {
	for name, f := range unaries {
		define(func(c *Call) *Tensor { return c.apply(f, c.Inputs[0]) }, name)
	}
	// TensorFlow rounds the root before it divides, which shows in the last bit of a folded batch norm.
	define(func(c *Call) *Tensor {
		return c.apply(unaries["Reciprocal"], c.apply(unaries["Sqrt"], c.Inputs[0]).narrow())
	}, "Rsqrt")
	for name, test := range floatTests {
		define(func(c *Call) *Tensor {
			return &Tensor{Elem: ir.I1, Shape: c.Inputs[0].Shape, Ints: ir.Map(c.floats(0).Floats, func(x float64) int64 { return truth(test(x)) })}
		}, name)
	}
	define(func(c *Call) *Tensor {
		alpha := c.floatAttr("alpha", 0.2)
		return c.mapFloats(c.Inputs[0], func(x float64) float64 { return max(x, 0) + alpha*min(x, 0) })
	}, "LeakyRelu")
	define(func(c *Call) *Tensor { return c.cast(c.Inputs[0], c.resultElem(0)) }, "Cast")
	define(bitcast, "Bitcast")
	define(checkNumerics, "CheckNumerics")
	define(func(c *Call) *Tensor { return c.fakeQuant(c.scalar(1), c.scalar(2)) }, "FakeQuantWithMinMaxVars")
	define(func(c *Call) *Tensor { return c.fakeQuant(c.floatAttr("min", -6), c.floatAttr("max", 6)) }, "FakeQuantWithMinMaxArgs")
	define(fakeQuantPerChannel, "FakeQuantWithMinMaxVarsPerChannel")
}

func (c *Call) apply(f unary, x *Tensor) *Tensor {
	result := &Tensor{Elem: x.Elem, Shape: x.Shape}
	switch {
	case x.Elem.IsFloat() && f.onFloat != nil:
		result.Floats = ir.Map(x.Floats, f.onFloat)
	case x.Elem.IsInt() && f.onInt != nil:
		result.Ints = ir.Map(x.Ints, f.onInt)
	default:
		unsupported("has no kernel for elements of type %s", x.Elem)
	}
	return result
}

func (c *Call) mapFloats(x *Tensor, f func(float64) float64) *Tensor {
	return c.apply(unary{onFloat: f}, x)
}

func (c *Call) cast(x *Tensor, elem *ir.Type) *Tensor {
	if x.Elem == elem || !Holds(x.Elem) && x.Elem.Name() == elem.Name() {
		return x
	}
	if x.Elem == stringType || elem == stringType || !Holds(x.Elem) {
		fail("cannot cast %s to %s", x.Elem, elem)
	}
	result := c.zeros(elem, x.Shape...)
	for i := range x.Len() {
		switch {
		case elem.IsFloat():
			result.Floats[i] = x.At(i)
		case elem == ir.I1:
			result.Ints[i] = truth(x.At(i) != 0)
		case x.Elem.IsInt():
			result.Ints[i] = x.Ints[i]
		case math.Abs(x.Floats[i]) < 1<<63: // Beyond that, and for NaN, Go's answer depends on the processor.
			result.Ints[i] = int64(x.Floats[i])
		}
	}
	return result
}

// bitcast reads the bytes of a tensor as another type. Where the widths differ, the last dimension makes up for it.
func bitcast(c *Call) *Tensor {
	x, elem := c.Inputs[0], c.resultElem(0)
	shape, from, to := x.Shape, int64(x.Elem.ByteWidth()), int64(elem.ByteWidth())
	if from > to {
		shape = insertDim(shape, x.rank(), from/to)
	} else if from < to {
		shape = needShape(x, withDim(shape, x.rank()-1, to/from)).Shape[:x.rank()-1]
	}
	var raw []byte
	for _, number := range x.Floats {
		raw = ir.AppendElement(raw, x.Elem, x.Elem.FloatToBits(number))
	}
	for _, number := range x.Ints {
		raw = ir.AppendElement(raw, x.Elem, uint64(number))
	}
	return FromAttr(ir.DenseRaw(ir.Tensor(elem, shape...), string(raw)))
}

func checkNumerics(c *Call) *Tensor {
	for _, x := range c.floats(0).Floats {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			fail("found %v: %s", x, c.Attrs.Get("message").Str())
		}
	}
	return c.Inputs[0]
}

// quantizer returns the function that rounds to the grid from low to high, which is nudged to hold zero.
func (c *Call) quantizer(low, high float64) func(float64) float64 {
	first, last := float32(truth(c.flag("narrow_range"))), float32(int64(1)<<c.Attrs.Get("num_bits").IntOr(8)-1)
	if low == high {
		return func(float64) float64 { return 0 }
	}
	scale := float32(high-low) / (last - first)
	zero := min(max(float32(math.Round(float64(first-float32(low)/scale))), first), last)
	from, to := (first-zero)*scale, (last-zero)*scale
	if c.Unrounded {
		return func(x float64) float64 { return min(max(x, float64(from)), float64(to)) }
	}
	return func(x float64) float64 {
		steps := math.Floor(float64((min(max(float32(x), from), to)-from)/scale + 0.5))
		return float64((float32(steps) + first - zero) * scale)
	}
}

func (c *Call) fakeQuant(low, high float64) *Tensor {
	return c.mapFloats(c.Inputs[0], c.quantizer(low, high))
}

func fakeQuantPerChannel(c *Call) *Tensor {
	result, channels := c.floats(0).clone(), c.Inputs[1].Len()
	for channel := range channels {
		quantize := c.quantizer(c.Inputs[1].At(channel), c.Inputs[2].At(channel))
		for i := channel; i < result.Len(); i += channels {
			result.Floats[i] = quantize(result.Floats[i])
		}
	}
	return result
}
