package engine

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) try(trial protocol.Trial) (project.Edit, error) {
	timeline := e.timelineAt(trial.Step)
	edit, err := project.Pin(typedOver(timeline.Last().After, trial.TypedOver), trial.Edit)
	if err != nil {
		return edit, err
	}
	err = project.RunEdit(timeline, edit)
	if unplaced, is := errors.AsType[*project.Unplaced](err); is && unplaced.Op != 0 {
		return edit, nil // it has its op, and the user points at the value next
	}
	return edit, err
}

func (e *Engine) attrText(place protocol.AttrPlace) (string, error) {
	node := e.moment(place.At).after.node(ir.ID(place.Op))
	if node == nil || node.Attrs.Get(place.Name) == nil {
		return "", fmt.Errorf("the op has no attribute %s", place.Name)
	}
	return node.Attrs.Get(place.Name).String(), nil
}
