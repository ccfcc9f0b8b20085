package dump

import "strings"

func isAlias(line string) bool {
	if line == "" || line[0] != '#' && line[0] != '!' {
		return false
	}
	name, _, found := strings.Cut(line, " = ")
	return found && !strings.Contains(name, " ")
}

// opName returns the name at the start of a line, and what follows it.
func opName(line string) (name, rest string) {
	end := strings.IndexAny(line, " (")
	if end < 0 {
		end = len(line)
	}
	return strings.Trim(line[:end], `"`), line[end:]
}

func opensOp(line string) bool {
	name, rest := opName(line)
	if name == "" || name[0] < 'a' || name[0] > 'z' || strings.ContainsAny(name, ":/") {
		return false
	}
	return (name == "module" || name == "func" || strings.Contains(name, ".")) && (strings.HasSuffix(rest, "{") || symbolOf(line) != "")
}

func isModule(op string) bool { return op == "module" || op == "builtin.module" }

// symbolBetween also looks behind an op's regions, where the generic form has the attributes that are no properties.
func symbolBetween(first, last string) string {
	if symbol := symbolOf(first); symbol != "" || first[0] != '"' {
		return symbol
	}
	return symbolOf(`"` + last)
}

func isFunction(op string) bool { return strings.HasSuffix(op, "func") }

// symbolOf returns the name that the op on a line defines, or "".
func symbolOf(line string) string {
	_, rest := opName(line)
	if strings.HasPrefix(line, `"`) {
		_, rest, _ = strings.Cut(rest, `sym_name = "`)
		rest, _, _ = strings.Cut(rest, `"`)
		return rest
	}
	rest = behindAt(rest)
	if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
		rest, _, _ = strings.Cut(quoted, `"`)
		return rest
	}
	symbol, _ := opName(strings.TrimSpace(rest))
	return symbol
}

// behindAt returns what follows the first @ outside brackets, or "" if a value or an attribute comes before it.
func behindAt(text string) string {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '%':
			return ""
		case strings.IndexByte("{([", c) >= 0:
			depth++
		case strings.IndexByte("})]", c) >= 0:
			depth--
		case depth == 0 && c == '=':
			return ""
		case depth == 0 && c == '@':
			return text[i+1:]
		}
	}
	return ""
}
