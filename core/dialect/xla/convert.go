package xla

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// powersOfTwo is the float type that has neither a sign nor a zero.
var powersOfTwo = ir.FloatType("f8E8M0FNU")

var conversion = formula{arity: 1, custom: convertWords}

// converted returns x with another element type.
func (c *call) converted(x *tensor.Tensor, elem *ir.Type) *tensor.Tensor {
	switch {
	case x.Elem == elem:
		return x
	case tensor.IsQuantized(elem):
		return c.quantized(x.Real(), elem)
	}
	return c.apply(conversion, elem, x.Real())
}

// convertWords wraps integers. A float beyond the range of an integer becomes the nearest end of that, and NaN is 0.
func convertWords(s signature) tensor.WordFunc {
	from, to := s.operands[0], s.result
	decode, encode, wrap := tensor.Decoder(from), s.jitter.Encoder(to), tensor.Wrapper(to)
	switch {
	case from.IsFloat() && to == ir.I1:
		return func(a, _, _ uint64) uint64 { return truth(decode(a) != 0) }
	case to == ir.I1:
		return func(a, _, _ uint64) uint64 { return truth(a != 0) }
	case from.IsFloat() && to == powersOfTwo:
		return func(a, _, _ uint64) uint64 {
			if decode(a) == 0 {
				return encode(math.NaN())
			}
			return encode(decode(a))
		}
	case from.IsFloat() && to.IsFloat():
		return func(a, _, _ uint64) uint64 { return encode(decode(a)) }
	case from.IsFloat():
		saturate := tensor.Saturator(to)
		return func(a, _, _ uint64) uint64 { return saturate(decode(a)) }
	case to.IsFloat():
		widen := tensor.Widener(from, to)
		return func(a, _, _ uint64) uint64 { return encode(widen(int64(a))) }
	}
	return func(a, _, _ uint64) uint64 { return wrap(a) }
}

// stochasticConvert rounds away from zero if the random number, as a share of its range, is below the fraction.
func stochasticConvert(s signature) tensor.WordFunc {
	if !tensor.IsInteger(s.result) || !s.operands[1].IsUnsigned() {
		tensor.Unsupportedf("has a kernel only for unsigned random numbers and a result of integers")
	}
	decode, saturate := tensor.Decoder(s.sameFloat(s.operands[0])), tensor.Saturator(s.result)
	return func(a, random, _ uint64) uint64 {
		whole, fraction := math.Modf(decode(a))
		if random < uint64(math.Ldexp(math.Abs(fraction), s.operands[1].Width())) {
			whole += math.Copysign(1, fraction)
		}
		return saturate(whole)
	}
}

// bitcastWords is bitcast_convert between types of one width.
func bitcastWords(s signature) tensor.WordFunc {
	if s.operands[0].Width() != s.result.Width() {
		tensor.Failf("needs types of one width, but has %s and %s", s.operands[0], s.result)
	}
	wrap := tensor.Wrapper(s.result)
	return func(a, _, _ uint64) uint64 { return wrap(a) }
}

// bitcastConvert splits each element along a new last dimension, or joins those of the last. Low bits come first.
func bitcastConvert(c *call) *tensor.Tensor {
	x, elem := c.operand(0), c.Results[0].Elem()
	from, to := int64(x.Elem.Width()), int64(elem.Width())
	if from == 0 || to == 0 || max(from, to)%min(from, to) != 0 {
		tensor.Failf("cannot read %s as %s", x.Elem, elem)
	}
	parts, shape := max(from/to, to/from), x.Shape
	if from > to {
		shape = tensor.InsertDim(shape, x.Rank(), parts)
	} else if from < to {
		if x.Rank() == 0 || x.Dim(-1) != parts {
			tensor.Failf("needs a last dimension of %d to read %s as %s", parts, x.Type(), elem)
		}
		shape = shape[:x.Rank()-1]
	}
	result, wrap, source := c.Zeros(elem, shape...), tensor.Wrapper(elem), intTypeOf(x.Elem)
	for i := range result.Len() {
		var word uint64
		if from >= to {
			word = x.Word(i/parts) >> (i % parts * to)
		} else {
			for k := range parts {
				word |= source.unsigned(x.Word(i*parts+k)) << (k * from)
			}
		}
		result.SetWord(i, wrap(word))
	}
	return result
}

func nextAfter(s signature) tensor.WordFunc {
	elem := s.sameFloat(s.operands[0], s.operands[1], s.result)
	decode, encode := tensor.Decoder(elem), tensor.Jitter{}.Encoder(elem)
	sign := uint64(1) << (elem.Width() - 1)
	return func(a, b, _ uint64) uint64 {
		switch x, toward := decode(a), decode(b); {
		case math.IsNaN(x) || math.IsNaN(toward):
			return encode(math.NaN())
		case x == toward:
			return b
		case x == 0:
			return b&sign | 1
		case (x < toward) == (x > 0):
			return a + 1
		case a == sign|1:
			// Some types spend the code of -0 on NaN.
			return encode(math.Copysign(0, -1))
		}
		return a - 1
	}
}

// reducePrecision rounds the mantissa to the nearest, with ties to even. What is then beyond the range of the exponent
// becomes infinite, and what is below its normal numbers zero.
func reducePrecision(s signature) tensor.WordFunc {
	elem := s.sameFloat(s.operands[0], s.result)
	exponent, mantissa := s.number("exponent_bits"), s.number("mantissa_bits")
	if exponent < 1 || mantissa < 0 {
		tensor.Failf("needs at least one bit of exponent, and no negative number of mantissa bits")
	}
	decode, encode := tensor.Decoder(elem), tensor.Jitter{}.Encoder(elem)
	ownMantissa := int64(bits.TrailingZeros64(encode(2) - encode(1)))
	dropped := max(0, ownMantissa-mantissa)
	least, beyond := 0.0, math.Inf(1)
	if exponent < int64(elem.Width())-1-ownMantissa {
		bias := 1<<(exponent-1) - 1
		least, beyond = math.Ldexp(1, 1-bias), math.Ldexp(1, bias+1)
	}
	return func(a, _, _ uint64) uint64 {
		x := decode(a)
		if math.IsNaN(x) && mantissa == 0 && !s.followsXLA() {
			return encode(math.Inf(1))
		}
		if dropped > 0 && !math.IsNaN(x) {
			a = (a + 1<<(dropped-1) - 1 + a>>dropped&1) >> dropped << dropped
		}
		switch size := math.Abs(decode(a)); {
		case size >= beyond:
			return encode(math.Copysign(math.Inf(1), x))
		case size < least:
			return encode(math.Copysign(0, x))
		}
		return a
	}
}

// quantized gives a result its quantized element type. One that was only moved keeps its integers.
func (c *call) quantized(x *tensor.Tensor, elem *ir.Type) *tensor.Tensor {
	switch {
	case tensor.IsQuantized(x.Elem):
		return x.WithElem(elem)
	case c.outer.Unrounded:
		return tensor.Confine(x, elem)
	}
	return tensor.QuantizeToEven(tensor.NeedFloats(x), elem)
}
