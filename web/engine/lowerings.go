package engine

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/trail"
	"github.com/passlens/passlens/web/protocol"
)

// lowerings are known only where a moment shows a whole step against the one before it.
func (e *Engine) lowerings(at protocol.At, m *moment) []history.Lowering {
	if step := e.step(at.Step); m.diff == step.Diff() {
		return step.Lowerings()
	}
	return nil
}

// loweringGroups has a group for the lowered ops of each name.
func loweringGroups(lowerings []history.Lowering) []group {
	const fewNames = 2
	var names ir.Set[string]
	named := map[string][]history.Lowering{}
	for _, l := range lowerings {
		names.Add(l.Op.Name())
		named[l.Op.Name()] = append(named[l.Op.Name()], l)
	}
	member := func(l history.Lowering) protocol.Member {
		words := trail.Words(mainFirst(l), fewNames)
		if basis := basisText(l.Basis); basis != "" {
			words = basis + ": " + words
		}
		return protocol.Member{Ref: refOf(l.Op), New: words}
	}
	return largestFirst(ir.Map(names.Items(), func(name string) group {
		head := protocol.Group{Name: name, Mark: protocol.Replaced}
		head.Into = trail.Words(mainFirst(named[name]...), fewNames)
		if slices.ContainsFunc(named[name], func(l history.Lowering) bool { return l.LeavesDialect() }) {
			head.Mark = protocol.Lowered
		}
		return groupOf(head, named[name], member)
	}))
}

// mainFirst groups what some ops became, beginning with the name of the op that stands for the first.
func mainFirst(lowerings ...history.Lowering) []trail.Group {
	var into ir.Set[*ir.Node]
	for _, l := range lowerings {
		into.AddAll(l.Into...)
	}
	groups := trail.GroupsOf(into.Items())
	at := slices.IndexFunc(groups, func(group trail.Group) bool { return group.Name == lowerings[0].Main.Name() })
	return slices.Concat(groups[at:at+1], groups[:at], groups[at+1:])
}

// onlyRemoved leaves out the ops that were lowered, with their terminators and the bodies that their names implied.
func onlyRemoved(removed []*ir.Node, lowerings []history.Lowering) []*ir.Node {
	lowered := map[*ir.Node]bool{}
	for _, l := range lowerings {
		lowered[l.Op] = true
		for node := range l.Op.Children() {
			if l.Op.Def.Has(ir.ImplicitBody) || node.Def.Has(ir.Terminator) {
				lowered[node] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(removed), func(node *ir.Node) bool { return lowered[node] })
}
