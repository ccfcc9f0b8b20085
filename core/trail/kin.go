package trail

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Kin are the ops of one moment that an op has become, or that it came from.
type Kin struct {
	Ops []ir.ID
	// Lead is the one that stands for them best.
	Lead ir.ID
	// Basis is the weakest on the way, and Leapt says that the way passed over steps.
	Basis history.Basis
	Leapt bool
}

// Turn is what a step did to the kin.
type Turn struct {
	Step int
	// Lost are those of the kin before the step that others came from or that it removed, and Gained those after it
	// that came from them. Their IDs last only in a run that is at hand.
	Lost, Gained []Group
	// Removed counts the ops of Lost that are gone, and Count the kin after the step.
	Removed, Count int
	Basis          history.Basis
}

func (k Kin) renamed(name func(ir.ID) ir.ID) Kin {
	k.Ops = slices.DeleteFunc(ir.Map(k.Ops, name), func(op ir.ID) bool { return op == 0 })
	k.Lead = name(k.Lead)
	return k
}

func setOf(nodes []*ir.Node) map[ir.ID]bool {
	set := make(map[ir.ID]bool, len(nodes))
	for _, node := range nodes {
		set[node.ID] = true
	}
	return set
}

func (k Kin) across(step *history.Step, forwards bool) (Kin, Turn) {
	if !step.Changed() {
		return k, Turn{}
	}
	if forwards {
		return k.forwards(step)
	}
	return k.backwards(step)
}

func (k Kin) forwards(step *history.Step) (Kin, Turn) {
	lineage, removed := step.Lineage(), setOf(step.Diff().Removed)
	var turn Turn
	var kept, lost, gained ir.Set[ir.ID]
	for _, op := range k.Ops {
		heirs := lineage.Heirs(op)
		gained.AddAll(heirs...)
		if removed[op] || len(heirs) > 0 {
			lost.Add(op)
		}
		if removed[op] {
			turn.Removed++
		} else {
			kept.Add(op)
		}
	}
	if lost.Len() == 0 {
		return k, turn
	}
	for _, heir := range gained.Items() {
		turn.Basis = max(turn.Basis, lineage.Origin(heir).Basis)
	}
	// An op whose value merely took the place of theirs is kin only for want of any other.
	replacement := lineage.Replacement(k.Lead)
	if kept.Len()+gained.Len() == 0 && replacement != 0 {
		gained.Add(replacement)
		turn.Basis = step.BasisOfReplacements()
	}
	kept.AddAll(gained.Items()...)
	turn.Lost = GroupsOf(Nodes(step.Before, lost.Items()...))
	turn.Gained = GroupsOf(Nodes(step.After, gained.Items()...))
	turn.Count = kept.Len()
	leads := slices.Concat([]ir.ID{k.Lead, replacement}, lineage.Heirs(k.Lead))
	return k.succeededBy(&kept, leads, turn.Basis, step.Before, step.After), turn
}

func (k Kin) backwards(step *history.Step) (Kin, Turn) {
	lineage, made := step.Lineage(), setOf(step.Made())
	turn := Turn{Count: len(k.Ops)}
	var kept, lost, gained ir.Set[ir.ID]
	for _, op := range k.Ops {
		origin := lineage.Origin(op)
		lost.AddAll(origin.From...)
		turn.Basis = max(turn.Basis, origin.Basis)
		if made[op] || len(origin.From) > 0 {
			gained.Add(op)
		}
		if !made[op] {
			kept.Add(op)
		}
	}
	if gained.Len() == 0 {
		return k, Turn{}
	}
	kept.AddAll(lost.Items()...)
	turn.Lost = GroupsOf(Nodes(step.Before, lost.Items()...))
	turn.Gained = GroupsOf(Nodes(step.After, gained.Items()...))
	turn.Removed = len(lost.Items()) - len(Nodes(step.After, lost.Items()...))
	leads := append([]ir.ID{k.Lead}, lineage.Origin(k.Lead).From...)
	return k.succeededBy(&kept, leads, turn.Basis, step.After, step.Before), turn
}

// succeededBy returns the kin of another moment. Their lead is the first of leads that is among them; or else one that
// has the old lead's name, or at least does some work.
func (k Kin) succeededBy(ops *ir.Set[ir.ID], leads []ir.ID, basis history.Basis, here, there *ir.Snapshot) Kin {
	next := Kin{Ops: ops.Items(), Basis: max(k.Basis, basis), Leapt: k.Leapt}
	if at := slices.IndexFunc(leads, ops.Has); at >= 0 {
		next.Lead = leads[at]
		return next
	}
	nodes, former := Nodes(there, next.Ops...), Nodes(here, k.Lead)
	if len(nodes) == 0 {
		return next
	}
	isNamesake := func(node *ir.Node) bool { return len(former) > 0 && node.Name() == former[0].Name() }
	at := slices.IndexFunc(nodes, isNamesake)
	if at < 0 {
		at = slices.IndexFunc(nodes, func(node *ir.Node) bool { return len(node.Operands)+len(node.Regions) > 1 })
	}
	next.Lead = nodes[max(at, 0)].ID
	return next
}
