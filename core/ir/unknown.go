package ir

import "strings"

// Unknown stands for the type of a value where the text does not prove one.
var Unknown = OpaqueType("!passlens.unknown")

// TypesDiffer reports whether two types are known to be different ones.
func TypesDiffer(a, b *Type) bool {
	return a != b && a != Unknown && b != Unknown && Unspaced(a.String()) != Unspaced(b.String())
}

// Unspaced returns the text of a type without the spaces that separate no words and are in no string.
func Unspaced(text string) string {
	if !strings.Contains(text, " ") {
		return text
	}
	const punctuation = " ,:=<>()[]{}"
	kept := make([]byte, 0, len(text))
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			kept = append(kept, c)
			i++
		case c == ' ' && !quoted && i > 0 && i+1 < len(text):
			if strings.IndexByte(punctuation, text[i-1]) >= 0 || strings.IndexByte(punctuation, text[i+1]) >= 0 {
				continue
			}
		}
		kept = append(kept, text[i])
	}
	return string(kept)
}
