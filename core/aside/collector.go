// Package aside reads what a compiler writes between its prints of the IR: diagnostics, the reports of
// --mlir-timing and --mlir-pass-statistics, and the actions of --log-actions-to. It keeps a bounded part of any log.
package aside

import "strings"

// Text is what a stretch of a log says.
type Text struct {
	Diagnostics []Diagnostic
	// LeftOut counts the diagnostics for which there was no room.
	LeftOut int
	Reports []*Report
	// Executions are those that begin in the stretch. The lines that follow it may still add to them.
	Executions []*Execution
}

// Collector gathers what the lines of one file say. It keeps no part of the strings that it is given.
type Collector struct {
	// File names the log.
	File string

	gathered    *Text
	diagnostics diagnosticReader
	reports     reportReader
	actions     actionReader
}

// Line takes a line that is no part of a print of the IR, with or without its line break.
func (c *Collector) Line(number int, line string) {
	line = strings.TrimRight(line, " \r\n")
	switch {
	case c.readAction(number, line):
	case c.readReport(line):
	default:
		c.readDiagnostic(number, line)
	}
}

// Take returns what was gathered since the last call, or nil. It is called at each banner, and at the end.
func (c *Collector) Take() *Text {
	gathered := c.gathered
	c.gathered, c.diagnostics.open, c.reports.open = nil, nil, nil
	return gathered
}

func (c *Collector) text() *Text {
	if c.gathered == nil {
		c.gathered = &Text{}
	}
	return c.gathered
}

// maxKept is the most that is kept of one line.
const maxKept = 2000

// cutMark ends a text that is not kept whole.
const cutMark = "…"

// keep copies a part of a line.
func keep(text string) string {
	if len(text) > maxKept {
		return strings.ToValidUTF8(text[:maxKept], "") + cutMark
	}
	return strings.Clone(text)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
