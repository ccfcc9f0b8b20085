package opspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

var traitsByName = map[string]ir.Trait{
	"Pure": ir.Pure, "NoEffects": ir.NoEffects, "RecursiveEffects": ir.RecursiveEffects, "Terminator": ir.Terminator,
	"ConstantLike": ir.ConstantLike, "Commutative": ir.Commutative, "Idempotent": ir.Idempotent,
	"Involution": ir.Involution, "Call": ir.Call, "NoConstantFold": ir.NoConstantFold,
	"CannotDuplicate": ir.CannotDuplicate, "InfersType": ir.InfersType, "IsolatedFromAbove": ir.IsolatedFromAbove,
	"SymbolTable": ir.SymbolTable, "GraphRegions": ir.GraphRegions, "NoTerminator": ir.NoTerminator,
	"SingleBlock": ir.SingleBlock, "SameShape": ir.SameShape, "SameElements": ir.SameElements, "SameType": ir.SameType,
	"SameTypeResolveRef": ir.SameTypeResolveRef, "CompatibleTypes": ir.CompatibleTypes,
	"Broadcastable": ir.Broadcastable, "SameOperandElements": ir.SameOperandElements,
	"OperandSegments": ir.OperandSegments, "ResultSegments": ir.ResultSegments,
	"NamedResults": ir.NamedResults, "ResourceInstance": ir.ResourceInstance, "Quantizable": ir.Quantizable,
	"SameScales": ir.SameScales, "AffineQuantized": ir.AffineQuantized, "FixedOutputRange": ir.FixedOutputRange,
}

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
		ir.Define(spec.definition(parse))
	}
}

func readTable(table string) map[string]*Op {
	specs := map[string]*Op{}
	_, rows, _ := strings.Cut(table, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		spec := &Op{
			Name: cells[0], Operands: Named(cells[1]), Results: Named(cells[2]), Attrs: Attrs(cells[3]),
			Regions: Named(cells[4]), Effects: Acts(cells[6]), Derived: strings.Fields(cells[7]),
		}
		for name := range strings.FieldsSeq(cells[5]) {
			if traitsByName[name] == 0 {
				panic(fmt.Sprintf("%s has the unknown trait %s", spec.Name, name))
			}
			spec.Traits |= traitsByName[name]
		}
		specs[spec.Name] = spec
	}
	return specs
}

// inherit takes from a row of the table the facts that the spec does not give itself.
func (s *Op) inherit(row *Op) {
	s.Operands = orElse(s.Operands, row.Operands)
	s.Results = orElse(s.Results, row.Results)
	s.Regions = orElse(s.Regions, row.Regions)
	s.Effects = orElse(s.Effects, row.Effects)
	s.Derived = row.Derived
	s.Traits |= row.Traits
	isReplaced := func(attr Attr) bool { return s.Attr(attr.Name) != nil }
	s.Attrs = slices.Concat(slices.DeleteFunc(row.Attrs, isReplaced), s.Attrs)
	s.Verify = append(row.Verify, s.Verify...)
	s.Format, s.DefaultDialect = cmp.Or(s.Format, row.Format), cmp.Or(s.DefaultDialect, row.DefaultDialect)
	if s.Fold == nil {
		s.Fold = row.Fold
	}
}

func orElse[T any](own, inherited []T) []T {
	if own != nil {
		return own
	}
	return inherited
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
