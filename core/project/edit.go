package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/syntax"
)

// Pin gives an edit that names its op and its value by their IDs in a snapshot the anchors that find them from now on.
// An edit that has an anchor already is moved to the op or the value that it names.
func Pin(snapshot *ir.Snapshot, edit Edit) (Edit, error) {
	index := match.NewIndex(snapshot)
	if edit.Kind == SetText {
		return pinText(index, edit.Text)
	}
	op := index.Op(ir.ID(edit.Op))
	if op == nil || op.Name() != edit.OpName {
		return edit, fmt.Errorf("that %s is not there before this step", cmp.Or(edit.OpName, "op"))
	}
	edit.At = index.Anchor(op)
	if edit.Value != 0 && (edit.Kind == SetOperand || edit.follows()) {
		if index.Owner(ir.ID(edit.Value)) == nil {
			return edit, errors.New("that value is not there before this step")
		}
		edit.To = index.ValueAnchor(ir.ID(edit.Value))
	}
	edit.Op, edit.OpName, edit.Value = 0, "", 0
	return pinOthers(index, edit)
}

// Unplaced is why an edit was left out: its op, or its value, cannot be told for sure.
type Unplaced struct {
	Reason string
	// Op is the edit's op if only its value is in doubt.
	Op ir.ID
}

func (u *Unplaced) Error() string { return u.Reason }

func unplaced(anchor match.Anchor, cause error) *Unplaced {
	if anchor.Clues == "" {
		return &Unplaced{Reason: "version 1 saved only a number for its " + anchor.Name + ", which proves no op now"}
	}
	return &Unplaced{Reason: fmt.Sprintf("it was made on %s, and %v", describe(anchor), cause)}
}

func describe(anchor match.Anchor) string {
	if anchor.Symbols == "" {
		return "a " + anchor.Name
	}
	return "a " + anchor.Name + " in " + anchor.Symbols
}

// RunEdit adds a step, or returns why it cannot. That may be an [*Unplaced].
func RunEdit(timeline *history.Timeline, edit Edit) error {
	_, err := ApplyEdit(timeline, edit)
	return err
}

// ApplyEdit is RunEdit, and tells what the edit has done.
func ApplyEdit(timeline *history.Timeline, edit Edit) (outcome Outcome, err error) {
	index := match.NewIndex(timeline.Last().After)
	if edit.Kind == SetText {
		return outcome, runText(timeline, index, edit)
	}
	op, err := index.Find(edit.At)
	if err != nil {
		return outcome, unplaced(edit.At, err)
	}
	found := located{Edit: edit, op: op.ID}
	if err := found.findOthers(index); err != nil {
		return outcome, err
	}
	if edit.needsValue() {
		found.value, err = index.FindValue(edit.To)
	}
	if err != nil {
		return outcome, &Unplaced{Reason: "no value here is surely the one that it gave to the operand", Op: op.ID}
	}
	err = timeline.Edit(edit.title(), func(program *ir.Program) (refusal error) {
		if !edit.follows() {
			return applyEdit(program.Find(op.ID), edit, found.value)
		}
		outcome, refusal = found.compose(program)
		return refusal
	})
	return outcome, err
}

// applyEdit is for the edits that change only what they name, as all did in version 1.
func applyEdit(op *ir.Op, edit Edit, value ir.ID) error {
	switch edit.Kind {
	case SetAttr:
		value, err := syntax.ParseAttrFor(op, edit.Name, edit.Text)
		if err != nil {
			return err
		}
		if strings.TrimSpace(edit.Name) == "" {
			return errors.New("an attribute needs a name")
		}
		op.SetAttr(edit.Name, value)
	case RemoveAttr:
		op.RemoveAttr(edit.Name)
	case SetType:
		t, err := syntax.ParseTypeFor(op, edit.Text)
		if err != nil {
			return err
		}
		if edit.Index < 0 || edit.Index >= op.NumResults() {
			return op.Errorf("has no result %d", edit.Index)
		}
		op.Result(edit.Index).SetType(t)
	case SetOperand:
		return rewire(op, edit.Index, value)
	case InsertOp:
		return insertAfter(op, edit.Index, edit.Name)
	case DeleteOp, BypassOp:
		return remove(op, edit.Kind == BypassOp)
	default:
		return fmt.Errorf("unknown kind of edit %q", edit.Kind)
	}
	return nil
}

// rewire takes any value of op's block and the blocks around it, also one that comes later. The verifier judges.
func rewire(op *ir.Op, index int, id ir.ID) error {
	if index < 0 || index >= op.NumOperands() {
		return op.Errorf("has no operand %d", index)
	}
	for at := op; at.Block() != nil; at = at.Parent() {
		values := slices.Clone(at.Block().Args())
		for other := range at.Block().Ops() {
			values = append(values, other.Results()...)
		}
		if found := slices.IndexFunc(values, func(v *ir.Value) bool { return v.ID() == id }); found >= 0 {
			op.SetOperand(index, values[found])
			return nil
		}
	}
	return op.Errorf("cannot use that value, which is defined in another region")
}

// insertAfter puts a new op between a result and its users. Each operand that the op's table requires is that result.
func insertAfter(op *ir.Op, index int, name string) error {
	if index < 0 || index >= op.NumResults() {
		return op.Errorf("has no result %d for the new op to take", index)
	}
	if !strings.Contains(name, ".") {
		return fmt.Errorf("%q is not of the form dialect.name", name)
	}
	result := op.Result(index)
	operands := slices.Repeat(ir.Values(result), max(1, len(ir.Lookup(name).Operands)))
	inserted := ir.After(op).Op(name, operands, ir.Types(result.Type()))
	result.ReplaceUsesExcept(inserted.Result(0), inserted)
	return nil
}

// remove erases an op. With bypass, the users of each result get an operand in its place: the first of the same type,
// or else the first.
func remove(op *ir.Op, bypass bool) error {
	operands := op.Operands()
	switch {
	case op.Parent() == nil:
		return op.Errorf("holds the whole program")
	case op.Unused():
	case !bypass:
		return op.Errorf("still has users; bypass it, or rewire them first")
	case len(operands) == 0:
		return op.Errorf("has no operand to give to its users")
	case slices.ContainsFunc(operands, func(v *ir.Value) bool { return v.Def() == op }):
		return op.Errorf("uses its own result")
	default:
		op.ReplaceUses(ir.Map(op.Results(), func(result *ir.Value) *ir.Value {
			alike := slices.IndexFunc(operands, func(v *ir.Value) bool { return v.Type() == result.Type() })
			return operands[max(0, alike)]
		})...)
	}
	op.Erase()
	return nil
}
