package proto

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// scanner reads the tokens of protobuf's text format.
type scanner struct {
	text *string
	at   int
}

func (s *scanner) failf(at int, format string, arguments ...any) {
	failAt(s.text, int64(at), "", fmt.Sprintf(format, arguments...))
}

func (s *scanner) rest() string { return (*s.text)[s.at:] }

// peek skips spaces and comments, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for rest := s.rest(); rest != ""; rest = s.rest() {
		switch rest[0] {
		case ' ', '\t', '\n', '\r', '\v', '\f':
			s.at++
		case '#':
			comment, _, _ := strings.Cut(rest, "\n")
			s.at += len(comment)
		default:
			return rest[0]
		}
	}
	return 0
}

func (s *scanner) accept(mark byte) bool {
	if s.peek() != mark {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expected(what string) {
	s.peek()
	if s.rest() == "" {
		s.failf(s.at, "expected %s, but the file is cut off", what)
	}
	found, _ := utf8.DecodeRuneInString(s.rest())
	s.failf(s.at, "expected %s, but found %q", what, found)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// word reads a name, or a number without its sign.
func (s *scanner) word(what string) string {
	first := s.peek()
	isNumber, rest, size := isDigit(first) || first == '.', s.rest(), 0
	for ; size < len(rest); size++ {
		c := rest[size]
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_'
		signsExponent := isNumber && (c == '-' || c == '+') && rest[size-1]|0x20 == 'e'
		if !isLetter && !isDigit(c) && c != '.' && !signsExponent {
			break
		}
	}
	if size == 0 {
		s.expected(what)
	}
	s.at += size
	return rest[:size]
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// quoted reads string literals that follow each other, as one.
func (s *scanner) quoted() string {
	if !isQuote(s.peek()) {
		s.expected("a string in quotes")
	}
	var value []byte
	for isQuote(s.peek()) {
		value = s.appendLiteral(value)
	}
	return string(value)
}

func (s *scanner) appendLiteral(value []byte) []byte {
	text, start := *s.text, s.at
	for s.at++; s.at < len(text) && text[s.at] != '\n'; {
		c := text[s.at]
		s.at++
		switch {
		case c == text[start]:
			return value
		case c == '\\' && s.at < len(text):
			value = s.appendEscaped(value)
		default:
			value = append(value, c)
		}
	}
	s.failf(start, "this string does not end on its line")
	return nil
}

const escapes, escaped = `abfnrtv\'"?`, "\a\b\f\n\r\t\v\\'\"?"

// appendEscaped reads what follows a backslash.
func (s *scanner) appendEscaped(value []byte) []byte {
	const octal, hex = "01234567", "0123456789abcdefABCDEF"
	c := s.rest()[0]
	if isDigit(c) {
		return append(value, byte(s.digits(octal, 8, 3)))
	}
	s.at++
	switch c {
	case 'x', 'X':
		return append(value, byte(s.digits(hex, 16, 2)))
	case 'u':
		return utf8.AppendRune(value, rune(s.digits(hex, 16, 4)))
	case 'U':
		return utf8.AppendRune(value, rune(s.digits(hex, 16, 8)))
	}
	at := strings.IndexByte(escapes, c)
	if at < 0 {
		s.failf(s.at-2, "a string has an unknown escape")
	}
	return append(value, escaped[at])
}

func (s *scanner) digits(alphabet string, base, most int) uint64 {
	rest, size := s.rest(), 0
	for size < min(most, len(rest)) && strings.IndexByte(alphabet, rest[size]) >= 0 {
		size++
	}
	value, err := strconv.ParseUint(rest[:size], base, 32)
	if err != nil {
		s.failf(s.at, "an escape lacks its digits")
	}
	s.at += size
	return value
}
