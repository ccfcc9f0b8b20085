package engine

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
)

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
