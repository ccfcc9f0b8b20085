// Package rules has the canonical patterns of TensorFlow Lite's ops, and what they share with the passes that make
// those ops.
package rules

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
)

// The attribute that fuses an activation into an op, and its value for none.
const (
	ActivationAttr = "fused_activation_function"
	NoActivation   = "NONE"
)

const anyActivation = "*"

// Notation suits rules to TensorFlow Lite. In its trees add is tfl.add, and a name with a capital, like AddV2, is an op
// of tf. add:RELU6(a, b) has that fused activation, add:*(a, b) has any, and add(a, b) has none. A number is built as a
// scalar, and an inner op gets the type that its operands broadcast to.
var Notation = &pattern.Notation{
	Qualify:  qualify,
	Tags:     []string{anyActivation, "RELU", "RELU6", "RELU_N1_TO_1"},
	Refuses:  refuseActivation,
	IsNumber: IsAll,
	Number:   buildNumber,
	Build:    buildOp,
}

func qualify(name string) string {
	switch {
	case strings.Contains(name, "."):
		return name
	case unicode.IsUpper(rune(name[0])):
		return "tf." + name
	}
	return "tfl." + name
}

func refuseActivation(op *ir.Op, tag string) string {
	wanted := cmp.Or(tag, NoActivation)
	if !op.HasAttr(ActivationAttr) || wanted == anyActivation || ActivationOf(op) == wanted {
		return ""
	}
	return fmt.Sprintf("%s has the fused activation %s, not %s", op.Name(), ActivationOf(op), wanted)
}

func buildNumber(m *pattern.Match, number float64) *ir.Value {
	elem := m.Root.Operand(0).Type().Elem()
	return ConstantAt(m.Builder, ir.Dense(ir.Tensor(elem), number))
}

func buildOp(m *pattern.Match, name string, operands []*ir.Value, result *ir.Type, attrs []ir.NamedAttr) *ir.Value {
	if result == nil {
		result = ElementwiseType(name, operands...)
	}
	return m.Value(name, operands, result, WithDefaults(name, attrs)...)
}

// Static is the condition that the shapes of some labels are known.
func Static(labels string) pattern.Step {
	return pattern.Every(labels, (*ir.Type).IsStatic, "is not fully known")
}

// Floats is the condition that some labels hold floats.
func Floats(labels string) pattern.Step {
	return pattern.Every(labels, func(t *ir.Type) bool { return t.Elem().IsFloat() }, "does not hold floats")
}

// KeepsType is the condition that a label has the type of the result.
func KeepsType(label string) pattern.Step {
	holds := func(m *pattern.Match) bool { return m.Bound(label).Type() == resultType(m) }
	return pattern.When(holds, "the result has another type than its operand").Using(label)
}

func resultType(m *pattern.Match) *ir.Type { return m.Root.Result(0).Type() }

func ActivationOf(op *ir.Op) string { return op.Attr(ActivationAttr).Str() }

// IsAll reports whether every element of a constant is a number, to the precision with which models spell such numbers.
func IsAll(a *ir.Attr, number float64) bool {
	elem := a.Type().Elem()
	return a.IsSplat() && (elem.IsFloat() || elem.IsInt()) &&
		(a.FloatAt(0) == number || math.Abs(a.FloatAt(0)-number) <= 1e-5*math.Abs(number-math.Round(number)))
}

func IsResource(value *ir.Attr) bool { return strings.HasPrefix(value.Str(), "dense_resource") }
