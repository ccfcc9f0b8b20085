package dump

import (
	"errors"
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
	// snapshot has its IDs from matching with that of a neighbour; links holds those that agree with it.
	snapshot *ir.Snapshot
	links    []*ir.Snapshot
	err      error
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

func (p piece) String() string { return p.text[p.start:p.end] }

func (p piece) inFile() ir.Part {
	return ir.Part{File: p.file, Line: p.lineAt(p.start), Text: p.String()}
}

func join(pieces []piece) string { return strings.Join(ir.Map(pieces, piece.String), "\n") }

// parse reads the state's text. An error gives its place in the file that the text came from.
func (s *state) parse() (*ir.Snapshot, error) {
	if r := s.cutOff; r != nil {
		end := ir.Pos{Line: int32(r.lineAt(len(r.text))), Col: 1}
		return nil, &history.FileError{File: r.file, Cause: ir.Error{Pos: end, Message: r.whyCutOff()}}
	}
	pieces := s.pieces()
	text := join(pieces)
	if s.root.record == nil && len(s.root.inner) == 1 && strings.HasPrefix(text, "module") {
		text = "module { " + text + "\n}" // alone, an inner module would pass for the program
	}
	program, err := syntax.ParseDump(text)
	fault, failed := errors.AsType[*ir.Error](err)
	if !failed {
		program.Trailer.Source.Parts = ir.Map(pieces, piece.inFile)
		return program.Freeze(), nil
	}
	for i, p := range pieces {
		lines := int32(strings.Count(p.String(), "\n") + 1)
		if fault.Line <= lines || i == len(pieces)-1 {
			fault.Line += int32(p.inFile().Line - 1)
			if prettyLocation.MatchString(p.text) {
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
	if r.unindented {
		return "the IR of this step is not indented as the compiler printed it"
	}
	return "the IR of this step is cut off"
}
