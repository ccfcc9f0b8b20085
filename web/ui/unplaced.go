package ui

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// try has the engine anchor an edit after a step. It drops one that was made before the last one showed.
func (a *App) try(step int, edit project.Edit, refused func(*protocol.Fault), taken func(project.Edit)) {
	if a.tryingIn == a.generation {
		return
	}
	a.tryingIn = a.generation
	trial := protocol.Trial{Step: step, Edit: edit}
	if edit.Kind == project.SetText {
		trial.TypedOver = a.entryBefore(step).Draft.Base
	}
	exchange(a, protocol.Try, trial, nil, func(r result[project.Edit]) {
		a.tryingIn = 0
		if r.fault != nil {
			refused(r.fault)
		} else {
			taken(r.value)
		}
	})
}

func unplacedProblem(step protocol.Step) g.Node {
	return problem(&protocol.Fault{Message: "“" + step.Name + "” is left out: " + step.Unplaced.Message + "."})
}

// unplacedBanner lets the user say where the edit in view belongs.
func (a *App) unplacedBanner() g.Node {
	step := a.step()
	if step.Entry < 0 || step.Entry >= len(a.plan.Entries) {
		return nil
	}
	return div("banner card unplaced", unplacedProblem(step), a.placing(step, a.plan.Entries[step.Entry]))
}

func (a *App) placing(step protocol.Step, entry project.Entry) g.Node {
	edit := entry.Edit
	place := func() {
		a.try(step.Entry, edit, func(fault *protocol.Fault) { a.warn(fault.Message) }, func(placed project.Edit) {
			if step.Entry < len(a.plan.Entries) && a.plan.Entries[step.Entry].Equal(entry) {
				a.change(func(plan *project.Plan) { plan.Entries[step.Entry].Edit = placed })
			}
		})
	}
	switch op := a.inspectedOp(); {
	case edit.Kind == project.SetText:
		const effect = "This step becomes the text that you typed, without what has changed before it since"
		return a.button("button small", place, h.Title(effect), g.Text("Use my text as it is"))
	case step.Unplaced.Op != 0:
		choice := func(fields map[string]string) {
			value, _ := strconv.Atoi(fields["value"])
			edit.Op, edit.OpName, edit.Value = step.Unplaced.Op, edit.At.Name, protocol.ID(value)
			place()
		}
		user := protocol.Place{At: a.view.At, Op: step.Unplaced.Op}
		return a.form("actions", choice, a.valueChoice("Value", user, 0), submitButton("Use this value"))
	case op.Op == a.view.Op && a.canEdit(op):
		edit.Op, edit.OpName = op.Op, op.Name
		return a.button("button small primary", place, g.Text("Put it on the selected "+op.Name))
	}
	return span("muted", "Select the op that it is for.")
}
