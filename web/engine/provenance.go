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
	if e.steps() == nil {
		return nil
	}
	aside := func(event history.Event) bool { return event.Kind == history.Derived && event.Op != op }
	events := ir.Map(slices.DeleteFunc(e.steps().Provenance(op), aside), func(event history.Event) protocol.Event {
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
		for _, id := range event.Related[:min(len(event.Related), maxEnds)] {
			if node := e.step(told.RelatedStep).After.Find(id); node != nil {
				told.Related = append(told.Related, refOf(node))
			}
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

// addSetters notes the step that set each attribute. Finding the rewrite takes a replay, and waits for [protocol.FindSetter].
func (e *Engine) addSetters(rows []protocol.Attr, place protocol.Place) {
	if e.steps() == nil {
		return
	}
	setter := e.steps().Setters(ir.ID(place.Op), place.Step)
	for i, row := range rows {
		if step, on := setter(row.Name); step > 0 && row.Mark != protocol.Removed {
			rows[i].SetBy = &protocol.Event{Place: protocol.Place{At: protocol.At{Step: step}, Op: protocol.ID(on)}, Pass: e.step(step).Name}
		}
	}
}

func init() { handle(protocol.FindSetter, (*Engine).findSetter) }

func (e *Engine) findSetter(attr protocol.AttrPlace) (protocol.Place, error) {
	attr.Rewrite = 1 + e.detailsOf(e.step(attr.Step)).Setter(ir.ID(attr.Op), attr.Name)
	return attr.Place, nil
}
