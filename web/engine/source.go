package engine

import (
	"cmp"
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// ownTextLabel is what the text of an op in unknown syntax is called among its attributes.
const ownTextLabel = "text"

func attrLabel(name string) string {
	if name == syntax.FormAttr {
		return ownTextLabel
	}
	return name
}

// ownText returns an op in unknown syntax as it was written, less its results, and "" for any other op.
func (s *state) ownText(node *ir.Node) string {
	if node.Attrs.Get(syntax.FormAttr) == nil {
		return ""
	}
	return shorten(node.Name()+" "+syntax.OwnText(node, s.name), fullValue)
}

func typeText(t *ir.Type) string {
	if t == ir.Unknown {
		return protocol.UnknownType
	}
	return t.String()
}

// sourceSpans gives each op its lines in the text that it was read from.
func (s *state) sourceSpans() (spans []int) {
	for node := range s.Root.Walk() {
		if lines := s.Source().Lines(node.ID); lines.First > 0 {
			spans = append(spans, int(node.ID), int(lines.First), int(lines.Last))
		}
	}
	return spans
}

// sourceText returns the text that the state was read from, with the numbers that its lines have in their files.
func (s *state) sourceText() protocol.Text {
	numbers := ir.Map(s.places(), func(place ir.Place) int { return place.Line })
	return protocol.Text{Text: s.Source().Text(), Spans: s.sourceSpans(), Numbers: numbers}
}

// placesOf returns the first and the last line of an op in a dump's files, or nowhere.
func (s *state) placesOf(op ir.ID) (first, last ir.Place) {
	lines := s.Source().Lines(op)
	if !s.AsRead() || lines.First == 0 || int(lines.Last) > len(s.places()) {
		return first, last
	}
	return s.places()[lines.First-1], s.places()[lines.Last-1]
}

// lineOf says where the user can find an op in what they opened.
func (e *Engine) lineOf(m *moment, s *state, node *ir.Node) string {
	if m.across && s != m.after {
		if first, _ := s.placesOf(node.ID); first.Line > 0 {
			return fmt.Sprintf("only in run A, at line %d of %s", first.Line, cmp.Or(first.File, "its text"))
		}
		return "only in run A"
	}
	if e.run().Module.Run == nil && node.Loc.Line > 0 {
		line := fmt.Sprintf("line %d of the input", node.Loc.Line)
		if node.ID > e.step(0).After.MaxOpID() {
			return "not in the input; it has the location of " + line
		}
		return line
	}
	if first, _ := s.placesOf(node.ID); m.printed && first.Line > 0 {
		return fmt.Sprintf("line %d of %s", first.Line, cmp.Or(first.File, "the log"))
	}
	return ""
}
