package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	valueToken  // %name
	blockToken  // ^name
	symbolToken // @name or @"name"
	hashToken   // #name
	bangToken   // !name
	intToken
	floatToken
	stringToken
	punctuationToken
)

type token struct {
	kind  tokenKind
	text  string
	start int
}

// lexer holds one token of lookahead. It reports a fault by panicking with an *ir.Error, which Parse recovers.
type lexer struct {
	source   string
	token    token
	previous int // the end of the last token that was consumed
	line     lineCursor
}

// lineCursor remembers the last place that was asked for, so that asking in order takes linear time.
type lineCursor struct{ offset, number, start int }

// isBracketing marks the bytes that matter in finding the end of a bracket.
var isBracketing = [256]bool{
	'"': true, '/': true, '<': true, '(': true, '[': true, '{': true, '>': true, ')': true, ']': true, '}': true,
}

// byteClass is a set of the kinds of byte that make up tokens.
type byteClass uint8

const (
	digitBytes byteClass = 1 << iota
	hexLetters
	letters
	wordSigns
	dashes

	hexBytes  = digitBytes | hexLetters
	wordBytes = letters | digitBytes | wordSigns
	nameBytes = wordBytes | dashes
)

var byteClasses = func() (classes [256]byteClass) {
	add := func(class byteClass, members string) {
		for _, c := range []byte(members) {
			classes[c] |= class
		}
	}
	add(digitBytes, "0123456789")
	add(hexLetters, "abcdefABCDEF")
	add(letters, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
	add(wordSigns, "$.")
	add(dashes, "-")
	return classes
}()

func (class byteClass) has(c byte) bool { return byteClasses[c]&class != 0 }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return letters.has(c) }

func (l *lexer) byteAt(offset int) byte {
	if offset < len(l.source) {
		return l.source[offset]
	}
	return 0
}

func (l *lexer) skip(offset int, class byteClass) int {
	source := l.source
	for offset < len(source) && class.has(source[offset]) {
		offset++
	}
	return offset
}

// lineEnd returns the offset of the next line break, or of the end of the text.
func (l *lexer) lineEnd(offset int) int {
	if length := strings.IndexByte(l.source[offset:], '\n'); length >= 0 {
		return offset + length
	}
	return len(l.source)
}

func (l *lexer) skipSpace(offset int) int {
	for offset < len(l.source) {
		switch c := l.source[offset]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			offset++
		case c == '/' && l.byteAt(offset+1) == '/':
			offset = l.lineEnd(offset)
		default:
			return offset
		}
	}
	return offset
}

// next consumes the token and returns its text.
func (l *lexer) next() string {
	text := l.token.text
	l.seek(l.token.start + len(text))
	return text
}

// seek goes on reading at offset.
func (l *lexer) seek(offset int) {
	l.previous = offset
	start := l.skipSpace(offset)
	kind, end := l.scan(start)
	l.token.kind, l.token.text, l.token.start = kind, l.source[start:end], start
}

func (l *lexer) scan(start int) (tokenKind, int) {
	if start == len(l.source) {
		return endToken, start
	}
	switch c := l.source[start]; {
	case isLetter(c):
		return wordToken, l.skip(start, wordBytes)
	case isDigit(c):
		return l.scanNumber(start)
	case c == '"':
		return stringToken, l.scanString(start)
	case c == '%':
		return valueToken, l.skip(start+1, nameBytes)
	case c == '^':
		return blockToken, l.skip(start+1, nameBytes)
	case c == '!':
		return bangToken, l.skip(start+1, nameBytes)
	case c == '#' && !strings.HasPrefix(l.source[start:], "#-}"):
		return hashToken, l.skip(start+1, nameBytes)
	case c == '@' && l.byteAt(start+1) == '"':
		return symbolToken, l.scanString(start + 1)
	case c == '@':
		return symbolToken, l.skip(start+1, wordBytes)
	case c == '-' && l.byteAt(start+1) == '>':
		return punctuationToken, start + 2
	case c == '#', c == '{' && strings.HasPrefix(l.source[start:], "{-#"):
		return punctuationToken, start + 3
	case c < ' ' || c > '~':
		l.failAt(start, "unexpected character %s", strconv.QuoteToASCII(firstRune(l.source[start:])))
	}
	return punctuationToken, start + 1
}

func firstRune(text string) string {
	for offset := range text {
		if offset > 0 {
			return text[:offset]
		}
	}
	return text
}

func (l *lexer) scanNumber(start int) (tokenKind, int) {
	if l.source[start] == '0' && l.byteAt(start+1) == 'x' && hexBytes.has(l.byteAt(start+2)) {
		return intToken, l.skip(start+2, hexBytes)
	}
	end := l.skip(start, digitBytes)
	if l.byteAt(end) != '.' {
		return intToken, end
	}
	end = l.skip(end+1, digitBytes)
	if l.byteAt(end)|32 == 'e' {
		exponent := end + 1
		if c := l.byteAt(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(l.byteAt(exponent)) {
			end = l.skip(exponent, digitBytes)
		}
	}
	return floatToken, end
}

func (l *lexer) scanString(start int) int {
	for offset := start + 1; offset < len(l.source) && l.source[offset] != '\n'; offset++ {
		switch l.source[offset] {
		case '"':
			return offset + 1
		case '\\':
			offset++
		}
	}
	l.failAt(start, "this string has no closing quote")
	return 0
}

// unquote returns the value of the string literal text, which stands at start.
func (l *lexer) unquote(text string, start int) string {
	value, unknownAt := ir.Unescape(text[1 : len(text)-1])
	if unknownAt >= 0 {
		l.failAt(start+1+unknownAt, "unknown escape in a string")
	}
	return value
}

// closing returns the offset behind the bracket that closes the one at start.
func (l *lexer) closing(start int) int {
	var buffer [16]byte
	open := buffer[:0]
	for offset := start; offset < len(l.source); offset++ {
		c := l.source[offset]
		if !isBracketing[c] {
			continue
		}
		switch c {
		case '"':
			offset = l.scanString(offset) - 1
		case '/':
			offset = max(offset, l.skipSpace(offset)-1)
		case '<', '(', '[', '{':
			if c == '<' && l.byteAt(offset+1) == '=' && offset > start {
				continue
			}
			if open = append(open, ">)]}"[strings.IndexByte("<([{", c)]); len(open) > MaxNesting {
				l.failAt(offset, tooDeep, MaxNesting)
			}
		case '>', ')', ']', '}':
			expected := open[len(open)-1]
			if c == '>' && (l.source[offset-1] == '-' || expected != '>') {
				continue // an arrow or a comparison
			}
			if c != expected {
				l.failAt(offset, "expected '%c', found '%c'", expected, c)
			}
			if open = open[:len(open)-1]; len(open) == 0 {
				return offset + 1
			}
		}
	}
	l.failAt(start, "this '%c' is never closed", l.source[start])
	return 0
}

func (l *lexer) position(offset int) ir.Pos {
	c := &l.line
	if offset < c.start {
		c.number -= strings.Count(l.source[offset:c.start], "\n")
		c.start = strings.LastIndexByte(l.source[:offset], '\n') + 1
	} else {
		for from := min(c.offset, offset); ; from = c.start {
			end := strings.IndexByte(l.source[from:offset], '\n')
			if end < 0 {
				break
			}
			c.number, c.start = c.number+1, from+end+1
		}
	}
	c.offset = offset
	return ir.Pos{Line: int32(c.number + 1), Col: int32(offset - c.start + 1)}
}

func (l *lexer) failAt(offset int, format string, arguments ...any) {
	panic(&ir.Error{Pos: l.position(offset), Message: fmt.Sprintf(format, arguments...)})
}

// expected fails at the token, or behind the last one if the text has ended.
func (l *lexer) expected(what string) {
	if l.token.kind == endToken {
		l.failAt(l.previous, "expected %s, but the text ends here", what)
	}
	found := l.token.text
	if len(found) > 40 {
		found = strings.ToValidUTF8(found[:40], "") + "..."
	}
	l.failAt(l.token.start, "expected %s, found '%s'", what, found)
}
