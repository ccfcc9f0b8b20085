package editing

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Attr reads an attribute for an op. Besides MLIR's text it takes what the spec makes plain: the word of an enum, a
// number without its type, a string without quotes, a symbol without @, and a list without brackets.
func Attr(op *ir.Op, name, text string) (*ir.Attr, error) {
	if strings.TrimSpace(name) == "" {
		return nil, errors.New("an attribute needs a name")
	}
	text = strings.TrimSpace(text)
	hasType := strings.Contains(text, ":")
	if t := op.Result(0).Type(); op.Has(ir.ConstantLike) && name == "value" && !hasType && t != nil && t != ir.Unknown {
		if value, err := literal(text, t); err == nil {
			return value, nil
		}
	}
	value, err := syntax.ParseAttrFor(op, name, text)
	facts := opspec.Of(op).Attr(name)
	if facts == nil || err == nil && facts.Allows(value) || text == "" {
		return value, err
	}
	for _, spelling := range spellings(facts, text) {
		if plain, err := syntax.ParseAttr(spelling); err == nil && facts.Allows(plain) {
			return plain, nil
		}
	}
	return value, err
}

func spellings(facts *opspec.Attr, text string) []string {
	list := strings.Trim(text, "[]")
	switch {
	case facts.Enum != nil && facts.Number != nil:
		if number, found := facts.Enum.Value(text); found {
			text = strconv.FormatInt(number, 10)
		}
		return []string{text + " : " + facts.Number.String()}
	case facts.IsDenseArray():
		return []string{"array<" + facts.Number.String() + ": " + list + ">"}
	case facts.Number != nil:
		return []string{text + " : " + facts.Number.String(), asFloats(text) + " : " + facts.Number.String()}
	case strings.HasSuffix(facts.Kind, ">"):
		return []string{strings.TrimSuffix(facts.Kind, ">") + " " + text + ">"}
	}
	inKind := facts.Kind + "<" + text + ">"
	return []string{inKind, "affine_" + inKind, "@" + text, "[" + list + "]", string(ir.AppendQuoted(nil, text))}
}

// asFloats puts a point into each number of a text that has none.
func asFloats(text string) string {
	return regexp.MustCompile(`[\w.]+`).ReplaceAllStringFunc(text, func(word string) string {
		digits, exponent, hasExponent := strings.Cut(word, "e")
		isExponent := strings.Contains(text, "e-"+word) || strings.Contains(text, "e+"+word)
		if digits == "" || strings.Trim(digits, "0123456789") != "" || isExponent {
			return word
		}
		if hasExponent {
			return digits + ".0e" + exponent
		}
		return digits + ".0"
	})
}

// literal reads a number, or nested lists of numbers, as a constant of a type.
func literal(text string, t *ir.Type) (*ir.Attr, error) {
	spelt := strings.TrimSpace(text)
	if t.Elem().IsFloat() {
		spelt = asFloats(spelt)
	}
	switch {
	case t.IsShaped() && !strings.HasPrefix(spelt, "dense"):
		spelt = "dense<" + spelt + "> : " + t.String()
	case t != ir.I1 || spelt != "true" && spelt != "false":
		spelt += " : " + t.String()
	}
	value, err := syntax.ParseAttr(spelt)
	if err != nil || value.Type() != t || value.Kind() == ir.OpaqueAttr {
		return nil, fmt.Errorf("%s is no constant of the type %s", text, t)
	}
	return value, nil
}

// SetNumber gives an operand a new constant of the type that it needs, unless the text names one.
func (e *Editor) SetNumber(op *ir.Op, index int, text string) error {
	if index < 0 || index >= op.NumOperands() {
		return op.Errorf("has no operand %d", index)
	}
	t, old := Wanted(op, index), op.Operand(index)
	text, typeText, hasType := strings.Cut(text, ":")
	switch lists := strings.Count(text, "["); {
	case hasType:
		var err error
		if t, err = syntax.ParseType(typeText); err != nil {
			return err
		}
	case t.IsTensor() && !t.IsStatic() && lists == 0:
		t = t.WithShape()
	case t.IsTensor() && lists == 1:
		t = t.WithShape(int64(1 + strings.Count(text, ",")))
	}
	value, err := literal(text, t)
	if err != nil {
		return err
	}
	constant := newOp(ConstantFor(op.Dialect(), op.Parent().Dialect()), nil, ir.Types(t), ir.Named("value", value))
	Spot{Block: Drawn(op).Block(), After: Drawn(op).Prev()}.put(constant)
	joinCluster(constant, op)
	e.helpers = append(e.helpers, constant)
	err = e.Connect(op, index, constant.Result(0))
	dropUnusedConstants(old)
	return err
}

// ConstantFor returns the constant op of the first of some dialects that has its own, or else that of arith.
func ConstantFor(dialects ...string) string {
	for _, dialect := range dialects {
		switch dialect {
		case "arith", "math", "scf":
			return arith.Constant
		case "tf", "tf_executor", "tf_device":
			return "tf.Const"
		case "stablehlo", "mhlo", "hlo":
			return dialect + ".constant"
		}
	}
	return arith.Constant
}

// convert gives a constant the same number in another type, and reports whether that has it.
func convert(constant *ir.Op, t *ir.Type) bool {
	value := constant.Attr("value")
	if value == nil || value.IsWeights() {
		return false
	}
	text := value.Bare()
	if value.Kind() == ir.FloatAttr {
		text = strconv.FormatFloat(value.Float(), 'g', -1, min(64, max(32, value.Type().Width())))
	}
	converted, err := literal(text, t)
	if err == nil {
		constant.SetAttr("value", converted)
	}
	return err == nil
}

// convertConstants lets the numbers that only one op uses follow the type of the operand that they must match.
func convertConstants(op *ir.Op, old, now *ir.Type) {
	for i, v := range op.Operands() {
		isOwn := v.Def().Is(arith.Constant) && v.HasOneUse() && v.Type() == old && old.IsFloat() == now.IsFloat()
		if slot := SlotOf(op, i); isOwn && slot != nil && slices.Contains(likeOthers(op, i, slot), now) &&
			slot.Types.Allows(now) && convert(v.Def(), now) {
			v.SetType(now)
		}
	}
}
