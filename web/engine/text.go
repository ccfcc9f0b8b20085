package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

func init() {
	handle(protocol.Print, (*Engine).print)
	handle(protocol.Export, (*Engine).export)
}

func (e *Engine) print(request protocol.PrintRequest) (protocol.Text, error) {
	if e.unread != nil && request == (protocol.PrintRequest{}) {
		return *e.unread, nil
	}
	m := e.moment(request.At)
	if request.At == (protocol.At{}) && !request.Diff && e.inputText() != "" {
		return protocol.Text{Text: e.inputText(), Spans: sourceSpans(m.after.Root), Fault: m.fault}, nil
	}
	var text protocol.Text
	if request.Diff {
		text = m.textDiff()
	} else {
		text = protocol.Text{Text: m.after.listing().Text, Spans: lineSpans(m.after.listing())}
	}
	if m.fault != nil {
		text.Fault = &protocol.Fault{Message: m.fault.Message, Op: m.fault.Op} // its line is one of the input
	}
	return text, nil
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
		spans = append(spans, int(span.Op), lineOf(span.Start), lineOf(span.End-1))
	}
	return spans
}

// sourceSpans gives each op the line on which the parser found it. A terminator that the text leaves out has the line
// of its parent, and gets none.
func sourceSpans(root *ir.Node) (spans []int) {
	line := int32(0)
	for node := range root.Walk() {
		if node.Loc.Line > line || node.Loc.Line == line && line > 0 && !node.Def.Has(ir.Terminator) {
			line = node.Loc.Line
			spans = append(spans, int(node.ID), int(line), int(line))
		}
	}
	return spans
}

func (e *Engine) export(at protocol.At) (protocol.None, error) {
	snapshot, located := e.moment(at).after.Snapshot, false
	for node := range snapshot.Root.Walk() {
		located = located || node.Loc.Attr != nil
	}
	e.bytes = []byte(history.List(snapshot, syntax.Options{Locations: located, File: e.document.Name}).Text)
	return protocol.None{}, nil
}
