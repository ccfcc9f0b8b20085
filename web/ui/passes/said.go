package passes

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// findingCounts leaves out the errors of a step that has failed, which says so itself.
func findingCounts(step protocol.Step) (counts g.Group) {
	add := func(count int, severity string) {
		if count > 0 {
			counts = append(counts, w.Span("tally "+severity, w.Plural(count, severity)))
		}
	}
	add(w.Choose(step.Fault == nil, step.Errors, 0), protocol.Error)
	add(step.Warnings, protocol.Warning)
	add(step.Remarks-step.Warnings-step.Errors, protocol.Remark)
	return counts
}

// statistics shows those that are not zero.
func statistics(counted *protocol.Measure) g.Group {
	if counted == nil {
		return nil
	}
	var counts []string
	for _, statistic := range counted.Statistics {
		if statistic.Value > 0 {
			counts = append(counts, strconv.FormatInt(statistic.Value, 10)+" "+statistic.Name)
		}
	}
	if len(counts) == 0 {
		return nil
	}
	text := strings.Join(counts, ", ")
	return g.Group{h.Span(h.Class("muted clip"), h.Title(text+scope(counted)), g.Text(sumSign(counted)+text))}
}

func isShared(m *protocol.Measure) bool { return m.Steps > 1 }

func sumSign(m *protocol.Measure) string { return w.Choose(isShared(m), "Σ ", "") }

func scope(m *protocol.Measure) string {
	return w.Choose(isShared(m) || m.IsSum, ", in all runs of this pass together", "")
}

// slowest returns the longest time of a step.
func (p *Panel) slowest() (seconds float64) {
	steps := p.s.Timeline().Steps
	for i := range steps {
		if timed := steps[i].Timed; timed != nil {
			seconds = max(seconds, timed.Wall)
		}
	}
	return seconds
}

func timeCell(timed *protocol.Measure, slowest float64) g.Node {
	switch {
	case timed == nil:
		return nil
	case timed.Unclear:
		const why = "The report has several runs of this pass, and the log does not tell which this is"
		return h.Span(h.Class("time"), h.Title(why), g.Text("? ms"))
	}
	const leastShare = 5 // a shorter bar is only a speck
	share := 0
	if slowest > 0 {
		share = int(100 * timed.Wall / slowest)
	}
	title := strconv.FormatFloat(timed.Percent, 'f', 1, 64) + "% of the compiler's time" + scope(timed)
	bar := g.El("rect", g.Attr("x", strconv.Itoa(100-share)+"%"), h.Width("100%"), h.Height("100%"))
	return h.Span(h.Class("time"), h.Title(title), g.Text(sumSign(timed)+w.Seconds(timed.Wall)),
		g.If(share >= leastShare, g.El("svg", h.Aria("hidden", "true"), bar)))
}

// foldTime adds up the times of some steps, if each has one of its own. A pass that runs others includes theirs.
func foldTime(steps []protocol.Step) g.Node {
	seconds := 0.0
	for i := range steps {
		timed := steps[i].Timed
		if timed == nil || timed.Unclear || isShared(timed) {
			return nil
		}
		if !steps[i].Nested {
			seconds += timed.Wall
		}
	}
	return w.Span("time", w.Seconds(seconds))
}
