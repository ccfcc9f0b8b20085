package source

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// longestLine bounds what is shown of one.
const longestLine = 400

// Beside shows the innermost line of an op that there is a source for.
func (p *Panel) Beside(op protocol.Op) g.Node {
	frames := framesOf(op)
	if len(frames) > 0 {
		p.syncPaths()
	}
	for _, frame := range frames {
		if text, has := p.fileFor(frame.File).line(frame.Line); has {
			return w.Div("source-beside", p.placeLink(frame), code(text, frame), p.doubts(frame.File))
		}
	}
	return nil
}

// Location shows an op's location as call stacks.
func (p *Panel) Location(op protocol.Op) g.Node {
	stack := func(i int) g.Node { return p.stack(op.Stacks[i], i) }
	lacksSource := len(framesOf(op)) > 0
	for _, frame := range framesOf(op) {
		match, _ := p.match(frame.File)
		lacksSource = lacksSource && len(match.Files) == 0
	}
	return g.Group{
		p.lists.FirstFew("stacks", w.FewLinks, len(op.Stacks), stack),
		g.If(op.StacksCut, w.Hint("The location has more parts than are shown.")),
		g.If(lacksSource, w.Hint("Drop the source files on the page to see their lines.")),
	}
}

func (p *Panel) stack(stack protocol.Stack, index int) g.Node {
	const fewFrames = 8
	frame := func(i int) g.Node { return p.frame(stack.Frames[i], i) }
	return w.Div("call-stack",
		g.If(index > 0, w.Hint("fused with")),
		g.If(len(stack.Names) > 0, w.Para("value", strings.Join(stack.Names, " "))),
		p.lists.FirstFew("stack "+strconv.Itoa(index), fewFrames, len(stack.Frames), frame))
}

func (p *Panel) frame(frame protocol.Frame, depth int) g.Node {
	head := w.Div("frame-head",
		g.If(depth > 0, w.Span("muted", "called from")),
		g.If(frame.Name != "", w.Span("attr", frame.Name)),
		g.If(frame.File != "", p.placeLink(frame)))
	f := p.fileFor(frame.File)
	text, has := f.line(frame.Line)
	return w.Div("frame", head, g.If(has, code(text, frame)), pastTheEnd(f, frame.Line), p.doubts(frame.File))
}

func (p *Panel) placeLink(frame protocol.Frame) g.Node {
	place := ":" + strconv.Itoa(frame.Line)
	if frame.Column > 0 {
		place += ":" + strconv.Itoa(frame.Column)
	}
	if frame.LastLine > frame.Line {
		place += " to " + strconv.Itoa(frame.LastLine) + ":" + strconv.Itoa(frame.LastColumn)
	}
	return w.Link(shortName(frame.File)+place, func() { p.mark(frame.File, frame.Line) },
		h.Title("Mark the ops of "+frame.File+place))
}

// code shows a line without its indentation, and with the range of a location marked.
func code(text string, frame protocol.Frame) g.Node {
	from, to := frame.Column, frame.LastColumn
	if !strings.HasSuffix(frame.File, ".py") {
		from, to = from-1, to-1 // only Python counts columns from 0
	}
	if frame.LastLine > frame.Line {
		to = len(text)
	}
	if from < 0 || from >= to || to > len(text) || len(text) > longestLine {
		return h.Code(h.Class("source-code"), g.Text(clip(strings.TrimSpace(text))))
	}
	part := func(text string) g.Node { return g.Text(strings.ToValidUTF8(text, "")) }
	return h.Code(h.Class("source-code"),
		part(strings.TrimLeft(text[:from], " \t")), h.Mark(part(text[from:to])), part(text[to:]))
}

func clip(text string) string {
	if len(text) <= longestLine {
		return text
	}
	return strings.ToValidUTF8(text[:longestLine], "") + "…"
}

func pastTheEnd(f *file, line int) g.Node {
	if f == nil || len(f.lines) == 0 || line <= len(f.lines) {
		return nil
	}
	return w.Doubt("Line " + strconv.Itoa(line) + " is past the end of " + f.name + ", which has " +
		w.Plural(len(f.lines), "line") + ". It may be another version.")
}

// doubts says why the file shown for a path may be the wrong one, and lets the user choose among several.
func (p *Panel) doubts(path string) g.Node {
	match, _ := p.match(path)
	name := p.nameFor(path)
	switch f := p.fileFor(path); {
	case len(match.Files) > 1:
		option := func(file string) g.Node { return w.Option(file, file, file == name) }
		return h.Label(h.Class("source-choice"), w.Span("muted", w.Number(len(match.Files))+" files fit this path"),
			h.Select(w.OnInput(func(file string) { p.choose(path, file) }),
				g.If(name == "", w.Option("", "Choose one", true)), g.Map(match.Files, option)))
	case f != nil && f.fault != "":
		return w.Doubt(w.Sentence(f.fault))
	case match.Rival != "":
		return w.Doubt(name + " may be another file: it fits " + match.Rival + " as well.")
	case match.NameOnly:
		return w.Doubt(name + " may be another file: only its name fits " + path + ".")
	}
	return nil
}
