// Package inspector shows and edits the selected op, or the step while there is none.
package inspector

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// WhyNot is the section that asks a pass about the selected op.
type WhyNot interface {
	Button() g.Node
	Render() g.Node
	// Declined says whether it shows that the step's own pass has declined the op.
	Declined() bool
}

// Editor has the dialogs that build a program.
type Editor interface {
	Insert(after protocol.Op)
	AddArgumentTo(op protocol.ID)
	ChangeArgument(argument protocol.ID)
}

// Links are what the inspector needs of other panels.
type Links struct {
	WhyNot WhyNot
	Editor Editor
	// Values shows what the last run computed for the selected op.
	Values     func() g.Node
	ColorBy    func(attribute string)
	Visit      func(session.Origin)
	ChooseEnds func()
	EditScript func()
	// SourceLine shows the line that an op came from, and Stacks its whole location.
	SourceLine, Stacks func(protocol.Op) g.Node
}

// Panel is the inspector. Its state lasts as long as the selection.
type Panel struct {
	s     *session.Session
	links Links
	// editing names the row that shows a form, and refusal is why the engine did not take it.
	editing string
	refusal *protocol.Fault
	lists   w.Lists
}

// New returns the inspector.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(func(event session.Event) {
		switch event {
		case session.Opened, session.Selected:
			*p = Panel{s: s, links: links}
		case session.Moved:
			p.editing = ""
		}
	})
	return p
}

// Sync keeps an op selected as it moves into a compiled program, and out of it when stepping back.
func (p *Panel) Sync() {
	op := p.s.Inspect()
	if op.Fresh && p.s.Reached() && op.Value.Counterpart != 0 {
		p.s.ShowOp(op.Value.Counterpart)
	}
}

// Render shows the op or the step.
func (p *Panel) Render() g.Node {
	if !p.s.HasOp() {
		return w.Div("scroll", w.Key(0), p.stepSummary())
	}
	q := p.s.Inspect()
	op := q.Value
	switch {
	case op.Op != 0:
		return w.Div("scroll", w.Key(op.Op), p.head(op), p.sections(op))
	case !q.Fresh:
		return w.Div("scroll", w.Key(0))
	}
	head := w.Div("inspector-head",
		w.Div("title", h.H2(g.Text("Not in this step")), p.deselectButton()),
		w.Hint("The selected op does not exist here."))
	return w.Div("scroll", w.Key(p.s.View().Op), head, p.history(op.History))
}

func (p *Panel) deselectButton() g.Node {
	return w.Tool("close", "Deselect (Esc)", func() { p.s.Select(0) })
}

func (p *Panel) head(op protocol.Op) g.Node {
	badge := g.If(op.Mark != "", w.Span("badge "+string(op.Mark), string(op.Mark)))
	before := w.Hint("An edit now goes in before the pass, which then runs again.")
	return w.Div("inspector-head",
		w.Div("title", h.H2(h.Class("mono"), g.Text(op.Name)), badge, p.deselectButton()),
		g.If(op.Note != "", w.Para("note", op.Note)),
		w.Problem(op.Fault),
		p.links.SourceLine(op),
		w.Div("actions", p.links.WhyNot.Button(), p.opActions(op)),
		p.refusalAt(opRow),
		g.If(p.s.CanEdit(op) && p.EditsBeforePass(), before))
}

func (p *Panel) sections(op protocol.Op) g.Node {
	return g.Group{
		p.links.WhyNot.Render(),
		p.opFindings(op.Findings),
		p.kinSection(),
		g.If(op.Text.Value+op.Text.Old != "", w.Section("Text", nil, w.OldAndNew(op.Text))),
		p.links.Values(),
		p.shardingSection(op),
		p.attrSection(op),
		p.operandSection(op),
		p.valueSection("Results", op, op.Results, p.resultRow, nil),
		p.valueSection("Block arguments", op, op.Arguments, p.argumentRow, p.addArgumentTool(op)),
		g.If(len(op.Successors) > 0, w.Section("Successors", nil, g.Map(op.Successors, p.successorRow))),
		p.linkSection("Refers to", op.Callees),
		p.linkSection("Referred to by", op.Callers),
		g.If(op.IsCut, w.Section("Left out", nil, w.Hint("Each list above ends after "+w.Number(protocol.MostRows)+" rows."))),
		p.history(op.History),
		g.If(op.Location+op.Line != "", w.Section("Location", nil,
			g.If(op.Line != "", w.Para("value", op.Line)),
			g.If(op.Location != "" && len(op.Stacks) == 0, w.Para("value", op.Location)),
			p.links.Stacks(op))),
	}
}

func (p *Panel) successorRow(to protocol.Successor) g.Node {
	return w.Div("row",
		w.Div("row-head", w.Link(to.Block, func() { p.s.ShowOp(to.First.Op) }), w.Span("type", to.When)),
		g.If(len(to.Passed) > 0, w.Div("value", g.Text(strings.Join(to.Passed, ", ")))))
}

func (p *Panel) linkSection(title string, refs []protocol.Ref) g.Node {
	links := p.lists.Ops(title, w.FewLinks, refs, p.s.ShowOp)
	return g.If(len(refs) > 0, w.Section(title, nil, w.Div("links", links)))
}
