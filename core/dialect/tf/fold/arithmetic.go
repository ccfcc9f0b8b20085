package fold

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func arithmeticSpecs() (specs specList) {
	specs.add(neutralOperand(0), "tf.AddV2", "tf.Sub")
	specs.add(neutralOperand(1), "tf.Mul", "tf.Div", "tf.RealDiv")
	specs.add(addN, "tf.AddN")
	specs.add(pow, "tf.Pow")
	specs.add(joinComplex, "tf.Complex")
	specs.add(logicalAnd, "tf.LogicalAnd")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) { return toOperand(op, 0) }, "tf.Cast")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
		if op.Attr("alpha").Float() != 1 {
			return decline(opspec.Declined("alpha is not 1"))
		}
		return toOperand(op, 0)
	}, "tf.LeakyRelu")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
		if op.Attr("keep_dims").Bool() || !resultType(op).HasRank() {
			return decline(opspec.Declined("the sum may have several terms"))
		}
		return toOperand(op, 0)
	}, "tf.Sum")
	return specs
}

// neutralOperand folds x + 0, x × 1 and the like to x.
func neutralOperand(neutral float64) rule {
	return func(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
		for _, kept := range []int{0, 1} {
			if (kept == 0 || op.Has(ir.Commutative)) && IsSplatOf(constants[1-kept], neutral) &&
				op.Operand(kept).Type() == resultType(op) && fitsInside(op.Operand(1-kept).Type(), resultType(op)) {
				return toValue(op.Operand(kept))
			}
		}
		return decline(opspec.Declined("no operand is a neutral constant that leaves the other's type as it is"))
	}
}

// fitsInside reports whether broadcasting small against large is sure to succeed.
func fitsInside(small, large *ir.Type) bool {
	_, ok := ir.BroadcastShapes(small.Shape(), large.Shape())
	return small.Rank() == 0 || ok && small.IsStatic() && large.IsStatic()
}

func addN(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	if op.NumOperands() == 1 {
		return toValue(op.Operand(0))
	}
	counts := func(a *ir.Attr) bool { return !a.IsSplat() || !isNumber(a.Type().Elem()) || a.FloatAt(0) != 0 }
	only := max(0, slices.IndexFunc(constants, counts))
	switch {
	case slices.ContainsFunc(constants[only+1:], counts):
		return decline(opspec.Declined("several terms may be other than zero"))
	case !resultType(op).IsStatic():
		return decline(notStatic)
	}
	return toOperand(op, only)
}

func pow(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	switch t := resultType(op); {
	case !t.Elem().IsFloat():
	case IsSplatOf(constants[1], 0) && t.IsStatic():
		return toConstant(ir.Dense(t, 1))
	case IsSplatOf(constants[1], 1):
		return toOperand(op, 0)
	}
	return decline(opspec.Declined("the exponent is not the float 0 or 1"))
}

func logicalAnd(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	for _, constant := range constants {
		if IsSplatOf(constant, 0) && constant.Type() == resultType(op) {
			return toConstant(constant)
		}
	}
	return decline(opspec.Declined("no operand is a constant false of the result's type"))
}

// joinComplex has a rule of its own, since the kernels have no complex numbers.
func joinComplex(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	t, re, im := resultType(op), constants[0], constants[1]
	if re.Kind() != ir.DenseAttr || im.Kind() != ir.DenseAttr {
		return decline(notConstant)
	}
	part := t.Elem().Part()
	if part == t.Elem() || re.Type() != t.WithElem(part) || im.Type() != re.Type() {
		return decline(opspec.Declined("the parts do not both have the shape and precision of the result"))
	}
	count := re.Len()
	if re.IsSplat() && im.IsSplat() {
		count = 1
	}
	var raw []byte
	for i := range count {
		raw = ir.AppendElement(raw, part, part.FloatToBits(re.FloatAt(i)))
		raw = ir.AppendElement(raw, part, part.FloatToBits(im.FloatAt(i)))
	}
	return toConstant(ir.DenseRaw(t, string(raw)))
}
