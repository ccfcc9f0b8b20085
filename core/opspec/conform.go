package opspec

import (
	"slices"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/ir"
)

// Conforms returns what is wrong with one op by its spec, as an error on it, or nil.
func Conforms(symbols Symbols, op *ir.Op) error {
	if !op.Def().Known {
		return nil
	}
	spec := Of(op)
	if err := HasParts(op); err != nil {
		return err
	}
	if err := spec.checkTypes(op); err != nil {
		return err
	}
	if err := spec.checkTraits(op); err != nil {
		return err
	}
	for _, check := range spec.Verify {
		if err := check(symbols, op); err != nil {
			return err
		}
	}
	if check := spec.dialect.Verify; check != nil {
		if err := check(symbols, op); err != nil {
			return err
		}
	}
	return spec.checkPassed(op)
}

// HasParts checks that op has the numbers of operands, results, regions and successors, and the attributes, of its spec.
func HasParts(op *ir.Op) error {
	if err := Of(op).CheckCounts(op); err != nil {
		return err
	}
	return Of(op).checkAttrs(op)
}

func (s *Op) checkPassed(op *ir.Op) error {
	if s.Passes == nil {
		return nil
	}
	for i, successor := range op.Successors() {
		start, end := s.Passes.Range(op, i)
		if end < start || end > op.NumOperands() {
			return op.Errorf("has too few operands for its successors")
		}
		passed, wanted := op.OperandTypes()[start:end], ir.TypesOf(successor.Args())
		if err := SameTypes(op, "operands", passed, "the block's arguments", wanted); err != nil {
			return err
		}
	}
	return nil
}

// Stranger returns an error if op's dialect is known in full and has no such op.
func Stranger(op *ir.Op) error {
	if op.Def().Known || op.Def().Misfit || !DialectOf(op).Complete {
		return nil
	}
	var names []string
	for _, def := range ir.KnownOpsOf(op.Dialect()) {
		names = append(names, def.Name[len(def.Dialect)+1:])
	}
	short := op.Name()[min(len(op.Dialect())+1, len(op.Name())):]
	return op.Errorf("is not in the %s dialect as Passlens knows it%s", op.Dialect(), spelling.Suggest(short, names))
}

// CheckCounts checks the numbers of op's operands, results, regions and successors.
func (s *Op) CheckCounts(op *ir.Op) error {
	if err := countOf(s.Operands).Check(op, "operands", op.NumOperands()); err != nil {
		return err
	}
	if err := countOf(s.Results).Check(op, "results", op.NumResults()); err != nil {
		return err
	}
	if err := countOf(s.Regions).Check(op, "regions", len(op.Regions())); err != nil {
		return err
	}
	if err := countOf(s.Successors).Check(op, "successors", len(op.Successors())); err != nil {
		return err
	}
	if op.Has(ir.ResultSegments) {
		if err := checkSegments(op, ir.ResultSegmentsAttr, s.Results, op.NumResults()); err != nil {
			return err
		}
	}
	if op.Has(ir.OperandSegments) {
		return checkSegments(op, ir.OperandSegmentsAttr, s.Operands, op.NumOperands())
	}
	return nil
}

func checkSegments(op *ir.Op, name string, slots []Slot, have int) error {
	sizes := op.Attr(name)
	if sizes.Kind() != ir.DenseArrayAttr || sizes.Len() != len(slots) {
		return op.Errorf("needs the attribute '%s', an array<i32> of %d sizes", name, len(slots))
	}
	total := 0
	for i, slot := range slots {
		size := int(sizes.IntAt(i))
		if err := countOf(slots[i:i+1]).Check(op, "values as '"+slot.Name+"'", size); err != nil {
			return err
		}
		total += size
	}
	if total != have {
		return op.Errorf("has %d values, but '%s' adds up to %d", have, name, total)
	}
	return nil
}

// CheckFacts checks op's attributes, and the types of its operands and results.
func (s *Op) CheckFacts(op *ir.Op) error {
	if err := s.checkAttrs(op); err != nil {
		return err
	}
	return s.checkTypes(op)
}

func (s *Op) checkAttrs(op *ir.Op) error {
	for i := range s.Attrs {
		attr := &s.Attrs[i]
		switch value := op.Attr(attr.Name); {
		case value == nil && attr.Required:
			return op.Errorf("needs the attribute '%s'", attr.Name)
		case value != nil && !attr.Allows(value):
			return op.Errorf("needs %s as '%s'", attr.Describe(), attr.Name)
		}
	}
	return nil
}

func (s *Op) checkTypes(op *ir.Op) error {
	for k := range s.Operands {
		for i, end := op.OperandRun(k); i < end; i++ {
			if err := s.checkType(op, &s.Operands[k], "operand", op.Operand(i).Type()); err != nil {
				return err
			}
		}
	}
	for k := range s.Results {
		for i, end := op.ResultRun(k); i < end; i++ {
			if err := s.checkType(op, &s.Results[k], "result", op.Result(i).Type()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Op) checkType(op *ir.Op, slot *Slot, role string, t *ir.Type) error {
	if t == ir.Unknown {
		return nil
	}
	if slot.Types != nil && !slot.Types.allows(t, s.plainElem(t)) {
		return op.Errorf("needs %s as its %s '%s', not %s", slot.Types, role, slot.Name, t)
	}
	if slot.Tie == nil {
		return nil
	}
	if source := TypeNamed(op, slot.Tie.To); source != nil && source != ir.Unknown && slot.Tie.Via(source) != t {
		want := slot.Tie.Via(source)
		return op.Errorf("needs %s as its %s '%s' to go with '%s', not %s", want, role, slot.Name, slot.Tie.To, t)
	}
	return nil
}

func (s *Op) plainElem(t *ir.Type) *ir.Type {
	elem := t.Elem()
	if s.dialect.Plain != nil && elem.Kind() == ir.DialectKind {
		return s.dialect.Plain(elem)
	}
	return elem
}

// The traits that ask for one element type, and those that ask for one shape.
const (
	oneElement = ir.SameElements | ir.SameType | ir.SameTypeResolveRef | ir.CompatibleTypes
	oneShape   = ir.SameShape | ir.SameType | ir.SameTypeResolveRef | ir.CompatibleTypes
)

func (s *Op) checkTraits(op *ir.Op) error {
	if !op.Has(oneElement|oneShape|ir.SameOperandElements|ir.Broadcastable) || op.NumOperands() == 0 {
		return nil
	}
	var buffer [8]*ir.Type
	types := buffer[:0]
	for i := range op.NumOperands() {
		types = append(types, op.Operand(i).Type())
	}
	for _, result := range op.Results() {
		types = append(types, result.Type())
	}
	if slices.Contains(types, ir.Unknown) {
		return nil
	}
	first := types[0]
	for i, t := range types {
		sharesElements := op.Has(oneElement) || op.Has(ir.SameOperandElements) && i < op.NumOperands()
		switch {
		case t == first:
		case sharesElements && !s.sameElements(op, first, t):
			return op.Errorf("needs one element type, but has %s and %s", first, t)
		case op.Has(oneShape) && !ir.CompatibleShapes(first, t):
			return op.Errorf("needs one shape for its operands and results, but has %s and %s", first, t)
		}
	}
	if op.Has(ir.Broadcastable) {
		return checkBroadcast(op, types[:op.NumOperands()], types[op.NumOperands():])
	}
	return nil
}

func (s *Op) sameElements(op *ir.Op, a, b *ir.Type) bool {
	x, y := s.plainElem(a), s.plainElem(b)
	if op.Has(ir.CompatibleTypes) && (x.Kind() == ir.QuantKind || y.Kind() == ir.QuantKind) {
		return x.Kind() == y.Kind()
	}
	return x == y
}

func checkBroadcast(op *ir.Op, operands, results []*ir.Type) error {
	var shape []int64
	for _, t := range operands {
		if !t.HasRank() {
			continue
		}
		joined, fits := ir.BroadcastShapes(shape, t.Shape())
		if !fits {
			return op.Errorf("has operands whose shapes do not broadcast: %s", ir.JoinTypes(operands))
		}
		shape = joined
	}
	for _, t := range results {
		if t.HasRank() && !endsWith(t.Shape(), shape) {
			return op.Errorf("gives %s, but its operands broadcast to %s", t, t.WithShape(shape...))
		}
	}
	return nil
}

// endsWith reports whether the last dimensions of a shape may be these.
func endsWith(shape, last []int64) bool {
	fits := func(a, b int64) bool { return a == b || a == ir.Dynamic || b == ir.Dynamic }
	return len(shape) >= len(last) && slices.EqualFunc(shape[len(shape)-len(last):], last, fits)
}
