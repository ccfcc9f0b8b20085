package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) print(request protocol.PrintRequest) (protocol.Text, error) {
	if !request.Diff {
		request.Other = 0 // the text is the run's own
	}
	if e.unread != nil && request.At == (protocol.At{}) && !request.Diff {
		return *e.unread, nil
	}
	m := e.moment(request.At)
	input := e.run().Text(e.run().Plan)
	isInput, x := request.At == protocol.At{} && input != "", m.excerptFor(request)
	if isInput && !request.Diff && x == nil {
		return protocol.Text{Text: input, Spans: m.after.sourceSpans(), Fault: m.fault}, nil
	}
	var text protocol.Text
	switch {
	case x != nil && !request.Diff && (isInput || m.printed) && m.after.AsRead():
		text = m.after.sourceExcerpt(x)
	case x != nil:
		text = m.printExcerpt(x, request.Diff)
	case request.Diff:
		text = m.textDiff()
	case m.printed && m.after.AsRead():
		text = m.after.sourceText()
	default:
		text = protocol.Text{Text: m.after.listing().Text, Spans: lineSpans(m.after.listing())}
	}
	if x != nil {
		text.Excerpt = &x.Excerpt
	}
	if m.fault != nil {
		text.Fault = &protocol.Fault{Message: m.fault.Message, Op: m.fault.Op} // its line is one of the input
	}
	return text, nil
}

// mostListed bounds the ops in a reply, which the page reads on the thread that takes its input.
const mostListed = 50_000

func (e *Engine) changed(at protocol.At) ([]protocol.ID, error) {
	m := e.moment(at)
	if m.before.isLarge() || m.after.isLarge() {
		isChanged := m.changeTable()
		changed := slices.DeleteFunc(m.textOrder(true), func(op ir.ID) bool { return !isChanged[op] })
		return ir.Map(changed[:min(len(changed), mostListed)], func(op ir.ID) protocol.ID { return protocol.ID(op) }), nil
	}
	diff := m.textDiff()
	marks := []protocol.Mark{protocol.Added, protocol.Removed, protocol.Changed, protocol.Moved}
	var ops ir.Set[protocol.ID]
	for span := range slices.Chunk(diff.Spans, 3) { // a diff has one for each line
		op, line := protocol.ID(span[0]), span[1]
		if op != 0 && slices.Contains(marks, diff.Lines[line-1]) {
			ops.AddAll(op)
		}
	}
	return ops.Items(), nil
}

func lineSpans(listing *syntax.Listing) (spans []int) {
	var starts []int
	offset := 0
	for line := range strings.Lines(listing.Text) {
		starts, offset = append(starts, offset), offset+len(line)
	}
	lineOf := func(offset int) int {
		line, _ := slices.BinarySearch(starts, offset+1)
		return line
	}
	for _, span := range listing.Spans {
		if span.Part == 0 {
			spans = append(spans, int(span.Op), lineOf(span.Start), lineOf(span.End-1))
		}
	}
	return spans
}

func (e *Engine) export(at protocol.At) (protocol.None, error) {
	snapshot, located := e.moment(at).after.Snapshot, false
	if snapshot.AsRead() && snapshot.Trailer.Notation != "" {
		e.bytes = []byte(snapshot.Source().Text()) // printing would keep only the innermost frame of each stack
		return protocol.None{}, nil
	}
	for node := range snapshot.Root.Walk() {
		located = located || node.Loc.Attr != nil
	}
	options := syntax.Options{Locations: located, File: e.document.Name, AsRead: !snapshot.Trailer.Model}
	e.bytes = []byte(history.List(snapshot, options).Text)
	return protocol.None{}, nil
}
