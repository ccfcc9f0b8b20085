package scene

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/tfrt"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

// The most characters of each kind of text. The inspector shows the whole.
const titleLimit, subtitleLimit, chipLimit, valueLimit = 44, 26, 12, 60

func (m *model) captions(node *ir.Node) (title, subtitle string) {
	if m.isHLO && !m.isHeld(node) {
		return m.hloCaptions(node)
	}
	title = node.Name()
	if subtitle := m.shardyCaption(node); subtitle != "" {
		return title, display.Shorten(subtitle, titleLimit)
	}
	if loop := m.loopTitle(node); loop != "" {
		return title, loop
	}
	if name := symbolName(node); name != "" {
		title, subtitle = "@"+name, title
	} else if name := callee(node); name != "" {
		subtitle = "@" + name
	} else if name := cmp.Or(tfrt.Kernel(node), stringAttr(node.Attrs, "custom_code")); name != "" {
		subtitle = name
	} else if isConstant(node) {
		subtitle = m.chipText(node)
	} else if name := WithoutJit(node.Loc.Name()); name == "" {
		subtitle = cmp.Or(m.ownText(node), telling(node))
	} else if len(name) > subtitleLimit {
		subtitle = "…" + strings.ToValidUTF8(name[len(name)-subtitleLimit+1:], "")
	} else {
		subtitle = name
	}
	return display.Shorten(title, titleLimit), display.Shorten(subtitle, subtitleLimit)
}

// telling returns the attribute that says what an op does, as a comparison's predicate, or "".
func telling(node *ir.Node) string {
	spec := opspec.OfDef(node.Def)
	for _, attr := range node.Attrs {
		facts := spec.Attr(attr.Name)
		switch {
		case facts == nil || facts.Default != "":
		case attr.Value.Kind() == ir.AffineMapAttr:
			return "[" + strings.Join(ir.Map(attr.Value.AffineMap().Results, (*affine.Expr).String), ", ") + "]"
		case attr.Name == "position":
			return "[" + strings.Join(ir.Map(attr.Value.Ints(), ir.SpellIndex), ", ") + "]"
		case facts.Word(attr.Value) != "":
			return facts.Word(attr.Value)
		}
	}
	return ""
}

// regionTitle returns a name such as "then" from the op's spec, or else a number.
func regionTitle(node *ir.Node, r int) string {
	if slots := opspec.OfDef(node.Def).Regions; len(slots) == len(node.Regions) && slots[r].Name != "" {
		if name := strings.TrimSuffix(slots[r].Name, "Region"); !strings.HasSuffix(strings.ToLower(name), "regions") {
			return name
		}
	}
	return "region " + strconv.Itoa(r)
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

func countOps(count int) string { return counted(count, "op") }

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return display.Number(count) + " " + noun + "s"
}

// ArgumentTitle is what argument i of a block is called: by its name in the text, and by the model's if it has one.
func ArgumentTitle(owner *ir.Node, i int, entry bool, name string) string {
	title := cmp.Or(display.Shorten(name, titleLimit), "argument "+strconv.Itoa(i))
	if all := owner.Attrs.Get("arg_attrs"); entry && all != nil && all.Kind() == ir.ArrayAttr && i < all.Len() {
		if name := stringAttr(all.At(i).Entries(), "tf._user_specified_name"); name != "" {
			title += " " + display.Shorten(name, 16)
		}
	}
	if name := jaxArgumentName(owner, i); entry && name != "" {
		title += " " + display.Shorten(name, 24)
	}
	return title
}

// TypeLabel writes tensor<4x?xf32> as 4×?×f32.
func TypeLabel(t *ir.Type) string {
	if t == ir.Unknown {
		return "?"
	}
	if t.IsMemRef() || t.IsVector() && t.Scalable() == nil {
		container, _, _ := strings.Cut(t.String(), "<")
		return shapeLabel(t) + " " + container
	}
	if !t.IsTensor() {
		if params := t.Params(); strings.HasPrefix(t.Name(), "tf_type.") && len(params) == 1 {
			return strings.TrimPrefix(t.Name(), "tf_type.") + "<" + TypeLabel(params[0]) + ">"
		}
		if t.Kind() == ir.QuantKind {
			return "q" + t.Quant().StorageText()
		}
		return display.Shorten(strings.TrimPrefix(t.String(), "!tf_type."), valueLimit)
	}
	return shapeLabel(t)
}

func shapeLabel(t *ir.Type) string {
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
