// Package passes is the list of steps, with the dialogs that add passes to it and run through it.
package passes

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the list needs of other panels.
type Links struct {
	// DiffersAt says whether a check has found that a step changes the numbers.
	DiffersAt func(step int) bool
	WritePass func()
}

// Panel is the pass list.
type Panel struct {
	s     *session.Session
	links Links
	// unfolded holds the first step of each run of unchanged ones that the user has opened.
	unfolded map[int]bool
	// closed holds the first step of each pipeline that the user has closed.
	closed map[int]bool
	// pickers counts the times that the picker of passes was opened.
	pickers    int
	breakpoint protocol.Breakpoint
	// items are the rows of the list, of which a long one shows those in the window.
	items  []item
	window w.Window
}

// New returns the pass list.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links, unfolded: map[int]bool{}, closed: map[int]bool{}}
	s.Watch(func(event session.Event) {
		if event == session.Switched {
			clear(p.unfolded)
			clear(p.closed)
		}
	})
	return p
}

// Render shows the list, and the buttons that step through it.
func (p *Panel) Render() g.Node {
	at, count := p.s.View().At, len(p.s.Timeline().Steps)
	changed := p.listItems()
	isLong := len(p.items) >= longList
	tally := w.Span("muted clip", w.Number(changed)+" of "+w.Number(count-1)+" change the IR")
	add := w.Tool("plus", "Add a pass after this step (A)", p.OpenPicker, w.DisabledIf(p.s.Shown() == 0))
	list := w.Div(w.Choose(isLong, "steps long", "steps"), h.ID("steps"), w.Role("listbox", "Passes"), w.Zone("passes"),
		g.If(at.Step < count, h.Aria("activedescendant", rowID(at))), p.rows())
	empty := w.Div("empty", w.Hint("No passes yet."),
		w.Plain("Add a pass", p.OpenPicker), w.Plain("Write a pass", p.links.WritePass))
	return g.Group{
		w.Div("panel-head", h.H2(g.Text("Passes")), g.If(count > 1, tally), add),
		p.sources(),
		w.Div("scroll", g.If(isLong, w.Windowed("passes")), list, g.If(count == 1, empty)),
		p.dialectChart(),
		p.Foot(),
	}
}

// Foot is what stands below the list.
func (p *Panel) Foot() g.Node { return g.Group{p.progress(), p.transport()} }

func (p *Panel) transport() g.Node {
	stuck := w.DisabledIf(p.s.Shown() == 0)
	inside := p.s.View().Rewrite > 0
	return w.Div("transport", w.Role("toolbar", "Stepping"),
		w.Tool("first", "First step (Home)", p.s.FirstStep, stuck),
		w.Tool("previous", "Previous step ([)", w.By(p.s.StepBy, -1), stuck),
		w.Tool("next", "Next step (])", w.By(p.s.StepBy, 1), stuck),
		w.Tool("last", "Last step (End)", p.s.LastStep, stuck),
		w.Span("divider", ""),
		w.Tool("into", "Step into the pass (I)", p.s.StepInto, w.DisabledIf(p.s.Step().Rewrites == 0 || inside)),
		w.Tool("out", "Step out of the pass (O)", p.s.StepOut, w.DisabledIf(!inside)),
		w.Tool("break", "Run until… (B)", p.OpenBreakpoint, stuck))
}

func (p *Panel) progress() g.Node {
	timeline := p.s.Timeline()
	if p.s.Activity() != "" {
		share := g.Group{h.Value(strconv.Itoa(timeline.Ready)), h.Max(strconv.Itoa(len(timeline.Steps)))}
		return w.Div("progress", w.Span("clip", p.s.Doing()), w.Link("Stop", p.s.Stop),
			h.Progress(h.Aria("label", "Steps that have run"), g.If(timeline.Ready > 0, share)))
	}
	unfinished := !timeline.Done || timeline.Ready == 0
	if unfinished && p.s.Document().Name != "" && p.s.InputFault() == nil {
		return w.Div("progress", w.Span("clip", "Stopped"), w.Link("Go on", p.s.Follow))
	}
	if left := p.s.Uncounted(); left > 0 {
		return w.Div("progress", w.Span("clip", "Counting changes: "+w.Plural(left, "step")+" left"))
	}
	return nil
}

// Keys are those of the list.
func (p *Panel) Keys() w.Keys {
	return w.Keys{
		"ArrowDown":       w.By(p.s.StepBy, 1),
		"ArrowUp":         w.By(p.s.StepBy, -1),
		"ArrowRight":      p.s.StepInto,
		"ArrowLeft":       p.s.StepOut,
		"Shift+ArrowDown": w.By(p.stepEach, 1),
		"Shift+ArrowUp":   w.By(p.stepEach, -1),
	}
}

// stepEach also stops at the steps that changed nothing.
func (p *Panel) stepEach(by int) {
	p.s.ShowStep(max(0, min(p.s.View().Step+by, p.s.Timeline().Ready-1)))
}

// sources says which of the opened files are in view, and which are not.
func (p *Panel) sources() g.Node {
	modules, passedOver := p.s.Document().Modules, p.s.Document().PassedOver
	if len(modules) < 2 && len(passedOver) == 0 {
		return nil
	}
	names := make([]string, len(modules))
	for i, module := range modules {
		names[i] = module.Name
	}
	choice := h.Label(
		w.Span("muted", w.Number(len(modules))+" modules"),
		w.Select("Module", names, p.s.Module().Name, p.s.ChooseModule))
	others := w.Link(w.Plural(len(passedOver), "file")+" passed over", func() { p.listPassedOver(passedOver) })
	return w.Div("sources", g.If(len(modules) > 1, choice), g.If(len(passedOver) > 0, others))
}

func (p *Panel) listPassedOver(names []string) {
	const mostListed = 200
	listed := names[:min(len(names), mostListed)]
	item := func(name string) g.Node { return h.Li(g.Text(name)) }
	p.s.OpenDialog("Files passed over", func() g.Node {
		return w.Div("stack",
			w.Hint("These are no part of what is shown. A program among them opens if you pick it by itself."),
			h.Ul(h.Class("passed-over"), h.TabIndex("0"), g.Map(listed, item)),
			g.If(len(names) > len(listed), w.Hint("And "+w.Number(len(names)-len(listed))+" more.")))
	})
}
