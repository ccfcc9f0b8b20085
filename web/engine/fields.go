package engine

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// enumText returns the word that an attribute of an op stands for, or a list of such words, or else "".
func enumText(node *ir.Node, name string, value *ir.Attr) string {
	switch value.Kind() {
	case ir.IntAttr, ir.OpaqueAttr:
		return opspec.EnumWord(node.Name(), name, value)
	case ir.ArrayAttr:
		var words []string
		for _, elem := range value.Elems() {
			kind, word, _ := strings.Cut(elem.Str(), "<")
			if elem.Kind() != ir.OpaqueAttr || opspec.EnumNamed(kind) == nil {
				return ""
			}
			words = append(words, strings.TrimSuffix(word, ">"))
		}
		if words != nil {
			return "[" + strings.Join(words, ", ") + "]"
		}
	}
	return ""
}

// spell returns the text of an attribute of an op, in which an enum goes by its name.
func spell(node *ir.Node, name string, value *ir.Attr, limit int) string {
	if words := enumText(node, name, value); words != "" {
		return shorten(words, limit)
	}
	return attrText(value, limit)
}

// typeFields takes two types apart to compare them. A memref reads well whole, unless it has changed.
func typeFields(old, now *ir.Type) (before, after []tpu.Field) {
	if old != now && old.IsMemRef() && now.IsMemRef() {
		return memRefFields(old), memRefFields(now)
	}
	return quantFields(old), quantFields(now)
}

// attrFields is typeFields for attributes.
func (by surveys) attrFields(name string, old, now *ir.Attr) (before, after []tpu.Field) {
	if old != now {
		if before, after = structureOf(old), structureOf(now); before != nil && after != nil {
			return before, after
		}
	}
	return fieldsOf(by.before, name, old), fieldsOf(by.after, name, now)
}

func memRefFields(t *ir.Type) []tpu.Field {
	shape := "unranked"
	if t.HasRank() {
		shape = cmp.Or(strings.Join(ir.Map(t.Shape(), sizeText), "x"), "scalar")
	}
	fields := []tpu.Field{{Name: "shape", Value: shape}, {Name: "element type", Value: t.Elem().String()}}
	if offset, strides, isStrided := t.Strides(); isStrided {
		fields = append(fields, stridedFields(offset, strides)...)
	} else if layout := t.Layout(); layout != nil {
		fields = append(fields, tpu.Field{Name: "layout", Value: layout.String()})
	}
	return append(fields, tpu.Field{Name: "memory space", Value: cmp.Or(t.MemorySpace().Bare(), "default")})
}

func sizeText(size int64) string {
	if size == ir.Dynamic {
		return "?"
	}
	return strconv.FormatInt(size, 10)
}

func stridedFields(offset int64, strides []int64) []tpu.Field {
	return []tpu.Field{
		{Name: "offset", Value: ir.SpellIndex(offset)},
		{Name: "strides", Value: "[" + strings.Join(ir.Map(strides, ir.SpellIndex), ", ") + "]"},
	}
}

// structureOf takes apart a map, a list of maps, a set, a layout or a memref type. It gives nothing for anything else.
func structureOf(value *ir.Attr) (fields []tpu.Field) {
	add := func(name, text string) {
		fields = append(fields, tpu.Field{Name: name, Value: shorten(text, fullValue)})
	}
	switch value.Kind() {
	case ir.AffineMapAttr:
		add("inputs", value.AffineMap().Domain())
		for i, result := range value.AffineMap().Results {
			add("result "+strconv.Itoa(i), result.String())
		}
	case ir.AffineSetAttr:
		set := value.AffineSet()
		add("inputs", set.Domain())
		for i := range set.Results {
			add("constraint "+strconv.Itoa(i), set.Constraint(i, nil))
		}
	case ir.StridedAttr:
		return stridedFields(value.Strides())
	case ir.TypeAttr:
		if value.Type().IsMemRef() {
			return memRefFields(value.Type())
		}
	case ir.ArrayAttr:
		for i, elem := range value.Elems() {
			if elem.Kind() != ir.AffineMapAttr {
				return nil
			}
			for _, field := range structureOf(elem) {
				add("#"+strconv.Itoa(i)+" "+field.Name, field.Value)
			}
		}
	}
	return fields
}
