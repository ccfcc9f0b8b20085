// Package ui is the frame of the page. It makes the session and the panels, lends each panel what it needs of the
// others, and hands them the browser's events. After every event it renders them all, and has the browser patch those
// that differ. No panel imports another.
package ui

import (
	"slices"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/analysis"
	"github.com/passlens/passlens/web/ui/bar"
	"github.com/passlens/passlens/web/ui/changes"
	"github.com/passlens/passlens/web/ui/commands"
	"github.com/passlens/passlens/web/ui/dock"
	"github.com/passlens/passlens/web/ui/editor"
	"github.com/passlens/passlens/web/ui/files"
	"github.com/passlens/passlens/web/ui/graph"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/inspector"
	"github.com/passlens/passlens/web/ui/lesson"
	"github.com/passlens/passlens/web/ui/passes"
	"github.com/passlens/passlens/web/ui/problems"
	"github.com/passlens/passlens/web/ui/runs"
	"github.com/passlens/passlens/web/ui/script"
	"github.com/passlens/passlens/web/ui/search"
	"github.com/passlens/passlens/web/ui/session"
	"github.com/passlens/passlens/web/ui/simulator"
	"github.com/passlens/passlens/web/ui/source"
	"github.com/passlens/passlens/web/ui/stage"
	"github.com/passlens/passlens/web/ui/text"
	"github.com/passlens/passlens/web/ui/tour"
	"github.com/passlens/passlens/web/ui/traffic"
	"github.com/passlens/passlens/web/ui/whynot"
	w "github.com/passlens/passlens/web/ui/widget"
)

// App is the page.
type App struct {
	s *session.Session

	analysis  *analysis.Panel
	bar       *bar.Panel
	commands  *commands.Table
	dock      *dock.Panel
	editor    *editor.Panel
	files     *files.Dialogs
	graph     *graph.Panel
	inspector *inspector.Panel
	lesson    *lesson.Panel
	passes    *passes.Panel
	runs      *runs.Panel
	problems  *problems.Panel
	script    *script.Panel
	search    *search.Panel
	simulator *simulator.Panel
	source    *source.Panel
	stage     *stage.Panel
	text      *text.Panel
	tour      *tour.Panel
	whyNot    *whynot.Panel

	// found and ofLine are the ops that the search and the marked line of a source highlight.
	found, ofLine []protocol.ID

	// sheets, flags and address are what the browser was last given.
	sheets  map[string]*w.Sheet
	flags   map[string]string
	address host.Address
}

// New returns the page. It shows nothing until it gets an "address" event.
func New(browser host.Browser) *App {
	a := &App{sheets: map[string]*w.Sheet{}}
	s := session.New(browser, a.render)
	a.s = s
	s.Watch(func(event session.Event) {
		if event == session.Opened {
			a.address.Push = s.Origin() == session.Origin{}
		}
	})

	a.problems = problems.New(s)
	a.source = source.New(s, source.Links{Highlight: a.highlighter(&a.ofLine), Show: func() { a.dock.Open(dock.Source) }})
	a.whyNot = whynot.New(s)
	a.text = text.New(s)
	a.simulator = simulator.New(s, func() { a.dock.Open(dock.Simulator) })
	a.script = script.New(s, a.simulator.Check)
	a.analysis = analysis.New(s, analysis.Links{
		IsOpen: func() bool { return a.dock.Shows(dock.Analyses) },
		Open:   func() { a.dock.Open(dock.Analyses) },
	})
	a.passes = passes.New(s, passes.Links{DiffersAt: a.simulator.DiffersAt, WritePass: a.script.Write})
	a.runs = runs.New(s, runs.Links{AddPass: a.passes.OpenPicker, Foot: a.passes.Foot})
	a.dock = dock.New(s, dock.Links{
		Content: map[dock.Tab]func() g.Node{
			dock.Analyses:    a.analysis.Render,
			dock.Changes:     changes.New(s).Render,
			dock.Collectives: traffic.New(s, traffic.Links{Chip: a.simulator.Chip, Stacks: a.source.Location}).Render,
			dock.Problems:    a.problems.Render,
			dock.Simulator:   a.simulator.Render,
			dock.Source:      a.source.Render,
		},
		ProblemCount: a.problems.Count,
	})
	a.editor = editor.New(s, editor.Links{
		Picked:     func() protocol.Picked { return a.graph.Picked() },
		Progress:   func() (int, []protocol.ID, bool) { return a.graph.Progress() },
		OpenMenu:   func() { a.graph.OpenMenu() },
		BeforePass: func() bool { return a.inspector.EditsBeforePass() },
	})
	a.inspector = inspector.New(s, inspector.Links{
		Editor:     a.editor,
		WhyNot:     a.whyNot,
		SourceLine: a.source.Beside,
		Stacks:     a.source.Location,
		Values:     a.simulator.Values,
		ColorBy:    func(attribute string) { a.graph.ColorBy(attribute) },
		Visit:      a.visit,
		EditScript: a.script.Open,
		ChooseEnds: func() { a.files.ChooseEnds() },
	})
	a.graph = graph.New(s, graph.Links{
		Chip:      a.simulator.Chip,
		HasValues: a.simulator.RanHere,
		PausedAt:  a.simulator.PausedAt,
		Connect:   a.editor.Connect,
		OpenMenu:  a.editor.OpenMenu,
		AddOp:     a.editor.AddOp,
	})
	a.search = search.New(s, a.highlighter(&a.found))
	a.tour = tour.New(s, tour.Links{
		Simulate:    a.simulator.Run,
		ShowChanges: func() { a.dock.Open(dock.Changes) },
		Learn:       a.startCourse,
	})
	a.lesson = lesson.New(s, lesson.Links{Visit: a.visit, Begun: a.tour.End, Staged: a.setScene})
	a.stage = stage.New(s, stage.Links{
		Breadcrumbs:  a.graph.Breadcrumbs,
		GraphMenu:    a.graph.Menu,
		TextMenu:     a.text.Menu,
		DraftBanner:  a.text.DraftBanner,
		RunsBanner:   a.runs.Banner,
		Pager:        a.text.Pager,
		Legend:       func() g.Node { return g.Group{a.editor.Bar(), a.graph.Legend()} },
		Floating:     a.floating,
		ReduceButton: a.problems.ReduceButton,
		Visit:        a.visit,
		ChooseRun:    a.runs.OpenChoice,
	})
	a.files = files.New(s, files.Links{Picture: a.picture, Visit: a.visit})
	a.commands = commands.New(s, a.visit)
	a.bar = bar.New(s, bar.Links{
		Search:       a.search.Render,
		WayOut:       func() g.Node { return a.files.WayOut(a.address.Fragment) },
		Items:        a.commands.Items,
		Visit:        a.visit,
		Lesson:       a.lesson.Name,
		OpenPipeline: a.passes.OpenPipeline,
		Share:        a.files.Share,
		OpenSheet:    a.commands.OpenSheet,
		Run:          a.simulator.Run,
		Repaint:      a.graph.Repaint,
	})
	a.nameCommands()
	return a
}

// setScene puts the panels as a page of a lesson wants them.
func (a *App) setScene(scene protocol.Scene) {
	a.whyNot.Close()
	a.graph.SetControlFlow(scene.Graph != "")
	if scene.Analysis != "" {
		a.analysis.Show(protocol.AnalysisKind(scene.Analysis))
	} else if a.dock.Shows(dock.Analyses) {
		a.dock.Open(dock.Changes)
	}
}

func (a *App) startCourse() {
	if lessons := a.s.Lessons(); len(lessons) > 0 {
		a.visit(session.Lesson(lessons[0].Name))
	}
}

// highlighter lets a panel highlight its own ops on the graph, and leave those of another.
func (a *App) highlighter(own *[]protocol.ID) func([]protocol.ID) {
	return func(ops []protocol.ID) {
		*own = ops
		a.graph.Highlight(slices.Concat(a.found, a.ofLine))
	}
}

func (a *App) floating() g.Node {
	return g.Group{a.tour.Render(), a.simulator.HoverCard(a.graph.HoveredValue()), a.graph.Tools(), a.editor.Tools()}
}

func (a *App) picture() (svg string, visible bool) {
	if !a.graph.Visible() {
		return "", false
	}
	return a.graph.SVG(a.bar.Dark()), true
}
