package fold

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func layoutSpecs() (specs specList) {
	specs.add(reshape, "tf.Reshape")
	specs.add(broadcastTo, "tf.BroadcastTo")
	specs.add(transpose, "tf.Transpose")
	specs.add(func(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
		if !IsSplatOf(constants[1], 1) {
			return decline(opspec.Declined("the multiples are not all 1"))
		}
		return toOperand(op, 0)
	}, "tf.Tile")
	return specs
}

func reshape(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
	if !resultType(op).IsStatic() {
		return decline(notStatic)
	}
	return toOperand(op, 0)
}

func broadcastTo(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	if t := resultType(op); t.IsStatic() && t != op.Operand(0).Type() && constants[0].IsSplat() && constants[0].Type().Elem() == t.Elem() && t.Elem().IsInt() {
		return toConstant(constants[0].Reshaped(t))
	}
	return reshape(op, constants)
}

func isIdentity(order []int64) bool {
	for i, axis := range order {
		if axis != int64(i) {
			return false
		}
	}
	return true
}

func transpose(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	if constants[1].Kind() != ir.DenseAttr {
		return decline(notConstant)
	}
	x, order := op.Operand(0), constants[1].Ints()
	if isIdentity(order) {
		if x.Type() != resultType(op) && slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return !tf.Owns(user) }) {
			return decline(otherType)
		}
		return toValue(x)
	}
	if inner := x.Def(); inner.Is("tf.Transpose") && inner.Block() == op.Block() && tf.Device(inner) == tf.Device(op) {
		first := opspec.Constant(inner.Operand(1)).Ints()
		if len(first) == len(order) && slices.Min(order) >= 0 && slices.Max(order) < int64(len(first)) &&
			isIdentity(ir.Map(order, func(axis int64) int64 { return first[axis] })) {
			return toValue(inner.Operand(0))
		}
	}
	return decline(opspec.Declined("the permutation is not the identity, and undoes no other on the same device"))
}
