// Package fold holds the folds of the tfl dialect.
package fold

import (
	"math"
	"slices"
	"strings"

	tffold "github.com/passlens/passlens/core/dialect/tf/fold"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// A bypass returns a value that equals the op's result, or nil.
type bypass func(op *ir.Op, constants []*ir.Attr) *ir.Value

var bypasses = map[string]bypass{
	"add": neutral(0), "sub": neutral(0), "div": neutral(1), "mul": neutralFactor, "maximum": unbounded(-1), "minimum": unbounded(1),
	"cast": sameType, "reshape": sameStaticType, "squeeze": sameRankedType,
	"slice": sameStaticType, "pad": sameStaticType, "padv2": sameStaticType, "strided_slice": wholeSlice, "concatenation": onlyPart,
}

// computed lists the ops that TensorFlow Lite computes on constants. It leaves the others to the device.
const computed = `abs add bitcast bitwise_xor cast concatenation cos div dynamic_update_slice embedding_lookup equal exp floor
	fully_connected gather greater greater_equal less less_equal log logical_and logical_not logical_or maximum minimum mul neg
	not_equal pow range relu reverse_v2 rsqrt select sin slice sqrt square sub sum transpose`

// Materialize makes a constant as TensorFlow Lite does.
func Materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	name := "arith.constant"
	if value.Type() != t {
		name = "tfl.pseudo_const"
	}
	return b.Op(name, nil, ir.Types(t), ir.Named("value", value))
}

// Fold folds any op of the dialect.
func Fold(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	name := strings.TrimPrefix(op.Name(), "tfl.")
	if op.NumResults() != 1 || op.NumOperands() == 0 {
		return nil, opspec.ErrNoFolder
	}
	if op.HasAttr("fused_activation_function") && op.Attr("fused_activation_function").Str() != "NONE" {
		return nil, opspec.ErrNoFolder
	}
	if rule := bypasses[name]; rule != nil {
		if value := rule(op, constants); value != nil && value.Type() == op.Result(0).Type() {
			return []opspec.Folded{{Value: value}}, nil
		}
	}
	if value := fromTypes(op, constants); value != nil {
		return []opspec.Folded{{Attr: value}}, nil
	}
	if !slices.Contains(strings.Fields(computed), name) || op.Result(0).Type().Quant() != nil {
		return nil, opspec.ErrNoFolder
	}
	return tffold.Evaluate(op, constants)
}

// fromTypes returns the result of an op that needs no arithmetic, or nil.
func fromTypes(op *ir.Op, constants []*ir.Attr) *ir.Attr {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	switch {
	case op.Is("tfl.shape") && from.IsStatic():
		return ir.DenseVector(to.Elem(), from.Shape()...)
	case op.Is("tfl.rank") && from.HasRank() && to.IsStatic():
		return ir.Dense(to, from.Rank())
	case op.Is("tfl.reshape") && constants[0].Kind() == ir.DenseAttr && to.IsStatic() && to.NumElements() == from.NumElements():
		return constants[0].Reshaped(to)
	}
	return nil
}

func sameType(op *ir.Op, _ []*ir.Attr) *ir.Value { return op.Operand(0) }

func sameStaticType(op *ir.Op, _ []*ir.Attr) *ir.Value {
	if !op.Operand(0).Type().IsStatic() {
		return nil
	}
	return op.Operand(0)
}

// neutral bypasses an op whose second operand is a number that changes nothing.
func neutral(number float64) bypass {
	return func(op *ir.Op, constants []*ir.Attr) *ir.Value {
		if len(constants) != 2 || !tffold.IsSplatOf(constants[1], number) {
			return nil
		}
		return op.Operand(0)
	}
}

// unbounded bypasses a maximum or a minimum with the end of the floats that has this sign.
func unbounded(sign float64) bypass {
	return func(op *ir.Op, constants []*ir.Attr) *ir.Value {
		if len(constants) != 2 || constants[1].Type() != op.Operand(0).Type() || !op.Operand(0).Type().Elem().IsFloat() ||
			!tffold.IsSplatOf(constants[1], sign*math.Inf(1)) && !tffold.IsSplatOf(constants[1], sign*math.MaxFloat32) {
			return nil
		}
		return op.Operand(0)
	}
}

func neutralFactor(op *ir.Op, constants []*ir.Attr) *ir.Value {
	if len(constants) == 2 && tffold.IsSplatOf(constants[1], 0) {
		return op.Operand(1)
	}
	return neutral(1)(op, constants)
}

func wholeSlice(op *ir.Op, constants []*ir.Attr) *ir.Value {
	masked := slices.ContainsFunc(op.Attrs(), func(a ir.NamedAttr) bool { return strings.HasSuffix(a.Name, "_mask") && a.Value.Int() != 0 })
	if masked || len(constants) != 4 || !tffold.IsSplatOf(constants[1], 0) || !tffold.IsSplatOf(constants[3], 1) ||
		!slices.Equal(constants[2].Ints(), op.Operand(0).Type().Shape()) {
		return nil
	}
	return sameStaticType(op, constants)
}

func onlyPart(op *ir.Op, _ []*ir.Attr) *ir.Value {
	parts := slices.DeleteFunc(slices.Clone(op.Operands()), func(part *ir.Value) bool { return part.Type().NumElements() == 0 })
	if len(parts) != 1 {
		return nil
	}
	return parts[0]
}

func sameRankedType(op *ir.Op, _ []*ir.Attr) *ir.Value {
	if !op.Operand(0).Type().HasRank() {
		return nil
	}
	return op.Operand(0)
}
