// Package runs shows two runs side by side in the place of the pass list, and what has become of watched files.
package runs

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are the parts of the pass list that the panel shares.
type Links struct {
	AddPass func()
	// Foot has the progress and the buttons that step.
	Foot func() g.Node
}

// Panel is the two runs.
type Panel struct {
	s     *session.Session
	links Links
	// unfolded holds the first row of each stretch of idle ones that the user has opened.
	unfolded map[int]bool
}

// New returns the panel.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links, unfolded: map[int]bool{}}
	s.Watch(func(event session.Event) {
		if event == session.Switched || event == session.Reloaded {
			clear(p.unfolded)
		}
	})
	return p
}

var letters = [2]string{"A", "B"}

// Render shows the verdict and the passes of both runs.
func (p *Panel) Render() g.Node {
	comparison, fault := p.s.Comparison()
	current := p.s.Row()
	progress := w.Span("muted clip", "read "+w.Number(comparison.Read)+" of "+w.Number(comparison.Total)+" steps")
	list := w.Div("steps pairs", h.ID("steps"), w.Role("listbox", "Passes of both runs"), w.Zone("runs"),
		g.If(current >= 0, h.Aria("activedescendant", rowID(current))), p.rows(comparison, current))
	return g.Group{
		w.Div("panel-head", h.H2(g.Text("Two runs")), g.If(!comparison.Done && comparison.Total > 0, progress),
			w.Div("tools",
				w.Tool("plus", "Add a pass to B after this step (A)", p.links.AddPass, w.DisabledIf(p.s.Shown() == 0)),
				w.Tool("swap", "Swap the two runs", p.s.Swap),
				w.Tool("close", "Close the comparison", p.s.Once(p.s.CloseComparison)))),
		w.Div("verdict", h.Role("status"), w.Problem(fault), g.If(fault == nil, p.verdict(comparison))),
		w.Div("pair names", p.name(protocol.OtherSide), h.Span(), p.name(protocol.OwnSide)),
		w.Div("scroll", g.If(len(comparison.Rows) > 0, list)),
		p.links.Foot(),
	}
}

func (p *Panel) name(side int) g.Node {
	name, detail := p.s.RunName(side)
	return w.Div("run", w.Span("letter", letters[side]),
		w.Div("what", w.Div("clip", h.Title(name), g.Text(name)),
			g.If(detail != "", w.Div("muted clip", g.Text(detail)))))
}

// passOf names the pass of a row, with its number in the run that has it.
func passOf(row protocol.Row) string {
	side := w.Choose(row.Has[protocol.OwnSide], protocol.OwnSide, protocol.OtherSide)
	whose := w.Choose(side == protocol.OwnSide, "", " of A")
	return "step " + strconv.Itoa(row.Steps[side]) + whose + ", " + row.Names[side]
}

func (p *Panel) verdict(c protocol.Comparison) g.Node {
	to := func(row int) g.Node { return w.Link(passOf(c.Rows[row]), w.By(p.s.ShowRow, row)) }
	switch o := c.Outcome; o.Verdict {
	case compare.Same:
		hasGaps := slices.ContainsFunc(c.Rows[1:], func(row protocol.Row) bool { return row.Verdict != compare.Same })
		return w.Success("The runs agree " + w.Choose(hasGaps, "wherever both show their IR.", "after every pass."))
	case compare.Unknown:
		return g.Group{
			w.Doubt("No difference was found, but not all could be compared."),
			h.P(h.Class("hint"), g.Text("The first doubt is at "), to(o.Doubtful), g.Text(".")),
		}
	case compare.Different:
		return g.Group{p.divergence(c), p.sequel(c, to)}
	}
	return h.P(g.Text("Comparing…"))
}

func (p *Panel) divergence(c protocol.Comparison) g.Node {
	label, place := "First divergence", passOf(c.Rows[c.Outcome.First])
	if c.Outcome.First == 0 {
		label, place = "The inputs differ already", "step 0, input"
	}
	return w.Button("divergence", p.s.ShowDivergence, h.Title("Go there (X)"),
		w.Span("label", label), h.Strong(g.Text(place)), w.Icon("right"))
}

func (p *Panel) sequel(c protocol.Comparison, to func(row int) g.Node) g.Node {
	o := c.Outcome
	older := g.If(o.First > 0 && o.Agreed < o.First-1,
		w.Hint("The step before cannot be compared, so the difference may be older."))
	if o.Rejoin < 0 {
		return older
	}
	end := w.Choose(o.End == compare.Different, ", but end differently.", ".")
	return g.Group{older, h.P(h.Class("hint"), g.Text("They agree again after "), to(o.Rejoin), g.Text(end))}
}

// Keys are those of the list.
func (p *Panel) Keys() w.Keys {
	each := func(by int) { p.s.ShowRow(p.s.Row() + by) }
	return w.Keys{
		"ArrowDown":       w.By(p.s.StepBy, 1),
		"ArrowUp":         w.By(p.s.StepBy, -1),
		"ArrowRight":      p.s.StepInto,
		"ArrowLeft":       p.s.StepOut,
		"Shift+ArrowDown": w.By(each, 1),
		"Shift+ArrowUp":   w.By(each, -1),
	}
}

// OpenChoice asks for the run to compare with.
func (p *Panel) OpenChoice() {
	choice := func(label, summary string, take func(), more ...g.Node) g.Node {
		closing := func() {
			p.s.CloseDialog()
			take()
		}
		return w.Button("item two-line", closing, g.Group(more), w.Span("label", label), w.Span("muted", summary))
	}
	module := func(module protocol.Module) g.Node {
		take := func() { p.s.CompareWithModule(module) }
		return g.If(module.Name != p.s.Module().Name, choice(module.Name, "Another module of these files", take))
	}
	p.s.OpenDialog("Compare with another run", func() g.Node {
		return w.Div("run-choices",
			choice("Choose files…", "A log, a project or a program", func() { p.s.Pick("other-file") },
				h.AutoFocus()),
			choice("Choose a folder…", "A dump of the same compiler", func() { p.s.Pick("other-folder") }),
			choice("Keep this run", "Then change the pipeline, or rebuild, and see where that differs", p.s.KeepRun),
			g.Map(p.s.Document().Modules, module))
	})
}
