package aside

import "strings"

// PrintedOp is the text of an op, in the parts by which two prints of it can be compared.
type PrintedOp struct {
	// Name is as it was printed, and so may lack its dialect.
	Name      string
	IsGeneric bool
	// Values are the names of the values in the text. Shape is the rest, up to any region and without locations.
	Values, Shape string
	// Location is the op's own loc(...), or "".
	Location string
}

// ReadOp takes the first line of an op, or an op whose regions are left out as "{...}".
func ReadOp(text string) PrintedOp {
	var op PrintedOp
	text, op.Location = withoutLocations(strings.TrimSpace(text))
	text, _, _ = strings.Cut(text, "{...")
	text = strings.TrimRight(text, "{ ")
	results := ""
	if strings.HasPrefix(text, "%") {
		results, text, _ = strings.Cut(text, " = ")
	}
	end := strings.IndexAny(text+" ", " (<")
	op.Name, op.IsGeneric = strings.Trim(text[:end], `"`), strings.HasPrefix(text, `"`)
	op.Values, op.Shape = splitValues(results + " " + text[end:])
	return op
}

// withoutLocations also returns the location that ends the text, or "".
func withoutLocations(text string) (rest, last string) {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(text, " loc(")
		kept.WriteString(before)
		if !found {
			return kept.String(), ""
		}
		length := LocationLength(after)
		if length < 0 {
			return kept.String(), ""
		}
		text = after[length:]
		if text == "" {
			return kept.String(), "loc(" + after
		}
	}
}

// LocationLength takes what follows "loc(", and measures it to the end of the closing bracket. It is -1 without one.
func LocationLength[Text string | []byte](text Text) int {
	depth, quoted := 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')' && depth == 1:
			return i + 1
		case c == ')':
			depth--
		}
	}
	return -1
}

func splitValues(text string) (values, shape string) {
	var names, rest strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		rest.WriteString(before)
		if !found {
			return names.String(), rest.String()
		}
		end := strings.IndexAny(after+" ", " ,:()[]{}<>")
		names.WriteString("%" + after[:end])
		rest.WriteByte('%')
		text = after[end:]
	}
}
