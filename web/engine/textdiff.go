package engine

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/web/protocol"
)

func (s *state) listed() compare.Listing {
	return compare.Listing{Snapshot: s.Snapshot, Text: s.listing()}
}

// textDiff leaves out the unchanged lines that are not near a change.
// If m.printed, lines have their numbers in the files.
func (m *moment) textDiff() protocol.Text {
	w := &diffWriter{}
	for _, stretch := range compare.Stretches(compare.Lines(m.before.listed(), m.after.listed(), m.diff)) {
		if stretch.Far {
			count := compare.Piece{Text: fmt.Sprintf("// %d unchanged lines", len(stretch.Lines))}
			w.line(compare.Line{Pieces: []compare.Piece{count}}, protocol.Skipped)
			continue
		}
		for _, line := range stretch.Lines {
			w.line(line, protocol.Mark(line.Mark))
		}
	}
	if !m.printed {
		w.result.Numbers = nil
	}
	w.result.Text = strings.TrimSuffix(w.text.String(), "\n")
	return w.result
}

type diffWriter struct {
	result protocol.Text
	text   strings.Builder
	// length is in the UTF-16 units that the editor counts.
	length int
}

func (w *diffWriter) line(line compare.Line, mark protocol.Mark) {
	r := &w.result
	for _, piece := range line.Pieces {
		from := w.length
		w.write(piece.Text)
		if piece.Mark != "" && w.length > from {
			r.Ranges = append(r.Ranges, protocol.Range{From: from, To: w.length, Mark: protocol.Mark(piece.Mark)})
		}
	}
	w.write("\n")
	r.Numbers, r.Lines = append(r.Numbers, line.Number), append(r.Lines, mark)
	r.Spans = append(r.Spans, int(line.Op), len(r.Lines), len(r.Lines))
}

func (w *diffWriter) write(part string) {
	w.text.WriteString(part)
	for _, r := range part {
		w.length += utf16.RuneLen(r)
	}
}
