package tpu

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// Field is one value of a decoded attribute, under a path such as args[0].sharding.type.
type Field = sharding.Field

// maxDepth stops at tuples of shardings nested beyond any use.
const maxDepth = 32

// Decode returns the fields of an attribute that holds a topology or compile metadata, and otherwise nil.
func Decode(name string, value *ir.Attr) []Field {
	if value.Kind() != ir.StringAttr {
		return nil
	}
	message, ok := ParseMessage(value.Str())
	switch name {
	case "topology":
		if ok {
			return flatten(nil, "", message, topologySchema, 0)
		}
	case "metadata":
		if ok && message.Int(MetadataReplicas) > 0 {
			return flatten(nil, "", message, metadataSchema, 0)
		}
	}
	return nil
}

func flatten(fields []Field, prefix string, m Message, s schema, depth int) []Field {
	seen := map[protowire.Number]int{}
	for _, field := range m {
		known, index := s[field.Number], seen[field.Number]
		name := prefix + cmp.Or(known.name, strconv.Itoa(int(field.Number)))
		inner, isMessage := ParseMessage(field.Bytes)
		if seen[field.Number]++; known.message != nil && known.repeated {
			name = fmt.Sprint(name, "[", index, "]")
		}
		switch {
		case known.name == "sharding":
			fields = append(fields, Field{Name: name, Value: Sharding{Message: inner}.String()})
		case known.name == "shape":
			sizes := ir.Map(inner.Messages(2), func(dim Message) int64 { return dim.Int(1) })
			fields = append(fields, Field{Name: name, Value: [...]string{"[" + join(sizes) + "]", "unknown"}[inner.Int(3)&1]})
		case known.message != nil && isMessage && depth < maxDepth:
			fields = flatten(fields, name+".", inner, known.message, depth+1)
		case field.Kind == protowire.VarintType && !known.repeated:
			fields = append(fields, Field{Name: name, Value: known.format(int64(field.Value))})
		case !known.repeated || known.message != nil:
			fields = append(fields, Field{Name: name, Value: strconv.Quote(field.Bytes)})
		case index == 0:
			fields = append(fields, Field{Name: name, Value: "[" + strings.Join(ir.Map(m.Ints(field.Number), known.format), ", ") + "]"})
		}
	}
	return fields
}

func join(values []int64) string {
	return strings.Join(ir.Map(values, func(value int64) string { return strconv.FormatInt(value, 10) }), ",")
}

// MetadataText returns compile metadata in protobuf's text format.
func MetadataText(m Message) string { return string(appendText(nil, "", m, metadataSchema)) }

func appendText(text []byte, indent string, m Message, s schema) []byte {
	for _, field := range m {
		known := s[field.Number]
		name := indent + cmp.Or(known.name, strconv.Itoa(int(field.Number)))
		switch {
		case known.message != nil && len(indent) < 2*maxDepth:
			inner, _ := ParseMessage(field.Bytes)
			text = fmt.Appendf(appendText(fmt.Appendf(text, "%s {\n", name), indent+"  ", inner, known.message), "%s}\n", indent)
		case field.Kind == protowire.VarintType || known.name != "" && !known.isText:
			for _, value := range field.Ints() {
				text = fmt.Appendf(text, "%s: %s\n", name, known.format(value))
			}
		default:
			text = fmt.Appendf(text, "%s: %q\n", name, field.Bytes)
		}
	}
	return text
}
