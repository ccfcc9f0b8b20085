// Package tour shows a newcomer around the page.
package tour

import (
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// stop is a card beside a panel, which the styles outline.
type stop struct{ panel, title, text string }

var stops = []stop{
	{panel: "welcome"},
	{"passes", "Step through the passes",
		"This program trains a small network on two TPU cores. " +
			"Each row is a pass, with the ops that it added, removed, changed and moved. Click one, or press ] and [. " +
			"Press I to see it one rewrite at a time."},
	{"graph", "See the change",
		"The graph marks what the step did. Drag to pan, and pinch or Ctrl+scroll to zoom; " +
			"N goes to the next changed op. Text and Diff show the same step as text."},
	{"inspector", "Inspect and edit an op",
		"Here are its attributes, old and new, and its whole history. Edit one, and the later passes run again. " +
			"“Why not?” tells why a pass left it alone."},
	{"dock", "Run any step",
		"The simulator executes the IR on TPU cores. “Check all steps” finds the first pass that changes the numbers."},
	{"bar", "Bring your own",
		"Drop a .mlir file, a compiler's log or a dump folder anywhere; it never leaves this browser. " +
			"Learn has a course, in which you write passes of your own."},
}

// Links are what the tour has other panels do.
type Links struct{ Simulate, ShowChanges, Learn func() }

// Panel is the tour.
type Panel struct {
	s     *session.Session
	links Links
	// at is the stop, counted from 1, or 0.
	at       int
	newcomer bool
}

// New returns a tour that has not begun.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(func(event session.Event) {
		if event == session.Listed && p.newcomer {
			p.offer()
		}
	})
	return p
}

// Arrive tells the tour whether the address named nothing to open.
func (p *Panel) Arrive(newcomer bool) { p.newcomer = newcomer }

// offer shows the first stop, once in each browser.
func (p *Panel) offer() {
	session.Ask(p.s, host.Recall, "tour", func(seen string) {
		if seen == "" {
			p.at = 1
			session.Tell(p.s, host.Keep, host.Setting{Name: "tour", Value: "seen"})
		}
	})
}

// Start shows the first stop. The tour is about [session.FirstOrigin].
func (p *Panel) Start() { p.at, p.newcomer = 1, false }

// End takes the card away.
func (p *Panel) End() { p.at = 0 }

// Target names the panel that the tour is at, or none.
func (p *Panel) Target() string {
	if p.at == 0 {
		return ""
	}
	return stops[p.at-1].panel
}

func (p *Panel) advance() {
	p.at = (p.at + 1) % (len(stops) + 1)
	switch p.Target() {
	case "passes":
		telling := func(step protocol.Step) bool { return step.Name == "tf-tpu-cluster-formation" }
		p.s.ShowTab(session.GraphTab)
		p.s.ShowStep(max(0, slices.IndexFunc(p.s.Timeline().Steps, telling)))
	case "inspector":
		scene := protocol.Scene{Step: strconv.Itoa(p.s.View().Step), Select: "op:tf.MatMul"}
		session.Ask(p.s, protocol.Stage, scene, p.s.GoTo)
	case "dock":
		p.links.Simulate()
	case "bar":
		p.links.ShowChanges()
	}
}

// Render shows the card.
func (p *Panel) Render() g.Node {
	if p.at == 1 && p.newcomer && p.s.View() != (protocol.Place{}) {
		p.End() // the user has found their own way
	}
	if p.at == 0 {
		return nil
	}
	if p.at == 1 {
		return p.doors()
	}
	onward, leave := "Next", "End the tour"
	if p.at == len(stops) {
		onward, leave = "Done", ""
	}
	here := stops[p.at-1]
	return h.Aside(h.Class("tour card"), h.Aria("label", "Tour"),
		h.Div(h.Aria("live", "polite"), h.H2(g.Text(here.title)), h.P(g.Text(here.text))),
		w.Div("actions",
			w.Button("button small primary", p.advance, g.Text(onward)),
			g.If(leave != "", w.Button("button small quiet", p.End, g.Text(leave))),
			w.Span("hint", fmt.Sprintf("%d of %d", p.at-1, len(stops)-1))))
}
