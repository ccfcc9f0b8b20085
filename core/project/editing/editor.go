// Package editing changes a program as the graph editor does. It puts ops where their operands are visible, infers
// types and lets them follow a change, and keeps a half-built program valid: an operand that is not connected yet
// is a hole, which is a ub.poison of the type that the operand needs.
package editing

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/ir"
)

// Editor makes one edit, which ends with Finish. After an error the program is to be thrown away.
type Editor struct {
	// Made are the ops that the user asked for.
	Made []*ir.Op
	// Unsure are the ops whose operands have other types now, and whose results could not be inferred.
	Unsure ir.Set[*ir.Op]

	waiting []*ir.Op
	// retyped has the ops of which an operand has another type now.
	retyped map[*ir.Op]bool
	helpers []*ir.Op
}

// New returns an editor that has done nothing yet.
func New() *Editor { return &Editor{retyped: map[*ir.Op]bool{}} }

// Finish lets the types follow, and drops the holes that have been filled.
func (e *Editor) Finish(program *ir.Program) error {
	const maxVisits = 8 // a type can go round a loop or a recursion for ever
	visits := map[*ir.Op]int{}
	for len(e.waiting) > 0 {
		op := e.waiting[0]
		e.waiting = e.waiting[1:]
		if visits[op]++; !op.Erased() && visits[op] <= maxVisits {
			e.follow(op)
		}
	}
	for _, op := range program.Root().Find(ub.Poison) {
		if op.Unused() && IsHole(op.Result(0)) {
			op.Erase()
		}
	}
	isForeign := func(op *ir.Op) bool { return !op.Erased() && op.Dialect() != program.Trailer.Notation }
	if program.Trailer != nil && program.Trailer.Notation != "" &&
		slices.ContainsFunc(slices.Concat(e.Made, e.helpers), isForeign) {
		return errors.New("this program's notation has only its own ops, and needs each operand connected")
	}
	return nil
}

// Touch is for an op whose operands or attributes have changed.
func (e *Editor) Touch(op *ir.Op) {
	e.retyped[op] = true
	e.waiting = append(e.waiting, op)
}

// Retype gives a value another type, which its users follow.
func (e *Editor) Retype(v *ir.Value, t *ir.Type) {
	if t == nil || v.Type() == t {
		return
	}
	old := v.Type()
	v.SetType(t)
	for _, user := range v.Users() {
		e.Touch(user)
		convertConstants(user, old, t)
	}
	if v.IsArg() && v.Block().IsEntry() {
		e.declareArguments(v.Block().Parent())
	}
}

// IsHole reports whether a value stands for an operand that is not connected.
func IsHole(v *ir.Value) bool { return v.Def().Is(ub.Poison) && v.Def().HasAttr(ub.Unconnected) }

// newOp makes an op that has no location and no origin, since it comes from no other.
func newOp(name string, operands []*ir.Value, results []*ir.Type, attrs ...ir.NamedAttr) *ir.Op {
	return ir.NewOp(ir.State{Def: ir.Lookup(name), Operands: operands, Types: results, Attrs: ir.MakeAttrs(attrs...)})
}

// hole makes one at the start of the function around a block, from where it reaches any op.
func (e *Editor) hole(block *ir.Block, t *ir.Type) *ir.Value {
	op := newOp(ub.Poison, nil, ir.Types(t), ir.Named(ub.Unconnected, ir.Unit))
	entryAround(block).Prepend(op)
	e.helpers = append(e.helpers, op)
	return op.Result(0)
}

func entryAround(block *ir.Block) *ir.Block {
	for !block.Parent().Has(ir.IsolatedFromAbove) && block.Parent().Block() != nil {
		block = block.Parent().Block()
	}
	return block.Region().Entry()
}

// disconnect gives each user of a value a hole in its place.
func (e *Editor) disconnect(v *ir.Value) {
	if v.Type() == executor.ControlType {
		executor.DropControlUses(v)
	}
	for _, use := range v.Uses() {
		use.Set(e.hole(use.Op.Block(), v.Type()))
	}
}

// Drawn returns what the graph draws as one box: the island that only wraps an op, or else the op.
func Drawn(op *ir.Op) *ir.Op {
	if executor.Wrapped(op.Parent()) == op {
		return op.Parent()
	}
	return op
}

// Delete removes ops, and leaves holes where their results were used. A terminator stays with its block.
func (e *Editor) Delete(ops []*ir.Op) error {
	ops = outermost(ops)
	if len(ops) == 0 {
		return errors.New("a module, and the op that ends a block, cannot be deleted; remove its operands instead")
	}
	for _, op := range slices.Backward(ops) {
		for _, result := range op.Results() {
			e.disconnect(result)
		}
		operands := op.Operands()
		op.Erase()
		dropUnusedConstants(operands...)
	}
	return nil
}

// Bypass removes an op, and gives the users of each result the first operand of the same type, or else the first.
func (e *Editor) Bypass(op *ir.Op) error {
	operands := op.Operands()
	if len(operands) == 0 || op.NumResults() == 0 || slices.Contains(op.Users(), op) {
		return op.Errorf("has no operand to give to its users")
	}
	drawn := Drawn(op)
	if drawn != op && (drawn.NumOperands() > 0 || !executor.Control(drawn).Unused()) {
		drawn = op // the island stays for its control edges
	}
	for i, result := range op.Results() {
		alike := slices.IndexFunc(operands, func(v *ir.Value) bool { return v.Type() == result.Type() })
		for _, use := range drawn.Result(i).Uses() {
			if err := e.Connect(use.Op, use.Index, operands[max(0, alike)]); err != nil {
				return err
			}
		}
	}
	drawn.Erase()
	dropUnusedConstants(operands...)
	return nil
}

// SetType is Retype for a result whose type the user gives. A constant takes its value along if it can.
func (e *Editor) SetType(result *ir.Value, t *ir.Type) {
	op := result.Def()
	if op.Has(ir.ConstantLike) {
		convert(op, t)
	}
	if yields(op) && result.Index() < len(resultsOf(op)) {
		e.declareResult(op, result.Index(), t)
	}
	e.Retype(result, t)
}

// dropUnusedConstants removes those that were drawn as chips on an op, and go with it.
func dropUnusedConstants(values ...*ir.Value) {
	for _, v := range values {
		if def := v.Def(); def.Has(ir.ConstantLike) && !def.Erased() && def.Unused() {
			def.Erase()
		}
	}
}

// outermost returns the ops that none of the others holds, in the order of the text, less terminators and the root.
func outermost(ops []*ir.Op) (kept []*ir.Op) {
	var chosen ir.Set[*ir.Op]
	for _, op := range ops {
		if op.Parent() != nil && !op.Has(ir.Terminator) {
			chosen.Add(Drawn(op))
		}
	}
	for op := range ops[0].Program().Root().Walk() {
		if chosen.Has(op) && (len(kept) == 0 || !kept[len(kept)-1].Contains(op)) {
			kept = append(kept, op)
		}
	}
	return kept
}
