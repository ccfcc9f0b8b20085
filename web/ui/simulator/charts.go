package simulator

import (
	"fmt"
	"math"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

func percent(share float64) string {
	if share > 0 && share < 0.0001 {
		return "under 0.01%"
	}
	return protocol.Decimal(100*share) + "%"
}

// chart is an SVG of a width and a height in its own units, stretched to the size that its class gives.
func chart(class string, width, height int, children ...g.Node) g.Node {
	box := g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", width, height))
	return g.El("svg", h.Class(class), h.Aria("hidden", "true"), box, g.Attr("preserveAspectRatio", "none"),
		g.Group(children))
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
	var outlines [2*shades + 1][]byte
	for i, cell := range t.Heat {
		shade := shades + cell*shades/100
		outlines[shade] = fmt.Appendf(outlines[shade], "M%d %dh1v1h-1z", i%t.Columns, i/t.Columns)
	}
	var layers g.Group
	for i, outline := range outlines {
		if outline == nil {
			continue
		}
		class := h.Class(w.Choose(i < shades, "negative", "positive"))
		opacity := protocol.Decimal(math.Abs(float64(i-shades)) / shades)
		layers = append(layers, g.El("path", g.Attr("d", string(outline)), class, g.Attr("opacity", opacity)))
	}
	return chart("heat", t.Columns, len(t.Heat)/t.Columns, layers)
}
