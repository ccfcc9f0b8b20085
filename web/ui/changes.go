package ui

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

var prepositions = map[protocol.Mark]string{protocol.Added: " to ", protocol.Removed: " from ", protocol.Changed: " on "}

// changes lists the groups of a step's changes, and beside them the ops of one.
func (a *App) changes() g.Node {
	page := &a.dock.members
	if page.At != a.view.At {
		page.At, page.From = a.view.At, 0
	}
	groups, listed := fetch(a, protocol.Describe, a.view.At).value.Groups, fetch(a, protocol.ListMembers, *page).value
	if len(groups) == 0 {
		return div("scroll padded", g.If(a.reached(), hint("This step changes nothing.")))
	}
	groupRow := func(group protocol.Group) g.Node {
		label := g.Group{span("mono clip", group.Name), span("muted", number(group.Count)+" "+string(group.Mark))}
		if group.Valued {
			label = g.Group{h.Span(h.Class("clip"), span("attr", group.Name), g.Text(" "+string(group.Mark)+prepositions[group.Mark]+plural(group.Count, "op")))}
		}
		return a.button("line", func() { page.Name, page.Mark, page.From = group.Name, group.Mark, 0 }, current(group == listed.Group),
			g.If(group == listed.Group, h.Data("reveal", string(encode(group)))), g.If(group.Mark != "", sign(group.Mark)), label)
	}
	memberRow := func(member protocol.Member) g.Node {
		label := g.Group{g.Text(member.Name + " "), span("muted", member.Note)}
		if member.Name == listed.Name && member.Note != "" {
			label = g.Group{g.Text(member.Note)} // the group gives the name, which would crowd out the note
		}
		return a.button("line member", func() { a.showOp(member.Op) }, current(member.Op == a.view.Op),
			h.Span(h.Class("mono clip"), h.Title(member.Name+" "+member.Note), label),
			g.If(member.Old+member.New != "", div("value", choose(listed.Valued, delAndIns(member.Old, member.New), h.Span(h.Title(member.New), g.Text(member.New))))))
	}
	turn := func(count, by int, what string) g.Node {
		return g.If(count > 0, a.button("line link", func() { page.From = listed.From + by }, g.Text(number(count)+" "+what)))
	}
	return div("master-detail", div("scroll", key(a.view.At), g.Map(groups, groupRow)),
		div("scroll", key([]any{listed.Group, listed.From}), turn(listed.From, -protocol.MembersPerPage, "earlier"), g.Map(listed.Members, memberRow),
			turn(listed.Count-listed.From-len(listed.Members), protocol.MembersPerPage, "more")))
}
