package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// barCursor is the place of the keys in a run's timeline.
type barCursor struct {
	placed    bool
	lane, bar int
}

func (a *App) showBar(bar protocol.Bar) {
	a.goTo(protocol.Place{At: protocol.At{Step: a.run.step}, Op: bar.Op})
}

func (a *App) pointAtBar(lane, bar int) {
	a.run.cursor = barCursor{true, lane, bar}
	a.showBar(a.run.outcome.value.Lanes[lane].Bars[bar])
}

func (a *App) moveAlongLane(by int) {
	if at := a.run.cursor; at.placed {
		a.pointAtBar(at.lane, max(0, min(at.bar+by, len(a.run.outcome.value.Lanes[at.lane].Bars)-1)))
	} else {
		a.pointAtTime(0, 1, 0)
	}
}

func (a *App) moveAcrossLanes(by int) {
	if at := a.run.cursor; at.placed {
		a.pointAtTime(at.lane+by, by, a.run.outcome.value.Lanes[at.lane].Bars[at.bar].Start)
	} else {
		a.pointAtTime(0, 1, 0)
	}
}

// pointAtTime finds the first lane with any work, from lane in steps of by, and goes to what it does at a time or did last.
func (a *App) pointAtTime(lane, by int, time float64) {
	if a.run.outcome == nil {
		return
	}
	lanes := a.run.outcome.value.Lanes
	for ; 0 <= lane && lane < len(lanes); lane += by {
		if bars := lanes[lane].Bars; len(bars) > 0 {
			later := slices.IndexFunc(bars, func(bar protocol.Bar) bool { return bar.Start > time })
			a.pointAtBar(lane, max(0, choose(later < 0, len(bars), later)-1))
			return
		}
	}
}

func (a *App) barAtCursor(run protocol.Run) string {
	at := a.run.cursor
	if !at.placed {
		return ""
	}
	bar := run.Lanes[at.lane].Bars[at.bar]
	return bar.Name + " on " + run.Lanes[at.lane].Name + ": " + duration(bar.Duration) + ", from " + duration(bar.Start)
}

func (a *App) lanes(run protocol.Run) g.Node {
	const width, thinnest = 1000, 1.2
	scale := width / max(run.Microseconds, 1e-9)
	var rows g.Group
	for i, lane := range run.Lanes {
		bars := make(g.Group, len(lane.Bars))
		for j, bar := range lane.Bars {
			bars[j] = rect(bar.Start*scale, 0, max(bar.Duration*scale, thinnest), 1, h.Class(bar.Kind+choose(bar.Op == a.view.Op, " selected", "")),
				a.click(func() { a.pointAtBar(i, j) }), g.El("title", g.Text(bar.Name+", "+duration(bar.Duration))))
		}
		rows = append(rows, span("muted", lane.Name), chart("lane", width, 1, bars))
	}
	ticks := g.Map([]float64{0, 0.25, 0.5, 0.75, 1}, func(share float64) g.Node { return span("muted", duration(share*run.Microseconds)) })
	costliest := g.Map(run.Costliest, func(bar protocol.Bar) g.Node {
		return h.Span(a.button("link", func() { a.showBar(bar) }, g.Text(bar.Name)), span("muted", " "+duration(bar.Duration)))
	})
	return g.Group{
		div("lanes", h.Role("group"), h.Aria("label", "Timeline; the arrow keys walk its bars"), h.TabIndex("0"), h.Data("keys", "timeline"), rows, div("ticks", ticks)),
		div("lane-legend", g.Map([]string{"compute", "transfer", "collective"}, func(kind string) g.Node { return span(kind, kind) }),
			h.Output(h.Class("clip"), g.Text(a.barAtCursor(run))),
			a.button("link", func() { saveReply(a, protocol.ExportTrace, none{}, download, a.runFileName(".trace.json")) }, g.Text("Export as Chrome trace"))),
		div("ends costliest", span("muted", "Costliest:"), costliest)}
}
