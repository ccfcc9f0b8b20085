package engine

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/web/protocol"
)

// The lengths to which values are cut, in lists and in the inspector.
const (
	briefValue = 120
	fullValue  = 2000
)

func attrText(value *ir.Attr, limit int) string {
	if value == nil {
		return ""
	}
	if value.IsWeights() {
		return "dense<…> : " + value.Type().String()
	}
	return shorten(value.String(), limit)
}

// addNumbers gives the range and the histogram of each constant that is too long to read.
func (e *Engine) addNumbers(rows []protocol.Attr, node, old *ir.Node) {
	const few = 16
	numbers := func(value *ir.Attr) *protocol.Tensor {
		if value.Kind() != ir.DenseAttr || value.IsSplat() || value.Len() <= few {
			return nil
		}
		return e.constants.get(value, func() *protocol.Tensor { return constantRow(value) })
	}
	for i, row := range rows {
		now, was := node.Attrs.Get(row.Name), old.Attrs.Get(row.Name)
		rows[i].Numbers, rows[i].Weights = numbers(now), now.IsWeights()
		if was != now {
			rows[i].OldNumbers = numbers(was)
		}
	}
}

// attrRows lists the attributes that an op has in either of two dictionaries, those that differ first.
func attrRows(node *ir.Node, before, after ir.Attrs, by surveys) (rows []protocol.Attr) {
	all := after
	for _, attr := range before {
		if after.Get(attr.Name) == nil {
			all = all.With(attr.Name, attr.Value)
		}
	}
	for _, attr := range all {
		old, now := before.Get(attr.Name), after.Get(attr.Name)
		row := diffRow(attr.Name, spell(node, attr.Name, old, fullValue), spell(node, attr.Name, now, fullValue), old != now)
		row.Cut = len(row.Value) > fullValue || enumText(node, attr.Name, now) != ""
		row.Fields = fieldRows(by.attrFields(attr.Name, old, now))
		rows = append(rows, row)
	}
	return protocol.MarkedFirst(rows)
}

// diffRow takes "" for a value that is absent.
func diffRow(name, old, now string, differs bool) protocol.Attr {
	switch {
	case !differs:
		return protocol.Attr{Name: name, Value: now}
	case old == "":
		return protocol.Attr{Name: name, Value: now, Mark: protocol.Added}
	case now == "":
		return protocol.Attr{Name: name, Old: old, Mark: protocol.Removed}
	}
	return protocol.Attr{Name: name, Value: now, Old: old, Mark: protocol.Changed}
}

// fieldsOf takes apart the attributes that are hard to read whole.
func fieldsOf(survey *sdy.Survey, name string, value *ir.Attr) (fields []tpu.Field) {
	add := func(name, text string) {
		fields = append(fields, tpu.Field{Name: name, Value: shorten(text, fullValue)})
	}
	switch found := survey.Fields(name, value); {
	case value == nil:
	case found != nil:
		for _, field := range found {
			add(field.Name, field.Value)
		}
	case value.Kind() == ir.TypeAttr:
		for i, t := range value.Type().Inputs() {
			add("argument "+strconv.Itoa(i), t.String())
		}
		for i, t := range value.Type().Results() {
			add("result "+strconv.Itoa(i), t.String())
		}
		return append(fields, quantFields(value.Type())...)
	case value.Kind() == ir.DictAttr:
		for _, entry := range value.Entries() {
			add(entry.Name, attrText(entry.Value, fullValue))
		}
	case name == "arg_attrs" || name == "res_attrs":
		for i, dict := range value.Elems() {
			for _, entry := range dict.Entries() {
				add("#"+strconv.Itoa(i)+" "+entry.Name, entry.Value.String())
			}
		}
	default:
		return tpu.Decode(name, value)
	}
	return fields
}

func fieldRows(before, after []tpu.Field) (rows []protocol.Attr) {
	for _, d := range sharding.Compare(before, after) {
		rows = append(rows, diffRow(d.Name, d.Old, d.New, d.Old != d.New))
	}
	return rows
}

// changedFields spells the fields in which two decoded values differ. It gives nothing unless both have fields.
func changedFields(before, after []tpu.Field) (old, now string) {
	if before == nil || after == nil {
		return "", ""
	}
	var olds, nows []string
	for _, row := range fieldRows(before, after) {
		if row.Mark != "" {
			olds, nows = append(olds, row.Name+" "+cmp.Or(row.Old, "none")), append(nows, row.Name+" "+cmp.Or(row.Value, "none"))
		}
	}
	return strings.Join(olds, ", "), strings.Join(nows, ", ")
}
