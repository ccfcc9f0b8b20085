package ui

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/analysis"
	"github.com/passlens/passlens/web/ui/dock"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// nameCommands fills the table anew, with the commands that the page has in its mode.
func (a *App) nameCommands() {
	s := a.s
	a.commands.Clear()
	show := func(tab session.Tab) func() { return func() { s.ShowTab(tab) } }

	add := a.commands.Group("Stepping")
	add("Next step", "] j", w.By(s.StepBy, 1))
	add("Previous step", "[ k", w.By(s.StepBy, -1))
	add("First step", "Home", s.FirstStep)
	add("Last step", "End", s.LastStep)
	add("Step into the pass", "i", s.StepInto)
	add("Step out of the pass", "o", s.StepOut)
	add("Run until…", "b", a.passes.OpenBreakpoint)

	add = a.commands.Group("Debugging")
	add("Why not?", "w", a.whyNot.Toggle)
	add("Add a pass…", "a", a.passes.OpenPicker)
	add("Write a pass", "", a.script.Write)
	add("Edit the pipeline…", "e", a.passes.OpenPipeline)
	add("Run the simulator", "r", a.simulator.Run)
	add("Run the next op", ".", w.By(a.simulator.Move, tpu.Into))
	add("Run over the next op", ">", w.By(a.simulator.Move, tpu.Over))
	add("Run out of the region", "<", w.By(a.simulator.Move, tpu.Out))
	add("Run to the selected op", "", w.By(a.simulator.Move, tpu.ToOp))
	add("Go back in the run", ",", a.simulator.MoveBack)
	add("Check all steps on the simulator", "", a.simulator.Check)
	add("Calibrate, or rank the quantization errors", "", a.simulator.ShowQuantization)
	add("Undo", "Ctrl+z", s.Undo)
	add("Redo", "Ctrl+Shift+z Ctrl+y", s.Redo)

	add = a.commands.Group("Analysing")
	for _, choice := range analysis.Choices {
		add(choice.Command, "", w.By(a.analysis.Show, choice.Kind))
	}

	add = a.commands.Group("Building")
	add("Add an op…", "", a.editor.AddOp)
	add("Add a constant…", "", a.editor.AddConstant)
	add("Add an argument…", "", a.editor.AddArgument)
	add("Add a function…", "", a.editor.AddFunction)
	add("Let edits change the input's text, or be steps", "", s.ToggleInPlace)

	add = a.commands.Group("Comparing")
	add("Compare with another run…", "", a.runs.OpenChoice)
	add("Keep this run to compare with", "", s.KeepRun)
	add("Compare with the run before", "", s.CompareWithEarlier)
	add("Go to the first divergence", "x", s.ShowDivergence)
	add("Swap the two runs", "", s.Swap)
	add("Close the comparison", "", s.CloseComparison)

	add = a.commands.Group("Viewing")
	add("Next change", "n", w.By(a.graph.NextChange, 1))
	add("Previous change", "p", w.By(a.graph.NextChange, -1))
	add("Next op that the followed op became", "}", w.By(s.NextKin, 1))
	add("Previous op that the followed op became", "{", w.By(s.NextKin, -1))
	add("Back to the followed op", "", s.BackToChosen)
	add("Show only changes", "c", a.graph.ToggleOnlyChanges)
	add("Show ops in program order", "s", a.graph.ToggleProgramOrder)
	add("Show the control-flow graph", "v", a.graph.ToggleControlFlow)
	add("Search", "/", func() { s.Focus("search") })
	add("Show the graph", "g", show(session.GraphTab))
	add("Show the text", "t", show(session.TextTab))
	add("Show the text's diff", "d", show(session.DiffTab))
	add("Show the source", "u", func() { a.dock.Open(dock.Source) })
	add("List the collectives", "m", func() { a.dock.Open(dock.Collectives) })
	add("Show shardings on the edges", "h", a.graph.ToggleShardings)
	add("Colour by sharding", "", w.By(a.graph.ColorBy, protocol.BySharding))
	add("Group by name scope", "", a.graph.ToggleScopes)
	add("Next op of the source line", "", w.By(a.source.NextOp, 1))
	add("Unmark the source line", "", a.source.Unmark)
	add("Zoom in", "+ =", a.graph.ZoomIn)
	add("Zoom out", "-", a.graph.ZoomOut)
	add("Fit the whole graph", "0", a.graph.Fit)
	add("Fold the graph back to its overview", "", a.graph.FoldAll)
	add("Focus on the selection", "f", a.graph.FocusSelection)
	add("Back to the call", "Backspace", a.graph.LeaveCallee)
	add("Walk the outline", "l", a.graph.WalkOutline)

	add = a.commands.Group("General")
	add("New program", "", a.newProgram)
	add("Open files…", "Ctrl+o", func() { s.Pick("file") })
	add("Open a folder…", "", func() { s.Pick("folder") })
	add("Choose feeds and fetches…", "", a.files.ChooseEnds)
	add("Add source files…", "", w.By(s.Pick, "sources"))
	add("Add a folder of sources…", "", w.By(s.Pick, "source-folder"))
	add("Forget the sources", "", a.source.Forget)
	add("Recent work…", "", a.files.OpenRecent)
	add("Save project", "Ctrl+s", a.files.SaveProject)
	add("Export this step as MLIR or HLO", "", a.files.ExportText)
	add("Export this step as GraphDef", "", a.files.ExportGraphDef)
	add("Export the graph as SVG", "", a.files.ExportSVG)
	add("Export the graph as PNG", "", a.files.ExportPNG)
	add("Switch between light and dark", "", a.bar.ToggleTheme)
	add("Find a command…", "Ctrl+k", a.commands.OpenPalette)
	add("Sheet of keys", "?", a.commands.OpenSheet)
	if !s.Mode.Standalone {
		add("Share a link…", "", a.files.Share)
		add("Export the project as one HTML file", "", a.files.ExportPage)
		add("Take the tour", "", a.startTour)
	}
	a.nameZoneKeys()
}

// nameZoneKeys is for the sheet of keys; the panels and the editor act on them.
func (a *App) nameZoneKeys() {
	add := a.commands.Group("In the graph")
	add("Along the edges", "↑ ↓", nil)
	add("Along the row", "← →", nil)
	add("Fold, open, or go to the callee", "Enter", nil)
	add("Select more", "Shift+↓", nil)
	add("Select the whole block", "Ctrl+a", nil)
	add("Add an op", "Space", nil)
	add("Copy", "Ctrl+c", nil)
	add("Paste", "Ctrl+v", nil)
	add("Delete", "Delete", nil)
	add("Context menu", "Shift+F10", nil)
	add("Deselect", "Esc", nil)

	add = a.commands.Group("In the pass list")
	add("Step", "↑ ↓", nil)
	add("Out of or into a pass", "← →", nil)
	add("Also unchanged steps", "Shift+↓", nil)

	add = a.commands.Group("In the source")
	add("Mark another line", "↑ ↓", nil)
	add("Go through its ops", "Enter", nil)

	add = a.commands.Group("In a run's timeline")
	add("Earlier or later", "← →", nil)
	add("Another core", "↑ ↓", nil)

	add = a.commands.Group("In the text")
	add("Apply the edit", "Ctrl+Enter", nil)
	add("Go to the definition", "F12", nil)
	add("Complete a name", "Ctrl+Space", nil)
	add("Find", "Ctrl+f", nil)
	add("Leave the text", "Esc", nil)
}

const blankProgram = `func.func @main() {
  return
}
`

// newProgram opens an empty function to build on, in the graph or the text. Back leads to the document before it.
func (a *App) newProgram() {
	a.lesson.Drop()
	a.tour.End()
	a.s.ShowTab(session.GraphTab)
	a.s.OpenText("untitled.mlir", blankProgram, session.Opening{Work: &host.Work{Plan: project.Plan{InPlace: true}}})
}

func (a *App) startTour() {
	a.lesson.Drop()
	a.tour.Start()
	if a.s.Origin() != session.FirstOrigin {
		a.visit(session.FirstOrigin)
	}
}
