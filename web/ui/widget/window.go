package widget

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Window is the part of a long list that is scrolled into view, in pixels.
type Window struct{ Top, Height int }

// Windowed has a scrolling element tell of its window, in "scrolled" events of a name.
func Windowed(name string) g.Node { return h.Data("window", name) }

// Rows renders the rows in and near the window, and empty space for the others. Those around the pinned one, which may
// be -1, are always there, so that it can be scrolled to. The styles must give each row just its height.
func (v Window) Rows(count, pinned int, height func(int) int, row func(int) g.Node) g.Node {
	const margin, aroundPinned = 600, 12
	var nodes g.Group
	top, skipped := 0, 0
	for i := range count {
		own := height(i)
		isNear := top+own >= v.Top-margin && top <= v.Top+v.Height+margin
		if isNear || pinned >= 0 && i >= pinned-aroundPinned && i <= pinned+aroundPinned {
			nodes, skipped = append(nodes, spacer(skipped), row(i)), 0
		} else {
			skipped += own
		}
		top += own
	}
	return append(nodes, spacer(skipped))
}

// spacer is an SVG, since the page's policy allows no style attribute.
func spacer(height int) g.Node {
	if height == 0 {
		return nil
	}
	return g.El("svg", h.Class("spacer"), h.Aria("hidden", "true"), h.Width("1"), h.Height(strconv.Itoa(height)))
}
