package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/trail"
	"github.com/passlens/passlens/web/protocol"
)

// historyOf puts into words what the steps did to an op, to those that it came from, and to those that it became.
func (e *Engine) historyOf(op ir.ID) []protocol.Event {
	timeline := e.run().AtHand()
	if timeline == nil {
		return nil
	}
	aside := func(event history.Event) bool { return event.Kind == history.Derived && event.Op != op }
	own := slices.DeleteFunc(timeline.Provenance(op), aside)
	var events []protocol.Event
	for i, event := range own {
		told := e.tell(event)
		if i == 0 || events[len(events)-1].Place != told.Place {
			events = append(events, told)
			continue
		}
		last := &events[len(events)-1]
		isReplaced := event.Kind == history.Removed && own[i-1].Kind == history.Derived
		switch {
		case isReplaced && e.isReplacedByHeirs(event, own[i-1]):
			last.Mark, last.Text = protocol.Removed, replacedText
			if e.step(event.Step).Printed != nil && leaveDialect(last.Related, event.Name) {
				last.Mark, last.Text = protocol.Lowered, "lowered it to"
			}
		case last.Related == nil:
			last.Text += "; " + told.Text
			last.Related, last.RelatedStep, last.Basis = told.Related, told.RelatedStep, told.Basis
		default:
			events = append(events, told)
		}
	}
	for _, event := range e.descent(timeline, op, own) {
		at := slices.IndexFunc(events, func(other protocol.Event) bool { return other.Step == event.Step })
		if at >= 0 && events[at].Related == nil {
			event.Text = events[at].Text + "; " + event.Text
			events[at] = event
		} else {
			events = append(events, event)
		}
	}
	slices.SortStableFunc(events, func(a, b protocol.Event) int { return a.Step - b.Step })
	return events
}

func (e *Engine) isReplacedByHeirs(removed, derived history.Event) bool {
	if len(removed.Related) == 0 {
		return true
	}
	return e.step(removed.Step).Printed != nil && slices.Contains(derived.Related, removed.Related[0])
}

func leaveDialect(heirs []protocol.Ref, name string) bool {
	dialect, _, _ := strings.Cut(name, ".")
	isForeign := func(heir protocol.Ref) bool { return !strings.HasPrefix(heir.Name, dialect+".") }
	return slices.ContainsFunc(heirs, isForeign)
}

const replacedText = "replaced it by"

func (e *Engine) tell(event history.Event) protocol.Event {
	told := protocol.Event{Pass: e.step(event.Step).Name, RelatedStep: event.Step}
	told.Step, told.Op = event.Step, protocol.ID(event.Op)
	switch event.Kind {
	case history.Made:
		told.Mark, told.Text, told.RelatedStep = protocol.Added, "made "+event.Name, event.Step-1
		if event.Step == 0 {
			told.Mark, told.Text = "", "has "+event.Name
		}
	case history.Merged:
		told.Mark, told.Text, told.RelatedStep = protocol.Changed, "merged into it:", event.Step-1
	case history.Modified:
		told.Mark, told.Text = protocol.Changed, describeChange(event.Change)
	case history.Moved:
		told.Mark, told.Text = protocol.Moved, "moved it"
	case history.Derived:
		told.Mark, told.Text = protocol.Added, "derived from it:"
	case history.Removed:
		told.Mark, told.Text = protocol.Removed, "removed it"
	}
	if len(event.Related) > 0 {
		told.Related = briefly(trail.Nodes(e.step(told.RelatedStep).After, event.Related...))
	}
	if len(told.Related) == 0 {
		return told
	}
	told.Basis = basisText(event.Basis)
	switch event.Kind {
	case history.Made:
		told.Text += " from"
	case history.Removed:
		told.Text = replacedText
	}
	return told
}

// briefly names a few ops one by one, and more by their groups.
func briefly(nodes []*ir.Node) []protocol.Ref {
	const few = 2
	if len(nodes) <= few {
		return refsOf(nodes)
	}
	return ir.Map(trail.GroupsOf(nodes), refOfGroup)
}

// descent tells what became of the ops that came from one, up to the last step.
func (e *Engine) descent(timeline *history.Timeline, op ir.ID, own []history.Event) (events []protocol.Event) {
	first := slices.IndexFunc(own, func(event history.Event) bool {
		return event.Op == op && (event.Kind == history.Derived || event.Kind == history.Removed)
	})
	if first < 0 {
		return nil
	}
	t := trail.Follow(timeline, own[first].Step-1, op)
	if t == nil {
		return nil
	}
	t.Cross(timeline.Len() - 1)
	for _, turn := range t.Turns() {
		isTold := trail.Total(turn.Lost) == 1 && turn.Lost[0].First == op
		if !isTold {
			events = append(events, e.turnEvent(turn))
		}
	}
	return events
}

// counterpart returns, for an op that a state lacks, its copy in an embedded program. For such a copy it returns the
// original. Otherwise it returns 0.
func (e *Engine) counterpart(s *state, op ir.ID) ir.ID {
	for _, node := range s.index().ops {
		if node.Origin == op && s.index().embedded[node.ID] {
			return node.ID
		}
	}
	if e.run().AtHand() == nil {
		return 0
	}
	for _, event := range e.run().AtHand().Provenance(op) {
		isCopy := event.Kind == history.Made && event.Op == op && len(event.Related) > 0
		if isCopy && e.step(event.Step).After.Find(op) == nil && s.node(event.Related[0]) != nil {
			return event.Related[0]
		}
	}
	return 0
}

func describeChange(change history.Modification) string {
	var parts []string
	attrs := history.AttrChanges(change.After.ID, change.Before.Attrs, change.After.Attrs)
	for _, verb := range []string{"added", "changed", "removed"} {
		var names []string
		for _, attr := range attrs {
			if attr.Verb() == verb {
				names = append(names, attrLabel(attr.Name))
			}
		}
		if names != nil {
			parts = append(parts, verb+" "+strings.Join(names, ", "))
		}
	}
	if !slices.Equal(change.Before.Operands, change.After.Operands) {
		parts = append(parts, "changed operands")
	}
	if !slices.EqualFunc(change.Before.Results, change.After.Results, history.SameType) {
		parts = append(parts, "changed result types")
	}
	if len(parts) == 0 {
		return "changed its blocks"
	}
	return strings.Join(parts, "; ")
}
