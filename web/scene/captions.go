package scene

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

// The most characters of each kind of text. The inspector shows the whole.
const titleLimit, subtitleLimit, chipLimit, valueLimit = 44, 26, 12, 60

func (m *model) captions(node *ir.Node) (title, subtitle string) {
	title = node.Name()
	if name := symbolName(node); name != "" {
		title, subtitle = "@"+name, title
	} else if name := callee(node); name != "" {
		subtitle = "@" + name
	} else if isConstant(node) {
		subtitle = chipText(node)
	} else if name := node.Loc.Name(); name == "" {
		subtitle = m.ownText(node)
	} else if len(name) > subtitleLimit {
		subtitle = "…" + strings.ToValidUTF8(name[len(name)-subtitleLimit+1:], "")
	} else {
		subtitle = name
	}
	return display.Shorten(title, titleLimit), display.Shorten(subtitle, subtitleLimit)
}

// ownText returns what follows the name of an op in unknown syntax, or "".
func (m *model) ownText(node *ir.Node) string {
	if node.Attrs.Get(syntax.FormAttr) == nil {
		return ""
	}
	if m.marks[node.ID]&display.Removed != 0 {
		return syntax.OwnText(node, m.FormerName)
	}
	return syntax.OwnText(node, m.Name)
}

func stringAttr(attrs ir.Attrs, name string) string {
	if value := attrs.Get(name); value != nil && value.Kind() == ir.StringAttr {
		return value.Str()
	}
	return ""
}

func symbolName(node *ir.Node) string { return stringAttr(node.Attrs, "sym_name") }

// callee returns the name of the first symbol that an op refers to, or "".
func callee(node *ir.Node) string {
	for _, attr := range node.Attrs {
		if attr.Value.Kind() == ir.SymbolAttr {
			return attr.Value.Str()
		}
	}
	if node.Attrs.Get(syntax.FormAttr) != nil && symbolName(node) == "" {
		return cmp.Or(syntax.SymbolsNamed(node)...)
	}
	return ""
}

func isConstant(node *ir.Node) bool {
	name := node.Name()
	return node.Def.Has(ir.ConstantLike) || strings.HasSuffix(name, ".constant") || strings.HasSuffix(name, "const")
}

func countOps(count int) string {
	if count == 1 {
		return "1 op"
	}
	return strconv.Itoa(count) + " ops"
}

// ArgumentTitle is what argument i of a block is called: by its name in the text, and by the model's if it has one.
func ArgumentTitle(owner *ir.Node, i int, entry bool, name string) string {
	title := cmp.Or(display.Shorten(name, titleLimit), "argument "+strconv.Itoa(i))
	if all := owner.Attrs.Get("arg_attrs"); entry && all != nil && all.Kind() == ir.ArrayAttr && i < all.Len() {
		if name := stringAttr(all.At(i).Entries(), "tf._user_specified_name"); name != "" {
			title += " " + display.Shorten(name, 16)
		}
	}
	return title
}

// chipText gives a constant's value if that is short, and otherwise its type.
func chipText(node *ir.Node) string {
	value, text := node.Attrs.Get("value"), ""
	if value != nil {
		switch value.Kind() {
		case ir.IntAttr:
			text = value.Bare()
		case ir.FloatAttr:
			text = strconv.FormatFloat(value.Float(), 'g', 4, 64)
		case ir.DenseAttr:
			text = shortElements(value)
		}
	}
	if value == nil {
		text = literalIn(syntax.OwnText(node, nil))
	}
	if (text == "" || len(text) > chipLimit) && len(node.Results) > 0 && node.Results[0].Type != ir.Unknown {
		text = TypeLabel(node.Results[0].Type)
	}
	return display.Shorten(text, chipLimit)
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
	if count > 5 || !t.Elem().IsFloat() && !t.Elem().IsInt() {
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

// TypeLabel writes tensor<4x?xf32> as 4×?×f32.
func TypeLabel(t *ir.Type) string {
	if t == ir.Unknown {
		return "?"
	}
	if !t.IsTensor() {
		if params := t.Params(); t.Kind() == ir.DialectKind && len(params) == 1 {
			return strings.TrimPrefix(t.Name(), "tf_type.") + "<" + TypeLabel(params[0]) + ">"
		}
		if t.Kind() == ir.QuantKind {
			return "q" + t.Quant().StorageText()
		}
		return display.Shorten(strings.TrimPrefix(t.String(), "!tf_type."), valueLimit)
	}
	label := ""
	if !t.HasRank() {
		label = "*×"
	}
	for _, size := range t.Shape() {
		if size == ir.Dynamic {
			label += "?×"
		} else {
			label += strconv.FormatInt(size, 10) + "×"
		}
	}
	return label + TypeLabel(t.Elem())
}

// detailer writes the attributes of ops, and each value only once.
type detailer struct {
	values map[ir.NamedAttr]string
	text   []byte
}

var captionedAttrs = []string{"sym_name", "function_type", "arg_attrs", "res_attrs", syntax.FormAttr}

// describe gives a line to each attribute that says something; those that start with an underscore come last.
// The op's own text, if it has one, comes first.
func (d *detailer) describe(node *ir.Node, ownText string) string {
	d.text = d.text[:0]
	if ownText != "" {
		d.text = append(append(d.text, display.Shorten(ownText, valueLimit)...), '\n')
	}
	for _, internal := range [...]bool{false, true} {
		for _, attr := range node.Attrs {
			if strings.HasPrefix(attr.Name, "_") != internal || slices.Contains(captionedAttrs, attr.Name) {
				continue
			}
			value, known := d.values[attr]
			if !known {
				value = attrText(attr)
				d.values[attr] = value
			}
			if value != `""` && value != "[]" {
				d.text = append(append(append(append(d.text, attr.Name...), '='), value...), '\n')
			}
		}
	}
	return string(d.text[:max(len(d.text)-1, 0)])
}

// attrText spells a sharding as XLA does, and not as its bytes.
func attrText(attr ir.NamedAttr) string {
	if fields := tpu.Decode(attr.Name, attr.Value); len(fields) > 0 && fields[0].Name == "sharding" {
		return display.Shorten(fields[0].Value, valueLimit)
	}
	return valueText(attr.Value)
}

func valueText(value *ir.Attr) string {
	switch value.Kind() {
	case ir.DenseAttr, ir.DenseStringsAttr:
		if value.Type().NumElements() > 16 && !value.IsSplat() {
			return "dense<…> " + TypeLabel(value.Type())
		}
	case ir.StringAttr:
		return strconv.Quote(display.Shorten(value.Str(), valueLimit))
	}
	return display.Shorten(value.Bare(), valueLimit)
}
