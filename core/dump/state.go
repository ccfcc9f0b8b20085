package dump

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// state is the program at one moment: the last module that was printed, with the functions printed since then.
type state struct {
	module    *record // nil if none has been
	functions []*record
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
	at := map[string]int{}
	for i, f := range next.functions {
		at[f.on] = i
	}
	for _, r := range records {
		if i, known := at[r.on]; r.whole {
			next.module, next.functions, at = r, nil, map[string]int{}
		} else if known {
			next.functions[i] = r
		} else {
			at[r.on], next.functions = len(next.functions), append(next.functions, r)
		}
	}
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
	return s.module == nil && later.module != nil && len(later.module.outline()) == len(s.functions) && later.with(s.functions) == later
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
	place := func(f *record) extent { return cmp.Or(s.module.outline()[f.on], extent{closing, closing}) }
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

func join(pieces []piece) string { return strings.Join(ir.Map(pieces, piece.String), "\n") }

// outline finds the symbols that a module holds, also in modules inside it.
func (r *record) outline() map[string]extent {
	if r.symbols != nil {
		return r.symbols
	}
	r.symbols = map[string]extent{}
	type opened struct {
		symbol        string
		start, indent int
	}
	var open []opened
	offset := 0
	for line := range strings.Lines(r.text) {
		start, content := offset, strings.TrimLeft(line, " ")
		offset += len(line)
		indent, last := len(line)-len(content), len(open)-1
		if content = strings.TrimSpace(content); indent == 0 || content == "" || content[0] == '%' {
			continue
		}
		if last >= 0 && indent == open[last].indent && content[0] == '}' && !strings.HasSuffix(content, "{") {
			r.symbols[open[last].symbol], open = extent{open[last].start, offset}, open[:last]
		} else if name, _ := opName(content); indent == 2 || strings.HasSuffix(name, "func") {
			if symbol := symbolOf(content); symbol != "" && strings.HasSuffix(content, "{") {
				open = append(open, opened{symbol, start, indent})
			} else if symbol != "" {
				r.symbols[symbol] = extent{start, offset}
			}
		}
	}
	return r.symbols
}

// function returns the part of a module's record that its pass ran on, with the aliases written out.
func (r *record) function() *record {
	at, found := r.outline()[r.on]
	if !r.whole || !found {
		return r
	}
	return &record{banner: r.banner, file: r.file, line: r.line + strings.Count(r.text[:at.start], "\n"), text: aliasesOf(r.text).expand(r.text[at.start:at.end], 0)}
}

// plain removes what differs between a function that is printed alone and in its module: indentation and aliases.
func plain(text string) string {
	var lines strings.Builder
	lines.Grow(len(text))
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !isAlias(line) {
			lines.WriteString(line)
		}
	}
	return aliasesOf(text).expand(lines.String(), 0)
}

// aliases maps names to their text, in which other aliases are written out on first use.
type aliases map[string]*alias

type alias struct {
	text     string
	expanded bool
}

func aliasesOf(text string) aliases {
	found := aliases{}
	for line := range strings.Lines(text) {
		if isAlias(line) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
			if inner, isLocation := strings.CutPrefix(value, "loc("); isLocation {
				value = strings.TrimSuffix(inner, ")")
			}
			found[name] = &alias{text: value}
		}
	}
	return found
}

// expand leaves the names of aliases in place once the text has grown a lot, since they can double at each level.
func (a aliases) expand(text string, depth int) string {
	if len(a) == 0 || depth > syntax.MaxNesting {
		return text
	}
	limit := 16*len(text) + 1<<12
	if depth > 0 {
		limit = len(text) + 1<<12
	}
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "#!")
		if at < 0 || out.Len() > limit {
			return out.String() + text
		}
		end := at + 1
		for end < len(text) && !strings.ContainsRune(" ,:<>()[]{}\r\n\"#!", rune(text[end])) {
			end++
		}
		word := text[at:end]
		if found := a[word]; found != nil {
			if !found.expanded {
				found.expanded = true
				found.text = a.expand(found.text, depth+1)
			}
			word = found.text
		}
		out.WriteString(text[:at])
		out.WriteString(word)
		text = text[end:]
	}
}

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
		return nil, &Error{r.file, ir.Error{Pos: ir.Pos{Line: int32(r.line + strings.Count(r.text, "\n")), Col: 1}, Message: cutOffMessage}}
	}
	pieces := s.pieces()
	program, err := syntax.Parse(join(pieces))
	fault, failed := errors.AsType[*ir.Error](err)
	if !failed {
		return program.Freeze(), nil
	}
	for i, p := range pieces {
		lines := int32(strings.Count(p.String(), "\n") + 1)
		if fault.Line <= lines || i == len(pieces)-1 {
			fault.Line += int32(p.line - 1 + strings.Count(p.text[:p.start], "\n"))
			return nil, &Error{p.file, *fault}
		}
		fault.Line -= lines
	}
	return nil, err
}

const cutOffMessage = "the IR of this step is cut off"

// Error is a fault in one of a dump's files.
type Error struct {
	File  string
	Cause ir.Error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%v", e.File, &e.Cause) }

func (e *Error) Unwrap() error { return &e.Cause }
