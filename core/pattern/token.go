package pattern

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// token is a word or a sign, with its place. The one at the end of a text is empty.
type token struct {
	word   string
	text   string
	offset int
}

func (t token) errorf(format string, arguments ...any) *Error {
	return &Error{Text: t.text, Offset: t.offset, Message: fmt.Sprintf(format, arguments...)}
}

// tokensOf uses no regular expression, since hundreds of rules are read at start-up.
func tokensOf(text string) []token {
	tokens := make([]token, 0, len(text)/3+2)
	for rest := text; ; {
		rest = strings.TrimLeft(rest, " \t\n\f\r")
		length := wordLength(rest)
		if length == 0 {
			_, length = utf8.DecodeRuneInString(rest)
		}
		tokens = append(tokens, token{rest[:length], text, len(text) - len(rest)})
		if rest == "" {
			return tokens
		}
		rest = rest[length:]
	}
}

// wordLength returns the length of the name or the number that text starts with, or 0.
func wordLength(text string) int {
	unsigned := strings.TrimPrefix(text, "-")
	rest := strings.TrimLeftFunc(unsigned, isWordRune)
	word := unsigned[:len(unsigned)-len(rest)]
	if word == "" {
		return 0
	}
	suffix := strings.TrimLeft(word, digits+".")
	hasExponent := isDigit(rune(word[0])) && (suffix == "e" || suffix == "E")
	if hasExponent && len(rest) > 1 && (rest[0] == '-' || rest[0] == '+') && isDigit(rune(rest[1])) {
		rest = strings.TrimLeft(rest[1:], digits)
	}
	return len(text) - len(rest)
}

const digits = "0123456789"

func isDigit(c rune) bool  { return '0' <= c && c <= '9' }
func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' }

func isWordRune(c rune) bool { return isLetter(c) || isDigit(c) || c == '.' }

// isLabel takes a word.
func isLabel(word string) bool { return isLetter(rune(word[0])) && !strings.Contains(word, ".") }
