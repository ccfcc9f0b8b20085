package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

type searchState struct {
	text    string
	matches []protocol.ID
	// cleared counts the times that the field was emptied for the user.
	cleared int
}

func (a *App) searchBox() g.Node {
	var found result[protocol.Matches]
	if a.search.text != "" {
		found = fetch(a, protocol.Search, protocol.Query{At: a.view.At, Text: a.search.text, Removed: true}).result
	}
	if !slices.Equal(a.search.matches, found.value.Ops) {
		a.search.matches, a.graph.minimap = found.value.Ops, nil
		a.repaint()
	}
	position := ""
	if at := slices.Index(a.search.matches, a.view.Op); at >= 0 {
		position = number(at+1) + " of "
	}
	return div("search", h.Role("search"), icon("search"),
		field("search", "Search", "", h.ID("search"), key([]int{a.search.cleared, a.generation}), h.Data("keys", "search"), h.Placeholder("Search ops, types, attributes"),
			a.on("input", func(event Event) { a.search.text, a.menu = event.Value, "search" })),
		choose(a.search.text == "", h.Kbd(g.Text("/")), span("muted tally", position+number(len(a.search.matches)))),
		g.Iff(a.menu == "search" && a.search.text != "", func() g.Node {
			return g.Group{div("backdrop", a.click(func() {})), div("menu results", problem(found.fault),
				g.Map(found.value.First, func(match protocol.Member) g.Node {
					return a.button("item", func() { a.showOp(match.Op) }, current(match.Op == a.view.Op), span("mono", match.Name), span("muted clip", match.New))
				}),
				g.If(len(found.value.Ops) > len(found.value.First),
					hint("Enter goes through all "+number(len(found.value.Ops))+" matches.")),
				g.If(len(found.value.First) == 0 && found.fault == nil, hint("No op matches. Try a name, a type such as 4x6xf32, attribute=value, or /a regular expression/.")))}
		}))
}

func (a *App) nextMatch(by int) {
	if len(a.search.matches) > 0 {
		a.menu = ""
		a.showOp(neighbor(a.search.matches, a.view.Op, by))
	}
}
