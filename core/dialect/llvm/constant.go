package llvm

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const valueAttr = "value"

func constantOps() []opspec.Op {
	constant := opspec.Op{
		Name: "llvm.mlir.constant", Verify: locally(checkConstant), Eval: evalConstant, Cost: opspec.Free,
	}
	// Lowerings start each aggregate and vector from poison, so it is a plain zero and no fault.
	zero := opspec.Op{Gives: givesPlain, Eval: evalZero, Cost: opspec.Free}
	zeros := opspec.Family("llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison", zero)
	return append(zeros, constant)
}

func checkConstant(op *ir.Op) error {
	attr, t := op.Attr(valueAttr), op.Result(0).Type()
	fits := true
	switch attr.Kind() {
	case ir.IntAttr:
		fits = t.IsInt()
	case ir.FloatAttr:
		fits = t == attr.Type() || t.IsInt() && t.Width() == attr.Type().Width()
	case ir.StringAttr:
		fits = t == arrayOf(int64(len(attr.Str())), ir.I8)
	case ir.DenseAttr:
		count := leafCount(t)
		fits = (t.IsVector() || isArray(t)) && (count < 0 || count > maxLeaves || count == attr.Type().NumElements())
	}
	if !fits && !isForeign(t) {
		return op.Errorf("has a value that is no %s", t)
	}
	return nil
}

var evalZero = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	if err := checkHolds(op.Result(0).Type()); err != nil {
		return nil, err
	}
	return giving(zeroOf(op.Result(0).Type())), nil
})

var evalConstant = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	v, err := constantOf(op.Attr(valueAttr), op.Result(0).Type())
	return giving(v), err
})

// constantOf returns an attribute as a value of a type, which need not be its own: an index may be given as an i64.
func constantOf(attr *ir.Attr, t *ir.Type) (value, error) {
	if err := checkHolds(t); err != nil {
		return value{}, err
	}
	switch elems := attr.Elems(); {
	case isWide(t):
		if n, isNumber := new(big.Int).SetString(attr.Bare(), 0); isNumber {
			return intOf(t, n), nil
		}
	case attr.Kind() == ir.ArrayAttr && int64(len(elems)) == memberCount(t):
		return constantMembers(elems, t)
	case numberCount(attr) == leafCount(t) && !slices.ContainsFunc(leafTypes(t), isWide):
		done := int64(0)
		next := func(leaf *ir.Type) value {
			first := done
			done += laneCount(leaf)
			return fromLanes(leaf, func(i int64) value { return numberAt(attr, first+i, laneType(leaf)) })
		}
		return assemble(t, next), nil
	}
	return value{}, errConstant(t)
}

func errConstant(t *ir.Type) error {
	return tensor.Unsupported(fmt.Sprintf("has a constant of type %s whose elements were elided, or are not dense", t))
}

func constantMembers(elems []*ir.Attr, t *ir.Type) (_ value, err error) {
	members := make([]value, len(elems))
	for i := 0; i < len(elems) && err == nil; i++ {
		members[i], err = constantOf(elems[i], memberType(t, int64(i)))
	}
	return aggregateOf(t, members...), err
}

// leafTypes lists the types in an aggregate that are none themselves.
func leafTypes(t *ir.Type) []*ir.Type {
	if !isAggregate(t) {
		return ir.Types(t)
	}
	return slices.Concat(ir.Map(t.Params(), leafTypes)...)
}

// numberCount returns how many numbers numberAt finds in an attribute, or -1.
func numberCount(attr *ir.Attr) int64 {
	switch kind := attr.Kind(); {
	case kind == ir.IntAttr, kind == ir.FloatAttr:
		return 1
	case kind == ir.StringAttr:
		return int64(len(attr.Str()))
	case kind == ir.DenseAttr && interp.IsScalar(attr.Type().Elem()):
		return attr.Type().NumElements()
	}
	return -1
}

// numberAt returns one number of a string, of dense elements or of a scalar, as a scalar of a type.
func numberAt(attr *ir.Attr, i int64, t *ir.Type) value {
	from := attr.Type().Elem()
	var v value
	switch kind := attr.Kind(); {
	case kind == ir.StringAttr:
		from, v = ir.I8, interp.Int(ir.I8, int64(attr.Str()[i]))
	case kind == ir.IntAttr:
		v = interp.Int(from, attr.Int())
	case kind == ir.FloatAttr:
		v = interp.Float(from, attr.Float())
	case from.IsFloat():
		v = interp.Float(from, attr.FloatAt(int(i)))
	default:
		v = interp.Int(from, attr.IntAt(int(i)))
	}
	switch {
	case from.IsFloat() != t.IsFloat():
		return fromBits(t, bitsOf(from, v))
	case t.IsFloat():
		return interp.Float(t, v.Float())
	}
	return interp.Int(t, v.Int())
}
