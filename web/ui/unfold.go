package ui

import (
	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
)

// firstFew shows the first rows of a list, and a button for the rest. The name tells the list from the others in view.
func (a *App) firstFew(name string, few, count int, row func(int) g.Node) g.Node {
	if a.inspected.unfolded[name] || count <= few+1 {
		few = count
	}
	rows := make(g.Group, few)
	for i := range rows {
		rows[i] = row(i)
	}
	return append(rows, a.moreButton(name, count-few))
}

func (a *App) moreButton(list string, count int) g.Node {
	unfold := func() {
		if a.inspected.unfolded == nil {
			a.inspected.unfolded = map[string]bool{}
		}
		a.inspected.unfolded[list] = true
	}
	return g.If(count > 0, a.button("link more", unfold, g.Text("and "+number(count)+" more")))
}

// The number of links on a line, and of rows in a panel, from which the rest is folded.
const fewLinks, fewRows = 6, 50

func (a *App) someLinks(list string, few int, refs []protocol.Ref) g.Node {
	return a.firstFew(list, few, len(refs), func(i int) g.Node { return a.opLink(refs[i]) })
}
