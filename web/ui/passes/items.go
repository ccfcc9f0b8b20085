package passes

import (
	g "maragu.dev/gomponents"

	w "github.com/passlens/passlens/web/ui/widget"
)

// longList is the number of rows from which only those near the view are rendered. passes.css then gives them these
// heights.
const longList, stepHeight, foldHeight = 300, 46, 20

// item is a row of the list: the step from, or with a label the fold or the group of the steps up to to.
type item struct {
	from, to      int
	label         string
	open, isGroup bool
}

// Scrolled takes the part of the list that is in view.
func (p *Panel) Scrolled(window w.Window) { p.window = window }

// listItems also counts the steps that change the IR.
func (p *Panel) listItems() (changed int) {
	steps, shown := p.s.Timeline().Steps, p.s.Shown()
	p.items = p.items[:0]
	var group item
	for i := 0; i < len(steps); {
		end := i + 1
		if i >= group.to && i < shown && steps[i].Group != "" && p.s.Notable(i) {
			group = p.groupFrom(i)
			p.items = append(p.items, group)
		}
		switch {
		case i < group.to && !group.open:
			changed += w.Choose(steps[i].Changed, 1, 0)
		case i >= shown:
			end = len(steps)
			p.addFold(i, end, w.Choose(p.s.Activity() != "", "to come", "not run"))
		case p.editsFrom(i) >= longRun:
			end = i + p.editsFrom(i) - 1
			changed += end - i
			p.addFold(i, end, "earlier edits")
		case steps[i].Changed || p.s.Notable(i): // the first spares a long list the call
			changed += w.Choose(steps[i].Changed, 1, 0)
			p.items = append(p.items, item{from: i})
		default:
			for end < shown && !p.s.Notable(end) {
				end++
			}
			p.addFold(i, end, "unchanged")
		}
		i = end
	}
	return changed
}

// groupFrom returns the row for a step's pipeline. It reaches over unchanged steps, of whatever pipeline, to the last
// of its own that has a row.
func (p *Panel) groupFrom(from int) item {
	steps := p.s.Timeline().Steps
	group := item{from: from, label: steps[from].Group, isGroup: true}
	for i := from; i < p.s.Shown() && (steps[i].Group == group.label || !p.s.Notable(i)); i++ {
		if p.s.Notable(i) {
			group.to = i + 1
		}
	}
	inView := p.s.View().Step
	group.open = !p.closed[from] || from <= inView && inView < group.to
	return group
}

// longRun is the number of edits in a row from which all but the last are folded.
const longRun = 4

// editsFrom counts the edits in a row that have done their work and need no attention.
func (p *Panel) editsFrom(from int) (count int) {
	steps := p.s.Timeline().Steps
	for _, step := range steps[from:min(len(steps), max(from, p.s.Shown()))] {
		entry, planned := p.s.Entry(step)
		if !planned || entry.Pass != "" || !step.Changed || entry.HasDraft() || p.links.DiffersAt(from+count) {
			break
		}
		count++
	}
	return count
}

// addFold shows steps that did nothing as one row, which opens.
func (p *Panel) addFold(from, to int, label string) {
	inView := p.s.View().Step
	open := p.unfolded[from] || from <= inView && inView < to
	p.items = append(p.items, item{from: from, to: to, label: label, open: open})
	for i := from; open && i < to; i++ {
		p.items = append(p.items, item{from: i})
	}
}

func (p *Panel) rows() g.Node {
	slowest := p.slowest()
	row := func(it item) g.Node {
		if it.isGroup {
			return p.groupRow(it)
		}
		if it.label != "" {
			return p.foldRow(it)
		}
		return p.stepRow(it.from, slowest)
	}
	if len(p.items) < longList {
		return g.Map(p.items, row)
	}
	inView, pinned := p.s.View().Step, -1
	for i := range p.items {
		if p.items[i].from == inView {
			pinned = i
		}
	}
	height := func(i int) int {
		switch {
		case p.items[i].label != "":
			return foldHeight
		case i == pinned:
			return stepHeight + p.rewritesHeight()
		}
		return stepHeight
	}
	return p.window.Rows(len(p.items), pinned, height, func(i int) g.Node { return row(p.items[i]) })
}

// rewritesHeight is about that of the rows of rewriteRows.
func (p *Panel) rewritesHeight() int {
	if p.s.View().Rewrite == 0 {
		return 0
	}
	return min(p.s.Step().Rewrites, rewritesPerPage) * stepHeight
}
