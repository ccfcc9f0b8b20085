package ui

import (
	"cmp"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// whyNotState stays as the selection moves from op to op.
type whyNotState struct {
	open bool
	// about is the pass that the user has chosen, if any.
	about string
}

func (a *App) toggleWhyNot() { a.why = whyNotState{open: !a.why.open} }

// ownPass is the pass that the step in view ran, or "".
func (a *App) ownPass() string {
	_, known := a.pass(a.step().Name)
	return choose(known && !a.showsDump(), a.step().Name, "")
}

// questioned is the chosen pass, or else the step's own, or else the next in the timeline.
func (a *App) questioned() string {
	for _, step := range a.timeline.Steps[min(a.view.Step, len(a.timeline.Steps)):] {
		if _, known := a.pass(step.Name); known {
			return cmp.Or(a.why.about, step.Name)
		}
	}
	return a.why.about
}

// editsBeforePass says that an edit is meant to remove the cause for which the step's own pass failed, or declined the op.
func (a *App) editsBeforePass() bool {
	if a.view.Op == 0 || a.ownPass() == "" || a.inspectedOp().Mark == protocol.Added {
		return false
	}
	return a.step().Fault != nil || a.why.open && a.questioned() == a.ownPass() && len(a.whyNotAnswer().value.Declines) > 0
}

func (a *App) whyNotAnswer() *query[protocol.Answer] {
	return fetch(a, protocol.WhyNot, protocol.Question{Place: a.view, Pass: a.questioned()})
}

// whyNot shows the checks of a pass that looked at the selected op.
func (a *App) whyNot() g.Node {
	about := a.questioned()
	picker := h.Select(h.Aria("label", "Pass to ask"), a.on("input", func(event Event) { a.why.about = event.Value }),
		g.If(about == "", h.Option(h.Value(""), g.Text("Choose a pass"))),
		g.Map(a.catalog.Passes, func(p protocol.Pass) g.Node {
			return h.Option(h.Value(p.Name), g.If(p.Name == about, h.Selected()), g.Text(p.Name+choose(p.Name == a.ownPass(), " (this step)", "")))
		}))
	if about == "" {
		return section("Why not?", nil, picker)
	}
	q := a.whyNotAnswer()
	answer := q.value
	if !q.fresh {
		return section("Why not?", nil, picker, hint("Asking the pass…"))
	}
	planned := slices.ContainsFunc(a.timeline.Steps[a.view.Step:], func(step protocol.Step) bool { return step.Name == about })
	return section("Why not?", nil, picker, g.If(answer.Basis != "", hint(answer.Basis)),
		problem(q.fault), problem(answer.Fault),
		g.Map(answer.Rewrites, func(name string) g.Node {
			return div("row applies", div("row-head", span("attr", name)), h.P(g.Text("applies to this op")))
		}),
		g.Map(answer.Declines, func(d protocol.Decline) g.Node {
			return div("row decline", div("row-head", span("attr", d.Check)), h.P(g.Text(d.Reason)))
		}),
		g.If(len(answer.Rewrites)+len(answer.Declines) == 0 && q.fault == nil,
			hint("The pass "+choose(answer.Fault == nil, "says", "failed, and said")+" nothing of this op.")),
		g.If(len(answer.Rewrites) > 0 && !planned, h.P(a.button("link", func() { a.insert(project.Entry{Pass: about}) }, g.Text("Run this pass here")))))
}
