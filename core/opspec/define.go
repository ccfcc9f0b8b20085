package opspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Define makes a dialect's specs the meaning of their names. It is for start-up, so a mistake in them is a panic.
// It reads the defaults of attributes with parse.
func Define(d *Dialect, parse func(text string) (*ir.Attr, error)) {
	dialects[d.Name] = d
	specs := readTable(d.Table)
	var entries ir.Set[string]
	for _, entry := range d.Ops {
		if !entries.Add(entry.Name) {
			panic(entry.Name + " has two specs, but an op has one home")
		}
		if !strings.HasPrefix(entry.Name, d.Name+".") {
			panic(fmt.Sprintf("%s is not of the dialect %s", entry.Name, d.Name))
		}
		row := specs[entry.Name]
		if row != nil {
			entry.inherit(row)
		} else if d.Table != "" && entry.Operands == nil && entry.Results == nil && !entry.Unregistered {
			panic(entry.Name + " has no row in its dialect's table, and no operands or results of its own")
		}
		specs[entry.Name] = &entry
	}
	for trait, names := range d.Marks {
		for _, name := range names {
			if specs[name] == nil {
				panic(name + " is marked, but has no spec")
			}
			specs[name].Traits |= trait
		}
	}
	for _, spec := range specs {
		spec.dialect = d
		if spec.formatFromTable && !spec.hasDirectives() {
			spec.Format = ""
		}
		ir.Define(spec.definition(parse))
	}
}

func (s *Op) definition(parse func(string) (*ir.Attr, error)) *ir.OpDef {
	run := func(slot Slot) ir.Run { return slot.Run }
	def := &ir.OpDef{
		Name: s.Name, Known: !s.Unregistered, Traits: s.Traits, Spec: s,
		Operands: ir.Map(s.Operands, run), Results: ir.Map(s.Results, run),
	}
	s.effects = Sum(s.Effects)
	for _, slot := range slices.Concat(s.Operands, s.Results) {
		s.effects |= Sum(slot.Effects)
	}
	if s.Unregistered {
		return def
	}
	for _, attr := range s.Attrs {
		def.Properties = append(def.Properties, attr.Name)
		if !attr.Filled {
			continue
		}
		value, err := parse(attr.Default)
		if err != nil {
			panic(fmt.Sprintf("the default of %s in %s: %v", attr.Name, s.Name, err))
		}
		def.Defaults = def.Defaults.With(attr.Name, value)
	}
	if def.Has(ir.OperandSegments) {
		def.Properties = append(def.Properties, ir.OperandSegmentsAttr)
	}
	if def.Has(ir.ResultSegments) {
		def.Properties = append(def.Properties, ir.ResultSegmentsAttr)
	}
	return def
}
