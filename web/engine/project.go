package engine

import (
	"cmp"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) save(view protocol.Place) (_ protocol.None, err error) {
	if e.document == nil {
		refuse("no document is open")
	}
	saved := e.document.Project
	saved.Plan, saved.View = e.asked, viewOf(view)
	saved.View.At = e.anchorOf(view)
	e.addOtherRun(&saved)
	if saved.Files != nil {
		saved.Text = ""
	} else {
		saved.Text, saved.Plan.Input = cmp.Or(e.asked.Input, saved.Text), ""
	}
	e.bytes, err = saved.Encode()
	return protocol.None{}, err
}

// addOtherRun names the sets as a project does: the run in view has its own input, and the other lies beside it.
func (e *Engine) addOtherRun(saved *project.Project) {
	saved.Plan.Set = ""
	if e.asked.Other == nil {
		return
	}
	plan := *e.asked.Other
	saved.Plan.Other = &plan
	d := e.document.sets[plan.Set]
	if d != nil && d != e.document {
		plan.Set = project.Beside
		saved.Other = &project.Project{Name: d.Name, Text: d.Text, Files: d.Files, Arguments: d.Arguments}
		return
	}
	plan.Set = ""
	if saved.Files == nil && e.asked.Input != "" {
		plan.Input = cmp.Or(plan.Input, saved.Text) // which is about to give way to the edited one
	}
}

func viewOf(place protocol.Place) project.View {
	return project.View{
		Step: place.Step, Rewrite: place.Rewrite, Against: place.Against, Ours: place.Ours,
		Other: place.Other, Op: place.Op,
	}
}

func placeOf(view project.View) protocol.Place {
	at := protocol.At{Step: view.Step, Rewrite: view.Rewrite, Against: view.Against, Ours: view.Ours, Other: view.Other}
	return protocol.Place{At: at, Op: view.Op}
}

// anchorOf returns the zero anchor if no op is selected, or its step has not run.
func (e *Engine) anchorOf(place protocol.Place) match.Anchor {
	hasRun := max(place.Step, place.Against-1) < e.run().Len()
	if place.Op == 0 || !hasRun || place.Rewrite > e.step(place.Step).Rewrites {
		return match.Anchor{}
	}
	m := e.moment(place.At)
	for _, s := range []*state{m.after, m.before} {
		if op := s.Find(ir.ID(place.Op)); op != nil {
			return match.NewIndex(s.Snapshot).Anchor(op)
		}
	}
	return match.Anchor{}
}

func (e *Engine) locate(sought protocol.Sought) (protocol.ID, error) {
	m := e.moment(sought.At)
	if ops := m.inOrder(); sought.Nth > 0 && sought.Nth <= len(ops) {
		return protocol.ID(ops[sought.Nth-1].ID), nil
	}
	for _, s := range []*state{m.after, m.before} {
		if op, err := match.NewIndex(s.Snapshot).Find(sought.Anchor); err == nil {
			return protocol.ID(op.ID), nil
		}
	}
	return 0, nil
}

func (e *Engine) upgrade(old protocol.Stored) (protocol.Stored, error) {
	if e.document != nil && old.Plan.NeedsUpgrade() {
		old.Plan, _ = project.Unchain(e.document.contents, old.Plan, old.View) // an autosave has no version
	}
	if err := e.chooseModule(old.Plan.Module); err != nil {
		return old, err
	}
	plan, view := e.run().Upgrade(old.Plan, old.View)
	return protocol.Stored{Plan: plan, View: view}, nil
}
