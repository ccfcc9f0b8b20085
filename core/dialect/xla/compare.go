package xla

import (
	"cmp"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

var directions = map[string]tensor.Relation{
	"EQ": tensor.Equal, "NE": tensor.NotEqual,
	"LT": tensor.Less, "LE": tensor.Less | tensor.Equal,
	"GT": tensor.Greater, "GE": tensor.Greater | tensor.Equal,
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// rankOf returns what turns words into numbers that sort as they do. For floats that is IEEE 754's total order:
// -NaN, -∞, the negative numbers, -0, 0, the positive ones, ∞, NaN.
func rankOf(elem *ir.Type) func(uint64) int64 {
	t := intTypeOf(elem)
	switch {
	case elem == powersOfTwo:
		return func(word uint64) int64 { return int64(word) }
	case elem.IsFloat():
		return func(word uint64) int64 {
			rank := int64(word << (64 - t.width))
			return rank ^ rank>>63&math.MaxInt64
		}
	case t.isSigned:
		return func(word uint64) int64 { return int64(word) }
	}
	return func(word uint64) int64 { return int64(word) ^ math.MinInt64 }
}

func compareWords(s signature) tensor.WordFunc {
	wanted := directions[s.word("comparison_direction")]
	if wanted == 0 {
		tensor.Failf("needs EQ, NE, LT, LE, GT or GE as its comparison_direction")
	}
	elem := s.sameType(s.operands...)
	s.sameType(ir.I1, s.result)
	holds := func(order int) uint64 { return truth(wanted&(tensor.Less<<(order+1)) != 0) }
	if !elem.IsFloat() || s.word("compare_type") == "TOTALORDER" {
		rank := rankOf(elem)
		return func(a, b, _ uint64) uint64 { return holds(cmp.Compare(rank(a), rank(b))) }
	}
	decode := tensor.Decoder(elem)
	return func(a, b, _ uint64) uint64 {
		x, y := decode(a), decode(b)
		if math.IsNaN(x) || math.IsNaN(y) {
			return truth(wanted&tensor.Unordered != 0)
		}
		return holds(cmp.Compare(x, y))
	}
}

func predicate(passes func(float64) bool) formula {
	return formula{arity: 1, custom: func(s signature) tensor.WordFunc {
		s.sameType(ir.I1, s.result)
		decode := tensor.Decoder(s.sameFloat(s.operands...))
		return func(a, _, _ uint64) uint64 { return truth(passes(decode(a))) }
	}}
}

func selectWords(s signature) tensor.WordFunc {
	s.sameType(ir.I1, s.operands[0])
	s.sameType(s.operands[1], s.operands[2], s.result)
	return func(holds, onTrue, onFalse uint64) uint64 {
		if holds != 0 {
			return onTrue
		}
		return onFalse
	}
}

// clampFloats lets the upper bound win where the two cross.
func clampFloats(m *tensor.Math, operands []*tensor.Tensor) *tensor.Tensor {
	low, x, high := operands[0], operands[1], operands[2]
	return m.Combine(tensor.OrderedMinimum, m.Combine(tensor.OrderedMaximum, x, low), high)
}

func clampWords(s signature) tensor.WordFunc {
	s.sameType(s.operands...)
	s.operands = s.operands[:2]
	larger := exactly(tensor.OrderedMaximum, maximumOfInts).onWords(s)
	smaller := exactly(tensor.OrderedMinimum, minimumOfInts).onWords(s)
	return func(low, x, high uint64) uint64 { return smaller(larger(x, low, 0), high, 0) }
}
