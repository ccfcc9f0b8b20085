package files

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// endsDialog is the choice of a GraphDef's feeds and fetches, until it is applied.
type endsDialog struct {
	s             *session.Session
	usual, chosen read.Ends
	filter        string
	refusal       *protocol.Fault
}

// ChooseEnds lets the user pick the feeds and fetches of a GraphDef.
func (d *Dialogs) ChooseEnds() {
	session.Ask(d.s, protocol.ListNodes, "", func(nodes protocol.Nodes) {
		dialog := &endsDialog{s: d.s, usual: nodes.Usual, chosen: d.s.Plan().Ends}
		if len(dialog.chosen.Feeds) == 0 {
			dialog.chosen.Feeds = nodes.Usual.Feeds
		}
		if len(dialog.chosen.Fetches) == 0 {
			dialog.chosen.Fetches = nodes.Usual.Fetches
		}
		d.s.OpenDialog("Feeds and fetches", dialog.render)
	})
}

func (d *endsDialog) render() g.Node {
	const prompt = "Search nodes by name or op; NODE:1 is a second output"
	nodes := session.Fetch(d.s, protocol.ListNodes, d.filter).Value
	return w.Div("ends-dialog",
		w.Hint("Feeds become the arguments, and fetches the results. Nodes that the fetches do not need are left out."),
		d.chosenRow("Feeds", &d.chosen.Feeds, "the placeholders"),
		d.chosenRow("Fetches", &d.chosen.Fetches, "the unused nodes"),
		w.Field("filter", prompt, "", h.Placeholder(prompt), h.AutoFocus(), w.OnInput(func(text string) { d.filter = text })),
		w.Div("nodes", h.TabIndex("0"), g.Map(nodes.Found, d.nodeRow),
			g.If(len(nodes.Found) == 0, w.Hint("Nothing matches.")),
			g.If(nodes.More > 0, w.Hint("Type to find the other "+w.Number(nodes.More)+"."))),
		w.Problem(d.refusal),
		w.Div("actions",
			w.Button("button primary", d.apply, g.Text("Apply")),
			w.Plain("Reset", func() { d.chosen, d.refusal = d.usual, nil }),
			w.Plain("Cancel", d.s.CloseDialog)))
}

func (d *endsDialog) chosenRow(label string, names *[]string, otherwise string) g.Node {
	const mostShown = 40
	chip := func(name string) g.Node {
		return w.Button("button small", func() { d.toggle(names, name) }, h.Title("Take out "+name),
			w.Span("mono clip", name), w.Icon("close"))
	}
	shown := (*names)[:min(len(*names), mostShown)]
	return w.Div("chosen", w.Role("group", label), w.Span("muted", label), w.Div("names",
		g.Map(shown, chip),
		g.If(len(*names) > len(shown), w.Span("muted", "and "+w.Number(len(*names)-len(shown))+" more")),
		g.If(len(*names) > 1, w.Link("Clear", func() { *names = nil })),
		g.If(len(*names) == 0, w.Span("muted", "None chosen, so "+otherwise+" are taken"))))
}

func (d *endsDialog) nodeRow(node read.Node) g.Node {
	button := func(label string, names *[]string) g.Node {
		return w.Small(label, func() { d.toggle(names, node.Name) },
			w.Is("pressed", slices.Contains(*names, node.Name)), h.Aria("label", label+" "+node.Name))
	}
	return w.Div("node", w.Span("mono", node.Name), w.Span("muted clip", node.Op),
		button("Feed", &d.chosen.Feeds), button("Fetch", &d.chosen.Fetches))
}

func (d *endsDialog) toggle(names *[]string, name string) {
	d.refusal = nil
	if at := slices.Index(*names, name); at >= 0 {
		*names = slices.Concat((*names)[:at], (*names)[at+1:])
	} else {
		*names = append(slices.Clip(*names), name)
	}
}

func (d *endsDialog) apply() {
	ends := d.chosen
	if slices.Equal(ends.Feeds, d.usual.Feeds) {
		ends.Feeds = nil
	}
	if slices.Equal(ends.Fetches, d.usual.Fetches) {
		ends.Fetches = nil
	}
	session.Exchange(d.s, protocol.TryEnds, ends, nil, func(r session.Outcome) {
		if d.refusal = r.Fault; d.refusal == nil {
			d.s.CloseDialog()
			d.s.ChooseEnds(ends)
		}
	})
}
