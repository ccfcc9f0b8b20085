package widget

import (
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Chart is an SVG of a width and a height in its own units, stretched to the size that its class gives.
func Chart(class string, width, height int, children ...g.Node) g.Node {
	box := g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", width, height))
	return g.El("svg", h.Class(class), h.Aria("hidden", "true"), box, g.Attr("preserveAspectRatio", "none"),
		g.Group(children))
}

// Rect is one of a chart.
func Rect(x, y, width, height float64, more ...g.Node) g.Node {
	attr := func(name string, value float64) g.Node { return g.Attr(name, strconv.FormatFloat(value, 'g', 5, 64)) }
	return g.El("rect", attr("x", x), attr("y", y), attr("width", width), attr("height", height), g.Group(more))
}

// Histogram takes heights from 0 to 100.
func Histogram(heights []int) g.Node {
	bars := make(g.Group, len(heights))
	for i, height := range heights {
		bars[i] = Rect(float64(i), float64(100-height), 0.8, float64(height))
	}
	return Chart("histogram", max(1, len(heights)), 100, bars)
}
