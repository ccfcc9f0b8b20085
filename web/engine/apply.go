package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

func (e *Engine) preview(trial protocol.Trial) (protocol.Applied, error) {
	trial.InPlace = false
	applied, err := e.apply(trial)
	if errors.Is(err, editing.ErrNeedsTypes) {
		return protocol.Applied{NeedsTypes: true}, nil
	}
	applied.Edit = project.Edit{}
	return applied, err
}

func (e *Engine) apply(trial protocol.Trial) (applied protocol.Applied, err error) {
	timeline := e.timelineAt(trial.Step)
	if trial.Edit.Op == 0 {
		e.workbench(trial.Step).aim(&trial.Edit, trial.Near)
	} else if op := timeline.Last().After.Find(ir.ID(trial.Edit.Op)); op != nil && trial.Edit.OpName == "" {
		trial.Edit.OpName = op.Name()
	}
	if applied.Edit, err = project.Pin(timeline.Last().After, trial.Edit); err != nil {
		return applied, err
	}
	outcome, err := project.ApplyEdit(timeline, applied.Edit)
	if err != nil {
		return applied, err
	}
	step := timeline.Last()
	describeOutcome(&applied, step.After, outcome)
	if step.Err != nil {
		applied.Problem = faultOf(step.Err).Message
	}
	if !trial.InPlace {
		return applied, nil
	}
	isEdit := func(entry project.Entry) bool { return entry.Pass == "" }
	renumbers := !slices.ContainsFunc(e.run().Entries(), isEdit)
	text, ids, err := project.AsInput(step.After, applied.Edit, outcome, renumbers)
	applied.Input, applied.Moved = text, map[protocol.ID]protocol.ID{}
	for old, id := range ids {
		applied.Moved[protocol.ID(old)] = protocol.ID(id)
	}
	if old := e.run().Text(e.run().Plan); hasComment(old) && !hasComment(text) {
		applied.Note = "The input was printed anew, without its comments. Undo brings them back. " + applied.Note
	}
	e.pictures = scene.Builder{} // it remembers places by IDs, which the new text gives to other ops
	return applied, err
}

// hasComment leaves out those that the printer puts after the label of a block.
func hasComment(text string) bool {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "//") && !strings.HasPrefix(strings.TrimSpace(line), "^") {
			return true
		}
	}
	return false
}

func describeOutcome(applied *protocol.Applied, after *ir.Snapshot, outcome project.Outcome) {
	applied.Made = ir.Map(outcome.Made, func(id ir.ID) protocol.ID { return protocol.ID(id) })
	if len(outcome.Made) > 0 {
		if made := after.Find(outcome.Made[len(outcome.Made)-1]); made != nil {
			applied.Types = ir.Map(made.Results, func(d ir.Definition) string { return d.Type.String() })
		}
	}
	if op := after.Find(outcome.Op); op != nil {
		applied.Op = protocol.ID(op.ID)
		isIt := func(d ir.Definition) bool { return d.ID == outcome.Argument }
		applied.Argument = 1 + slices.IndexFunc(arguments(op), isIt)
	}
	if len(outcome.Unsure) == 0 {
		return
	}
	if op := after.Find(outcome.Unsure[0]); op != nil {
		applied.Note = fmt.Sprintf("An operand of %s has another type now. Its result cannot be inferred, "+
			"and is still %s; change that in the inspector if it is wrong.", op.Name(), op.Results[0].Type)
	}
}
