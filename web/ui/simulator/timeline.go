package simulator

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// barCursor is the place of the keys in a run's timeline.
type barCursor struct {
	placed    bool
	lane, bar int
}

// Keys are those of the timeline.
func (p *Panel) Keys() w.Keys {
	return w.Keys{
		"ArrowRight": w.By(p.moveAlongLane, 1),
		"ArrowLeft":  w.By(p.moveAlongLane, -1),
		"ArrowDown":  w.By(p.moveAcrossLanes, 1),
		"ArrowUp":    w.By(p.moveAcrossLanes, -1),
	}
}

func (p *Panel) bars(lane int) []protocol.Bar { return p.outcome.Value.Lanes[lane].Bars }

func (p *Panel) pointAtBar(lane, bar int) {
	p.cursor = barCursor{true, lane, bar}
	p.s.ShowIn(p.step, p.bars(lane)[bar].Op)
}

func (p *Panel) moveAlongLane(by int) {
	at := p.cursor
	if !at.placed {
		p.pointAtTime(0, 1, 0)
		return
	}
	p.pointAtBar(at.lane, max(0, min(at.bar+by, len(p.bars(at.lane))-1)))
}

func (p *Panel) moveAcrossLanes(by int) {
	at := p.cursor
	if !at.placed {
		p.pointAtTime(0, 1, 0)
		return
	}
	p.pointAtTime(at.lane+by, by, p.bars(at.lane)[at.bar].Start)
}

// pointAtTime finds the first lane with any work, from lane in steps of by, and goes to what it does at a time or did
// last.
func (p *Panel) pointAtTime(lane, by int, time float64) {
	if p.outcome == nil {
		return
	}
	for ; 0 <= lane && lane < len(p.outcome.Value.Lanes); lane += by {
		bars := p.bars(lane)
		if len(bars) == 0 {
			continue
		}
		begun := slices.IndexFunc(bars, func(bar protocol.Bar) bool { return bar.Start > time })
		if begun < 0 {
			begun = len(bars)
		}
		p.pointAtBar(lane, max(0, begun-1))
		return
	}
}

func (p *Panel) barAtCursor(run protocol.Run) string {
	if !p.cursor.placed {
		return ""
	}
	lane := run.Lanes[p.cursor.lane]
	bar := lane.Bars[p.cursor.bar]
	return bar.Name + " on " + lane.Name + ": " + protocol.Duration(bar.Duration) + ", from " + protocol.Duration(bar.Start)
}

func (p *Panel) lanes(run protocol.Run) g.Node {
	var rows g.Group
	for i, lane := range run.Lanes {
		rows = append(rows, w.Span("muted", lane.Name), p.lane(i, run.Microseconds))
	}
	tick := func(share float64) g.Node { return w.Span("muted", protocol.Duration(share*run.Microseconds)) }
	kind := func(kind string) g.Node { return w.Span(kind, kind) }
	costly := func(bar protocol.Bar) g.Node {
		link := w.Link(bar.Name, func() { p.s.ShowIn(p.step, bar.Op) })
		return h.Span(link, w.Span("muted", " "+protocol.Duration(bar.Duration)))
	}
	export := func() { session.Download(p.s, protocol.ExportTrace, protocol.None{}, p.fileName(".trace.json")) }
	return g.Group{
		w.Div("lanes", w.Role("group", "Timeline; the arrow keys walk its bars"), w.Zone("timeline"),
			rows, w.Div("ticks", g.Map([]float64{0, 0.25, 0.5, 0.75, 1}, tick))),
		w.Div("lane-legend",
			g.Map([]string{"compute", "transfer", "collective"}, kind),
			h.Output(h.Class("clip"), g.Text(p.barAtCursor(run))),
			w.Link("Export as Chrome trace", export)),
		w.Div("ends costliest", w.Span("muted", "Costliest:"), g.Map(run.Costliest, costly)),
	}
}

func (p *Panel) lane(lane int, microseconds float64) g.Node {
	const width, thinnest = 1000, 1.2
	scale := width / max(microseconds, 1e-9)
	var bars g.Group
	for i, bar := range p.bars(lane) {
		class := h.Class(bar.Kind + w.Choose(bar.Op == p.s.View().Op, " selected", ""))
		title := g.El("title", g.Text(bar.Name+", "+protocol.Duration(bar.Duration)))
		point := w.Click(func() { p.pointAtBar(lane, i) })
		bars = append(bars, w.Rect(bar.Start*scale, 0, max(bar.Duration*scale, thinnest), 1, class, point, title))
	}
	return w.Chart("lane", width, 1, bars)
}
