// Package analysis is the Analyses tab of the dock, and lends the graph the overlay that goes with it.
package analysis

import (
	"fmt"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Choice is an analysis that the user can ask for.
type Choice struct {
	Kind protocol.AnalysisKind
	// Label is that of its tab, and Command that of the command which shows it.
	Label, Command string
}

// Choices are in the order of their tabs.
var Choices = []Choice{
	{protocol.Dominators, "Dominators", "Show the dominator tree"},
	{protocol.Liveness, "Live values", "Show the live values"},
	{protocol.Sources, "Depends on", "Show what the value depends on"},
	{protocol.Consequences, "Affects", "Show what the value affects"},
	{protocol.Constants, "Constants", "Show the lattice of sccp"},
}

// Links are what the panel needs of the dock.
type Links struct {
	IsOpen func() bool
	Open   func()
}

// Panel is the tab.
type Panel struct {
	s     *session.Session
	links Links
	kind  protocol.AnalysisKind
	value protocol.ID
	// back is how far the user has gone back in the findings of sccp on the moment at.
	back int
	at   protocol.At
	// answer is the last fresh one, and asked what it answers.
	answer *protocol.Analysis
	asked  question
}

type question struct {
	protocol.AnalysisRequest
	generation, revision int
}

// New returns the panel, at the dominator tree.
func New(s *session.Session, links Links) *Panel {
	return &Panel{s: s, links: links, kind: protocol.Dominators}
}

// Show opens an analysis.
func (p *Panel) Show(kind protocol.AnalysisKind) {
	p.kind, p.back = kind, 0
	p.links.Open()
}

// request returns that of the chosen analysis, or while the tab is shut that of the step's fault.
func (p *Panel) request() (_ protocol.AnalysisRequest, isWanted bool) {
	place := p.s.View()
	if place.At != p.at {
		p.at, p.back = place.At, 0
	}
	if p.links.IsOpen() {
		return protocol.AnalysisRequest{Place: place, Kind: p.kind, Value: p.value, Back: p.back}, true
	}
	fault := p.s.Step().Fault
	if fault == nil || fault.Op == 0 || place.Rewrite > 0 {
		return protocol.AnalysisRequest{}, false
	}
	place.Op = fault.Op
	return protocol.AnalysisRequest{Place: place, Kind: protocol.Detour}, true
}

// Sync asks for the analysis. The last one stays meanwhile if it is of the same IR, so that nothing flickers.
func (p *Panel) Sync() {
	request, isWanted := p.request()
	now := question{request, p.s.Generation(), p.s.Revision()}
	isOfSameIR := now.At == p.asked.At && now.generation == p.asked.generation && now.revision == p.asked.revision
	if !isWanted || !isOfSameIR || now.Kind != p.asked.Kind {
		p.answer = nil
	}
	if !isWanted || !p.s.Reached() || now == p.asked && p.answer != nil {
		return
	}
	if q := session.Fetch(p.s, protocol.Analyze, request); q.Fresh {
		p.answer, p.asked = new(q.Value), now
		if q.Fault != nil {
			p.answer.Summary = q.Fault.Message
		}
	}
}

// Overlay returns what the graph is to draw, or nil.
func (p *Panel) Overlay() *display.Overlay {
	if p.answer == nil {
		return nil
	}
	return &p.answer.Overlay
}

// Render shows the choice of analyses, and the chosen one in words.
func (p *Panel) Render() g.Node {
	tab := func(choice Choice) g.Node {
		return w.Tab(choice.Label, choice.Kind == p.kind, w.By(p.Show, choice.Kind))
	}
	answer := p.answer
	if answer == nil {
		answer = &protocol.Analysis{}
	}
	return g.Group{
		w.Div("run-bar analysis-bar",
			w.Div("segments", w.Role("tablist", "Analysis"), g.Map(Choices, tab)),
			g.If(len(answer.Choices) > 0, w.ValueChoice("Value to start from", answer.Choices, answer.Chosen,
				w.OnInput(p.chooseValue))),
			g.If(answer.Findings > 0, p.transport(answer.Findings))),
		w.Div("scroll padded analysis", w.Key(p.kind), h.TabIndex("0"),
			w.Hint(answer.Summary),
			g.Map(answer.Rows, p.row),
			g.If(answer.More > 0, w.Hint("And "+w.Number(answer.More)+" more."))),
	}
}

func (p *Panel) chooseValue(id string) {
	number, _ := strconv.Atoi(id) // the options are numbers
	p.value = protocol.ID(number)
}

func (p *Panel) transport(findings int) g.Node {
	p.back = min(p.back, findings)
	button := func(icon, label string, back int) g.Node {
		back = min(max(back, 0), findings)
		return w.Tool(icon, label, func() { p.back = back }, w.DisabledIf(back == p.back))
	}
	return w.Div("findings-transport", w.Role("toolbar", "The solver's findings"),
		button("first", "Before the first finding", findings),
		button("previous", "Previous finding", p.back+1),
		button("next", "Next finding", p.back-1),
		button("last", "Settled", 0),
		w.Span("muted", fmt.Sprintf("%s of %s", w.Number(findings-p.back), w.Number(findings))))
}

func (p *Panel) row(row protocol.AnalysisRow) g.Node {
	const deepest = 30
	indent := strings.Repeat("\u00a0\u00a0\u00a0", min(max(row.Depth-1, 0), deepest)) + w.Choose(row.Depth > 0, "└\u00a0\u00a0", "")
	return w.Button("line", w.By(p.s.ShowOp, row.Op), w.Current(row.IsCurrent),
		w.Span("ssa", indent+row.Name), w.Span("clip muted", row.Text))
}
