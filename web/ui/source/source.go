// Package source shows the files that locations name: beside the selected op, and in a tab of the dock, where a line
// marks its ops.
package source

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the panel needs of others.
type Links struct {
	// Highlight marks ops on the graph, and Show opens the panel's tab.
	Highlight func([]protocol.ID)
	Show      func()
}

// Panel is the sources of the open document.
type Panel struct {
	s     *session.Session
	links Links
	// path is the file that the user has turned to, as locations name it, or "" to follow the selection. line is the
	// marked one there, or 0. They outlast the document, for one that is opened anew.
	path string
	line int
	// marked are the ops of that line, and opSought says that one of them is to be selected once they are known.
	marked   []protocol.ID
	opSought bool
	window   w.Window
	lists    w.Lists
	// isArriving says that the user's files are being opened, among which may be sources.
	isArriving bool
	shelf
}

// New returns a panel without sources.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(func(event session.Event) {
		switch event {
		case session.Opened:
			p.shelf = shelf{isNew: p.isArriving}
			p.isArriving = false
		case session.Switched:
			p.paths = nil
		case session.Reloaded:
			p.served = nil // a rebuild may have new sources
		case session.Selected:
			p.lists = w.Lists{}
			if p.line == 0 && s.HasOp() {
				p.path = ""
			}
		}
	})
	return p
}

// Scrolled takes the part of the file that is in view.
func (p *Panel) Scrolled(window w.Window) { p.window = window }

// Marked returns the marked line, which is 0 if the document has none.
func (p *Panel) Marked() (path string, line int) {
	if p.line == 0 || p.paths != nil && !slices.Contains(p.paths, p.path) {
		return "", 0
	}
	return p.path, p.line
}

// Arrive marks the line that an address names, or none.
func (p *Panel) Arrive(path string, line int) {
	p.path, p.line = path, line
	if line > 0 {
		p.links.Show()
	}
}

// Unmark leaves the file in view.
func (p *Panel) Unmark() { p.line = 0 }

func (p *Panel) mark(path string, line int) {
	p.path, p.line, p.opSought = path, line, true
	p.links.Show()
}

// Sync keeps the files stored, and the ops of the marked line marked.
func (p *Panel) Sync() {
	p.syncGeneration()
	p.syncStore()
	p.syncBeside()
	var ops []protocol.ID
	if path, line := p.Marked(); line > 0 {
		p.syncPaths()
		place := protocol.SourcePlace{At: p.s.View().At, Paths: p.aliases(path), Line: line}
		q := session.Fetch(p.s, protocol.OpsOfLine, place)
		ops = q.Value
		if q.Fresh && p.opSought {
			p.opSought = false
			if len(ops) > 0 && !slices.Contains(ops, p.s.View().Op) {
				p.s.ShowOp(ops[0])
			}
		}
	}
	if !slices.Equal(ops, p.marked) {
		p.marked = ops
		p.links.Highlight(ops)
	}
}

// NextOp selects another op of the marked line.
func (p *Panel) NextOp(by int) {
	if len(p.marked) > 0 {
		p.s.ShowOp(w.Neighbor(p.marked, p.s.View().Op, by))
	}
}

// framesOf lists the places in files of an op's location, the innermost first.
func framesOf(op protocol.Op) (frames []protocol.Frame) {
	for _, stack := range op.Stacks {
		for _, frame := range stack.Frames {
			if frame.File != "" {
				frames = append(frames, frame)
			}
		}
	}
	return frames
}

// shortName leaves out the folders of a long path but for the last.
func shortName(path string) string {
	const longest = 32
	base := protocol.BaseName(path)
	if len(path) <= longest || base == path {
		return path
	}
	folder := protocol.BaseName(path[:len(path)-len(base)-1])
	return "…/" + strings.TrimPrefix(folder+"/", "/") + base
}
