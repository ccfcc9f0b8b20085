package source

import (
	"maps"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// lineHeight is as in source.css.
const lineHeight = 20

// listing is a file as the tab shows it.
type listing struct {
	path string
	// file is nil if there is no source for the path. The rows are then only the lines that have ops.
	file   *file
	counts map[int]int
	// extra are the lines with ops that the file does not have.
	extra []int
	// selected are the lines of the selected op, the innermost first.
	selected []int
}

// Render shows the tab.
func (p *Panel) Render() g.Node {
	p.syncPaths()
	if len(p.paths) == 0 {
		const none = "No location of this IR names a file. A compiler prints locations with --mlir-print-debuginfo."
		return w.Div("scroll padded", g.If(p.paths != nil, w.Hint(none)))
	}
	l := p.listing()
	return g.Group{p.toolbar(l), w.Div("source-notes", p.notes(l)), p.lines(l)}
}

// pathInView follows the selection until the user turns to a file, and prefers those that there is a source for.
func (p *Panel) pathInView(frames []protocol.Frame) string {
	if slices.Contains(p.paths, p.path) {
		return p.path
	}
	var candidates []string
	for _, frame := range frames {
		candidates = append(candidates, frame.File)
	}
	hasSource := func(path string) bool {
		match, _ := p.match(path)
		return len(match.Files) > 0
	}
	candidates = append(candidates, p.paths...)
	return candidates[max(0, slices.IndexFunc(candidates, hasSource))]
}

func (p *Panel) listing() listing {
	frames := framesOf(p.s.Inspect().Value)
	l := listing{path: p.pathInView(frames)}
	paths := p.aliases(l.path)
	l.file = p.fileFor(l.path)
	l.counts = session.Fetch(p.s, protocol.ListSourceLines, protocol.SourcePlace{At: p.s.View().At, Paths: paths}).Value
	extra := maps.Clone(l.counts)
	if path, line := p.Marked(); path == l.path && extra != nil {
		extra[line]++
	}
	for _, line := range slices.Sorted(maps.Keys(extra)) {
		if line > l.length() {
			l.extra = append(l.extra, line)
		}
	}
	for _, frame := range frames {
		if slices.Contains(paths, frame.File) {
			l.selected = append(l.selected, frame.Line)
		}
	}
	return l
}

func (l listing) length() int {
	if l.file == nil {
		return 0
	}
	return len(l.file.lines)
}

func (l listing) lineOfRow(row int) int {
	if row < l.length() {
		return row + 1
	}
	return l.extra[row-l.length()]
}

// rowOfLine returns -1 for a line that has none.
func (l listing) rowOfLine(line int) int {
	if at := slices.Index(l.extra, line); at >= 0 {
		return l.length() + at
	}
	return w.Choose(line <= l.length(), line-1, -1)
}

func (p *Panel) toolbar(l listing) g.Node {
	option := func(path string) g.Node {
		match, _ := p.match(path)
		return w.Option(path, path+w.Choose(len(match.Files) == 0, " (no source)", ""), path == l.path)
	}
	turn := func(path string) { p.path, p.line = path, 0 }
	return w.Div("source-bar",
		h.Select(h.Aria("label", "Source file"), h.Title(l.path), w.OnInput(turn), g.Map(p.paths, option)),
		p.markStatus(),
		w.Small("Add files…", w.By(p.s.Pick, "sources")),
		g.If(len(p.given) > 0, w.Small("Forget", p.s.Once(p.Forget), h.Title("Drop the files that you added"))))
}

func (p *Panel) markStatus() g.Node {
	_, line := p.Marked()
	if line == 0 {
		return w.Div("status", w.Span("muted clip", "Click a line to mark its ops."))
	}
	tally := w.Choose(len(p.marked) == 0, "no op", w.Plural(len(p.marked), "op"))
	if at := slices.Index(p.marked, p.s.View().Op); at >= 0 && len(p.marked) > 1 {
		tally = w.Number(at+1) + " of " + tally
	}
	none := w.DisabledIf(len(p.marked) == 0)
	return w.Div("status", w.Span("clip", "Line "+strconv.Itoa(line)+": "+tally+" at this step"),
		w.Tool("up", "Previous op of the line (Shift+Enter)", w.By(p.NextOp, -1), none),
		w.Tool("down", "Next op of the line (Enter)", w.By(p.NextOp, 1), none),
		w.Tool("close", "Unmark the line", p.Unmark))
}

func (p *Panel) notes(l listing) g.Node {
	if match, _ := p.match(l.path); len(match.Files) == 0 {
		return w.Hint("Drop " + protocol.BaseName(l.path) + " or its folder on the page, or name the folder to " +
			"passlens serve --source.")
	}
	if len(l.extra) == 0 {
		return p.doubts(l.path)
	}
	return g.Group{p.doubts(l.path), pastTheEnd(l.file, l.extra[len(l.extra)-1])}
}

func (p *Panel) lines(l listing) g.Node {
	_, marked := p.Marked()
	focus := marked
	if len(l.selected) > 0 && marked == 0 {
		focus = l.selected[0]
	}
	row := func(i int) g.Node {
		line := l.lineOfRow(i)
		text, _ := l.file.line(line)
		class := "source-line" + w.Choose(l.counts[line] > 0, " has-ops", "")
		class += w.Choose(slices.Contains(l.selected, line), " here", "")
		return w.Div(class, h.ID(lineID(line)), h.Role("option"), w.Is("selected", line == marked),
			g.If(line == focus, h.Data("reveal", l.path+lineID(line)+strconv.Itoa(l.length()))),
			w.Click(func() { p.toggle(l.path, line) }),
			w.Span("number", strconv.Itoa(line)),
			w.Span("ops", w.Choose(l.counts[line] > 0, w.Plural(l.counts[line], "op"), "")),
			h.Code(g.Text(clip(text))))
	}
	count := l.length() + len(l.extra)
	if count == 0 {
		return w.Div("scroll padded", w.Hint("No op of this step is from this file."))
	}
	rows := p.window.Rows(count, l.rowOfLine(focus), func(int) int { return lineHeight }, row)
	return w.Div("scroll source-lines", w.Key(l.path), w.Windowed("source"), w.Role("listbox", "Lines of "+l.path),
		w.Zone("source"), g.If(l.rowOfLine(marked) >= 0, h.Aria("activedescendant", lineID(marked))), rows)
}

func lineID(line int) string { return "source-line-" + strconv.Itoa(line) }

func (p *Panel) toggle(path string, line int) {
	if path == p.path && line == p.line {
		p.Unmark()
	} else {
		p.mark(path, line)
	}
}

// Keys are those of the lines.
func (p *Panel) Keys() w.Keys {
	return w.Keys{
		"ArrowDown": w.By(p.markNext, 1), "ArrowUp": w.By(p.markNext, -1),
		"Enter": w.By(p.NextOp, 1), "Shift+Enter": w.By(p.NextOp, -1),
	}
}

// markNext marks the next or the previous line that has ops.
func (p *Panel) markNext(by int) {
	if len(p.paths) == 0 {
		return
	}
	l := p.listing()
	_, marked := p.Marked()
	lines := slices.Sorted(maps.Keys(l.counts))
	at, found := slices.BinarySearch(lines, marked)
	if found || by < 0 {
		at += by
	}
	if at >= 0 && at < len(lines) {
		p.mark(l.path, lines[at])
	}
}
