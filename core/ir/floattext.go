package ir

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// FormatFloat prints a value of float type t as MLIR does.
func FormatFloat(t *Type, value float64) string { return formatFloatBits(t, t.FloatToBits(value)) }

// formatFloatBits takes the first of three forms that reads back exactly: six digits, all digits, or the bits in hex.
func formatFloatBits(t *Type, code uint64) string {
	value := t.FloatFromBits(code)
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		sign := ""
		if math.Signbit(value) {
			sign = "-"
		}
		short := sign + shortForm(math.Abs(value))
		if parsed, _ := strconv.ParseFloat(short, 64); t.FloatToBits(parsed) == code {
			return short
		}
		if long := longForm(math.Abs(value), 2+(t.float.mantissa+1)*59/196); strings.Contains(long, ".") {
			return sign + long
		}
	}
	return "0x" + strings.ToUpper(strconv.FormatUint(code, 16))
}

func shortForm(value float64) string {
	if value == 0 {
		return "0.000000e+00"
	}
	digits, exponent := decimalDigits(value, 6)
	return digits[:1] + "." + (digits[1:] + "000000")[:6] + "e" + signedExponent(exponent+len(digits)-1, 2)
}

func longForm(value float64, precision int) string {
	const maxPadding = 3
	digits, exponent := decimalDigits(value, precision)
	whole := exponent + len(digits)
	switch {
	case exponent > maxPadding || exponent >= 0 && whole > precision || 1-whole > maxPadding:
		fraction := digits[1:]
		if fraction == "" {
			fraction = "0"
		}
		return digits[:1] + "." + fraction + "E" + signedExponent(whole-1, 1)
	case exponent >= 0:
		return digits + strings.Repeat("0", exponent)
	case whole > 0:
		return digits[:whole] + "." + digits[whole:]
	}
	return "0." + strings.Repeat("0", -whole) + digits
}

func signedExponent(exponent, width int) string {
	sign := "+"
	if exponent < 0 {
		sign, exponent = "-", -exponent
	}
	digits := strconv.Itoa(exponent)
	return sign + strings.Repeat("0", max(0, width-len(digits))) + digits
}

// decimalDigits returns value as digits × 10^exponent. MLIR cuts off surplus digits, estimated from the bit length,
// before it rounds, so its last digit is sometimes one below strconv's: 0.01 as f32 is 0.00999999977.
func decimalDigits(value float64, precision int) (string, int) {
	fraction, exponent := math.Frexp(value)
	mantissa := uint64(math.Ldexp(fraction, 53))
	zeros := bits.TrailingZeros64(mantissa)
	number := new(big.Int).SetUint64(mantissa >> zeros)
	if exponent += zeros - 53; exponent > 0 {
		number.Lsh(number, uint(exponent))
		exponent = 0
	} else {
		number.Mul(number, new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(-exponent)), nil))
	}
	digits := number.String()
	surplus := max(0, number.BitLen()-(precision*196+58)/59) * 59 / 196
	digits, exponent = digits[:len(digits)-surplus], exponent+surplus
	if len(digits) > precision {
		kept, _ := strconv.ParseUint(digits[:precision], 10, 64)
		if digits[precision] >= '5' {
			kept++
		}
		digits, exponent = strconv.FormatUint(kept, 10), exponent+len(digits)-precision
	}
	trimmed := strings.TrimRight(digits, "0")
	return trimmed, exponent + len(digits) - len(trimmed)
}
