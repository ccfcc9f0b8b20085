package source

import (
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// codeEndings are those of files that are programs for people, and never a document.
const codeEndings = " .py .pyi .pyx .ipynb .c .cc .cpp .cxx .h .hh .hpp .cu .cuh .hip .cl .rs .go .jl .swift .mojo " +
	".f .f90 .f95 .java .scala .js .ts .zig .sv .v .toy .sol "

func isCode(name string) bool {
	return path.Ext(name) != "" && strings.Contains(codeEndings, " "+strings.ToLower(path.Ext(name))+" ")
}

// isDocument tells the files that would open. In a folder, a .txt beside code is no sign of a dump.
func isDocument(name string) bool {
	if strings.Contains(name, "/") {
		isIn := func(sign string) bool { return strings.Contains(path.Base(name), sign) }
		return slices.ContainsFunc([]string{".mlir", ".log", ".hlo", "_optimizations.txt"}, isIn)
	}
	return !isCode(name)
}

// Offered takes files that the user has dropped or picked, by their names. It calls open unless they are sources of the
// open document, and asks if they could be either.
func (p *Panel) Offered(names []string, open func()) {
	openAll := func() {
		p.isArriving = true
		open()
	}
	mayOpen := slices.ContainsFunc(names, isDocument) || !slices.ContainsFunc(names, isCode)
	isOpening := p.s.Activity() == session.Loading || p.s.Activity() == session.Reading
	if mayOpen && (p.s.Shown() == 0 || isOpening) {
		openAll()
		return
	}
	p.findNamed(names, func(named []string) {
		switch {
		case len(named) == 0 && mayOpen:
			openAll()
		case !slices.ContainsFunc(names, isDocument):
			p.take(names, named)
		default:
			p.ask(named, func() { p.take(names, named) }, openAll)
		}
	})
}

// Picked takes files that the user has chosen as sources.
func (p *Panel) Picked(names []string) {
	p.findNamed(names, func(named []string) { p.take(names, named) })
}

// findNamed finds the files that the document's locations name. None are if the engine cannot tell.
func (p *Panel) findNamed(names []string, then func(named []string)) {
	request := protocol.SourceOffer{Step: min(p.s.View().Step, p.s.Shown()-1), Names: names}
	session.Exchange(p.s, protocol.FindSources, request, nil, func(r session.Result[[]string]) { then(r.Value) })
}

func (p *Panel) ask(named []string, take, open func()) {
	then := func(action func()) func() {
		return func() {
			p.s.CloseDialog()
			action()
		}
	}
	text := "The locations in " + p.s.Document().Name + " name " + someOf(named) + "."
	p.s.OpenDialog("Source, or a new document?", func() g.Node {
		return w.Div("stack", h.P(g.Text(text)), w.Div("actions",
			w.Button("button primary", then(take), h.AutoFocus(), g.Text("Use as source")),
			w.Plain("Open in its place", then(open))))
	})
}

func someOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return names[0] + " and " + w.Plural(len(names)-1, "more file")
}

func (p *Panel) take(names, named []string) {
	if len(named) > 0 {
		p.read(named, p.links.Show)
		return
	}
	const advice = " A compiler prints locations with --mlir-print-debuginfo."
	what := w.Choose(len(names) == 1, names[0], "any of these "+w.Plural(len(names), "file"))
	if p.s.Document().Name == "" {
		p.s.Warn("Open a program or a log first, and then add its sources.")
		return
	}
	p.s.Warn("No location in " + p.s.Document().Name + " names " + what + ", so nothing was added." + advice)
}

func (p *Panel) read(named []string, done func()) {
	session.Ask(p.s, host.ReadSources, named, func(files []host.SourceFile) {
		p.add(files)
		p.store()
		if left := len(named) - len(files); left > 0 {
			p.s.Warn("Left out " + w.Plural(left, "source file") + ": one may have 16 MiB, and all together 64 MiB.")
		}
		done()
	})
}

// syncBeside takes as sources the files that came with the document and are no part of it.
func (p *Panel) syncBeside() {
	if !p.isNew || !p.s.Reached() {
		return
	}
	p.isNew = false
	if passedOver := p.s.Document().PassedOver; len(passedOver) > 0 {
		p.findNamed(passedOver, func(named []string) {
			if len(named) > 0 {
				p.read(named, func() {})
			}
		})
	}
}
