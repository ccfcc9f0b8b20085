package engine

import (
	"errors"
	"fmt"
	"slices"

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

// candidates lists the values that are defined before the op, the nearest first.
func (e *Engine) candidates(place protocol.Place) (values []protocol.Value, _ error) {
	const limit = 300
	s := e.moment(place.At).after
	for node := s.node(ir.ID(place.Op)); node != nil && !node.Def.Has(ir.IsolatedFromAbove); node = s.index().parents[node.ID] {
		for _, block := range slices.Concat(s.index().parents[node.ID].Regions...) {
			at := slices.Index(block.Ops, node)
			if at < 0 {
				continue
			}
			visible := slices.Clone(block.Args)
			for _, earlier := range block.Ops[:at] {
				visible = append(visible, earlier.Results...)
			}
			for _, definition := range slices.Backward(visible[max(0, len(visible)-limit+len(values)):]) {
				values = append(values, s.operand(definition.ID))
			}
		}
	}
	return values, nil
}

// firstResult takes the island's for an op that one wraps, since the op's own is not seen outside it.
func (e *Engine) firstResult(place protocol.Place) (protocol.ID, error) {
	s := e.moment(place.At).after
	node := s.node(ir.ID(place.Op))
	if node == nil || len(node.Results) == 0 {
		return 0, errors.New("drop the edge on an argument, or on an op that has a result")
	}
	if parent := s.index().parents[node.ID]; wrapped(parent) == node {
		node = parent
	}
	return protocol.ID(node.Results[0].ID), nil
}
