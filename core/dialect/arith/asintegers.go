package arith

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// compareAsIntegers rewrites the comparison of the converted integer x with the float c.
func compareAsIntegers(m *match) bool {
	x, constant := m.Bound("x"), opspec.Constant(m.Bound("c"))
	limit, signed := constant.Float(), m.Root.Operand(0).Def().Is("arith.sitofp")
	relation := predicateOf(m.Root) % ordered
	switch predicate := predicateOf(m.Root); {
	case constant.Kind() != ir.FloatAttr || math.IsNaN(limit) || !interp.IsScalar(x.Type()):
		return m.Decline("it does not compare a scalar with a number")
	case predicate == 0 || predicate > unordered:
		return m.Decline("its predicate looks at no operand")
	case roundingMatters(x.Type(), signed, constant):
		return m.Decline("the conversion rounds integers near the constant")
	case relation == 0:
		return m.Replace(NewConstant(m.Builder, ir.Bool(predicate == ordered)))
	}
	predicate := [...]int64{1: eq, 2: sgt, 3: sge, 4: slt, 5: sle, 6: ne}[relation]
	answer := func(truth bool) bool { return m.Replace(NewConstant(m.Builder, ir.Bool(truth))) }
	low, end := integerRange(x.Type(), signed)
	whole := math.Trunc(limit)
	switch {
	case limit > interp.Float(constant.Type(), end-1).Float():
		return answer(predicate == ne || predicate == slt || predicate == sle)
	case limit < interp.Float(constant.Type(), low).Float():
		return answer(predicate == ne || predicate == sgt || predicate == sge)
	case whole < low || whole >= end:
		return m.Decline("the constant is beyond the range of %s", x.Type())
	case whole != limit && predicate <= ne:
		return answer(predicate == ne)
	case whole < limit:
		predicate = [...]int64{slt: sle, sle: sle, sgt: sgt, sge: sgt}[predicate]
	case whole > limit:
		predicate = [...]int64{slt: slt, sle: slt, sgt: sge, sge: sge}[predicate]
	}
	bound := int64(whole)
	if !signed {
		bound = int64(uint64(whole))
	}
	if !signed && predicate > ne {
		predicate += ult - slt
	}
	return m.Replace(compare(m.Builder, predicate, x, NewConstant(m.Builder, ir.Int(x.Type(), bound))))
}

// roundingMatters reports whether converting an integer of a type may carry it past a constant.
func roundingMatters(integer *ir.Type, signed bool, constant *ir.Attr) bool {
	float := constant.Type()
	precision := 1 - math.Ilogb(float.FloatFromBits(float.FloatToBits(1)+1)-1)
	valueBits := integer.Width()
	if signed {
		valueBits--
	}
	switch {
	case integer.Width() <= precision:
		return false
	case math.IsInf(constant.Float(), 0):
		return math.IsInf(interp.Float(float, math.Ldexp(1, valueBits)).Float(), 0)
	}
	exponent := math.Ilogb(constant.Float())
	return precision <= exponent && exponent <= valueBits
}
