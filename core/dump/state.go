package dump

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// state is the program at one moment: the last module that was printed, with the ops printed since then.
type state struct {
	root *part
	// cutOff is a record of the state that ends too early, or nil.
	cutOff *record
	// err is why it does not parse, once that has been tried.
	err error
}

// piece is a part of a record's text.
type piece struct {
	*record
	extent
}

type extent struct{ start, end int }

func (s *state) pieces() []piece { return s.root.appendPieces(nil) }

func (p *part) appendPieces(pieces []piece) []piece {
	if p.record != nil && !p.spliced {
		return append(pieces, p.piece)
	}
	done := p.start
	for i, inner := range p.inner {
		if p.record != nil {
			slot := p.slot(i)
			pieces = append(pieces, piece{p.record, extent{done, slot.start}})
			done = slot.end
		}
		pieces = inner.appendPieces(pieces)
	}
	if p.record == nil {
		return pieces
	}
	return append(pieces, piece{p.record, extent{done, p.end}})
}

func (p piece) String() string { return p.text()[p.start:p.end] }

func (p piece) inFile() ir.Part {
	return ir.Part{File: p.file, Line: p.lineAt(p.start), Text: p.String()}
}

// join returns the text of some parts, and has them point into it. Each would keep the whole of its record otherwise.
func join(parts []ir.Part) string {
	text := (&ir.Source{Parts: parts}).Text()
	rest := text
	for i, part := range parts {
		parts[i].Text = rest[:len(part.Text)]
		rest = rest[min(len(rest), len(part.Text)+1):]
	}
	return text
}

// parse reads the state's text. An error gives its place in the file that the text came from.
func (s *state) parse() (*ir.Snapshot, error) {
	if r := s.cutOff; r != nil {
		end := ir.Pos{Line: int32(r.lineAt(r.size)), Col: 1}
		return nil, &history.FileError{File: r.file, Cause: ir.Error{Pos: end, Message: r.whyCutOff()}}
	}
	pieces := s.pieces()
	parts := ir.Map(pieces, piece.inFile)
	for _, p := range pieces {
		if err := p.err(); err != nil {
			return nil, &history.FileError{File: p.file, Cause: ir.Error{Pos: ir.Pos{Line: int32(p.line), Col: 1}, Message: err.Error()}}
		}
	}
	text := join(parts)
	if s.root.record == nil && len(s.root.inner) == 1 && strings.HasPrefix(text, "module") {
		text = "module { " + text + "\n}" // alone, an inner module would pass for the program
	}
	program, err := syntax.ParseDump(text)
	fault, failed := errors.AsType[*ir.Error](err)
	if !failed {
		program.Trailer.Source.Parts = parts
		return program.Freeze(), nil
	}
	for i, p := range pieces {
		lines := int32(strings.Count(p.String(), "\n") + 1)
		if fault.Line <= lines || i == len(pieces)-1 {
			fault.Line += int32(p.inFile().Line - 1)
			if prettyLocation.MatchString(p.text()) {
				fault.Message += "; --mlir-pretty-debuginfo seems to have printed this, and no MLIR parser reads its locations"
			}
			return nil, &history.FileError{File: p.file, Cause: *fault}
		}
		fault.Line -= lines
	}
	return nil, err
}

var prettyLocation = regexp.MustCompile(`(?m) (\[unknown\]|[^\s"(]+:\d+:\d+)\r?$`)

func (r *record) whyCutOff() string {
	if r.tooLarge {
		return fmt.Sprintf("the IR of this step holds more than %d MiB, which is the limit", syntax.MaxBytes>>20)
	}
	if r.unindented {
		return "the IR of this step is not indented as the compiler printed it"
	}
	return "the IR of this step is cut off"
}
