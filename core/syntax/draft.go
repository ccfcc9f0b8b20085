package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Draft is an op as far as it has been read. A custom form fills it in, either by the names of its spec, or by
// appending to the lists directly.
type Draft struct {
	Def      *ir.OpDef
	Operands []Ref
	// OperandTypes has an entry for each operand; nil stands for a type that the text does not give.
	OperandTypes []*ir.Type
	Types        []*ir.Type
	Attrs        ir.Attrs
	Successors   []*ir.Block
	Regions      []*ir.Region
	// NamedResults is the number of results that the text names in front of the op.
	NamedResults int

	start   int
	wrapped *ir.Op
	form    *form
	// bound says which slots the operands belong to, in the order of the text, and typed what types slots were given.
	bound []boundRun
	typed []typedRun
	// For an unknown form: its users may give its results their types, and its regions see no values from outside.
	open, isolated bool
	// inRegion says that one of its regions is being read, so that a fault is no sign of another syntax.
	inRegion bool
}

type boundRun struct{ slot, start, end int }

type typedRun struct {
	run
	types []*ir.Type
}

// Set sets an attribute.
func (d *Draft) Set(name string, value *ir.Attr) { d.Attrs = d.Attrs.With(name, value) }

// SetAll sets several attributes.
func (d *Draft) SetAll(attrs ir.Attrs) {
	if len(d.Attrs) == 0 {
		d.Attrs = attrs
	} else if len(attrs) > 0 {
		d.Attrs = ir.MakeAttrs(slices.Concat(d.Attrs, attrs)...)
	}
}

// AddOperands appends operands that all have one type.
func (d *Draft) AddOperands(t *ir.Type, refs ...Ref) {
	d.Operands = append(d.Operands, refs...)
	for range refs {
		d.OperandTypes = append(d.OperandTypes, t)
	}
}

// SetOneType gives every operand the type t, and the op this many results of it.
func (d *Draft) SetOneType(t *ir.Type, results int) {
	d.OperandTypes, d.Types = slices.Repeat(ir.Types(t), len(d.Operands)), slices.Repeat(ir.Types(t), results)
}

func (d *Draft) runNamed(name string) run {
	r, found := runNamed(d.form.spec, name)
	if !found {
		panic("the spec of " + d.Def.Name + " has nothing called " + name)
	}
	return r
}

// Bind adds operands to the slot of a name.
func (d *Draft) Bind(name string, refs ...Ref) { d.bind(d.runNamed(name).index, refs...) }

func (d *Draft) bind(slot int, refs ...Ref) {
	d.bound = append(d.bound, boundRun{slot, len(d.Operands), len(d.Operands) + len(refs)})
	d.Operands = append(d.Operands, refs...)
}

// SetTypes gives types to the operands or results of a name.
func (d *Draft) SetTypes(name string, types ...*ir.Type) { d.setTypes(d.runNamed(name), types...) }

func (d *Draft) setTypes(r run, types ...*ir.Type) { d.typed = append(d.typed, typedRun{r, types}) }

// TypesOf returns the types that the operands or results of a name were given so far.
func (d *Draft) TypesOf(name string) []*ir.Type {
	types, _ := d.typesOf(d.runNamed(name))
	return types
}

func (d *Draft) typesOf(r run) (types []*ir.Type, given bool) {
	for _, entry := range d.typed {
		if entry.run == r {
			types, given = append(types, entry.types...), true
		}
	}
	return types, given
}

// Count returns how many operands of a name were read so far.
func (d *Draft) Count(name string) int {
	count, _ := d.count(d.runNamed(name))
	return count
}

// count returns how many operands a slot has, if they have been read.
func (d *Draft) count(r run) (count int, known bool) {
	for _, b := range d.bound {
		if !r.isResult && b.slot == r.index {
			count, known = count+b.end-b.start, true
		}
	}
	return count, known
}

// TypedOperands reads `%a, %b : i32, f32` or nothing.
func (p *Parser) TypedOperands(d *Draft) (refs []Ref, types []*ir.Type) {
	refs = p.Operands()
	if len(refs) == 0 {
		return nil, nil
	}
	p.Expect(":")
	types = p.Types()
	if len(types) != len(refs) {
		p.Reject(d, "has %d operands, but %d types for them", len(refs), len(types))
	}
	return refs, types
}

// OnlyType returns the type that all of op's operands and results have, or nil.
func OnlyType(op *ir.Op) *ir.Type {
	if types := slices.Compact(append(op.OperandTypes(), op.ResultTypes()...)); len(types) == 1 {
		return types[0]
	}
	return nil
}
