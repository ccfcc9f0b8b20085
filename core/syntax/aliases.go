package syntax

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

var (
	// aliasStems has, for the name of each attribute that MLIR prints as an alias, what that alias starts with.
	aliasStems = map[string]string{"affine_map": "#map", "affine_set": "#set"}
	// aliasMarks are what those names start with.
	aliasMarks = []string{"affine_"}
)

// occurrence is where such an attribute stands in a text.
type occurrence struct{ start, end int }

// useAliases puts names in the place of attributes in the text of root, and defines them above it. Working on the
// finished text finds them inside types too, and costs other programs only a search.
func (p *Printer) useAliases(root *ir.Op) {
	if !slices.ContainsFunc(aliasMarks, func(mark string) bool { return bytes.Contains(p.text, []byte(mark)) }) {
		return
	}
	text := string(p.text)
	found := occurrences(text, 0)
	if len(found) == 0 {
		return
	}
	table := &aliasTable{bySpelling: map[string]*printedAlias{}}
	if p.hasGeneric {
		survey := &Printer{options: p.options, names: p.names, labels: p.labels, dialect: builtin, surveys: true}
		survey.op(root)
		surveyed := string(survey.text)
		table.add(surveyed, occurrences(surveyed, 0))
	} else {
		table.add(text, found)
	}
	if p.options.AsRead && p.names.source != nil {
		table.keepNames(p.names.source)
	}
	p.text = p.text[:0]
	for _, defined := range table.named() {
		p.Text(defined.name).Text(" = ").replace(defined.spelling, defined.inner, table)
		p.Text("\n")
	}
	p.moveSpans(found, p.replace(text, found, table))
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

// occurrences finds the outermost ones from an offset on. It passes over strings, and over the bodies of other types
// and attributes of dialects, which keep their text.
func occurrences(text string, from int) (found []occurrence) {
	l := lexer{source: text}
	fault := catch(func() {
		for at := from; at < len(text); {
			end := at + 1
			switch c := text[at]; {
			case c == '"':
				end = l.scanString(at)
			case c == '#' || c == '!' || isLetter(c):
				end = l.skip(end, wordBytes)
				isAliased := l.byteAt(end) == '<' && aliasStems[text[at:end]] != ""
				if isAliased || l.byteAt(end) == '<' && !isLetter(c) {
					end = l.closing(end)
				}
				if isAliased {
					found = append(found, occurrence{at, end})
				}
			}
			at = end
		}
	})
	if fault != nil {
		return nil // Unknown syntax may have brackets that do not pair up.
	}
	return found
}

// replace appends text with the occurrences named. Entry i of the result is how far what has i of them before it moves.
func (p *Printer) replace(text string, found []occurrence, table *aliasTable) (shifts []int) {
	shifts = append(shifts, len(p.text))
	done := 0
	for _, o := range found {
		if known := table.bySpelling[text[o.start:o.end]]; known != nil {
			p.Text(text[done:o.start]).Text(known.name)
			done = o.end
		}
		shifts = append(shifts, len(p.text)-done)
	}
	p.Text(text[done:])
	return shifts
}

func (p *Printer) moveSpans(found []occurrence, shifts []int) {
	byStart := func(o occurrence, offset int) int { return cmp.Compare(o.start, offset) }
	moved := func(offset int) int {
		before, _ := slices.BinarySearchFunc(found, offset, byStart)
		return offset + shifts[before]
	}
	for i, span := range p.spans {
		p.spans[i].Start, p.spans[i].End = moved(span.Start), moved(span.End)
	}
}
