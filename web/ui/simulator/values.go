package simulator

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Values shows what the last run computed for the selected op.
func (p *Panel) Values() g.Node {
	if !p.RanHere() {
		return nil
	}
	const list = "values"
	request := protocol.ValuesRequest{Place: p.s.View(), All: p.valueLists.Whole(list)}
	values := session.Fetch(p.s, protocol.ListValues, request).Value
	quantization := p.valueLists.FirstFew("quantization", 2*w.FewLinks, len(values.Quantization), func(i int) g.Node {
		row := values.Quantization[i]
		return w.Div("row", h.P(g.Text(row.Name)), w.Fields(row.Fields, false))
	})
	alone := len(values.Results) == 0
	operands := h.Details(w.Key(alone), g.If(alone, g.Attr("open")),
		h.Summary(g.Text("Of the operands")), g.Map(values.Operands, tensorCard))
	return g.Group{
		g.If(len(values.Quantization) > 0, w.Section("Quantization", nil, quantization)),
		g.If(len(values.Results)+len(values.Operands) > 0, w.Section("Values in the last run", nil,
			g.Map(values.Results, tensorCard),
			g.If(len(values.Operands) > 0, operands),
			p.valueLists.More(list, values.More))),
		g.If(len(values.Before) > 0, w.Section("Values before this pass", nil, g.Map(values.Before, tensorCard))),
	}
}

// HoverCard shows a value of the last run, on its first replicas. It takes 0 for none.
func (p *Panel) HoverCard(value protocol.ID) g.Node {
	const maxReplicas = 4
	if value == 0 {
		return nil
	}
	q := session.Fetch(p.s, protocol.ShowValue, value)
	replicas := q.Value[:min(len(q.Value), maxReplicas)]
	return g.If(q.Fresh && len(replicas) > 0, w.Div("hover card", g.Map(replicas, tensorCard)))
}

func tensorCard(t protocol.Tensor) g.Node {
	return w.Div("row",
		w.Div("row-head", w.Span("ssa", t.Name), w.Span("type", w.BriefType(t.Type))),
		w.Div("value", g.Text(t.Range)),
		g.If(t.Invalid != "", w.Span("removed", t.Invalid)),
		g.If(t.Histogram != nil, w.Div("charts", heatMap(t), w.Histogram(t.Histogram))),
		g.If(t.Text != "", h.Details(h.Summary(g.Text("Elements")), h.Pre(h.TabIndex("0"), g.Text(t.Text)))))
}

func (p *Panel) outputsTable(outputs []protocol.Tensor) g.Node {
	return p.lists.FirstFew("outputs", w.FewRows, len(outputs), func(i int) g.Node {
		file := p.fileName("." + strings.ReplaceAll(outputs[i].Name, " ", "-") + ".json")
		return p.tensorLine(outputs[i], protocol.TensorPage{Index: i}, file, nil)
	})
}

// tensorLine opens to the elements of a tensor, and can export them to a file.
func (p *Panel) tensorLine(t protocol.Tensor, page protocol.TensorPage, file string, tools g.Node) g.Node {
	isListed := p.listed != nil && p.listed.Input == page.Input && p.listed.Index == page.Index
	figures := h.Span(h.Class("mono clip"), g.If(t.Invalid != "", w.Span("removed", t.Invalid+" ")), g.Text(t.Range))
	export := w.Small("Export as JSON", func() { session.Download(p.s, protocol.ExportTensor, page, file) })
	list := w.Small("List the elements", func() { p.listed = &page })
	details := h.Details(
		h.Summary(w.Span("name clip", t.Name), w.Span("type clip", t.Type), w.Histogram(t.Histogram), figures),
		g.If(!t.Cut, w.Div("value", h.TabIndex("0"), g.Text(t.Text))),
		g.If(t.Type != "", w.Div("actions spaced", export, g.If(t.Cut && !isListed, list))),
		g.Iff(t.Cut && isListed, func() g.Node { return p.elements(page) }))
	return w.Div("tensor", details, tools)
}

func (p *Panel) elements(page protocol.TensorPage) g.Node {
	page.From = p.listed.From
	q := session.Fetch(p.s, protocol.ListElements, page)
	if !q.Fresh || q.Fault != nil {
		return g.If(q.Fresh, w.Problem(q.Fault))
	}
	from, count := q.Value.From, q.Value.Count
	end := min(count, from+protocol.ElementsPerPage)
	lastPage := (count - 1) / protocol.ElementsPerPage * protocol.ElementsPerPage
	turn := func(label string, to int64, possible bool) g.Node {
		return w.Small(label, func() { p.listed.From = to }, w.DisabledIf(!possible))
	}
	return g.Group{
		w.Div("actions spaced",
			turn("Earlier", from-protocol.ElementsPerPage, from > 0),
			turn("Later", end, end < count),
			turn("Last", lastPage, end < count),
			w.Span("muted", w.Number(int(from+1))+" to "+w.Number(int(end))+" of "+w.Number(int(count)))),
		h.Pre(h.Class("value"), h.TabIndex("0"), g.Text(q.Value.Text)),
	}
}
