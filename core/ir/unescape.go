package ir

import (
	"strconv"
	"strings"
)

// Unescape returns what the inside of a string literal stands for. An unknown escape stands for its character, and
// unknownAt is the offset of the first one's backslash, or -1.
func Unescape(literal string) (text string, unknownAt int) {
	unknownAt = -1
	if !strings.Contains(literal, `\`) {
		return literal, unknownAt
	}
	value := make([]byte, 0, len(literal))
	for i := 0; i < len(literal); i++ {
		if literal[i] != '\\' || i+1 == len(literal) {
			value = append(value, literal[i])
			continue
		}
		i++
		if at := strings.IndexByte(`"\nt`, literal[i]); at >= 0 {
			value = append(value, "\"\\\n\t"[at])
			continue
		}
		code, err := strconv.ParseUint(literal[i:min(i+2, len(literal))], 16, 8)
		if err == nil && i+2 <= len(literal) {
			value = append(value, byte(code))
			i++
			continue
		}
		if unknownAt < 0 {
			unknownAt = i - 1
		}
		value = append(value, literal[i])
	}
	return string(value), unknownAt
}
