// Package whynot is the section of the inspector that asks a pass why it leaves an op alone.
package whynot

import (
	"cmp"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

const title = "Why not?"

// Panel stays as the selection moves from op to op.
type Panel struct {
	s    *session.Session
	open bool
	// about is the pass that the user has chosen, if any.
	about string
}

// New returns the panel, closed.
func New(s *session.Session) *Panel {
	p := &Panel{s: s}
	s.Watch(func(event session.Event) {
		if event == session.Opened {
			p.Close()
		}
	})
	return p
}

// Close also forgets the chosen pass.
func (p *Panel) Close() { p.open, p.about = false, "" }

// Toggle opens or closes the section.
func (p *Panel) Toggle() { p.open, p.about = !p.open, "" }

// Button toggles the section.
func (p *Panel) Button() g.Node { return w.Small(title, p.Toggle, w.Is("pressed", p.open)) }

// Declined says whether the section shows that the step's own pass has declined the selected op.
func (p *Panel) Declined() bool {
	return p.open && p.questioned() == p.s.OwnPass() && len(p.answer().Value.Declines) > 0
}

// ahead lists the step in view and those after it.
func (p *Panel) ahead() []protocol.Step {
	steps := p.s.Timeline().Steps
	return steps[min(p.s.View().Step, len(steps)):]
}

// questioned is the chosen pass, or else the step's own, or else the next in the timeline. Of a dump's step the log is
// asked, unless it lists no patterns and we have the pass.
func (p *Panel) questioned() string {
	if p.about == theLog && !p.hasLog() {
		p.about = ""
	}
	if _, isOurs := p.s.Pass(p.s.Step().Name); p.hasLog() && (p.s.Step().Actions || !isOurs) {
		return cmp.Or(p.about, theLog)
	}
	for _, step := range p.ahead() {
		if _, known := p.s.Pass(step.Name); known {
			return cmp.Or(p.about, step.Name)
		}
	}
	return p.about
}

func (p *Panel) answer() *session.Query[protocol.Answer] {
	return session.Fetch(p.s, protocol.WhyNot, protocol.Question{Place: p.s.View(), Pass: p.questioned()})
}

// Render shows the checks of a pass that looked at the selected op.
func (p *Panel) Render() g.Node {
	if !p.open {
		return nil
	}
	about := p.questioned()
	return w.Section(title, nil, p.picker(about), g.Iff(about != "", func() g.Node { return p.reasons(about) }))
}

func (p *Panel) picker(about string) g.Node {
	own := p.s.OwnPass()
	option := func(pass protocol.Pass) g.Node {
		return w.Option(pass.Name, pass.Name+w.Choose(pass.Name == own, " (this step)", ""), pass.Name == about)
	}
	return h.Select(h.Aria("label", "Pass to ask"), w.OnInput(func(name string) { p.about = name }),
		g.If(about == "", w.Option("", "Choose a pass", false)),
		g.If(p.hasLog(), w.Option(theLog, p.s.Step().Name+" (as the log tells)", about == theLog)),
		g.Map(p.s.Passes(), option))
}

func (p *Panel) reasons(about string) g.Node {
	if about == theLog {
		return p.logged()
	}
	q := p.answer()
	if !q.Fresh {
		return w.Hint("Asking the pass…")
	}
	answer := q.Value
	silent := len(answer.Rewrites)+len(answer.Declines) == 0 && q.Fault == nil
	silence := "The pass " + w.Choose(answer.Fault == nil, "says", "failed, and said") + " nothing of this op."
	planned := slices.ContainsFunc(p.ahead(), func(step protocol.Step) bool { return step.Name == about })
	run := func() { p.s.Insert(project.Entry{Pass: about, Script: p.s.Script(about)}) }
	return g.Group{
		g.If(answer.Basis != "", w.Hint(answer.Basis)),
		g.If(p.hasLog() && !p.s.Step().Actions && about == p.s.Step().Name, w.Hint(unlisted)),
		w.Problem(q.Fault),
		w.Problem(answer.Fault),
		g.Map(answer.Rewrites, func(name string) g.Node { return row("applies", name, "applies to this op") }),
		g.Map(answer.Declines, func(d protocol.Decline) g.Node { return row("decline", d.Check, d.Reason) }),
		g.If(silent, w.Hint(silence)),
		g.If(len(answer.Rewrites) > 0 && !planned, h.P(w.Link("Run this pass here", run))),
	}
}

func row(class, name, text string) g.Node {
	return w.Div("row "+class, w.Div("row-head", w.Span("attr", name)), h.P(g.Text(text)))
}
