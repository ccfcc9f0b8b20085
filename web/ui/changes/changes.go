// Package changes lists the groups of a step's changes, and beside them the ops of one.
package changes

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

var prepositions = map[protocol.Mark]string{protocol.Added: "to", protocol.Removed: "from", protocol.Changed: "on"}

// Panel is the Changes tab of the dock.
type Panel struct {
	s *session.Session
	// page says which ops are listed.
	page protocol.MemberPage
}

// New returns the panel.
func New(s *session.Session) *Panel { return &Panel{s: s} }

// Render shows the two lists.
func (p *Panel) Render() g.Node {
	at := p.s.View().At
	if p.page.At != at {
		p.page.At, p.page.From = at, 0
	}
	groups := p.s.Detail().Value.Groups
	listed := session.Fetch(p.s, protocol.ListMembers, p.page).Value
	if len(groups) == 0 {
		nothing := w.Choose(at.Other > 0, "No difference between the runs is known here.", "This step changes nothing.")
		return w.Div("scroll padded", g.If(p.s.Reached(), w.Hint(nothing)))
	}
	turn := func(count, by int, what string) g.Node {
		action := func() { p.page.From = listed.From + by }
		return g.If(count > 0, w.Button("line link", action, g.Text(w.Number(count)+" "+what)))
	}
	groupRow := func(group protocol.Group) g.Node { return p.groupRow(group, group == listed.Group) }
	memberRow := func(member protocol.Member) g.Node { return p.memberRow(member, listed.Group) }
	return w.Div("master-detail",
		w.Div("scroll", w.Key(at), g.Map(groups, groupRow)),
		w.Div("scroll", w.Key(listed.Group, listed.From),
			turn(listed.From, -protocol.MembersPerPage, "earlier"),
			g.Map(listed.Members, memberRow),
			turn(listed.Count-listed.From-len(listed.Members), protocol.MembersPerPage, "more")))
}

func (p *Panel) groupRow(group protocol.Group, listed bool) g.Node {
	label := g.Group{w.Span("mono clip", group.Name), w.Span("muted", w.Number(group.Count)+" "+string(group.Mark))}
	if group.Valued {
		what := g.Textf(" %s %s %s", group.Mark, prepositions[group.Mark], w.Plural(group.Count, "op"))
		label = g.Group{h.Span(h.Class("clip"), w.Span("attr", group.Name), what)}
	}
	if group.Into != "" {
		what := w.Choose(group.Count > 1, w.Number(group.Count)+" ", "") + group.Name
		how := " " + string(group.Mark) + w.Choose(group.Mark == protocol.Lowered, " to ", " by ") + group.Into
		label = g.Group{h.Span(h.Class("clip"), h.Title(what+how), w.Span("mono", what), w.Span("muted", how))}
	}
	list := func() { p.page.Name, p.page.Mark, p.page.From = group.Name, group.Mark, 0 }
	return w.Button("line", list, w.Current(listed), g.If(listed, h.Data("reveal", fmt.Sprint(group))),
		w.Sign(group.Mark), label)
}

func (p *Panel) memberRow(member protocol.Member, group protocol.Group) g.Node {
	label := g.Group{g.Text(member.Name + " "), w.Span("muted", member.Note)}
	if member.Name == group.Name && member.Note != "" {
		label = g.Group{g.Text(member.Note)} // the group gives the name, which would crowd out the note
	}
	value := h.Span(h.Title(member.New), g.Text(member.New))
	if group.Valued {
		value = w.DelAndIns(member.Old, member.New)
	}
	return w.Button("line member", func() { p.s.ShowOp(member.Op) }, w.Current(member.Op == p.s.View().Op),
		h.Span(h.Class("mono clip"), h.Title(member.Name+" "+member.Note), label),
		g.If(member.Old+member.New != "", w.Div("value", value)))
}
