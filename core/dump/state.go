package dump

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// state is the program at one moment: the last module that was printed, with the functions printed since then.
type state struct {
	module    *record // nil if none has been
	functions []*record
	index     *spliced // only while records are added
	// snapshot has its IDs from matching with that of a neighbour; links holds those that agree with it.
	snapshot *ir.Snapshot
	links    []*ir.Snapshot
	err      error
}

// with returns the state after some records. It returns s itself if they say nothing new.
func (s *state) with(records []*record) *state {
	if len(records) == 0 {
		return s
	}
	next := &state{}
	if s != nil {
		next.module, next.functions = s.module, slices.Clone(s.functions)
	}
	for _, r := range records {
		if r.whole {
			next = &state{module: r}
		} else {
			next.module = cmp.Or(next.module, r.module)
			next.splice(r)
		}
	}
	next.index = nil
	if s == nil || !s.same(next) {
		return next
	}
	return s
}

func (s *state) same(other *state) bool {
	if len(s.functions) == 0 && len(other.functions) == 0 {
		return s.module.text == other.module.text
	}
	return plain(join(s.pieces())) == plain(join(other.pieces()))
}

// sameFunctions reports whether a first module holds just the functions that were known before it.
func (s *state) sameFunctions(later *state) bool {
	return s.module == nil && later.module != nil && count(later.module.outline()) == s.symbolCount() && later.with(s.functions) == later
}

// piece is a part of a record's text.
type piece struct {
	*record
	extent
}

type extent struct{ start, end int }

func (s *state) pieces() []piece {
	entire := func(r *record) piece { return piece{r, extent{0, len(r.text)}} }
	if s.module == nil {
		return ir.Map(s.functions, entire)
	}
	if len(s.functions) == 0 {
		return []piece{entire(s.module)}
	}
	closing := strings.LastIndex(s.module.text, "\n}") + 1
	place := func(f *record) extent { return cmp.Or(s.module.placeOf(f), extent{closing, closing}) }
	var pieces []piece
	done := 0
	for _, f := range slices.SortedStableFunc(slices.Values(s.functions), func(a, b *record) int { return place(a).start - place(b).start }) {
		if at := place(f); at.start >= done {
			pieces, done = append(pieces, piece{s.module, extent{done, at.start}}, entire(f)), at.end
		}
	}
	return append(pieces, piece{s.module, extent{done, len(s.module.text)}})
}

func (p piece) String() string { return p.text[p.start:p.end] }

func (p piece) inFile() ir.Part {
	return ir.Part{File: p.file, Line: p.line + strings.Count(p.text[:p.start], "\n"), Text: p.String()}
}

func join(pieces []piece) string { return strings.Join(ir.Map(pieces, piece.String), "\n") }

// cutOff returns a record of the state that ends too early, or nil.
func (s *state) cutOff() *record {
	for _, r := range append([]*record{s.module}, s.functions...) {
		if r != nil && r.cutOff {
			return r
		}
	}
	return nil
}

// parse reads the state's text. An error gives its place in the file that the text came from.
func (s *state) parse() (*ir.Snapshot, error) {
	if r := s.cutOff(); r != nil {
		return nil, &Error{r.file, ir.Error{Pos: ir.Pos{Line: int32(r.line + strings.Count(r.text, "\n")), Col: 1}, Message: r.whyCutOff()}}
	}
	pieces := s.pieces()
	text := join(pieces)
	if s.module == nil && len(pieces) == 1 && strings.HasPrefix(text, "module") {
		text = "module { " + text + "\n}" // alone, an inner module would pass for the program
	}
	program, err := syntax.Parse(text)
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
			return nil, &Error{p.file, *fault}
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

// Error is a fault in one of a dump's files.
type Error struct {
	File  string
	Cause ir.Error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%v", e.File, &e.Cause) }

func (e *Error) Unwrap() error { return &e.Cause }
