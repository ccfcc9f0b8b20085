package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

func init() {
	handle(protocol.Try, (*Engine).try)
	handle(protocol.Candidates, (*Engine).candidates)
	handle(protocol.FirstResult, (*Engine).firstResult)
}

func (e *Engine) try(trial protocol.Trial) (protocol.None, error) {
	return protocol.None{}, runEdit(e.timelineAt(trial.Step), trial.Edit)
}

func editName(edit project.Edit) string {
	switch edit.Kind {
	case project.SetAttr:
		return fmt.Sprintf("set %s on %s", edit.Name, edit.OpName)
	case project.RemoveAttr:
		return fmt.Sprintf("remove %s from %s", edit.Name, edit.OpName)
	case project.SetType:
		return "retype " + edit.OpName
	case project.SetOperand:
		return fmt.Sprintf("rewire operand %d of %s", edit.Index, edit.OpName)
	case project.InsertOp:
		return "insert " + edit.Name
	case project.SetText:
		return "edit the text"
	}
	return string(edit.Kind) + " " + edit.OpName
}

// runEdit adds a step, or returns why it cannot.
func runEdit(timeline *history.Timeline, edit project.Edit) error {
	if edit.Kind == project.SetText {
		return replaceText(timeline, edit)
	}
	return timeline.Edit(editName(edit), func(program *ir.Program) error {
		op := program.Find(ir.ID(edit.Op))
		if op == nil || op.Name() != edit.OpName {
			return fmt.Errorf("the %s that this edit is about is not there; remove the edit, or undo the change before it", edit.OpName)
		}
		return applyEdit(op, edit)
	})
}

// replaceText matches the ops of a new text with the old ones, which so keep their history.
func replaceText(timeline *history.Timeline, edit project.Edit) error {
	program, err := syntax.Parse(edit.Text)
	if err != nil {
		return err
	}
	before := timeline.Last().After
	step := history.NewStep(editName(edit), before, match.Renumber(before, program.Freeze()))
	step.Err = dialect.Verify(step.After.Thaw().Root())
	*timeline = history.Timeline{Steps: append(timeline.Steps, step)}
	return nil
}

func applyEdit(op *ir.Op, edit project.Edit) error {
	switch edit.Kind {
	case project.SetAttr:
		value, err := syntax.ParseAttr(edit.Text)
		if err != nil {
			return err
		}
		if strings.TrimSpace(edit.Name) == "" {
			return errors.New("an attribute needs a name")
		}
		op.SetAttr(edit.Name, value)
	case project.RemoveAttr:
		op.RemoveAttr(edit.Name)
	case project.SetType:
		t, err := syntax.ParseType(edit.Text)
		if err != nil {
			return err
		}
		if edit.Index < 0 || edit.Index >= op.NumResults() {
			return op.Errorf("has no result %d", edit.Index)
		}
		op.Result(edit.Index).SetType(t)
	case project.SetOperand:
		return rewire(op, edit.Index, ir.ID(edit.Value))
	case project.InsertOp:
		return insertAfter(op, edit.Index, edit.Name)
	case project.DeleteOp, project.BypassOp:
		return remove(op, edit.Kind == project.BypassOp)
	default:
		return fmt.Errorf("unknown kind of edit %q", edit.Kind)
	}
	return nil
}

// rewire takes any value of op's block and the blocks around it, also one that comes later: the verifier says if it may.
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
			return operands[max(0, slices.IndexFunc(operands, func(v *ir.Value) bool { return v.Type() == result.Type() }))]
		})...)
	}
	op.Erase()
	return nil
}

// candidates lists the values that are defined before the op, the nearest first.
func (e *Engine) candidates(place protocol.Place) (values []protocol.Value, _ error) {
	const limit = 300
	s := e.moment(place.At).after
	for node := s.node(ir.ID(place.Op)); node != nil && !node.Def.Has(ir.IsolatedFromAbove); node = s.index().parents[node.ID] {
		for _, block := range slices.Concat(s.index().parents[node.ID].Regions...) {
			at := slices.Index(block.Ops, node)
			if at < 0 {
				continue
			}
			visible := slices.Clone(block.Args)
			for _, earlier := range block.Ops[:at] {
				visible = append(visible, earlier.Results...)
			}
			for _, definition := range slices.Backward(visible[max(0, len(visible)-limit+len(values)):]) {
				values = append(values, s.operand(definition.ID))
			}
		}
	}
	return values, nil
}

// firstResult takes the island's for an op that one wraps, since the op's own is not seen outside it.
func (e *Engine) firstResult(place protocol.Place) (protocol.ID, error) {
	s := e.moment(place.At).after
	node := s.node(ir.ID(place.Op))
	if node == nil || len(node.Results) == 0 {
		return 0, errors.New("drop the edge on an argument, or on an op that has a result")
	}
	if parent := s.index().parents[node.ID]; wrapped(parent) == node {
		node = parent
	}
	return protocol.ID(node.Results[0].ID), nil
}
