package dump

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// plain removes what differs between a function that is printed alone and in its module: indentation, aliases and,
// in generic form, the numbers of values.
func plain(text string) string {
	var lines strings.Builder
	lines.Grow(len(text))
	var numbers map[string]int
	renumber := func(name string) string {
		if numbers[name] == 0 {
			numbers[name] = len(numbers) + 1
		}
		return "%" + strconv.Itoa(numbers[name])
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || isAlias(line) {
			continue
		}
		if line[0] == '"' && isFunction(line) {
			numbers = map[string]int{}
		}
		if numbers != nil {
			line = numberedValue.ReplaceAllStringFunc(line, renumber)
		}
		lines.WriteString(line)
	}
	return aliasesOf(text).expand(lines.String(), 0)
}

var numberedValue = regexp.MustCompile(`%(arg)?\d+`)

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
		at := strings.IndexAny(text, `#!"`)
		if at < 0 || out.Len() > limit {
			return out.String() + text
		}
		end := at + wordLength(text[at:])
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

// wordLength measures the string or the name at the start of a text.
func wordLength(text string) int {
	stops := " ,:<>()[]{}\r\n\"#!"
	if text[0] == '"' {
		stops = "\"\n"
	}
	end := 1
	for ; end < len(text) && strings.IndexByte(stops, text[end]) < 0; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if text[0] == '"' {
		end++
	}
	return min(end, len(text))
}
