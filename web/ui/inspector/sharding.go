package inspector

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

func shardingSpan(text string) g.Node {
	if text == protocol.NotStated {
		return w.Span("muted sharding-absent", "sharding "+text)
	}
	return g.If(text != "", h.Span(h.Class("sharding"), h.Title("Sharding"), g.Text(text)))
}

func (p *Panel) shardingSection(op protocol.Op) g.Node {
	const few = 4
	rows := p.lists.FirstFew("tilings", few, len(op.Tilings), func(i int) g.Node { return tiling(op.Tilings[i]) })
	return g.If(len(op.Tilings) > 0, w.Section("Sharding", nil, rows))
}

func tiling(t protocol.Tiling) g.Node {
	sharding := w.Span("sharding", t.Sharding)
	if t.Was != "" {
		sharding = h.Span(h.Class("mono"), w.DelAndIns(t.Was, t.Sharding))
	}
	return w.Div("tiling",
		w.Div("row-head", w.Span("ssa", t.Name), typeSpan(t.Type), sharding),
		g.If(t.Local != "", w.Div("ends", w.Span("muted", "on one device"), typeSpan(t.Local))),
		g.If(len(t.Tiles) > 0, tileTable(t)),
		g.If(t.Note != "", w.Hint(t.Note)))
}

// tileTable shows which devices hold each tile.
func tileTable(t protocol.Tiling) g.Node {
	hasRows, hasColumns := t.Down != "", t.Across != ""
	heading := func(scope string) func(string) g.Node {
		return func(text string) g.Node { return h.Th(g.Attr("scope", scope), g.Text(text)) }
	}
	rows := make(g.Group, len(t.Tiles))
	for i, tiles := range t.Tiles {
		rows[i] = h.Tr(g.If(hasRows, heading("row")(t.Rows[i])), g.Map(tiles, tileCell))
	}
	caption := g.Group{
		w.Span("", w.Choose(hasRows || hasColumns, "Devices by tile", "Devices with the whole")),
		g.If(t.Copies > 1, w.Span("", w.Number(t.Copies)+" copies")),
		g.If(hasRows, w.Span("", "↓ "+t.Down)),
		g.If(hasColumns, w.Span("", "→ "+t.Across)),
	}
	return h.Table(h.Class("tiles"), h.Caption(caption),
		g.If(hasColumns, h.THead(h.Tr(g.If(hasRows, h.Td()), g.Map(t.Columns, heading("col"))))),
		h.TBody(rows))
}

// tileCell has the hue of its first device, so that tiles which change hands change colour.
func tileCell(tile protocol.Tile) g.Node {
	const hues = 8
	if tile.Devices == "" {
		return h.Td(h.Class("muted"), g.Text(protocol.Gap))
	}
	hue := (tile.First + tile.First/hues + tile.First/hues/hues) % hues
	return h.Td(h.Data("hue", strconv.Itoa(hue)), h.Title("On "+tile.All), g.Text(tile.Devices))
}
