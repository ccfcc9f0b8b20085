package syntax

import (
	"cmp"
	"errors"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// settle puts what was read by name into the lists, and works out the types that the text leaves out.
func (f *form) settle(p *Parser, d *Draft) {
	if types, given := d.typesOf(wholeList); given {
		d.OperandTypes = types
	}
	if types, given := d.typesOf(run{all, ir.Variadic, true}); given {
		d.Types = append(ir.Types(), types...)
	}
	if len(d.bound) > 0 && d.bound[0].slot == all && d.OperandTypes == nil {
		f.bindEach(p, d)
	}
	if len(d.bound) > 0 && d.bound[0].slot != all || len(d.Operands) == 0 && d.Def.Has(ir.OperandSegments) {
		f.settleOperands(p, d)
	}
	if d.Types == nil {
		f.settleResults(p, d)
	}
}

// bindEach deals the operands of one list out to their slots, of which at most one is of open length.
func (f *form) bindEach(p *Parser, d *Draft) {
	d.bound = d.bound[:0]
	start := 0
	for i, slot := range f.spec.Operands {
		size := 1
		if slot.Arity != ir.One {
			size = max(0, len(d.Operands)-len(f.spec.Operands)+1)
		}
		d.bound = append(d.bound, boundRun{i, start, start + size})
		start += size
	}
	if start != len(d.Operands) {
		p.Reject(d, "needs %d operands, but has %d", start, len(d.Operands))
	}
}

func (f *form) settleResults(p *Parser, d *Draft) {
	for i, slot := range f.spec.Results {
		types, given := d.typesOf(run{i, slot.Arity, true})
		isOpen := !given && (slot.Arity != ir.One || f.typeOf(d, slot.Name) == nil)
		if isOpen && f.spec.Infer != nil && f.infer(p, d) {
			return
		}
		if !given && slot.Arity == ir.One {
			types = ir.Types(f.impliedType(p, d, slot))
		}
		d.Types = append(d.Types, types...)
	}
}

// infer asks the spec for the types of all results, and reports whether it knew them.
func (f *form) infer(p *Parser, d *Draft) bool {
	if len(d.OperandTypes) != len(d.Operands) || slices.Contains(d.OperandTypes, nil) {
		return false
	}
	operands := ir.Map(d.OperandTypes, (&ir.Region{}).AddBlock().AddArg)
	unknown := slices.Repeat(ir.Types(ir.Unknown), len(f.spec.Results))
	op := ir.NewOp(ir.State{Def: d.Def, Operands: operands, Types: unknown, Attrs: d.Attrs})
	var misfit *ir.Error
	if errors.As(f.spec.CheckFacts(op), &misfit) {
		p.failAt(d.start, "%s", misfit.Message)
	}
	types := f.spec.Infer(op, noFacts{})
	if len(types) == 0 || slices.Contains(types, nil) {
		return false
	}
	d.Types = types
	return true
}

type noFacts struct{}

func (noFacts) Constant(*ir.Value) *ir.Attr { return nil }
func (noFacts) AsShape(*ir.Value) *ir.Type  { return nil }

func (f *form) settleOperands(p *Parser, d *Draft) {
	bySlot := func(a, b boundRun) int { return cmp.Compare(a.slot, b.slot) }
	if !slices.IsSortedFunc(d.bound, bySlot) {
		slices.SortStableFunc(d.bound, bySlot)
		var ordered []Ref
		for _, b := range d.bound {
			ordered = append(ordered, d.Operands[b.start:b.end]...)
		}
		d.Operands = ordered
	}
	sizes := make([]int, len(f.spec.Operands))
	for _, b := range d.bound {
		sizes[b.slot] += b.end - b.start
	}
	if d.Def.Has(ir.OperandSegments) {
		d.Set(ir.OperandSegmentsAttr, ir.Segments(sizes...))
	}
	if d.OperandTypes != nil {
		return
	}
	for i, slot := range f.spec.Operands {
		types, given := d.typesOf(run{i, slot.Arity, false})
		if !given && sizes[i] > 0 {
			types = slices.Repeat(ir.Types(f.impliedType(p, d, slot)), sizes[i])
		}
		if len(types) != sizes[i] {
			p.Reject(d, "has %d operands as '%s', but %d types for them", sizes[i], slot.Name, len(types))
		}
		d.OperandTypes = append(d.OperandTypes, types...)
	}
}

// impliedType returns the type of a slot that the text gives none.
func (f *form) impliedType(p *Parser, d *Draft, slot opspec.Slot) *ir.Type {
	t := f.typeOf(d, slot.Name)
	if t == nil {
		p.Reject(d, "needs a type for '%s'", slot.Name)
	}
	return t
}

// typeOf returns the type of a slot or an attribute as the text gives or implies it, or nil.
func (f *form) typeOf(d *Draft, name string) *ir.Type {
	if t := f.givenType(d, name); t != nil {
		return t
	}
	if slot := f.slotNamed(name); slot != nil && slot.Tie != nil {
		if source := f.typeOf(d, slot.Tie.To); source != nil {
			return slot.Tie.Via(source)
		}
	}
	if fixed := f.fixedTypes[name]; fixed != nil {
		return fixed
	}
	// A tie between equal types also works backwards.
	for _, slot := range slices.Concat(f.spec.Operands, f.spec.Results) {
		if tie := slot.Tie; tie != nil && tie.Same && tie.To == name && len(d.TypesOf(slot.Name)) > 0 {
			return d.TypesOf(slot.Name)[0]
		}
	}
	return nil
}

func (f *form) slotNamed(name string) *opspec.Slot {
	switch r, found := runNamed(f.spec, name); {
	case !found:
		return nil
	case r.isResult:
		return &f.spec.Results[r.index]
	default:
		return &f.spec.Operands[r.index]
	}
}

// givenType returns the type that the text gives to a slot or an attribute, or to all of them at once.
func (f *form) givenType(d *Draft, name string) *ir.Type {
	r, isSlot := runNamed(f.spec, name)
	if !isSlot {
		return d.Attrs.Get(name).Type()
	}
	if types, _ := d.typesOf(r); len(types) > 0 {
		return types[0]
	}
	slots := f.spec.Operands
	if r.isResult {
		slots = f.spec.Results
	}
	isOpen := func(slot opspec.Slot) bool { return slot.Arity != ir.One }
	whole, _ := d.typesOf(run{all, ir.Variadic, r.isResult})
	if r.index < len(whole) && !slices.ContainsFunc(slots[:r.index+1], isOpen) {
		return whole[r.index]
	}
	if slots[r.index].Tie == nil && d.Def.Has(ir.SameType|ir.CompatibleTypes) {
		for _, entry := range d.typed {
			if len(entry.types) > 0 {
				return entry.types[0]
			}
		}
	}
	return nil
}
