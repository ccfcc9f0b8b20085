package widget

import (
	"fmt"
	"strings"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// Number writes a count with commas.
func Number(n int) string { return display.Number(n) }

// Plural writes a count with its noun.
func Plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "h"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Sentence gives a note a capital and a full stop.
func Sentence(note string) string {
	first, size := utf8.DecodeRuneInString(note)
	return strings.ToUpper(string(first)) + note[size:] + "."
}

// FaultText is a fault's message, with its place in a text if it has one.
func FaultText(fault *protocol.Fault) string {
	if fault.Line > 0 && fault.Op == 0 {
		return fmt.Sprintf("Line %d, column %d: %s", fault.Line, fault.Column, fault.Message)
	}
	return fault.Message
}

// Problem shows a fault, if there is one.
func Problem(fault *protocol.Fault) g.Node {
	if fault == nil {
		return nil
	}
	return Alert(FaultText(fault))
}

// Alert tells of something that is wrong.
func Alert(text string) g.Node {
	return h.P(h.Class("problem"), h.Role("alert"), Icon("alert"), h.Span(g.Text(text)))
}

// Doubt tells of something that may be wrong.
func Doubt(text string) g.Node {
	return h.P(h.Class("doubt"), h.Role("status"), Icon("alert"), g.Text(text))
}

// Success tells of something that is right.
func Success(text string) g.Node { return h.P(h.Class("success"), Icon("check"), g.Text(text)) }

// Unplaced says why the edit of a step is left out.
func Unplaced(step protocol.Step) g.Node {
	return Alert("“" + step.Name + "” is left out: " + step.Unplaced.Message + ".")
}

// BriefType leaves out the parameters of a quantized type, which are shown as fields.
func BriefType(text string) string {
	shape, parameters, quantized := strings.Cut(text, "!quant.")
	if !quantized {
		return text
	}
	scheme, _, _ := strings.Cut(parameters, "<")
	return shape + "!quant." + scheme + Choose(shape == "", "", ">")
}
