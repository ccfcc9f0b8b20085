package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/web/protocol"
)

// basics are the dialects that a program is likely to need next, in that order.
const basics = "arith math scf func memref tensor index linalg affine cf"

// dialectsInUse returns them by their number of ops. One that has nothing but functions counts as using arith.
func (b *workbench) dialectsInUse() []string {
	counts := map[string]int{}
	for _, op := range b.ops {
		isScaffolding := op.Dialect() == "builtin" || op.Dialect() == "func" || op.Dialect() == "tf_executor"
		if !isScaffolding && (op.NumResults() != 1 || !editing.IsHole(op.Result(0))) {
			counts[op.Dialect()]++
		}
	}
	if len(counts) == 0 {
		return []string{"arith"}
	}
	byCount := func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) }
	return slices.SortedFunc(maps.Keys(counts), byCount)
}

func (e *Engine) listOps(picked protocol.Picked) ([]protocol.PaletteOp, error) {
	b := e.workbench(picked.Step)
	inUse := b.dialectsInUse()
	order := slices.Concat(inUse, strings.Fields(basics))
	values := slices.Concat(ir.Map(picked.Handles, b.values)...)
	var ops []protocol.PaletteOp
	ranks := map[string]int{}
	for _, def := range ir.KnownOps() {
		if def.Name == funcs.Func || def.Name == ir.ModuleName {
			continue
		}
		spec, rank := opspec.OfDef(def), slices.Index(order, def.Dialect)
		if rank < 0 {
			rank = len(order)
		}
		ranks[def.Name] = 2 * rank
		takes := func(slot opspec.Slot) bool { return slot.Types.Allows(values[0].Type()) }
		if len(values) > 0 && !slices.ContainsFunc(spec.Operands, takes) {
			ranks[def.Name]++
		}
		ops = append(ops, protocol.PaletteOp{Name: def.Name, Signature: signature(spec), InUse: rank < len(inUse)})
	}
	slices.SortStableFunc(ops, func(x, y protocol.PaletteOp) int { return ranks[x.Name] - ranks[y.Name] })
	return ops, nil
}

// signature is like `(lhs, rhs) {predicate} → result`.
func signature(spec *opspec.Op) string {
	list := func(slots []opspec.Slot) string {
		spell := func(slot opspec.Slot) string { return slot.Name + [...]string{"", "?", "…"}[slot.Arity] }
		return strings.Join(ir.Map(slots, spell), ", ")
	}
	text := "(" + list(spec.Operands) + ")"
	var required []string
	for _, attr := range spec.Attrs {
		if attr.Required && !attr.Filled {
			required = append(required, attr.Name)
		}
	}
	if len(required) > 0 {
		text += " {" + strings.Join(required, ", ") + "}"
	}
	if len(spec.Results) > 0 {
		text += " → " + list(spec.Results)
	}
	if len(spec.Regions) > 0 && spec.Traits&ir.ImplicitBody == 0 {
		text += ", with " + [...]string{"a region", "regions"}[min(1, len(spec.Regions)-1)]
	}
	return text
}

func (e *Engine) describeOp(sketch protocol.Sketch) (protocol.OpForm, error) {
	b := e.workbench(sketch.Step)
	form := protocol.OpForm{Name: cmp.Or(sketch.Name, editing.ConstantFor(b.dialectsInUse()...))}
	spec, spot := opspec.Find(form.Name), b.spot(last(sketch.Handles))
	if spec == nil || spot.Block == nil {
		refuse("%s cannot be added here", form.Name)
	}
	values := visible(spot)
	picked := slices.Concat(ir.Map(sketch.Handles, b.values)...)
	for _, v := range picked {
		if !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	form.Values, form.Where, form.HasResults = b.describe(values), where(spot), len(spec.Results) > 0
	form.HasRegions = len(spec.Regions) > 0
	if spec.Traits&ir.ConstantLike != 0 && form.HasResults {
		form.Type = likelyType(spec.Results[0], slices.Concat(picked, values)).String()
	}
	for _, slot := range spec.Operands {
		field := protocol.SlotField{Name: slot.Name, Required: slot.Arity == ir.One, Many: slot.Arity == ir.Variadic}
		if slot.Types != nil {
			field.Wants = slot.Types.String()
		}
		for _, v := range values {
			if slot.Types.Allows(v.Type()) || strings.HasSuffix(v.Type().Elem().Name(), "ref") {
				field.Fitting = append(field.Fitting, protocol.ID(v.ID()))
			}
		}
		picked = slices.DeleteFunc(picked, func(v *ir.Value) bool {
			takes := slices.Contains(field.Fitting, protocol.ID(v.ID())) && (field.Many || len(field.Chosen) == 0)
			if takes {
				field.Chosen = append(field.Chosen, protocol.ID(v.ID()))
			}
			return takes
		})
		form.Slots = append(form.Slots, field)
	}
	for _, attr := range spec.Attrs {
		form.Attrs = append(form.Attrs, b.attrField(attr))
	}
	return form, nil
}

func where(spot editing.Spot) string {
	owner := spot.Block.Parent()
	name := owner.Name()
	if symbol := ir.SymbolName(owner); symbol != "" {
		name = "@" + symbol
	}
	if slots, i := opspec.Of(owner).Regions, spot.Block.Region().Index(); len(slots) > 1 && i < len(slots) {
		name = "the " + strings.TrimSuffix(slots[i].Name, "Region") + " region of " + name
	}
	return "in " + name
}

// likelyType is that of the nearest value that a constant could be like. It only fills a field that the user sees.
func likelyType(result opspec.Slot, near []*ir.Value) *ir.Type {
	var types []*ir.Type
	for _, v := range near {
		if t := v.Type(); t.IsTensor() && t.Elem().HasValues() {
			types = append(types, t.WithShape())
		} else if t.HasValues() {
			types = append(types, t)
		}
	}
	types = append(types, ir.F32, ir.Tensor(ir.F32), ir.Index, ir.I1)
	return types[max(0, slices.IndexFunc(types, result.Types.Allows))]
}

func (b *workbench) attrField(attr opspec.Attr) protocol.AttrField {
	field := protocol.AttrField{Name: attr.Name, Wants: attr.Describe(), Required: attr.Required && !attr.Filled}
	switch enum := cmp.Or(attr.Enum, opspec.EnumNamed(attr.Kind)); {
	case enum != nil:
		field.Words = enum.Words()
	case attr.Kind == "bool":
		field.Words = []string{"false", "true"}
	case attr.Kind == "unit" || attr.Kind == "flag":
		field.Words = []string{"unit"}
	case attr.Kind == "symbol":
		for op := range b.root.Body().Ops() {
			if name := ir.SymbolName(op); name != "" {
				field.Words = append(field.Words, ir.Symbol(name).String())
			}
		}
	}
	return field
}
