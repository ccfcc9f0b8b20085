package ir

import "math"

// specials says how a float format spends its highest codes.
type specials uint8

const (
	ieee         specials = iota // the top exponent is infinity and NaN
	nanAllOnes                   // no infinity; all ones is NaN
	nanMinusZero                 // no infinity; the code of -0 is NaN
	finiteOnly
	powersOfTwo // no sign, no zero and no infinity; all ones is NaN
	textOnly    // values of this format are kept as text
)

type floatFormat struct {
	width, mantissa, bias int
	specials              specials
}

var floatFormats = map[string]*floatFormat{
	"f64": {64, 52, 1023, ieee}, "f32": {32, 23, 127, ieee}, "tf32": {19, 10, 127, ieee},
	"f16": {16, 10, 15, ieee}, "bf16": {16, 7, 127, ieee},
	"f8E5M2": {8, 2, 15, ieee}, "f8E4M3": {8, 3, 7, ieee}, "f8E3M4": {8, 4, 3, ieee},
	"f8E4M3FN": {8, 3, 7, nanAllOnes}, "f8E5M2FNUZ": {8, 2, 16, nanMinusZero},
	"f8E4M3FNUZ": {8, 3, 8, nanMinusZero}, "f8E4M3B11FNUZ": {8, 3, 11, nanMinusZero},
	"f6E2M3FN": {6, 3, 1, finiteOnly}, "f6E3M2FN": {6, 2, 3, finiteOnly}, "f4E2M1FN": {4, 1, 1, finiteOnly},
	"f8E8M0FNU": {8, 0, 127, powersOfTwo}, "f80": {80, 63, 16383, textOnly}, "f128": {128, 112, 16383, textOnly},
}

// HasValues reports whether numbers of this scalar type are held as bits. Attributes of other types keep their text.
func (t *Type) HasValues() bool {
	switch part := t.Part(); part.Kind() {
	case IntKind, IndexKind:
		return part.width <= 64
	case FloatKind:
		return part.float.specials != textOnly
	}
	return false
}

// FloatFromBits decodes a value of float type t.
func (t *Type) FloatFromBits(bits uint64) float64 {
	f := t.float
	switch f.width {
	case 64:
		return math.Float64frombits(bits)
	case 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	if f.specials == powersOfTwo {
		return f.powerOfTwo(bits)
	}
	signBit := uint64(1) << (f.width - 1)
	magnitude, one := bits&(signBit-1), uint64(1)<<f.mantissa
	var value float64
	switch {
	case f.specials == ieee && magnitude == signBit-one:
		value = math.Inf(1)
	case magnitude > f.largest(), f.specials == nanMinusZero && bits == signBit:
		return math.NaN()
	case magnitude < one:
		value = math.Ldexp(float64(magnitude), 1-f.bias-f.mantissa)
	default:
		value = math.Ldexp(float64(magnitude%one+one), int(magnitude/one)-f.bias-f.mantissa)
	}
	if bits&signBit != 0 {
		return -value
	}
	return value
}

// FloatToBits rounds value to the nearest of float type t, ties to even, and encodes it.
func (t *Type) FloatToBits(value float64) uint64 {
	f := t.float
	switch f.width {
	case 64:
		return math.Float64bits(value)
	case 32:
		return uint64(math.Float32bits(float32(value)))
	}
	if f.specials == powersOfTwo {
		return f.nearestPowerOfTwo(value)
	}
	signBit := uint64(1) << (f.width - 1)
	nan := [...]uint64{ieee: f.largest() + 1 + 1<<f.mantissa/2, nanAllOnes: signBit - 1, nanMinusZero: signBit, finiteOnly: f.largest()}[f.specials]
	if math.IsNaN(value) {
		return nan
	}
	magnitude := f.round(math.Abs(value))
	if magnitude > f.largest() {
		magnitude = nan
		if f.specials == ieee {
			magnitude = f.largest() + 1
		}
	}
	if math.Signbit(value) && (magnitude != 0 || f.specials != nanMinusZero) {
		return signBit | magnitude
	}
	return magnitude
}

func (f *floatFormat) powerOfTwo(bits uint64) float64 {
	if bits == 1<<f.width-1 {
		return math.NaN()
	}
	return math.Ldexp(1, int(bits)-f.bias)
}

// nearestPowerOfTwo rounds ties up, and gives the smallest for zero.
func (f *floatFormat) nearestPowerOfTwo(value float64) uint64 {
	nan := 1<<f.width - 1
	switch {
	case value == 0:
		return 0
	case !(value > 0) || math.IsInf(value, 1):
		return uint64(nan)
	}
	fraction, exponent := math.Frexp(value)
	if fraction < 0.75 {
		exponent--
	}
	return uint64(min(max(exponent+f.bias, 0), nan))
}

// round encodes a value that is not negative; past the largest one the result is merely larger than that.
func (f *floatFormat) round(value float64) uint64 {
	if value == 0 {
		return 0
	}
	if math.IsInf(value, 1) {
		return math.MaxUint64
	}
	_, exponent := math.Frexp(value)
	exponent = max(exponent-1, 1-f.bias)
	return uint64(exponent+f.bias-1)<<f.mantissa + uint64(math.RoundToEven(math.Ldexp(value, f.mantissa-exponent)))
}

// largest returns the code of the largest finite value.
func (f *floatFormat) largest() uint64 {
	allOnes := uint64(1)<<(f.width-1) - 1
	switch f.specials {
	case ieee:
		return allOnes - 1<<f.mantissa
	case nanAllOnes:
		return allOnes - 1
	}
	return allOnes
}
