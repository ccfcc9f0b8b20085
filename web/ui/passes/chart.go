package passes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// The chart has a column for each step, or for each stretch of a long run, and a colour for each of the main dialects.
const maxColumns, maxDialects, chartHeight = 100, 8, 200

// otherDialects stands for all that have no colour.
const otherDialects = "others"

type column struct {
	// step is the last of the stretch that has been counted, or its last.
	step int
	// counts are nil if none has.
	counts map[string]int
	total  int
}

// chart is the ops by dialect over the run.
type chart struct {
	columns []column
	// dialects have colours, in the order in which they appear.
	dialects []string
	largest  int
}

func newChart(steps []protocol.Step) chart {
	c := chart{columns: make([]column, min(len(steps), maxColumns))}
	weights, firstSeen := map[string]float64{}, map[string]int{}
	for i := range c.columns {
		col := sample(steps, i*len(steps)/len(c.columns), (i+1)*len(steps)/len(c.columns))
		for dialect, count := range col.counts {
			if _, seen := firstSeen[dialect]; !seen {
				firstSeen[dialect] = i
			}
			weights[dialect] += float64(count) / float64(col.total)
		}
		c.columns[i], c.largest = col, max(c.largest, col.total)
	}
	c.dialects = slices.Sorted(maps.Keys(weights))
	slices.SortStableFunc(c.dialects, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	c.dialects = c.dialects[:min(len(c.dialects), maxDialects)]
	slices.SortFunc(c.dialects, func(a, b string) int { return cmp.Or(firstSeen[a]-firstSeen[b], cmp.Compare(a, b)) })
	return c
}

func sample(steps []protocol.Step, from, to int) column {
	for i := to - 1; i >= from; i-- {
		if counts := steps[i].Dialects; counts != nil {
			return column{i, counts, totalOf(counts)}
		}
	}
	return column{step: to - 1}
}

func totalOf(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// areas draws each dialect from the ground up to its top, the highest first. A column's height goes by the logarithm
// of its ops, so that the start of a lowering stays visible beside its end.
func (c chart) areas() (areas g.Group) {
	for layer := len(c.dialects); layer >= 0; layer-- {
		path, last := []byte("M0 0"), 0
		for i, col := range c.columns {
			if top := c.top(col, layer); top != last {
				path, last = append(path, "H"+strconv.Itoa(i)+"V"+strconv.Itoa(-top)...), top
			}
		}
		path = append(path, "H"+strconv.Itoa(len(c.columns))+"V0Z"...)
		areas = append(areas, g.El("path", h.Class(c.colour(layer)), g.Attr("d", string(path))))
	}
	return areas
}

func (c chart) top(col column, layer int) int {
	if col.total == 0 {
		return 0
	}
	below := col.total
	if layer < len(c.dialects) {
		below = 0
		for _, dialect := range c.dialects[:layer+1] {
			below += col.counts[dialect]
		}
	}
	height := chartHeight * math.Log1p(float64(col.total)) / math.Log1p(float64(c.largest))
	return int(math.Round(height * float64(below) / float64(col.total)))
}

func (c chart) colour(layer int) string {
	return "dialect-" + w.Choose(layer < len(c.dialects), strconv.Itoa(layer), otherDialects)
}

// legend gives the counts of one step, the largest first.
func (c chart) legend(counts map[string]int) g.Node {
	if counts == nil {
		return w.Span("muted", "This step is not counted yet.")
	}
	entry := func(layer int, name string, count int) g.Node {
		swatch := h.I(h.Class(c.colour(layer)))
		return g.If(count > 0, h.Span(swatch, g.Text(name+" "), w.Span("muted", w.Number(count))))
	}
	names, rest := slices.Clone(c.dialects), totalOf(counts)
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	var entries g.Group
	for _, name := range names {
		entries, rest = append(entries, entry(slices.Index(c.dialects, name), name, counts[name])), rest-counts[name]
	}
	return append(entries, entry(len(c.dialects), otherDialects, rest))
}

func (p *Panel) dialectChart() g.Node {
	steps, inView := p.s.Timeline().Steps, p.s.View().Step
	if len(steps) < 2 || p.s.Shown() == 0 || p.s.Mode.Embedded {
		return nil
	}
	c := newChart(steps)
	targets := make(g.Group, len(c.columns))
	for i, col := range c.columns {
		ops := w.Choose(col.counts == nil, "not counted yet", w.Plural(col.total, "op"))
		targets[i] = g.El("rect", h.Class(w.Choose(col.counts == nil, "target uncounted", "target")),
			g.Attr("x", strconv.Itoa(i)), g.Attr("y", strconv.Itoa(-chartHeight)), h.Width("1"), h.Height("100%"),
			w.Click(w.By(p.showIfRun, col.step)),
			g.El("title", g.Text(strconv.Itoa(col.step)+" "+steps[col.step].Name+": "+ops)))
	}
	at := (float64(inView) + 0.5) * float64(len(c.columns)) / float64(len(steps))
	cursor := "M" + strconv.FormatFloat(at, 'f', 2, 64) + " 0V" + strconv.Itoa(-chartHeight)
	box := "0 " + strconv.Itoa(-chartHeight) + " " + strconv.Itoa(len(c.columns)) + " " + strconv.Itoa(chartHeight)
	picture := g.El("svg", h.Aria("hidden", "true"), g.Attr("viewBox", box), g.Attr("preserveAspectRatio", "none"),
		g.El("g", c.areas()), g.El("g", targets), g.El("path", h.Class("cursor"), g.Attr("d", cursor)))
	return w.Div("dialects",
		w.Div("plot", w.Role("slider", "Ops by dialect over the run"), w.Zone("chart"),
			h.Aria("valuemin", "0"), h.Aria("valuemax", strconv.Itoa(len(steps)-1)),
			h.Aria("valuenow", strconv.Itoa(inView)), picture),
		w.Div("key", c.legend(p.s.Step().Dialects)))
}

// ChartKeys are those of the chart.
func (p *Panel) ChartKeys() w.Keys {
	stride := max(1, len(p.s.Timeline().Steps)/10)
	return w.Keys{
		"ArrowRight": w.By(p.stepEach, 1), "ArrowLeft": w.By(p.stepEach, -1),
		"PageDown": w.By(p.stepEach, stride), "PageUp": w.By(p.stepEach, -stride),
	}
}
