package runs

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// reach is how many rows are listed on each side of the one in view.
const reach = 150

func rowID(index int) string { return "pair-" + strconv.Itoa(index) }

func (p *Panel) rows(c protocol.Comparison, current int) (rows g.Group) {
	const grain = 50 // so that the list stays as it is for most steps
	middle := max(current, 0) / grain * grain
	from, to := max(0, middle-reach), min(len(c.Rows), middle+grain+reach)
	more := func(count, row int, what string) g.Node {
		return g.If(count > 0, fold(w.By(p.s.ShowRow, row), g.Text(w.Number(count)+" "+what)))
	}
	rows = append(rows, more(from, from-1, "earlier"))
	for i := from; i < to; {
		end := i + 1
		if p.s.NotableRow(i) {
			rows = append(rows, p.row(c, i, current))
		} else {
			for end < to && !p.s.NotableRow(end) {
				end++
			}
			rows = append(rows, p.idleRows(c, i, end, current))
		}
		i = end
	}
	return append(rows, more(len(c.Rows)-to, to, "later"))
}

func fold(action func(), children ...g.Node) g.Node {
	return w.Div("fold", h.Role("option"), w.Is("selected", false), w.Click(action), g.Group(children))
}

// idleRows shows passes that did nothing in either run as one row, which opens.
func (p *Panel) idleRows(c protocol.Comparison, from, to, current int) g.Node {
	open := p.unfolded[from] || from <= current && current < to
	toggle := func() { p.unfolded[from] = !p.unfolded[from] }
	label := g.Text(w.Number(to-from) + " unchanged in both")
	rows := g.Group{fold(toggle, w.Icon(w.Choose(open, "down", "right")), label)}
	for i := from; open && i < to; i++ {
		rows = append(rows, p.row(c, i, current))
	}
	return rows
}

var signs = map[compare.Verdict]struct{ sign, words string }{
	"":                {"·", "not read yet"},
	compare.Same:      {"=", "the same IR"},
	compare.Different: {"≠", "different IR"},
	compare.Unknown:   {"?", "cannot be compared"},
}

func (p *Panel) row(c protocol.Comparison, index, current int) g.Node {
	row := c.Rows[index]
	class := "step pair " + string(row.Verdict) + w.Choose(index == c.Outcome.First, " first", "")
	verdict := signs[row.Verdict]
	return w.Div(class, h.ID(rowID(index)), h.Role("option"), w.Is("selected", index == current),
		g.If(index == current, h.Data("reveal", rowID(index))), w.Click(w.By(p.s.ShowRow, index)),
		p.pass(row, protocol.OtherSide),
		h.Span(h.Class("relation"), w.Role("img", verdict.words), h.Title(verdict.words), g.Text(verdict.sign)),
		p.pass(row, protocol.OwnSide))
}

// pass is one side of a row.
func (p *Panel) pass(row protocol.Row, side int) g.Node {
	if !row.Has[side] {
		return w.Div("pass absent", w.Span("number", ""), w.Span("muted", "not in "+letters[side]))
	}
	plan, step := p.s.Plan(), row.Steps[side]
	if side == protocol.OtherSide {
		plan = *plan.Other
	}
	isOff := step > 0 && step <= len(plan.Entries) && plan.Entries[step-1].Off
	class := "pass"
	var remark g.Node
	switch {
	case isOff:
		class, remark = "pass off", w.Span("muted", "switched off")
	case row.Failed[side]:
		class, remark = "pass failed", w.Span("removed", "failed")
	case step > 0 && !row.Changed[side]:
		class = "pass idle"
	}
	return w.Div(class, g.If(class == "pass idle", h.Title("Changed nothing")), w.Span("number", strconv.Itoa(step)),
		w.Div("what", w.Div("name", g.Text(row.Names[side])), g.If(remark != nil, w.Div("outcome", remark))))
}

// Banner says what the marks of a row mean.
func (p *Panel) Banner() g.Node {
	comparison, _ := p.s.Comparison()
	index := p.s.Row()
	if index < 0 {
		return nil
	}
	if p.s.View().Other == 0 {
		across := w.Link("Show the difference from A", func() { p.s.ShowAcross(true) })
		return w.Div("banner card across", h.Span(g.Text("The marks show what this step did in B.")), across)
	}
	row := comparison.Rows[index]
	own := g.If(row.Has[protocol.OwnSide] && row.Changed[protocol.OwnSide],
		w.Link("Show what this pass did in B", func() { p.s.ShowAcross(false) }))
	return w.Div("banner card across", h.Span(g.Text(p.meaning(row))), own)
}

func (p *Panel) meaning(row protocol.Row) string {
	steps := "A after step " + strconv.Itoa(row.Steps[protocol.OtherSide]) +
		" and B after step " + strconv.Itoa(row.Steps[protocol.OwnSide])
	failure := ""
	for side, letter := range letters {
		if row.Failed[side] && !row.Failed[1-side] {
			failure = letter + " has failed. "
		}
	}
	detail := p.s.Detail()
	switch {
	case row.Verdict == compare.Unknown:
		return steps + " cannot be compared: " + row.Doubt + "."
	case row.Verdict == compare.Same, failure != "" && detail.Fresh && detail.Value.Counts == protocol.Counts{}:
		return failure + steps + " have the same IR."
	case row.Doubt != "":
		failure += w.Sentence(row.Doubt) + " "
	}
	return failure + "The marks lead from A to B: + is only in B, and − only in A."
}
