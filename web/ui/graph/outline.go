package graph

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// outlineReach is the number of rows that the outline holds on each side of the selection.
const outlineReach = 12

// outlineRows lists the boxes that stand for ops and scopes, in the order of the text.
func (p *Panel) outlineRows() []int {
	if p.rows != nil || p.picture == nil {
		return p.rows
	}
	for i := range p.picture.Boxes {
		if p.picture.Find(p.picture.Boxes[i].Op) == i {
			p.rows = append(p.rows, i)
		}
	}
	return p.rows
}

// Outline is the graph as a tree that a screen reader can walk. It shows while it has the focus.
func (p *Panel) Outline() g.Node {
	rows, selected := p.outlineRows(), p.selectedBox()
	if len(rows) == 0 || !p.inFront() {
		return nil
	}
	at, _ := slices.BinarySearch(rows, selected)
	shown := rows[max(0, at-outlineReach):min(len(rows), at+outlineReach)]
	return w.Div("outline card", h.ID("outline-tree"), w.Role("tree", "Outline of the graph"), w.Zone("outline"),
		g.If(selected >= 0, h.Aria("activedescendant", outlineID(selected))),
		g.Map(shown, func(box int) g.Node { return p.outlineItem(box, box == selected) }))
}

func outlineID(box int) string { return "outline-" + strconv.Itoa(box) }

func (p *Panel) outlineItem(index int, selected bool) g.Node {
	box, level := &p.picture.Boxes[index], len(p.picture.Breadcrumbs(index))
	label := strings.Repeat("\u2003", level-1)
	if box.Kind == display.Chip {
		label += "constant "
	}
	return h.Div(h.ID(outlineID(index)), h.Role("treeitem"), h.Aria("level", strconv.Itoa(level)),
		w.Is("selected", selected),
		g.If(foldable(box), w.Is("expanded", box.Kind == display.Open)),
		g.If(selected, h.Data("reveal", outlineID(index))),
		w.Click(func() { p.showBox(index) }),
		g.Text(label+p.picture.Texts[box.Title]+" "),
		w.Span("muted", p.picture.Texts[box.Subtitle]+spokenMarks(box.Mark)))
}

func spokenMarks(mark display.Mark) (text string) {
	for bit, word := range []string{"added", "removed", "changed", "moved", "changed inside"} {
		if mark&(1<<bit) != 0 {
			text += " (" + word + ")"
		}
	}
	return text
}

// OutlineKeys are those of the outline.
func (p *Panel) OutlineKeys() w.Keys {
	return w.Keys{
		"ArrowDown":  w.By(p.moveInOutline, 1),
		"ArrowUp":    w.By(p.moveInOutline, -1),
		"ArrowRight": w.By(p.foldInOutline, 1),
		"ArrowLeft":  w.By(p.foldInOutline, -1),
		"Enter":      p.enterSelection,
	}
}

// WalkOutline gives the outline the keys.
func (p *Panel) WalkOutline() {
	p.s.ShowTab(session.GraphTab)
	p.s.Focus("outline-tree")
}

func (p *Panel) moveInOutline(by int) {
	if rows := p.outlineRows(); len(rows) > 0 {
		p.showBox(w.Neighbor(rows, p.selectedBox(), by))
	}
}

// foldInOutline opens (by 1) or folds (by -1) the selection. If it is so already, it goes in or out.
func (p *Panel) foldInOutline(by int) {
	box := p.selectedBox()
	switch {
	case box < 0:
	case p.picture.Boxes[box].Kind == w.Choose(by > 0, display.Folded, display.Open):
		p.enter(box)
	case by > 0:
		p.moveInOutline(1)
	default:
		outer := p.picture.Breadcrumbs(box)
		p.showBox(outer[max(0, len(outer)-2)])
	}
}
