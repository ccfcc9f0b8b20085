package ui

import (
	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/core/project"
)

// nearest returns as many of the last plans as are quick to store with each change.
func nearest(plans []project.Plan) []project.Plan {
	room := 200_000
	for i := len(plans) - 1; i >= 0; i-- {
		room -= len(encode(plans[i]))
		if room < 0 {
			return plans[i+1:]
		}
	}
	return plans
}

func (a *App) openRecent() {
	ask(a, listWorks, none{}, func(works []work) {
		a.openChooser("Recent work", "Search by name or date", func() (choices []choice) {
			for _, w := range works {
				choices = append(choices, a.recentChoice(w))
			}
			return choices
		})
	})
}

func (a *App) recentChoice(w work) choice {
	stored := origin{workKey, w.ID}
	isOpen := a.origin == stored
	return choice{
		name:    w.Name,
		summary: w.When,
		badge:   g.If(isOpen, span("badge", "open")),
		take:    func() { a.visit(stored) },
		tool:    a.iconButton("trash", "Delete "+w.Name, func() { a.confirmDeletion(w) }, disabledIf(isOpen)),
	}
}

func (a *App) confirmDeletion(w work) {
	remove := func() { ask(a, deleteWork, w.ID, func(none) { a.openRecent() }) }
	a.dialog = func() g.Node {
		return a.modal("Delete this work?",
			hint(w.Name+", last changed "+w.When+", goes from this browser with its edits. That cannot be undone."),
			div("actions",
				a.button("button primary", remove, g.Text("Delete")),
				a.button("button", a.openRecent, g.Attr("autofocus"), g.Text("Keep it"))))
	}
}

const blankProgram = `func.func @main(%x: f32) -> f32 {
  return %x : f32
}
`

// newProgram opens a small program to type over. Back leads to the document before it.
func (a *App) newProgram() {
	a.lesson, a.tour, a.tab = lessonState{}, 0, textTab
	exchange(a, offerBytes, "untitled.mlir", []byte(blankProgram), a.thenOpen(origin{}, nil, nil))
}
