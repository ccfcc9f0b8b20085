package syntax

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// aliased are the attributes that MLIR prints as aliases, in the order of their definitions.
var aliased = [...]struct{ opening, stem string }{{"affine_map<", "#map"}, {"affine_set<", "#set"}}

// occurrence is where one of those stands in a text.
type occurrence struct{ start, end int }

// useAliases puts names in the place of the affine maps and sets in the text of root, and defines them above it.
// Working on the finished text finds them inside types too, and costs other programs one search.
func (p *Printer) useAliases(root *ir.Op) {
	if !bytes.Contains(p.text, []byte("affine_")) {
		return
	}
	text := string(p.text)
	found := occurrences(text)
	order := spellings(text, found)
	if p.hasGeneric {
		survey := &Printer{options: p.options, names: p.names, labels: p.labels, dialect: builtin, surveys: true}
		survey.op(root)
		surveyed := string(survey.text)
		order = spellings(surveyed, occurrences(surveyed))
	}
	p.text = p.text[:0]
	names := p.defineAliases(order)
	p.replace(text, found, names)
}

// surveyOp writes the parts of a generic op in the order in which MLIR gives out aliases. That passes over the
// properties of an unknown op.
func (p *Printer) surveyOp(op *ir.Op) {
	for _, region := range op.Regions() {
		p.Region(region, WholeRegion)
	}
	p.Signature(op)
	if def := op.Def(); def.Known {
		p.AttrDict(op.Attrs())
	} else {
		p.AttrDict(op.Attrs().Without(propertiesAttr), def.Properties...)
	}
}

// occurrences passes over strings, and over the bodies of dialects' types and attributes, which keep their text.
func occurrences(text string) (found []occurrence) {
	l := lexer{source: text}
	fault := catch(func() {
		for at := 0; at < len(text); {
			end := at + 1
			switch c := text[at]; {
			case c == '"':
				end = l.scanString(at)
			case c == '#' || c == '!':
				end = l.skip(end, isNameByte)
				if l.byteAt(end) == '<' {
					end = l.closing(end)
				}
			case c == 'a' && startsAliased(text[at:]) && (at == 0 || !isWordByte(text[at-1])):
				end = l.closing(l.skip(at, isWordByte))
				found = append(found, occurrence{at, end})
			}
			at = end
		}
	})
	if fault != nil {
		return nil // Unknown syntax may have brackets that do not pair up.
	}
	return found
}

func startsAliased(text string) bool {
	for _, kind := range aliased {
		if strings.HasPrefix(text, kind.opening) {
			return true
		}
	}
	return false
}

func spellings(text string, found []occurrence) []string {
	var distinct ir.Set[string]
	for _, o := range found {
		distinct.Add(text[o.start:o.end])
	}
	return distinct.Items()
}

// defineAliases writes a definition for each spelling, and returns the names.
func (p *Printer) defineAliases(order []string) map[string]string {
	names, taken := map[string]string{}, map[string]bool{}
	var kept map[string]string
	if p.options.AsRead && p.names.source != nil {
		kept = sourceAliases(p.names.source)
	}
	for _, spelling := range order {
		if name := kept[spelling]; name != "" && !taken[name] {
			names[spelling], taken[name] = name, true
		}
	}
	for _, kind := range aliased {
		count := 0
		for _, spelling := range order {
			if !strings.HasPrefix(spelling, kind.opening) {
				continue
			}
			for ; names[spelling] == ""; count++ {
				if name := numbered(kind.stem, count); !taken[name] {
					names[spelling] = name
				}
			}
			p.Text(names[spelling]).Text(" = ").Text(spelling).Text("\n")
		}
	}
	return names
}

func numbered(stem string, number int) string {
	if number == 0 {
		return stem
	}
	return stem + strconv.Itoa(number)
}

// sourceAliases returns the names that a source gives to maps and sets on lines of their own, by their spelling.
func sourceAliases(source *ir.Source) map[string]string {
	names := map[string]string{}
	for _, part := range source.Parts {
		for line := range strings.Lines(part.Text) {
			if line[0] != '#' || strings.HasPrefix(line, "#loc") {
				continue
			}
			name, value, _ := strings.Cut(line, "=")
			if !startsAliased(strings.TrimSpace(value)) {
				continue
			}
			if attr, err := ParseAttr(value); err == nil {
				names[attr.String()] = cmp.Or(names[attr.String()], strings.TrimSpace(name))
			}
		}
	}
	return names
}

// replace appends text with the occurrences named, and moves the spans along.
func (p *Printer) replace(text string, found []occurrence, names map[string]string) {
	// shifts[i] is how far the text moves that has i occurrences before it.
	shifts := append(make([]int, 0, len(found)+1), len(p.text))
	done := 0
	for _, o := range found {
		spelling := text[o.start:o.end]
		p.Text(text[done:o.start]).Text(cmp.Or(names[spelling], spelling))
		done = o.end
		shifts = append(shifts, len(p.text)-done)
	}
	p.Text(text[done:])
	moved := func(offset int) int {
		before, _ := slices.BinarySearchFunc(found, offset, func(o occurrence, offset int) int { return o.start - offset })
		return offset + shifts[before]
	}
	for i, span := range p.spans {
		p.spans[i] = Span{span.Op, moved(span.Start), moved(span.End)}
	}
}
