package engine

import (
	"errors"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/web/protocol"
)

func offer(label string, op *ir.Op, edit project.Edit) protocol.Offer {
	edit.Op, edit.OpName, edit.Follow = protocol.ID(op.ID()), op.Name(), true
	return protocol.Offer{Label: label, Edit: edit}
}

// listOffers has the edits of one box that need no form: handing its values out of their block, and bypassing it.
func (e *Engine) listOffers(picked protocol.Picked) (offers []protocol.Offer, _ error) {
	const mostValues = 4
	b, handle := e.workbench(picked.Step), last(picked.Handles)
	op, values := b.op(handle), b.values(handle)
	if len(picked.Handles) != 1 || op == nil {
		return nil, nil
	}
	for _, v := range values[:min(len(values), mostValues)] {
		exit := v.Block().Last()
		if !editing.IsExit(exit) || len(editing.OpenSlots(exit)) == 0 || slices.Contains(exit.Operands(), v) {
			continue
		}
		label := "Return " + b.valueName(v.ID())
		if !exit.Is(funcs.Return) {
			label = "Give " + b.valueName(v.ID()) + " to " + exit.Name()
		}
		offers = append(offers, offer(label, exit, b.wiresTo(exit, v, 0)[0].Edit))
	}
	if _, argument := b.inside(handle); argument != nil {
		remove := project.Edit{Kind: project.RemoveArgument, Value: protocol.ID(argument.ID())}
		offers = append(offers, offer("Remove the argument", op, remove))
	} else if handle.Value == 0 && op.NumOperands() > 0 && len(values) > 0 && !editing.Drawn(op).Unused() {
		offers = append(offers, offer("Bypass", op, project.Edit{Kind: project.BypassOp}))
	}
	return offers, nil
}

func (e *Engine) listWires(wire protocol.Wire) (offers []protocol.Offer, _ error) {
	b := e.workbench(wire.Step)
	user, values := b.op(wire.To), b.values(wire.From)
	if len(values) == 0 || editing.IsHole(values[0]) {
		return nil, errors.New("an edge starts at an argument, or at an op that has a result")
	}
	if user != nil && user.NumResults() == 1 && user.Result(0).HasOneUse() && editing.IsHole(user.Result(0)) {
		use := user.Result(0).Uses()[0]
		user, wire.Operand = use.Op, use.Index+1
	}
	if user == nil {
		return nil, nil
	}
	for _, v := range values {
		for _, each := range b.wiresTo(user, v, wire.Operand) {
			if len(values) > 1 {
				each.Label = b.valueName(v.ID()) + ": " + each.Label
			}
			offers = append(offers, each)
		}
	}
	if len(offers) == 0 {
		return nil, user.Errorf("has no operand left that could take this value")
	}
	return offers, nil
}

// wiresTo lists the ways in which an op can take a value. If it has a hole for it, that is the only one.
func (b *workbench) wiresTo(user *ir.Op, v *ir.Value, chosen int) (offers []protocol.Offer) {
	const mostOperands = 12
	replace := func(i int) protocol.Offer {
		name := "operand " + strconv.Itoa(i)
		if slot := editing.SlotOf(user, i); slot != nil && slot.Arity == ir.One {
			name = slot.Name
		}
		label := "As " + name + ", in place of " + b.valueName(user.Operand(i).ID())
		return offer(label, user, project.Edit{Kind: project.SetOperand, Index: i, Value: protocol.ID(v.ID())})
	}
	if chosen > 0 && chosen <= user.NumOperands() {
		return []protocol.Offer{replace(chosen - 1)}
	}
	for i, operand := range user.Operands() {
		if slot := editing.SlotOf(user, i); editing.IsHole(operand) && (slot == nil || slot.Types.Allows(v.Type())) {
			return []protocol.Offer{replace(i)}
		}
	}
	for _, slot := range editing.OpenSlots(user) {
		label := "As one more operand"
		if len(editing.OpenSlots(user)) > 1 {
			label = "As one more of " + slot
		}
		add := project.Edit{Kind: project.AddOperand, Name: slot, Value: protocol.ID(v.ID())}
		offers = append(offers, offer(label, user, add))
	}
	for i, operand := range user.Operands()[:min(len(executor.DataOperands(user)), mostOperands)] {
		// In a loop, a value is most often meant for an argument that is still handed on unchanged.
		isIdle := user.Parent().Has(ir.Loop) && editing.IsExit(user) &&
			operand.IsArg() && operand.Block() == user.Block()
		if isIdle && operand.Type() == v.Type() {
			offers = slices.Insert(offers, 0, replace(i))
		} else if operand != v {
			offers = append(offers, replace(i))
		}
	}
	return offers
}

func (e *Engine) copyOps(picked protocol.Picked) (project.Edit, error) {
	b := e.workbench(picked.Step)
	var ops []*ir.Op
	for _, handle := range picked.Handles {
		if op := b.op(handle); op != nil && !handle.Argument {
			ops = append(ops, op)
		}
	}
	if len(ops) == 0 {
		return project.Edit{}, errors.New("select the ops to copy first")
	}
	text, outside, err := editing.Copy(ops)
	index := match.NewIndex(b.Snapshot)
	anchor := func(v *ir.Value) project.Operand { return project.Operand{To: index.ValueAnchor(v.ID())} }
	return project.Edit{Kind: project.PasteOps, Text: text, Operands: ir.Map(outside, anchor)}, err
}
