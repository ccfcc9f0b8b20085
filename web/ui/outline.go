package ui

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/scene/display"
)

// outlineReach is the number of rows that the outline holds on each side of the selection.
const outlineReach = 12

// outlineRows lists the boxes that stand for ops and scopes, in the order of the text.
func (a *App) outlineRows() []int {
	if picture := a.graph.picture; a.outline.of != picture {
		a.outline = outline{of: picture}
		for i := 0; picture != nil && i < len(picture.Boxes); i++ {
			if picture.Find(picture.Boxes[i].Op) == i {
				a.outline.rows = append(a.outline.rows, i)
			}
		}
	}
	return a.outline.rows
}

type outline struct {
	of   *display.Picture
	rows []int
}

// outlinePanel is the graph as a tree that a screen reader can walk. It shows while it has the focus.
func (a *App) outlinePanel() g.Node {
	rows, picture, selected := a.outlineRows(), a.graph.picture, a.selectedBox()
	if len(rows) == 0 || a.tab != graphTab {
		return nil
	}
	at, _ := slices.BinarySearch(rows, selected)
	id := func(box int) string { return "outline-" + strconv.Itoa(box) }
	item := func(i int) g.Node {
		box, level := &picture.Boxes[i], len(picture.Breadcrumbs(i))
		return h.Div(h.ID(id(i)), h.Role("treeitem"), h.Aria("level", strconv.Itoa(level)), h.Aria("selected", strconv.FormatBool(i == selected)),
			g.If(box.Kind == display.Open || box.Kind == display.Folded, h.Aria("expanded", strconv.FormatBool(box.Kind == display.Open))),
			g.If(i == selected, h.Data("reveal", id(i))), a.click(func() { a.showBox(i) }),
			g.Text(strings.Repeat("\u2003", level-1)+choose(box.Kind == display.Chip, "constant ", "")+picture.Texts[box.Title]+" "), span("muted", picture.Texts[box.Subtitle]+spokenMarks(box.Mark)))
	}
	return div("outline card", h.ID("outline-tree"), h.Role("tree"), h.Aria("label", "Outline of the graph"), h.TabIndex("0"), h.Data("keys", "outline"),
		g.If(selected >= 0, h.Aria("activedescendant", id(selected))), g.Map(rows[max(0, at-outlineReach):min(len(rows), at+outlineReach)], item))
}

func spokenMarks(mark display.Mark) (text string) {
	for bit, word := range []string{"added", "removed", "changed", "moved", "changed inside"} {
		if mark&(1<<bit) != 0 {
			text += " (" + word + ")"
		}
	}
	return text
}

func (a *App) moveInOutline(by int) {
	if rows := a.outlineRows(); len(rows) > 0 {
		a.showBox(neighbor(rows, a.selectedBox(), by))
	}
}

// foldInOutline opens (by 1) or folds (by -1) the selection. If it is so already, it goes in or out.
func (a *App) foldInOutline(by int) {
	box := a.selectedBox()
	switch {
	case box < 0:
	case a.graph.picture.Boxes[box].Kind == choose(by > 0, display.Folded, display.Open):
		a.enter(box)
	case by > 0:
		a.moveInOutline(1)
	default:
		path := a.graph.picture.Breadcrumbs(box)
		a.showBox(path[max(0, len(path)-2)])
	}
}
