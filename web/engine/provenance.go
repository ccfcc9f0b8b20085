package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
)

const (
	derivedText  = "derived from it:"
	removedText  = "removed it"
	replacedText = "replaced it by"
)

// historyOf puts an op's provenance into words.
func (e *Engine) historyOf(op ir.ID) []protocol.Event {
	if e.run().AtHand() == nil {
		return nil
	}
	aside := func(event history.Event) bool { return event.Kind == history.Derived && event.Op != op }
	events := ir.Map(slices.DeleteFunc(e.run().AtHand().Provenance(op), aside), func(event history.Event) protocol.Event {
		step := e.step(event.Step)
		told := protocol.Event{Place: protocol.Place{At: protocol.At{Step: event.Step}, Op: protocol.ID(event.Op)}, Pass: step.Name}
		told.RelatedStep = event.Step
		switch event.Kind {
		case history.Made:
			told.Mark, told.Text, told.RelatedStep = protocol.Added, "made "+event.Name, event.Step-1
			if event.Step == 0 {
				told.Mark, told.Text = "", "has "+event.Name
			}
		case history.Modified:
			told.Mark, told.Text = protocol.Changed, describeChange(event.Change)
		case history.Moved:
			told.Mark, told.Text = protocol.Moved, "moved it"
		case history.Derived:
			told.Mark, told.Text = protocol.Added, derivedText
		case history.Removed:
			told.Mark, told.Text = protocol.Removed, removedText
		}
		if len(event.Related) > 0 {
			told.Related = ir.Map(findAll(e.step(told.RelatedStep).After, event.Related...), refOf)
		}
		if len(told.Related) > 0 && event.Kind == history.Made {
			told.Text += " from"
		} else if len(told.Related) > 0 && event.Kind == history.Removed {
			told.Text = replacedText
		}
		return told
	})
	for i := len(events) - 1; i > 0; i-- {
		if events[i].Place == events[i-1].Place && events[i].Text == removedText && events[i-1].Text == derivedText {
			events[i-1].Mark, events[i-1].Text = protocol.Removed, replacedText
			events = slices.Delete(events, i, i+1)
		} else if events[i].Place == events[i-1].Place && events[i-1].Related == nil {
			events[i-1].Text += "; " + events[i].Text
			events[i-1].Related, events[i-1].RelatedStep = events[i].Related, events[i].RelatedStep
			events = slices.Delete(events, i, i+1)
		}
	}
	return events
}

// findAll returns the ops of a snapshot, and of the programs embedded in it, that have some IDs.
func findAll(snapshot *ir.Snapshot, ids ...ir.ID) (found []*ir.Node) {
	var wanted ir.Set[ir.ID]
	var roots ir.Set[*ir.Node]
	wanted.AddAll(ids...)
	roots.Add(snapshot.Root)
	for i := 0; i < roots.Len(); i++ {
		for node := range roots.Items()[i].Walk() {
			if wanted.Has(node.ID) {
				found = append(found, node)
			}
			if len(found) == wanted.Len() {
				return found
			}
			for _, attr := range node.Attrs {
				if module := snapshot.Embedded(attr.Value); module != nil {
					roots.Add(module)
				}
			}
		}
	}
	return found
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

// addSetters notes the step that set each attribute. Finding the rewrite takes a replay, and so waits for
// [protocol.FindSetter], unless the place is inside a pass.
func (e *Engine) addSetters(rows []protocol.Attr, place protocol.Place) {
	if e.run().AtHand() == nil {
		return
	}
	last := place.Step
	if place.Rewrite > 0 {
		last-- // of this step, only the rewrites so far count
	}
	setters := map[ir.ID]func(string) (int, ir.ID){}
	for i, row := range rows {
		at, on := protocol.At{Step: place.Step}, ir.ID(place.Op)
		if place.Rewrite > 0 {
			at.Rewrite, on = e.detailsOf(e.step(place.Step)).Setter(on, row.Name, place.Rewrite)
			at.Rewrite++
		}
		if at.Rewrite == 0 {
			if setters[on] == nil {
				setters[on] = e.run().AtHand().Setters(on, last)
			}
			at.Step, on = setters[on](row.Name)
		}
		if at.Step > 0 && row.Mark != protocol.Removed {
			setAt := protocol.Place{At: at, Op: protocol.ID(on)}
			rows[i].SetBy = &protocol.Event{Place: setAt, Pass: e.step(at.Step).Name}
		}
	}
}

func (e *Engine) findSetter(attr protocol.AttrPlace) (protocol.Place, error) {
	step := e.step(attr.Step)
	if attr.Rewrite > 0 {
		return attr.Place, nil
	}
	index, on := e.detailsOf(step).Setter(ir.ID(attr.Op), attr.Name, step.Rewrites)
	if index < 0 {
		return attr.Place, nil
	}
	return protocol.Place{At: protocol.At{Step: attr.Step, Rewrite: index + 1}, Op: protocol.ID(on)}, nil
}
