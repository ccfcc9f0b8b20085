package project

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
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
	takesNumber := e.Follow && e.Text != ""
	return e.To != match.ValueAnchor{} || e.Kind == SetOperand && !takesNumber ||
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
			owner := describe(operand.To.Owner)
			return &Unplaced{Reason: "it uses a value of " + owner + ", and none here is surely that"}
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
