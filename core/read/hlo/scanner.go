package hlo

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// scanner reads HLO text. It fails by unwinding to read.
type scanner struct {
	text  string
	at    int
	depth int
	// counted is the offset up to which lines have been counted, and breaks is their number.
	counted, breaks int
}

// read runs a production on a whole text. The error is an *ir.Error.
func read[T any](text string, production func(*scanner) T) (result T, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Error:
			var none T
			result, err = none, failure
		default:
			panic(failure)
		}
	}()
	s := &scanner{text: strings.TrimPrefix(text, "\uFEFF")}
	if len(text) > syntax.MaxBytes {
		s.failAt(0, "the text is larger than %d MiB, which is the limit", syntax.MaxBytes>>20)
	}
	result = production(s)
	if !s.atEnd() {
		s.expected("the end of the text")
	}
	return result, nil
}

// pos is quick for offsets that rise.
func (s *scanner) pos(offset int) ir.Pos {
	if offset < s.counted {
		s.counted, s.breaks = 0, 0
	}
	s.breaks += strings.Count(s.text[s.counted:offset], "\n")
	s.counted = offset
	// A text may have all its instructions on one line.
	const farthest = 1 << 12
	before := s.text[max(0, offset-farthest):offset]
	return ir.Pos{Line: int32(s.breaks + 1), Col: int32(len(before) - strings.LastIndexByte(before, '\n'))}
}

func (s *scanner) failAt(offset int, format string, arguments ...any) {
	failAt(s.pos(offset), format, arguments...)
}

func failAt(pos ir.Pos, format string, arguments ...any) {
	panic(&ir.Error{Pos: pos, Message: fmt.Sprintf(format, arguments...)})
}

func (s *scanner) expected(what string) {
	if s.atEnd() {
		s.failAt(len(strings.TrimRight(s.text, " \t\r\n")), "expected %s, but the text ends", what)
	}
	start := s.at
	found := s.word()
	if found == "" {
		found = string([]rune(s.text[start:min(len(s.text), start+4)])[0])
	}
	s.failAt(start, "expected %s, but found '%.40s'", what, found)
}

// skip passes over spaces and comments.
func (s *scanner) skip() {
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		switch {
		case isSpace(rest[0]):
			s.at++
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			s.at += len(line)
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				s.failAt(s.at, "this comment does not end")
			}
			s.at += end + len("/**/")
		default:
			return
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (s *scanner) atEnd() bool { return s.start() == len(s.text) }

// start returns the offset of what comes next.
func (s *scanner) start() int {
	s.skip()
	return s.at
}

func (s *scanner) sees(text string) bool { return strings.HasPrefix(s.text[s.start():], text) }

// touches is sees for what follows without a space.
func (s *scanner) touches(text string) bool { return strings.HasPrefix(s.text[s.at:], text) }

func (s *scanner) accept(text string) bool {
	found := s.sees(text)
	if found {
		s.at += len(text)
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.expected("'" + text + "'")
	}
}

func isWordByte(c byte) bool {
	return c == '_' || c == '.' || c == '-' || c == '+' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// word reads a name, a keyword or a number, or returns "".
func (s *scanner) word() string {
	start := s.start()
	for s.at < len(s.text) && isWordByte(s.text[s.at]) {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) acceptWord(word string) bool {
	start := s.at
	if s.word() == word {
		return true
	}
	s.at = start
	return false
}

// name reads one with or without its %.
func (s *scanner) name(what string) string {
	s.accept("%")
	name := s.word()
	if name == "" {
		s.expected(what)
	}
	return name
}

func (s *scanner) count(what string) int64 {
	start := s.start()
	number, err := strconv.ParseInt(s.word(), 10, 64)
	if err != nil || number < 0 {
		s.at = start
		s.expected(what)
	}
	return number
}

// list reads items with commas between them.
func (s *scanner) list(open, closing string, item func()) {
	s.expect(open)
	if s.depth++; s.depth > syntax.MaxNesting {
		s.failAt(s.at, tooDeep, syntax.MaxNesting)
	}
	for first := true; !s.accept(closing); first = false {
		if !first && !s.accept(",") {
			s.expected("',' or '" + closing + "'")
		}
		item()
	}
	s.depth--
}

const tooDeep = "this is nested more than %d levels deep, which is the limit"

// stretch reads up to a space, a comma or a closing bracket that lies in no brackets or quotes of its own.
func (s *scanner) stretch(what string) string {
	start, open := s.start(), 0
	for s.at < len(s.text) {
		c := s.text[s.at]
		closes := c == ')' || c == ']' || c == '}'
		if open == 0 && (closes || c == ',' || isSpace(c)) {
			break
		}
		switch {
		case c == '"':
			s.quoted()
			continue
		case closes:
			open--
		case c == '(' || c == '[' || c == '{':
			open++
		}
		s.at++
	}
	if open > 0 {
		s.failAt(start, "this has a bracket that is never closed")
	}
	if s.at == start {
		s.expected(what)
	}
	return s.text[start:s.at]
}

// quoted reads a string, and returns it with its quotes.
func (s *scanner) quoted() string {
	start := s.at
	for s.at++; s.at < len(s.text); s.at++ {
		switch s.text[s.at] {
		case '\\':
			s.at++
		case '"':
			s.at++
			return s.text[start:s.at]
		}
	}
	s.failAt(start, "this string does not end")
	return ""
}
