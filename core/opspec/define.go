package opspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Define makes a dialect's specs the meaning of their names. It is for start-up, so a mistake in them is a panic; one
// in a row of the table shows when its op is first needed. It reads the defaults of attributes with parse.
func Define(d *Dialect, parse func(text string) (*ir.Attr, error)) {
	dialects[d.Name] = d
	sources := sourcesOf(d)
	build := func(name string) *ir.OpDef { return sources[name].spec(d).definition(parse) }
	for name := range sources {
		ir.Define(name, build)
	}
}

// source is what the spec of one op is made from.
type source struct {
	row   string
	entry *Op
	marks ir.Trait
}

func sourcesOf(d *Dialect) map[string]source {
	sources := readTable(d.Table)
	for i := range d.Ops {
		entry := &d.Ops[i]
		row := sources[entry.Name].row
		switch dialect, _, _ := strings.Cut(entry.Name, "."); {
		case sources[entry.Name].entry != nil:
			panic(entry.Name + " has two specs, but an op has one home")
		case dialect != d.Name:
			panic(fmt.Sprintf("%s is not of the dialect %s", entry.Name, d.Name))
		case row == "" && d.Table != "" && entry.Operands == nil && entry.Results == nil && !entry.Unregistered:
			panic(entry.Name + " has no row in its dialect's table, and no operands or results of its own")
		}
		sources[entry.Name] = source{row: row, entry: entry}
	}
	for trait, names := range d.Marks {
		for _, name := range names {
			marked, exists := sources[name]
			if !exists {
				panic(name + " is marked, but has no spec")
			}
			marked.marks |= trait
			sources[name] = marked
		}
	}
	return sources
}

func (s source) spec(d *Dialect) *Op {
	var spec *Op
	if s.entry == nil {
		spec = specOfRow(cellsOf(s.row))
	} else if spec = new(*s.entry); s.row != "" {
		spec.inherit(specOfRow(cellsOf(s.row)))
	}
	spec.Traits |= s.marks
	spec.dialect = d
	if spec.formatFromTable && !spec.hasDirectives() {
		spec.Format = ""
	}
	return spec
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
