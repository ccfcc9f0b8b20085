package history

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// lineage holds what a step's snapshots cannot tell: what replaced an op, and the origins of ops that it made and erased.
type lineage struct {
	lastOld     ir.ID
	replacement map[ir.ID]ir.ID
	origin      map[ir.ID]ir.ID
}

func newLineage(before *ir.Snapshot) lineage {
	return lineage{before.MaxOpID(), map[ir.ID]ir.ID{}, map[ir.ID]ir.ID{}}
}

func (l lineage) notice(event ir.Event) {
	switch op := event.Op; {
	case event.Kind == ir.Replaced && len(event.With) > 0 && event.With[0].Def() != nil && event.With[0].Def() != op:
		l.replacement[op.ID()] = event.With[0].Def().ID()
	case event.Kind == ir.Erased && op.ID() > l.lastOld:
		l.origin[op.ID()] = op.Origin()
	}
}

// originOf passes over the ops that lived only during the step.
func (l lineage) originOf(node *ir.Node) ir.ID {
	origin := node.Origin
	for earlier, passing := l.origin[origin]; passing; earlier, passing = l.origin[origin] {
		origin = earlier
	}
	return origin
}

// replacementOf returns the last op of the chain that replaced one, or 0.
func (l lineage) replacementOf(op ir.ID) (last ir.ID) {
	for range len(l.replacement) {
		next := l.replacement[op]
		if next == 0 {
			break
		}
		op, last = next, next
	}
	if _, erased := l.origin[last]; erased {
		return 0
	}
	return last
}

// EventKind says what a step did to an op.
type EventKind uint8

// Derived means that other ops were cloned or made from it, and Merged that others went into it.
const (
	Made EventKind = iota
	Modified
	Moved
	Derived
	Removed
	Merged
)

// Event is one entry of an op's history.
type Event struct {
	Step int
	Kind EventKind
	// Op is the op whose history was asked for, or one that it was made from.
	Op   ir.ID
	Name string
	// Related is, for Made and Merged, the ops that it was made from; for Derived, those made from it; for Removed, what
	// replaced it. Basis says how they are known.
	Related []ir.ID
	Basis   Basis
	// Change is set for Modified.
	Change Modification
}

// Provenance returns what the steps did to an op, oldest first. It begins with the ops that it was made from.
func (t *Timeline) Provenance(op ir.ID) []Event { return t.provenance(op, len(t.Steps)) }

func (t *Timeline) provenance(op ir.ID, end int) (events []Event) {
	name := ""
	add := func(step int, kind EventKind, related ...ir.ID) *Event {
		related = slices.DeleteFunc(slices.Clone(related), func(id ir.ID) bool { return id == 0 })
		events = append(events, Event{Step: step, Kind: kind, Op: op, Name: name, Related: related})
		return &events[len(events)-1]
	}
	isOp := func(node *ir.Node) bool { return node.ID == op }
	if node := t.Steps[0].After.Find(op); node != nil {
		name = node.Name()
		add(0, Made)
	}
	for i, step := range t.Steps[:end] {
		diff, made := step.Diff(), step.Made()
		at := slices.IndexFunc(made, isOp)
		if at < 0 && name == "" && step.Printed != nil && step.Before.Find(op) == nil {
			continue // working out a dump's lineage takes time
		}
		origin := step.Lineage().Origin(op)
		if at >= 0 {
			if name = made[at].Name(); len(origin.From) > 0 {
				events = t.provenance(origin.From[0], i)
			}
			add(i, Made, origin.From...).Basis = origin.Basis
		} else if len(origin.From) > 0 {
			add(i, Merged, origin.From...).Basis = origin.Basis
		}
		if at := slices.IndexFunc(diff.Modified, func(m Modification) bool { return isOp(m.After) }); at >= 0 {
			add(i, Modified).Change = diff.Modified[at]
		}
		if slices.ContainsFunc(diff.Moved, isOp) {
			add(i, Moved)
		}
		if heirs := step.Lineage().Heirs(op); len(heirs) > 0 {
			derived := add(i, Derived, heirs...)
			for _, heir := range heirs {
				derived.Basis = max(derived.Basis, step.Lineage().Origin(heir).Basis)
			}
		}
		if slices.ContainsFunc(diff.Removed, isOp) {
			add(i, Removed, step.Lineage().replacements[op]).Basis = step.BasisOfReplacements()
			break
		}
	}
	return events
}

// Made returns the ops that the step added, with those of the programs that it embedded in their attributes.
func (s *Step) Made() []*ir.Node {
	made := slices.Clip(s.Diff().Added)
	for _, node := range made {
		for _, attr := range node.Attrs {
			if module := s.After.Embedded(attr.Value); module != nil && s.Before.Embedded(attr.Value) == nil {
				made = slices.AppendSeq(made, module.Walk())
			}
		}
	}
	return made
}

// Setters returns a function that tells which step, at or before one, gave an attribute of an op its value, and the op
// that it was set on: op itself, or one that it was made from. The step is 0 for a value that came with the input.
func (t *Timeline) Setters(op ir.ID, at int) func(attr string) (step int, on ir.ID) {
	events := slices.DeleteFunc(t.provenance(op, at+1), func(event Event) bool { return event.Kind != Made && event.Kind != Modified })
	for i, event := range events {
		if event.Kind == Made && len(event.Related) > 0 {
			s := t.Steps[event.Step]
			made := s.Made()
			events[i].Change = Modification{s.Before.Find(event.Related[0]), made[slices.IndexFunc(made, func(node *ir.Node) bool { return node.ID == event.Op })]}
		}
	}
	return func(attr string) (int, ir.ID) {
		for _, event := range slices.Backward(events) {
			if change := event.Change; change.Before == nil || change.Before.Attrs.Get(attr) != change.After.Attrs.Get(attr) {
				return event.Step, event.Op
			}
		}
		return 0, op
	}
}

// Setter returns the index of the last of the first count rewrites that gave an attribute of an op its value, and the op
// that it was set on: op itself, or one that it was made from. The index is -1 if that op had the value before the step.
func (d *Details) Setter(op ir.ID, attr string, count int) (index int, on ir.ID) {
	sets := func(change AttrChange) bool { return change.Op == op && change.Name == attr }
	for i, r := range slices.Backward(d.Rewrites[:count]) {
		for !slices.ContainsFunc(r.Attrs, sets) && slices.Contains(r.Made, op) {
			op = d.origins[op]
		}
		if slices.ContainsFunc(r.Attrs, sets) {
			return i, op
		}
	}
	return -1, op
}
