// Package commands has the actions that have names, and the ways to them: keys, menus, the palette and the sheet.
package commands

import (
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

type command struct {
	group, name string
	// keys are separated by spaces; the first is the one shown.
	keys string
	// run is nil for a key that a panel acts on itself.
	run func()
}

// Table holds the commands in the order in which they were added.
type Table struct {
	s        *session.Session
	visit    func(session.Origin)
	commands []command
}

// New returns an empty table.
func New(s *session.Session, visit func(session.Origin)) *Table { return &Table{s: s, visit: visit} }

// Clear empties the table.
func (t *Table) Clear() { t.commands = nil }

// Group returns the function that adds commands under a title of the sheet of keys.
func (t *Table) Group(title string) func(name, keys string, run func()) {
	return func(name, keys string, run func()) { t.commands = append(t.commands, command{title, name, keys, run}) }
}

// Keys are those that work anywhere on the page.
func (t *Table) Keys() w.Keys {
	keys := w.Keys{}
	for _, c := range t.commands {
		if c.run == nil {
			continue
		}
		for key := range strings.FieldsSeq(c.keys) {
			keys[key] = c.run
		}
	}
	return keys
}

// Items lists commands by name for a menu, and leaves out those that the page does not have.
func (t *Table) Items(names ...string) g.Node {
	return g.Map(names, func(name string) g.Node {
		for _, c := range t.commands {
			if c.name == name {
				return w.Item(name, spell(c.keys), c.run)
			}
		}
		return nil
	})
}

// spell writes the first of some keys as menus do.
func spell(keys string) string {
	first, _, _ := strings.Cut(keys, " ")
	last := len(first) - 1
	if last == 0 || last > 0 && first[last-1] == '+' {
		return first[:last] + strings.ToUpper(first[last:])
	}
	return first
}

// OpenSheet shows all keys.
func (t *Table) OpenSheet() {
	t.s.OpenDialog("Keys", func() g.Node {
		var sections, rows g.Group
		for i, c := range t.commands {
			rows = append(rows, sheetRow(c))
			if i+1 == len(t.commands) || t.commands[i+1].group != c.group {
				hasKeys := slices.ContainsFunc(rows, func(row g.Node) bool { return row != nil })
				sections = append(sections, g.If(hasKeys, h.Section(h.H3(g.Text(c.group)), h.Dl(rows))))
				rows = nil
			}
		}
		return g.Group{
			w.Div("key-sheet", h.TabIndex("0"), h.Div(sections)),
			w.Div("actions", w.Plain("Find a command…", t.OpenPalette, h.AutoFocus())),
		}
	})
}

func sheetRow(c command) g.Node {
	keys := strings.Fields(c.keys)
	if len(keys) == 0 {
		return nil
	}
	if c.run != nil {
		keys = keys[:1]
	}
	key := func(key string) g.Node { return h.Kbd(g.Text(spell(key))) }
	return h.Div(h.Dt(g.Text(c.name)), h.Dd(g.Map(keys, key)))
}

// OpenPalette finds a command, a step, an example or a lesson.
func (t *Table) OpenPalette() {
	t.s.OpenChooser("Commands", "Type a command, a step, an example or a lesson", func() (choices []w.Choice) {
		for _, c := range t.commands {
			if c.run != nil {
				choices = append(choices, w.Choice{Name: c.name, Keys: spell(c.keys), Take: c.run})
			}
		}
		return slices.Concat(choices, t.steps(), t.documents())
	})
}

func (t *Table) steps() (choices []w.Choice) {
	timeline := t.s.Timeline()
	for i, step := range timeline.Steps[:timeline.Ready] {
		choices = append(choices, w.Choice{
			Name:    fmt.Sprintf("Go to step %d, %s", i, step.Name),
			Summary: w.Choose(t.s.Notable(i), "", "changes nothing"),
			Take:    w.By(t.s.ShowStep, i),
		})
	}
	return choices
}

func (t *Table) documents() (choices []w.Choice) {
	if t.s.Mode.Standalone {
		return nil
	}
	add := func(name string, origin session.Origin) {
		choices = append(choices, w.Choice{Name: name, Take: func() { t.visit(origin) }})
	}
	for _, entry := range t.s.Examples() {
		add("Example: "+entry.Title, session.Example(entry.Name))
	}
	for _, entry := range t.s.Lessons() {
		add("Lesson: "+entry.Title, session.Lesson(entry.Name))
	}
	for _, pass := range t.s.Catalog().Passes {
		add("Example of the pass "+pass.Name, session.Example(pass.Name))
	}
	return choices
}
