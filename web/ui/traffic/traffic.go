// Package traffic lists a step's collectives and reshards, and beside them tells where the selected one came from.
package traffic

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the panel needs of others.
type Links struct {
	// Chip is the one that the times are for.
	Chip func() string
	// Stacks shows an op's location, with the lines of its source.
	Stacks func(protocol.Op) g.Node
}

// Panel is the Collectives tab of the dock.
type Panel struct {
	s     *session.Session
	links Links
	// more is the number of pages past the first that are listed.
	more int
}

const rowsPerPage = 100

// New returns the panel.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(func(event session.Event) {
		if event == session.Opened {
			p.more = 0
		}
	})
	return p
}

// Render shows the list, and the details of the selected row.
func (p *Panel) Render() g.Node {
	view := p.s.View()
	request := protocol.TrafficRequest{At: view.At, Chip: p.links.Chip(), Count: (p.more + 1) * rowsPerPage}
	query := session.Fetch(p.s, protocol.ListTraffic, request)
	list := query.Value
	if list.Count == 0 {
		const nothing = "This step has no collectives or reshards."
		return w.Div("scroll padded", w.Problem(query.Fault), g.If(query.Fresh && query.Fault == nil, w.Hint(nothing)))
	}
	details := w.Hint("Choose a row to see where it came from.")
	isSelected := func(t protocol.Transfer) bool { return t.Op == view.Op }
	if at := slices.IndexFunc(list.Transfers, isSelected); at >= 0 {
		details = p.details(list.Transfers[at])
	}
	total := w.Number(list.Count) + " in this step"
	if list.Microseconds > 0 {
		total += ", together about " + protocol.Duration(list.Microseconds) + " on a " + list.Chip
	}
	rest := list.Count - len(list.Transfers)
	return w.Div("master-detail traffic",
		w.Div("scroll", w.Key(view.At), w.Hint(total+". Bytes are those of one device."),
			g.Map(list.Transfers, p.row),
			g.If(rest > 0, w.Button("line link", func() { p.more++ }, g.Text(w.Number(rest)+" more")))),
		w.Div("scroll", w.Key(view.Op), w.Role("region", "Where it came from"), h.TabIndex("0"), details))
}

func (p *Panel) row(t protocol.Transfer) g.Node {
	time, bytes := w.Span("muted figure", "unknown"), w.Span("muted figure", "unknown")
	if t.Microseconds >= 0 {
		time = w.Span("figure", protocol.Duration(t.Microseconds))
	}
	if t.Bytes >= 0 {
		bytes = w.Span("figure", protocol.Size(t.Bytes))
	}
	return w.Button("line transfer", func() { p.s.ShowOp(t.Op) }, w.Current(t.Op == p.s.View().Op),
		time, bytes,
		h.Span(h.Class("clip"), h.Title(t.Kind+" "+t.Name), h.Strong(g.Text(t.Kind)), g.Text(" "),
			g.If(t.Repeats != "", w.Span("basis", t.Repeats))),
		h.Span(h.Class("clip"), h.Title(t.Among), g.Text(t.Among)),
		h.Span(h.Class("clip muted"), h.Title(t.Line), g.If(t.Near == nil, g.Text(t.Line))),
		w.Span("clip ssa", t.Name))
}

func (p *Panel) details(t protocol.Transfer) g.Node {
	fact := func(name string, value ...g.Node) g.Node { return h.Div(h.Dt(g.Text(name)), h.Dd(value...)) }
	return h.Dl(h.Class("origin"),
		fact("Made by", p.maker(t)),
		fact("Source", p.source(t)),
		g.If(t.Basis != "", fact("Sharding", w.Span("sharding", t.Among), w.Hint(w.Sentence(t.Basis)))),
		g.If(t.Groups != "", fact("Devices", w.Span("value", t.Groups))),
		g.If(t.Repeats != "", fact("Runs", g.Text(w.Sentence(t.Repeats)+w.Choose(t.Uncounted,
			" Its turns are not known, so the time is that of one.", " The time is that of all runs.")))))
}

func (p *Panel) maker(t protocol.Transfer) g.Node {
	switch {
	case t.Made == nil && p.s.Timeline().Huge:
		return g.Text("Not known: this dump is too large to read whole.")
	case t.Made == nil:
		return w.Link("Read all steps to find out", p.s.ReadDump)
	case t.Made.Step == 0:
		return g.Text("No pass: it is in the input.")
	}
	show := w.Link(t.Made.Pass, func() { p.s.GoTo(t.Made.Place) }, h.Title("Go to the step that made it"))
	return g.Group{show, w.Span("muted", ", step\u00a0"+w.Number(t.Made.Step))}
}

func (p *Panel) source(t protocol.Transfer) g.Node {
	switch op := p.s.Inspect().Value; {
	case t.Near != nil:
		return g.Group{g.Text("It has no location. Its operand comes from "),
			w.Link(t.Near.Name, func() { p.s.ShowOp(t.Near.Op) }), g.Text(" at " + t.Line + ".")}
	case t.Line == "":
		return g.Text("It has no location.")
	case op.Op == t.Op:
		return p.links.Stacks(op)
	}
	return g.Text(t.Line)
}
