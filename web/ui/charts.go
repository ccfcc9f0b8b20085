package ui

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

func decimal(x float64) string {
	return strconv.FormatFloat(x, 'f', choose(x < 10, 2, choose(x < 100, 1, 0)), 64)
}

func percent(share float64) string {
	return choose(share > 0 && share < 0.0001, "under 0.01", decimal(100*share)) + "%"
}

// scaled gives a quantity in the largest of the units in which it is at least 1.
func scaled(x, step float64, units ...string) string {
	for ; x >= step && len(units) > 1; units = units[1:] {
		x /= step
	}
	return decimal(x) + " " + units[0]
}

func duration(microseconds float64) string { return scaled(microseconds, 1000, "µs", "ms", "s") }

func size(bytes int64) string { return scaled(float64(bytes)/1024, 1024, "KiB", "MiB", "GiB") }

// chart is an SVG of a width and a height in its own units, stretched to the size that its class gives.
func chart(class string, width, height int, children ...g.Node) g.Node {
	return g.El("svg", h.Class(class), h.Aria("hidden", "true"), g.Attr("viewBox", "0 0 "+strconv.Itoa(width)+" "+strconv.Itoa(height)),
		g.Attr("preserveAspectRatio", "none"), g.Group(children))
}

func rect(x, y, width, height float64, more ...g.Node) g.Node {
	attr := func(name string, value float64) g.Node { return g.Attr(name, strconv.FormatFloat(value, 'g', 5, 64)) }
	return g.El("rect", attr("x", x), attr("y", y), attr("width", width), attr("height", height), g.Group(more))
}

func histogram(heights []int) g.Node {
	bars := make(g.Group, len(heights))
	for i, height := range heights {
		bars[i] = rect(float64(i), float64(100-height), 0.8, float64(height))
	}
	return chart("histogram", max(1, len(heights)), 100, bars)
}

// heatMap draws each shade as one path, so that the page gets a few elements and not a thousand.
func heatMap(t protocol.Tensor) g.Node {
	const shades = 8
	if len(t.Heat) == 0 {
		return nil
	}
	var paths [2*shades + 1][]byte
	for i, cell := range t.Heat {
		shade := &paths[shades+cell*shades/100]
		*shade = append(*shade, "M"+strconv.Itoa(i%t.Columns)+" "+strconv.Itoa(i/t.Columns)+"h1v1h-1z"...)
	}
	var layers g.Group
	for i, path := range paths {
		layers = append(layers, g.If(path != nil, g.El("path", g.Attr("d", string(path)), h.Class(choose(i < shades, "negative", "positive")),
			g.Attr("opacity", decimal(float64(max(i-shades, shades-i))/shades)))))
	}
	return chart("heat", t.Columns, len(t.Heat)/t.Columns, layers)
}

func tensorCard(t protocol.Tensor) g.Node {
	return div("row", div("row-head", span("ssa", t.Name), span("type", briefType(t.Type))), div("value", g.Text(t.Range)),
		g.If(t.Invalid != "", span("removed", t.Invalid)), g.If(t.Histogram != nil, div("charts", heatMap(t), histogram(t.Histogram))),
		g.If(t.Text != "", h.Details(h.Summary(g.Text("Elements")), h.Pre(h.TabIndex("0"), g.Text(t.Text)))))
}

// valuesSection shows what the last run computed for the selected op.
func (a *App) valuesSection() g.Node {
	if !a.ranHere() {
		return nil
	}
	const list = "values"
	values := fetch(a, protocol.ListValues, protocol.ValuesRequest{Place: a.view, All: a.inspected.unfolded[list]}).value
	quantization := a.firstFew("quantization", 2*fewLinks, len(values.Quantization), func(i int) g.Node {
		row := values.Quantization[i]
		return div("row", h.P(g.Text(row.Name)), fieldList(row.Fields, false))
	})
	return g.Group{
		g.If(len(values.Quantization) > 0, section("Quantization", nil, quantization)),
		g.If(len(values.Results)+len(values.Operands) > 0, section("Values in the last run", nil, g.Map(values.Results, tensorCard),
			g.If(len(values.Operands) > 0, h.Details(key(len(values.Results) == 0), g.If(len(values.Results) == 0, g.Attr("open")), h.Summary(g.Text("Of the operands")), g.Map(values.Operands, tensorCard))),
			a.moreButton(list, values.More))),
		g.If(len(values.Before) > 0, section("Values before this pass", nil, g.Map(values.Before, tensorCard))),
	}
}

// hoveredValue is that of the edge or the argument under the pointer, once there has been a run.
func (a *App) hoveredValue() protocol.ID {
	switch gr := &a.graph; {
	case gr.picture == nil || a.tab != graphTab || !a.ranHere():
	case gr.hover.Edge >= 0:
		return gr.picture.Edges[gr.hover.Edge].Value
	case gr.hover.Box >= 0 && gr.picture.Boxes[gr.hover.Box].Kind == display.Argument:
		return gr.picture.Boxes[gr.hover.Box].Value
	}
	return 0
}

func (a *App) hoverCard() g.Node {
	const maxReplicas = 4
	if a.hoveredValue() == 0 {
		return nil
	}
	q := fetch(a, protocol.ShowValue, a.hoveredValue())
	return g.If(q.fresh && len(q.value) > 0, div("hover card", g.Map(q.value[:min(len(q.value), maxReplicas)], tensorCard)))
}
