package widget

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Choice is a row of a chooser.
type Choice struct {
	Name, Summary, Keys string
	Badge               g.Node
	Take                func()
	// Preferred choices come before the others that match.
	Preferred bool
	// Tool is a button beside the row.
	Tool g.Node
}

// chooser is a dialog that filters a list.
type chooser struct {
	layers             *Layers
	title, placeholder string
	choices            func() []Choice
	filter             string
	cursor             int
}

// OpenChooser shows a dialog that filters a list.
func (l *Layers) OpenChooser(title, placeholder string, choices func() []Choice) {
	l.chooser = chooser{layers: l, title: title, placeholder: placeholder, choices: choices}
	l.OpenDialog(title, l.chooser.render)
}

// ChooserKeys move the cursor of the open chooser.
func (l *Layers) ChooserKeys() Keys {
	move := func(by int) { l.chooser.cursor = max(0, l.chooser.cursor+by) }
	return Keys{"ArrowDown": By(move, 1), "ArrowUp": By(move, -1)}
}

func (c *chooser) render() g.Node {
	const maxShown = 150
	matching := filterChoices(c.choices(), c.filter)
	shown := matching[:min(len(matching), maxShown)]
	hidden := len(matching) - len(shown)
	c.cursor = max(0, min(c.cursor, len(shown)-1))
	take := func(i int) {
		if i < len(shown) {
			c.layers.CloseDialog()
			shown[i].Take()
		}
	}
	rows := make(g.Group, len(shown))
	for i, choice := range shown {
		rows[i] = c.row(i, choice, By(take, i))
	}
	filter := Field("filter", c.placeholder, "", Key(c.title), h.Placeholder(c.placeholder), h.AutoFocus(),
		h.Data("keys", "chooser"), OnInput(func(text string) { c.filter, c.cursor = text, 0 }))
	return g.Group{
		Form("", func(map[string]string) { take(c.cursor) }, filter),
		Div("choices", h.TabIndex("0"), rows,
			g.If(len(rows) == 0, Hint("Nothing matches.")),
			g.If(hidden > 0, Hint("Type to find the other "+Number(hidden)+"."))),
	}
}

func (c *chooser) row(i int, choice Choice, take func()) g.Node {
	row := Button("item", take, h.TabIndex("-1"),
		g.If(i == c.cursor, g.Group{Current(true), h.Data("reveal", strconv.Itoa(i))}),
		Div("label", h.Span(g.Text(choice.Name)), g.If(choice.Summary != "", Span("muted clip", choice.Summary))),
		choice.Badge,
		g.If(choice.Keys != "", h.Kbd(g.Text(choice.Keys))))
	if choice.Tool == nil {
		return row
	}
	return Div("with-tool", row, choice.Tool)
}

// filterChoices keeps those that have every word, and puts those whose name ends with the filter first.
func filterChoices(choices []Choice, filter string) []Choice {
	filter = strings.ToLower(strings.TrimSpace(filter))
	var first, exact, others []Choice
	for _, choice := range choices {
		name := strings.ToLower(choice.Name)
		text := name + " " + strings.ToLower(choice.Summary)
		lacks := func(word string) bool { return !strings.Contains(text, word) }
		isExact := name == filter || strings.HasSuffix(name, "."+filter)
		switch {
		case choice.Preferred && isExact:
			first = slices.Insert(first, 0, choice)
		case choice.Preferred && strings.Contains(name, "."+filter):
			first = append(first, choice)
		case isExact:
			exact = append(exact, choice)
		case !slices.ContainsFunc(strings.Fields(filter), lacks):
			others = append(others, choice)
		}
	}
	return slices.Concat(first, exact, others)
}
