package dump

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// plain removes what differs between an op that is printed alone and in its module: indentation, aliases and the names
// of values.
func plain(text string, known aliases) string {
	var lines strings.Builder
	lines.Grow(len(text))
	numbers := map[string]int{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if isAlias(line) {
			continue
		}
		line = strings.TrimPrefix(line, "builtin.")
		for {
			at := strings.IndexAny(line, `%"`)
			if at < 0 {
				break
			}
			end := at + wordLength(line[at:])
			word := line[at:end]
			if word[0] == '%' {
				if numbers[word] == 0 {
					numbers[word] = len(numbers) + 1
				}
				word = "%" + strconv.Itoa(numbers[word])
			}
			lines.WriteString(line[:at])
			lines.WriteString(word)
			line = line[end:]
		}
		lines.WriteString(line)
	}
	return known.expand(lines.String(), 0)
}

// mnemonic matches the name of a dialect's attribute or type. An op's own syntax may leave it out, but an alias has it.
var mnemonic = regexp.MustCompile(`[#!]\w+\.[\w.]+<`)

// aliases maps names to their text, in which other aliases are written out on first use.
type aliases map[string]*alias

type alias struct {
	text     string
	expanded bool
}

// definedAliases returns the aliases that the text defines.
func (p *printed) definedAliases() aliases {
	switch {
	case !p.hasAliases:
		return nil
	case p.log == nil:
		return aliasesIn(p.held)
	}
	found, known := p.log.shelf.aliases.Get(p)
	if !known {
		found = aliasesIn(p.text())
		p.log.shelf.aliases.Put(p, found, p.size)
	}
	return found
}

func aliasesIn(text string) aliases {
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
