package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// Error is a fault in the user's input, at a place in it.
type Error struct {
	Pos
	// Op is the op at fault, or 0 for a fault in the text.
	Op      ID
	Message string
	// Place is the loc(...) of that op, or nil.
	Place *Attr
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: error: %s", e.Line, e.Col, e.Message) }

// Render returns the error as a compiler prints it: the file, the message, and the source line with a caret.
// The source starts at firstLine of its file.
func (e *Error) Render(file, source string, firstLine int32) string {
	const context = 80
	text := file + ":" + e.Error() + "\n"
	number := firstLine - 1
	for line := range strings.Lines(source) {
		if number++; number == e.Line {
			line = strings.TrimRight(line, "\r\n")
			column := min(max(int(e.Col)-1, 0), len(line))
			from := max(0, column-context)
			shown := strings.ToValidUTF8(line[from:min(len(line), column+context)], "?")
			return text + shown + "\n" + strings.Repeat(" ", column-from) + "^\n"
		}
	}
	return text
}

// RenderNamed is Render for a file that has no lines.
func (e *Error) RenderNamed(file string) string {
	return Loc{Attr: e.Place}.In(file) + ": error: " + e.Message + "\n"
}

// In tells a place in a file that has no lines, by the node of the model or else by the whole location.
func (l Loc) In(file string) string {
	switch {
	case l.Name() != "":
		return file + ": at " + strconv.Quote(l.Name())
	case l.Attr != nil && l.Text() != "unknown":
		return file + ": at " + l.Text()
	}
	return file
}

// Errorf returns an error on op, in the form `'tf.AddV2' op ...`.
func (op *Op) Errorf(format string, arguments ...any) error {
	pos := Pos{1, 1}
	for at := op; at != nil; at = at.Parent() {
		if at.loc.Line > 0 {
			pos = at.loc.Pos
			break
		}
	}
	message := "'" + op.Name() + "' op " + fmt.Sprintf(format, arguments...)
	return &Error{Pos: pos, Op: op.id, Message: message, Place: op.loc.Attr}
}
