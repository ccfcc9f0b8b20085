package scene

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

// detailer writes the attributes of ops, and each value only once.
type detailer struct {
	survey *sdy.Survey
	values map[ir.NamedAttr]string
	text   []byte
}

var captionedAttrs = []string{"sym_name", "function_type", "arg_attrs", "res_attrs", syntax.FormAttr, ir.OperandSegmentsAttr}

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
				value = d.attrText(attr)
				d.values[attr] = value
			}
			if facts := opspec.OfDef(node.Def).Attr(attr.Name); facts != nil {
				value = cmp.Or(facts.Word(attr.Value), value)
			}
			if value != `""` && value != "[]" {
				d.text = append(append(append(append(d.text, attr.Name...), '='), value...), '\n')
			}
		}
	}
	return string(d.text[:max(len(d.text)-1, 0)])
}

// attrText spells a sharding by its axes, whatever its notation.
func (d *detailer) attrText(attr ir.NamedAttr) string {
	if brief := d.survey.InBrief(attr.Name, attr.Value); brief != "" {
		return display.Shorten(brief, valueLimit)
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
