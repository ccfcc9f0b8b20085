package project

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// Version 1 named ops and values by their IDs. Those of the input follow from its [numbering]. Those that a
// pass gave depend on how many that release used up, so today's mean nothing. Three things prove such an op:
//
//   - the record of that release's run, for an example with its own pipeline;
//   - that an edit made it, where the count is known up to that edit;
//   - that the steps have made just one op of its name.
//
// Any other edit keeps only its op's name, and is unplaced until the user points at the op.

// NeedsUpgrade says whether a plan has edits as version 1 stored them.
func (p Plan) NeedsUpgrade() bool { return slices.ContainsFunc(p.Entries, needsUpgrade) }

func needsUpgrade(entry Entry) bool {
	edit := entry.Edit
	return entry.Pass == "" && edit.Kind != "" && edit.Base == nil && edit.At == match.Anchor{}
}

// Upgrade anchors the edits of version 1, and the op that it had selected, by running the entries on the input. That is
// nil if it does not parse.
func Upgrade(input *ir.Program, entries []Entry, view View) ([]Entry, View) {
	entries = slices.Clone(entries)
	if input != nil {
		view = newUpgrade(input).follow(entries, view)
	}
	for i, entry := range entries {
		if needsUpgrade(entry) {
			entries[i].Edit = unproved(entry.Edit)
		}
	}
	return entries, view
}

func unproved(edit Edit) Edit {
	if edit.Kind == SetText {
		edit.Base = &Base{}
	} else {
		edit.At = match.Anchor{Name: cmp.Or(edit.OpName, "op")}
	}
	edit.Op, edit.OpName, edit.Value = 0, "", 0
	return edit
}

type upgrade struct {
	run *Run
	// record is nil unless the input is an example. plain has run its first passes without the edits between them.
	record []recordedStep
	plain  *Run
	// recorded is the last of those passes that changed anything, and old its IR, once that is read.
	recorded recordedStep
	old      *oldProgram
	// counted says that the IDs that version 1 had used up so far are known.
	counted     bool
	ops, values ledger
}

// ledger follows the IDs of ops, or those of values, through the steps as far as they are counted.
type ledger struct {
	last func(*ir.Snapshot) ir.ID
	// input has today's ID for each of the input's in version 1.
	input   []ir.ID
	spans   []span
	oldLast ir.ID
}

// span is the IDs that one step used up. Each field is the last ID before it: in version 1, today, and for a pass also
// in the record and in the plain run.
type span struct {
	old, now, recorded, plain ir.ID
	isPass                    bool
}

func newUpgrade(input *ir.Program) *upgrade {
	u := &upgrade{run: Start(input), counted: true}
	first := u.run.Last().After
	u.record, u.plain = recordOf(first), &Run{Timeline: u.run.Branch(1)}
	order := numberingOf(first)
	u.ops = ledger{last: (*ir.Snapshot).MaxOpID, input: order.ops, oldLast: ir.ID(len(order.ops) - 1)}
	u.values = ledger{last: (*ir.Snapshot).MaxValueID, input: order.values, oldLast: ir.ID(len(order.values) - 1)}
	return u
}

func (u *upgrade) follow(entries []Entry, view View) View {
	for i := 0; ; i++ {
		isViewed := view.Op != 0 && view.Rewrite == 0 && (i == view.Step || i == view.Step-1)
		if isViewed { // also the step before, since the selected op may be one that the step removed
			view = u.anchorSelection(view)
		}
		isWanted := slices.ContainsFunc(entries[i:], needsUpgrade) || view.Op != 0 && i < view.Step
		if !isWanted || !u.run.CanGoOn(entries) {
			return view
		}
		if needsUpgrade(entries[i]) {
			entries[i].Edit = u.anchor(entries[i].Edit)
		}
		u.add(entries[i])
	}
}

func (u *upgrade) anchorSelection(view View) View {
	index := match.NewIndex(u.run.Last().After)
	if op := index.Op(u.op(ir.ID(view.Op))); op != nil {
		view.At = index.Anchor(op)
	}
	return view
}

func (u *upgrade) anchor(edit Edit) Edit {
	now := u.run.Last().After
	today := edit
	if edit.Kind != SetText {
		today.Op, today.Value = uint32(u.namedOp(ir.ID(edit.Op), edit.OpName)), uint32(u.value(ir.ID(edit.Value)))
	}
	pinned, err := Pin(now, today)
	if err != nil && today.Value != 0 {
		today.Value = 0 // the op may still be proved
		pinned, err = Pin(now, today)
	}
	if err != nil {
		return unproved(edit)
	}
	return pinned
}

// add runs an entry, and keeps count of the IDs that it used up in version 1.
func (u *upgrade) add(entry Entry) {
	u.run.Add(entry)
	step := u.run.Last()
	switch {
	case !u.counted || entry.Off:
	case entry.Pass == "":
		usesIDs := entry.Edit.Kind == InsertOp || entry.Edit.Kind == SetText
		u.counted = !usesIDs || u.run.Unplaced[u.run.Count()-1] == nil
		u.ops.addEdit(step)
		u.values.addEdit(step)
	case u.plain.Count() < len(u.record) && u.record[u.plain.Count()].Pass == entry.Pass:
		u.addRecorded(entry, step)
	default:
		u.counted = false
	}
}

// addRecorded trusts the record for a pass whose count the edits before it have not changed.
func (u *upgrade) addRecorded(entry Entry, step *history.Step) {
	count := u.plain.Count()
	previous := recordedStep{LastOp: u.plain.Steps[0].After.MaxOpID(), LastValue: u.plain.Steps[0].After.MaxValueID()}
	if count > 0 {
		previous = u.record[count-1]
	}
	u.plain.Add(entry)
	plain, recorded := u.plain.Last(), u.record[count]
	if u.ops.used(plain) != u.ops.used(step) || u.values.used(plain) != u.values.used(step) {
		u.plain.Keep(count)
		u.counted = false
		return
	}
	u.ops.addPass(step, plain, previous.LastOp, recorded.LastOp)
	u.values.addPass(step, plain, previous.LastValue, recorded.LastValue)
	if recorded.Text != "" {
		u.recorded, u.old = recorded, nil
	}
}

func (l *ledger) used(step *history.Step) ir.ID { return l.last(step.After) - l.last(step.Before) }

func (l *ledger) addEdit(step *history.Step) {
	l.spans = append(l.spans, span{old: l.oldLast, now: l.last(step.Before)})
	l.oldLast += l.used(step)
}

func (l *ledger) addPass(step, plain *history.Step, recordedBefore, recordedAfter ir.ID) {
	l.spans = append(l.spans, span{l.oldLast, l.last(step.Before), recordedBefore, l.last(plain.Before), true})
	l.oldLast += recordedAfter - recordedBefore
}

// today returns what an ID of version 1 is now, or 0. toPlain leads from an ID of the record to one of the plain run.
func (l *ledger) today(old ir.ID, toPlain func(recorded ir.ID) ir.ID) ir.ID {
	if old == 0 || old > l.oldLast {
		return 0
	}
	if int(old) < len(l.input) {
		return l.input[old]
	}
	var from span
	for _, s := range l.spans {
		if s.old < old {
			from = s
		}
	}
	if !from.isPass {
		return old - from.old + from.now
	}
	plain := toPlain(old - from.old + from.recorded)
	for _, s := range slices.Backward(l.spans) {
		if s.isPass && s.plain < plain {
			return plain - s.plain + s.now
		}
	}
	return plain
}

func (u *upgrade) oldProgram() *oldProgram {
	if u.old == nil {
		u.old = u.recorded.read(u.run.Steps[0].After.Source())
	}
	return u.old
}

func (u *upgrade) op(id ir.ID) ir.ID {
	return u.ops.today(id, func(recorded ir.ID) ir.ID {
		old := u.oldProgram()
		if old == nil || old.ops[recorded] == 0 {
			return 0
		}
		found, err := match.NewIndex(u.plain.Last().After).Find(old.Anchor(old.Op(old.ops[recorded])))
		if err != nil {
			return 0
		}
		return found.ID
	})
}

func (u *upgrade) value(id ir.ID) ir.ID {
	return u.values.today(id, func(recorded ir.ID) ir.ID {
		old := u.oldProgram()
		if old == nil || old.values[recorded] == 0 {
			return 0
		}
		found, _ := match.NewIndex(u.plain.Last().After).FindValue(old.ValueAnchor(old.values[recorded]))
		return found
	})
}

// namedOp is op, or for an ID past those that are counted, the only op of the name that any step has made.
func (u *upgrade) namedOp(id ir.ID, name string) ir.ID {
	if id <= u.ops.oldLast || u.counted {
		return u.op(id)
	}
	var made []ir.ID
	for _, step := range u.run.Steps {
		for _, op := range step.Diff().Added {
			if op.Name() == name {
				made = append(made, op.ID)
			}
		}
	}
	if len(made) != 1 {
		return 0
	}
	return made[0]
}
