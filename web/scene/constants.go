package scene

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

func isHole(node *ir.Node) bool {
	return ub.IsUnconnected(node.Def, node.Attrs)
}

// isConstant goes by the name for an op that has no spec. That only picks how it is drawn.
func isConstant(node *ir.Node) bool {
	if node.Name() == sdy.Constant || isHole(node) {
		return true
	}
	if node.Def.Known {
		isValue := strings.HasPrefix(node.Name(), "llvm.mlir.") || strings.HasPrefix(node.Name(), "tfl.pseudo_")
		return node.Def.Has(ir.ConstantLike) || node.Def.Has(ir.Pure) && isValue
	}
	return strings.HasSuffix(node.Name(), ".constant") || strings.HasSuffix(node.Name(), "const")
}

// chipText gives a constant's value if that is short, and otherwise its type.
func (m *model) chipText(node *ir.Node) string {
	value, text := cmp.Or(node.Attrs.Get("value"), node.Attrs.Get("values")), ""
	switch {
	case isHole(node):
		return " ? "
	case numberText(value) != "":
		return numberText(value)
	case value.Kind() == ir.DenseAttr:
		text = shortElements(value)
	case callee(node) != "":
		return display.Shorten("@"+callee(node), chipLimit)
	case node.Def.Known && (value == nil || value.Kind() == ir.OpaqueAttr && value.Type() == nil):
		text = node.Name()[strings.LastIndexByte(node.Name(), '.')+1:]
	case value == nil:
		text = literalIn(syntax.OwnText(node, nil))
	}
	if (text == "" || len(text) > chipLimit) && len(node.Results) > 0 && node.Results[0].Type != ir.Unknown {
		text = m.typeLabel(node.Results[0].Type)
		if node.Results[0].Type.Elem().Kind() == ir.QuantKind {
			text, _, _ = strings.Cut(text, "<") // The range of its storage has no room.
		}
	}
	return display.Shorten(text, chipLimit)
}

// numberText spells an integer or a float, and gives "" for anything else.
func numberText(value *ir.Attr) string {
	switch value.Kind() {
	case ir.IntAttr:
		return value.Bare()
	case ir.FloatAttr:
		return strconv.FormatFloat(value.Float(), 'g', 4, 64)
	}
	return ""
}

// literalIn takes the 1 from a constant's own text, such as `1 : i32` or `(1 : index) : i64`.
func literalIn(text string) string {
	literal, _, _ := strings.Cut(text, " : ")
	literal = strings.Trim(literal, "()")
	if number, err := strconv.ParseFloat(literal, 64); err == nil && strings.Contains(literal, ".") {
		return strconv.FormatFloat(number, 'g', 4, 64)
	}
	return literal
}

func shortElements(value *ir.Attr) string {
	t := value.Type()
	count := int(t.NumElements())
	if count > 5 || !t.Elem().IsFloat() && !t.Elem().IsInt() && t.Elem() != ir.Index {
		return ""
	}
	elements := make([]string, count)
	for i := range elements {
		if t.Elem().IsFloat() {
			elements[i] = strconv.FormatFloat(value.FloatAt(i), 'g', 3, 64)
		} else {
			elements[i] = strconv.FormatInt(value.IntAt(i), 10)
		}
	}
	if t.Rank() == 0 {
		return elements[0]
	}
	return "[" + strings.Join(elements, ",") + "]"
}
