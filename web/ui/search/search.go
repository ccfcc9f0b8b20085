// Package search is the search field of the top bar, with its list of matches.
package search

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

const menu = "search"

// Panel is the search.
type Panel struct {
	s         *session.Session
	highlight func([]protocol.ID)
	text      string
	matches   []protocol.ID
	// cleared counts the times that the field was emptied for the user.
	cleared int
	// hunt is nil if no search across steps can be made. selectsNext is set while its step is being searched.
	hunt        *hunt
	selectsNext bool
}

// New returns a search that tells highlight whenever it finds other ops.
func New(s *session.Session, highlight func([]protocol.ID)) *Panel {
	p := &Panel{s: s, highlight: highlight}
	s.Watch(func(event session.Event) {
		if event == session.Opened {
			p.empty()
		}
	})
	return p
}

func (p *Panel) empty() {
	p.text = ""
	p.cleared++
}

// Leave empties the field, and gives the keys back to the graph.
func (p *Panel) Leave() {
	p.empty()
	p.s.SetMenu("")
	p.s.Focus("graph")
}

// Render shows the field.
func (p *Panel) Render() g.Node {
	found := p.find()
	p.syncHunt()
	typed := func(text string) {
		p.text = text
		p.s.SetMenu(menu)
	}
	field := w.Field("search", "Search", "", h.ID("search"), w.Key(p.cleared), h.Data("keys", "search"),
		h.Placeholder("Search ops, types, attributes"), w.OnInput(typed))
	return w.Div("search", h.Role("search"), w.Icon("search"), field, p.tally(),
		g.Iff(p.s.OpenMenu() == menu && p.text != "", func() g.Node { return p.results(found) }))
}

func (p *Panel) find() (found session.Result[protocol.Matches]) {
	if p.text != "" {
		query := protocol.Query{At: p.s.View().At, Text: p.text, Removed: true}
		answer := session.Fetch(p.s, protocol.Search, query)
		found = answer.Result
		if p.selectsNext && answer.Fresh && len(found.Value.Ops) > 0 {
			p.s.ShowOp(found.Value.Ops[0])
		}
		p.selectsNext = p.selectsNext && !answer.Fresh
	}
	if !slices.Equal(p.matches, found.Value.Ops) {
		p.matches = found.Value.Ops
		p.highlight(p.matches)
	}
	return found
}

func (p *Panel) tally() g.Node {
	if p.text == "" {
		return h.Kbd(g.Text("/"))
	}
	tally := w.Number(len(p.matches))
	if at := slices.Index(p.matches, p.s.View().Op); at >= 0 {
		tally = w.Number(at+1) + " of " + tally
	}
	return w.Span("muted tally", tally)
}

func (p *Panel) results(found session.Result[protocol.Matches]) g.Node {
	const advice = "No op of this step matches. Try a name, a type such as 4x6xf32, attribute=value, or /a regular expression/."
	first, total := found.Value.First, found.Value.Count
	reach := w.Choose(total > len(found.Value.Ops), "the first ", "all ") + w.Number(len(found.Value.Ops))
	row := func(member protocol.Member) g.Node {
		return w.Button("item", func() { p.s.ShowOp(member.Op) }, w.Current(member.Op == p.s.View().Op),
			w.Span("mono", member.Name), w.Span("muted clip", member.New))
	}
	return g.Group{w.Backdrop(), w.Div("menu results",
		w.Problem(found.Fault),
		g.Iff(found.Fault == nil, p.firstAppearance),
		g.Map(first, row),
		g.If(total > len(first), w.Hint("Enter goes through "+reach+" matches.")),
		g.If(len(first) == 0 && found.Fault == nil && (p.hunt == nil || p.hunt.Count == 0), w.Hint(advice)))}
}

// Keys are those of the field.
func (p *Panel) Keys() w.Keys {
	next, previous := w.By(p.nextMatch, 1), w.By(p.nextMatch, -1)
	return w.Keys{"Enter": next, "ArrowDown": next, "Shift+Enter": previous, "ArrowUp": previous}
}

func (p *Panel) nextMatch(by int) {
	if len(p.matches) == 0 {
		p.showFirst()
		return
	}
	p.s.SetMenu("")
	p.s.ShowOp(w.Neighbor(p.matches, p.s.View().Op, by))
}
