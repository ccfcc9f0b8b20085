package widget

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// The number of links on a line, and of rows in a panel, from which the rest is folded.
const FewLinks, FewRows = 6, 50

// Lists knows which of a panel's long lists the user has opened. They are told apart by names.
type Lists struct{ whole map[string]bool }

// Whole says whether a list is shown to its end.
func (l *Lists) Whole(name string) bool { return l.whole[name] }

// FirstFew shows the first rows of a list, and a button for the rest.
func (l *Lists) FirstFew(name string, few, count int, row func(int) g.Node) g.Node {
	if l.whole[name] || count <= few+1 {
		few = count
	}
	rows := make(g.Group, few)
	for i := range rows {
		rows[i] = row(i)
	}
	return append(rows, l.More(name, count-few))
}

// More is the button for the rest of a list.
func (l *Lists) More(name string, count int) g.Node {
	unfold := func() {
		if l.whole == nil {
			l.whole = map[string]bool{}
		}
		l.whole[name] = true
	}
	return g.If(count > 0, Button("link more", unfold, g.Text("and "+Number(count)+" more")))
}

// Ops names some ops, and shows one on a click.
func (l *Lists) Ops(name string, few int, refs []protocol.Ref, show func(protocol.ID)) g.Node {
	return l.FirstFew(name, few, len(refs), func(i int) g.Node {
		ref := refs[i]
		if ref.Op == 0 {
			return Span("muted", ref.Name)
		}
		label := ref.Name
		if strings.HasPrefix(ref.Note, "@") {
			label += " " + ref.Note
		}
		return Link(label, func() { show(ref.Op) }, h.Title(ref.Note))
	})
}
