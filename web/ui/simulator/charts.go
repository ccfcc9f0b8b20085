package simulator

import (
	"fmt"
	"math"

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
	return w.Chart("heat", t.Columns, len(t.Heat)/t.Columns, layers)
}
