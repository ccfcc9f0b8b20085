package ui

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// chooser is the state of a dialog that filters a list.
type chooser struct {
	filter string
	cursor int
}

type choice struct {
	name, summary, keys string
	badge               g.Node
	take                func()
	// tool is a button beside the row.
	tool g.Node
}

func (c *chooser) move(by int) { c.cursor = max(0, c.cursor+by) }

func (a *App) openChooser(title, placeholder string, choices func() []choice) {
	const maxShown = 150
	a.chooser = chooser{}
	a.dialog = func() g.Node {
		shown := filterChoices(choices(), a.chooser.filter)
		hidden := len(shown) - maxShown
		shown = shown[:min(len(shown), maxShown)]
		a.chooser.cursor = max(0, min(a.chooser.cursor, len(shown)-1))
		take := func(i int) {
			if i < len(shown) {
				a.closeDialog()
				shown[i].take()
			}
		}
		rows := make(g.Group, len(shown))
		for i, c := range shown {
			rows[i] = a.button("item", func() { take(i) }, h.TabIndex("-1"), g.If(i == a.chooser.cursor, g.Group{current(true), h.Data("reveal", strconv.Itoa(i))}),
				div("label", h.Span(g.Text(c.name)), g.If(c.summary != "", span("muted clip", c.summary))),
				c.badge, g.If(c.keys != "", h.Kbd(g.Text(c.keys))))
			if c.tool != nil {
				rows[i] = div("with-tool", rows[i], c.tool)
			}
		}
		return a.modal(title, a.form("", func(map[string]string) { take(a.chooser.cursor) },
			field("filter", placeholder, "", key(title), h.Placeholder(placeholder), h.AutoFocus(), h.Data("keys", "chooser"),
				a.on("input", func(event Event) { a.chooser = chooser{filter: event.Value} }))),
			div("choices", h.TabIndex("0"), rows, g.If(len(rows) == 0, hint("Nothing matches.")),
				g.If(hidden > 0, hint("Type to find the other "+number(hidden)+"."))))
	}
}

// filterChoices keeps those that have every word, and puts those whose name ends with the filter first.
func filterChoices(choices []choice, filter string) []choice {
	filter = strings.ToLower(strings.TrimSpace(filter))
	var exact, others []choice
	for _, c := range choices {
		name := strings.ToLower(c.name)
		lacks := func(word string) bool { return !strings.Contains(name+" "+strings.ToLower(c.summary), word) }
		if name == filter || strings.HasSuffix(name, "."+filter) {
			exact = append(exact, c)
		} else if !slices.ContainsFunc(strings.Fields(filter), lacks) {
			others = append(others, c)
		}
	}
	return append(exact, others...)
}

func (a *App) openCommands() {
	a.openChooser("Commands", "Type a command, a step, an example or a lesson", func() (choices []choice) {
		for _, c := range a.commands() {
			choices = append(choices, choice{name: c.name, keys: c.shownKey(), take: c.run})
		}
		for i := range a.timeline.Ready {
			name := "Go to step " + strconv.Itoa(i) + ", " + a.timeline.Steps[i].Name
			summary := choose(a.notable(i), "", "changes nothing")
			choices = append(choices, choice{name: name, summary: summary, take: func() { a.showStep(i) }})
		}
		visits := func(entries []protocol.Example, label, key string) {
			for _, entry := range entries {
				choices = append(choices, choice{name: label + entry.Title, take: func() { a.visit(origin{key, entry.Name}) }})
			}
		}
		visits(a.examples, "Example: ", exampleKey)
		visits(a.lessons, "Lesson: ", lessonKey)
		if !a.standalone {
			for _, p := range a.catalog.Passes {
				visits([]protocol.Example{{Name: p.Name, Title: p.Name}}, "Example of the pass ", exampleKey)
			}
		}
		return choices
	})
}

func (a *App) openPicker() {
	add := func(name string) func() {
		return func() {
			ask(a, protocol.ReadPipeline, name, func(entries []project.Entry) { a.insert(entries...) })
		}
	}
	changing := map[string]protocol.Counts{}
	// Many passes only move constants about, so what a pass makes and changes counts for more than what it moves.
	weight := func(c choice) int {
		n := changing[c.name]
		return 100*(n.Added+n.Modified) + 10*n.Removed + min(n.Moved, 9)
	}
	a.openChooser("Add a pass after "+a.step().Name, "Search passes and pipelines", func() []choice {
		var first, rest []choice
		for _, p := range a.catalog.Passes {
			if n, changes := changing[p.Name]; changes {
				first = append(first, choice{name: p.Name, summary: p.Summary, badge: g.Group{counts(n), span("badge changed", "changes this IR")}, take: add(p.Name)})
			} else {
				rest = append(rest, choice{name: p.Name, summary: p.Summary, take: add(p.Name)})
			}
		}
		slices.SortStableFunc(first, func(x, y choice) int { return weight(y) - weight(x) })
		for _, p := range a.catalog.Pipelines {
			first = append(first, choice{name: p.Name, summary: p.Summary, keys: "pipeline", take: add(p.Name)})
		}
		return append(first, rest...)
	})
	a.pickers++
	picker, step := a.pickers, a.view.Step
	var tryFrom func(next int)
	tryFrom = func(next int) {
		if a.dialog != nil && picker == a.pickers && next < len(a.catalog.Passes) && a.reached() {
			ask(a, protocol.Applicable, protocol.Page{Step: step, From: next}, func(tried protocol.Tried) {
				maps.Copy(changing, tried.Changing)
				tryFrom(tried.Next)
			})
		}
	}
	tryFrom(0)
}

func (a *App) openPassExamples() {
	a.openChooser("The example of a pass", "Search passes", func() (choices []choice) {
		for _, p := range a.catalog.Passes {
			choices = append(choices, choice{name: p.Name, summary: p.Summary, take: func() { a.visit(origin{exampleKey, p.Name}) }})
		}
		return choices
	})
}

func (a *App) openPalette(op protocol.Op) {
	a.openChooser("Insert an op after "+op.Name, "Search ops", func() (choices []choice) {
		for _, name := range fetch(a, protocol.ListWords, none{}).value.Ops {
			choices = append(choices, choice{name: name, take: a.editAtOnce(op, project.Edit{Kind: project.InsertOp, Name: name})})
		}
		return choices
	})
}
