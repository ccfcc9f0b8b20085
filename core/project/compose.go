package project

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/core/syntax"
)

// The kinds of edit that build a program, with the fields that each reads besides At. Types always follow them.
const (
	AddOp          EditKind = "add-op"          // Name, Operands, Attrs, Text of its types; after At, or Inside it
	AddFunction    EditKind = "add-function"    // Name; in the module that is or holds At
	AddArgument    EditKind = "add-argument"    // Text of its type
	SetArgument    EditKind = "set-argument"    // To, Text of its type
	RemoveArgument EditKind = "remove-argument" // To
	AddOperand     EditKind = "add-operand"     // Name of the slot; To, or Text of a number, or neither for a hole
	RemoveOperand  EditKind = "remove-operand"  // Index
	DeleteOps      EditKind = "delete-ops"      // Others
	PasteOps       EditKind = "paste"           // Text of the ops, Operands for what they use; after At, or Inside it
)

// Operand is one of a new op: a value, a new constant, or with neither a hole.
type Operand struct {
	Slot   string            `json:"slot,omitempty"`
	To     match.ValueAnchor `json:"to,omitzero"`
	Number string            `json:"number,omitempty"`
	// Value is the ID that [Pin] turns into To.
	Value uint32 `json:"value,omitempty"`
}

// Outcome is what an edit has done, by the IDs of its step.
type Outcome struct {
	// Made are the new ops, and Unsure those that may need other result types than they have.
	Made, Unsure []ir.ID
	// Op is the edit's own, and Argument the one that it has added or changed.
	Op, Argument ir.ID
}

func (e Edit) follows() bool {
	return e.Follow || slices.Contains([]EditKind{
		AddOp, AddFunction, AddArgument, SetArgument, RemoveArgument, AddOperand, RemoveOperand, DeleteOps, PasteOps,
	}, e.Kind)
}

func (e Edit) needsValue() bool {
	return e.To != match.ValueAnchor{} || e.Kind == SetOperand && e.Text == "" ||
		e.Kind == SetArgument || e.Kind == RemoveArgument
}

func (e Edit) buildingTitle(op string) string {
	switch e.Kind {
	case AddOp:
		return "add " + e.Name
	case AddFunction:
		return "add the function " + e.Name
	case AddArgument:
		return "add an argument to " + op
	case SetArgument:
		return "retype an argument of " + op
	case RemoveArgument:
		return "remove an argument of " + op
	case AddOperand:
		return "add an operand to " + op
	case RemoveOperand:
		return fmt.Sprintf("remove operand %d of %s", e.Index, op)
	case PasteOps:
		return "paste ops"
	case DeleteOps:
		if len(e.Others) > 0 {
			return fmt.Sprintf("delete %d ops", 1+len(e.Others))
		}
		return "delete " + op
	}
	return string(e.Kind) + " " + op
}

// pinOthers anchors the further ops and values of an edit. It lets go of those that have anchors which fit nothing,
// as when an unplaced edit is put on another op, or ops are pasted into another program.
func pinOthers(index *match.Index, edit Edit) (Edit, error) {
	edit.Operands = slices.Clone(edit.Operands)
	for i, operand := range edit.Operands {
		id := ir.ID(operand.Value)
		if id == 0 && operand.To.Count > 0 {
			id, _ = index.FindValue(operand.To)
		} else if id != 0 && index.Owner(id) == nil {
			return edit, errors.New("that value is not there before this step")
		}
		edit.Operands[i] = Operand{Slot: operand.Slot, Number: operand.Number}
		if id != 0 {
			edit.Operands[i].To = index.ValueAnchor(id)
		}
	}
	edit.Others = slices.DeleteFunc(slices.Clone(edit.Others), func(anchor match.Anchor) bool {
		_, err := index.Find(anchor)
		return err != nil
	})
	for _, id := range edit.Ops {
		op := index.Op(ir.ID(id))
		if op == nil {
			return edit, errors.New("one of those ops is not there before this step")
		}
		edit.Others = append(edit.Others, index.Anchor(op))
	}
	edit.Ops = nil
	return edit, nil
}

// located is an edit with the IDs that its anchors have found.
type located struct {
	Edit
	op, value        ir.ID
	operands, others []ir.ID
}

func (l *located) findOthers(index *match.Index) error {
	for _, operand := range l.Operands {
		var id ir.ID
		var err error
		if operand.To.Count > 0 {
			id, err = index.FindValue(operand.To)
		}
		if err != nil {
			return &Unplaced{Reason: "it uses a value of " + describe(operand.To.Owner) + ", and none here is surely that"}
		}
		l.operands = append(l.operands, id)
	}
	for _, anchor := range l.Others {
		op, err := index.Find(anchor)
		if err != nil {
			return unplaced(anchor, err)
		}
		l.others = append(l.others, op.ID)
	}
	return nil
}

// composer carries out a located edit on a program.
type composer struct {
	located
	*editing.Editor
	ops      map[ir.ID]*ir.Op
	values   map[ir.ID]*ir.Value
	argument *ir.Value
}

func (l located) compose(program *ir.Program) (Outcome, error) {
	c := composer{located: l, Editor: editing.New(), ops: map[ir.ID]*ir.Op{}, values: map[ir.ID]*ir.Value{}}
	for op := range program.Root().Walk() {
		c.ops[op.ID()] = op
		for _, v := range op.Results() {
			c.values[v.ID()] = v
		}
		for _, block := range editing.Blocks(op) {
			for _, v := range block.Args() {
				c.values[v.ID()] = v
			}
		}
	}
	if err := c.apply(c.ops[l.op], c.values[l.value]); err != nil {
		return Outcome{}, err
	}
	err := c.Finish(program)
	outcome := Outcome{Op: l.op, Made: ir.Map(c.Made, (*ir.Op).ID), Unsure: ir.Map(c.Unsure.Items(), (*ir.Op).ID)}
	if c.argument != nil {
		outcome.Argument = c.argument.ID()
	}
	return outcome, err
}

func (c *composer) apply(op *ir.Op, value *ir.Value) error {
	switch c.Kind {
	case SetAttr:
		return c.SetAttr(op, c.Name, c.Text)
	case RemoveAttr:
		op.RemoveAttr(c.Name)
		c.Revisit(op)
	case SetType, AddArgument, SetArgument:
		return c.applyType(op, value)
	case RemoveArgument:
		return c.RemoveArgument(value)
	case SetOperand, AddOperand:
		return c.applyOperand(op, value)
	case RemoveOperand:
		return c.RemoveOperand(op, c.Index)
	case AddFunction:
		return c.AddFunction(op, c.Name)
	case AddOp, InsertOp, PasteOps:
		return c.applyNew(op)
	case DeleteOps:
		return c.Delete(append(ir.Map(c.others, func(id ir.ID) *ir.Op { return c.ops[id] }), op))
	case BypassOp:
		return c.Bypass(op)
	default:
		return applyEdit(op, c.Edit, c.value)
	}
	return nil
}

func (c *composer) applyType(op *ir.Op, argument *ir.Value) error {
	t, err := syntax.ParseTypeFor(op, c.Text)
	switch {
	case err != nil:
	case c.Kind == AddArgument:
		c.argument, err = c.AddArgument(op, t)
	case c.Kind == SetArgument:
		c.argument = argument
		c.Retype(argument, t)
	case op.Result(c.Index) == nil:
		err = op.Errorf("has no result %d", c.Index)
	default:
		c.SetType(op.Result(c.Index), t)
	}
	return err
}

func (c *composer) applyOperand(op *ir.Op, value *ir.Value) (err error) {
	index := c.Index
	if c.Kind == AddOperand {
		index, err = c.AddOperand(op, c.Name, value)
	} else if value != nil {
		err = c.Connect(op, index, value)
	}
	if err == nil && value == nil && c.Text != "" {
		err = c.SetNumber(op, index, c.Text)
	}
	return err
}

func (c *composer) applyNew(op *ir.Op) error {
	values := ir.Map(c.operands, func(id ir.ID) *ir.Value { return c.values[id] })
	recipe := editing.Recipe{Name: c.Name, Attrs: c.Attrs, Types: c.Text}
	for i, operand := range c.Operands {
		recipe.Operands = append(recipe.Operands, editing.Operand{Slot: operand.Slot, Value: values[i], Number: operand.Number})
	}
	spot, blocks := editing.Behind(op), editing.Blocks(op)
	if c.Inside > 0 && c.Inside <= len(blocks) {
		spot = editing.Spot{Block: blocks[c.Inside-1]}
	}
	switch {
	case spot.Block == nil:
		return op.Errorf("has no block for new ops")
	case c.Kind == PasteOps:
		return c.Paste(spot, c.Text, values)
	case c.Kind == AddOp:
		_, err := c.Add(spot, recipe)
		return err
	case op.Result(c.Index) == nil:
		return op.Errorf("has no result %d for the new op to take", c.Index)
	}
	return c.Insert(op.Result(c.Index), recipe)
}
