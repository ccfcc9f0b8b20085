// Package editor builds programs in the graph: the palette and its forms, the context menu, the clipboard, and the bar
// under a program which is being built.
package editor

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the editor needs of other panels.
type Links struct {
	Picked func() protocol.Picked
	// Progress counts the boxes that give a value, lists the ops that have holes, and says whether a return is empty.
	Progress func() (boxes int, holes []protocol.ID, endsOpen bool)
	// OpenMenu opens the context menu at the selection.
	OpenMenu func()
	// BeforePass says that an edit goes in before the step's own pass.
	BeforePass func() bool
}

// Panel is the editor.
type Panel struct {
	s     *session.Session
	links Links
	menu  menu
	// copied is the edit that pastes the ops last copied. It lasts from one document to the next. While it is not
	// known to be what the system's clipboard has, a paste is left to the browser.
	copied      project.Edit
	isClipboard bool
	// hadLayer says that a dialog or a menu of the editor is open, after which the graph gets the keys back.
	hadLayer bool
}

// New returns the editor.
func New(s *session.Session, links Links) *Panel { return &Panel{s: s, links: links} }

// Sync gives the keys back to the graph.
func (p *Panel) Sync() {
	if p.hadLayer && !p.s.HasDialog() && p.s.OpenMenu() == "" && !p.s.Busy() {
		p.hadLayer = false
		p.s.Focus("graph")
	}
}

// ready shows the graph, or says why it cannot be edited.
func (p *Panel) ready() bool {
	switch {
	case p.s.CanBuild():
		p.s.ShowTab(session.GraphTab)
		p.hadLayer = true
		return true
	case p.s.InputFault() != nil:
		p.s.Warn("Mend the input's text first. The graph is that of the last one that parsed.")
	case p.s.ShowsDump():
		p.s.Warn("A compiler's own steps cannot be edited. Deselect the op, and press “Go on from here”.")
	default:
		p.s.Warn("A single rewrite cannot be edited. Step out of the pass first.")
	}
	return false
}

func near(picked protocol.Picked) (handle protocol.Handle) {
	if len(picked.Handles) > 0 {
		handle = picked.Handles[len(picked.Handles)-1]
	}
	return handle
}

// build makes an edit that has no form to show a refusal in.
func (p *Panel) build(edit project.Edit) {
	refused := func(fault *protocol.Fault) { p.s.Warn(fault.Message) }
	p.s.Build(edit, near(p.links.Picked()), p.links.BeforePass(), refused)
}

// Keys are those of the canvas that edit.
func (p *Panel) Keys() w.Keys {
	keys := w.Keys{
		" ": p.AddOp, "Insert": p.AddOp, "Delete": p.Delete, "Ctrl+c": p.Copy, "Ctrl+x": p.Cut,
		"ContextMenu": p.links.OpenMenu, "Shift+F10": p.links.OpenMenu,
	}
	if p.isClipboard {
		keys["Ctrl+v"] = p.Paste
	}
	return keys
}

// Delete removes the selected ops, or the selected argument.
func (p *Panel) Delete() {
	picked := p.links.Picked()
	if len(picked.Handles) == 0 || !p.ready() {
		return
	}
	var ops []protocol.ID
	for _, handle := range picked.Handles {
		if !handle.Argument {
			ops = append(ops, handle.Op)
		}
	}
	if len(ops) == 0 {
		p.build(project.Edit{Kind: project.RemoveArgument, Op: near(picked).Op, Value: near(picked).Value})
		return
	}
	p.build(project.Edit{Kind: project.DeleteOps, Op: ops[0], Ops: ops[1:]})
}

// Copy keeps the selected ops, and gives their text to the system's clipboard if the browser lets it.
func (p *Panel) Copy() {
	p.copyThen(func() { p.s.Inform("Copied. Paste puts it after the selection.") })
}

// Cut is Copy and Delete.
func (p *Panel) Cut() { p.copyThen(p.Delete) }

func (p *Panel) copyThen(next func()) {
	picked := p.links.Picked()
	if len(picked.Handles) == 0 || !p.s.Reached() {
		return
	}
	session.Ask(p.s, protocol.CopyOps, picked, func(edit project.Edit) {
		p.copied, p.isClipboard = edit, true
		session.Exchange(p.s, host.Copy, edit.Text, nil, func(session.Outcome) {})
		if slices.Equal(picked.Handles, p.links.Picked().Handles) {
			next()
		}
	})
}

// Paste adds the ops that were last copied.
func (p *Panel) Paste() {
	if p.copied.Text != "" && p.ready() {
		p.build(p.copied)
	}
}

// Pasted takes the text of copied ops from the system's clipboard. Those of another tab come with holes.
func (p *Panel) Pasted(text string) {
	if text != p.copied.Text {
		p.copied = project.Edit{Kind: project.PasteOps, Text: text}
	}
	p.Paste()
}

// DoubtClipboard is for when the user may have copied something else.
func (p *Panel) DoubtClipboard() { p.isClipboard = false }

// Tools float over the graph: the context menu, and unless the bar is there a button for it.
func (p *Panel) Tools() g.Node {
	if p.s.Tab() != session.GraphTab || !p.s.CanBuild() {
		return nil
	}
	button := w.Div("edit-tool card", h.ID("edit-tool"),
		w.Tool("edit", "Edit the graph (right click)", p.links.OpenMenu))
	return g.Group{g.If(!p.s.BuildsInPlace(), button), p.contextMenu()}
}

// Bar lies under the graph. It has the buttons that add things while the input is being built, and says what is left
// to do.
func (p *Panel) Bar() g.Node {
	isBuilding := p.s.Tab() == session.GraphTab && p.s.CanBuild() && p.s.BuildsInPlace()
	add := func(label, title string, action func()) g.Node {
		return g.If(isBuilding, w.Button("button quiet", action, h.Title(title), w.Icon("plus"), g.Text(label)))
	}
	note := p.progress(isBuilding)
	return g.If(isBuilding || note != nil, w.Div("build-bar", h.ID("build-bar"), w.Role("toolbar", "Build"),
		add("Op", "Add an op that takes the selection (Space)", p.AddOp),
		add("Constant", "Add a constant", p.AddConstant),
		add("Argument", "Add an argument to the function", p.AddArgument),
		add("Function", "Add a function", p.AddFunction),
		w.Div("progress-note", note)))
}

func (p *Panel) progress(isBuilding bool) g.Node {
	boxes, holes, endsOpen := p.links.Progress()
	switch {
	case len(holes) > 0:
		show := func() { p.s.ShowOp(w.Neighbor(slices.Compact(holes), p.s.View().Op, 1)) }
		count := w.Link(w.Plural(len(holes), "operand")+" to connect", show)
		return g.Group{count, w.Span("muted", "Drag a value onto each ?")}
	case !isBuilding || !endsOpen:
		return nil
	case boxes == 0:
		return w.Span("muted", "Start with an argument or a constant")
	}
	return w.Span("muted", "Drag an op onto func.return to return it")
}
