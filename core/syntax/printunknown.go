package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// formPiece is text followed by a gap of a FormAttr; the last has none.
type formPiece struct {
	text  string
	kind  gapKind
	index int
	name  string // of an argument, if it may matter
}

type gapKind uint8

const (
	noGap gapKind = iota
	operandGap
	argumentGap
	locationGap
	successorGap
	regionGap
	dictionaryGap
)

var gapSpellings = []struct {
	opening, closing string
	kind             gapKind
}{
	{"%arg", "", argumentGap}, {"%", "", operandGap}, {"^", "", successorGap},
	{"{#", "}", regionGap}, {"{loc", "}", locationGap},
}

func splitForm(form string) (pieces []formPiece) {
	start, quoted := 0, false
	for at := 0; at < len(form); at++ {
		switch c := form[at]; {
		case quoted && c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '%' || c == '^' || c == '{'):
			if piece, length := gapAt(form[at:]); length > 0 {
				piece.text, start = form[start:at]+piece.text, at+length
				pieces, at = append(pieces, piece), start-1
			}
		}
	}
	return append(pieces, formPiece{text: form[start:]})
}

func gapAt(text string) (piece formPiece, length int) {
	if strings.HasPrefix(text, attributesGap) {
		return formPiece{kind: dictionaryGap}, len(attributesGap)
	}
	if name, size := backquoted(text[1:]); text[0] == '%' && size > 0 {
		return formPiece{text: "%" + name}, 1 + size
	}
	for _, gap := range gapSpellings {
		rest, found := strings.CutPrefix(text, gap.opening)
		after := strings.TrimLeft(rest, "0123456789")
		if index, err := strconv.Atoi(rest[:len(rest)-len(after)]); found && err == nil && strings.HasPrefix(after, gap.closing) {
			name, size := backquoted(after)
			return formPiece{kind: gap.kind, index: index, name: name}, len(text) - len(after) + len(gap.closing) + size
		}
	}
	return formPiece{}, 0
}

// backquoted returns the `name` that text starts with, and its length with the quotes.
func backquoted(text string) (name string, size int) {
	if rest, opens := strings.CutPrefix(text, "`"); opens {
		if name, _, closes := strings.Cut(rest, "`"); closes {
			return name, len(name) + 2
		}
	}
	return "", 0
}

func inDictionary(name string) bool { return name != FormAttr && name != "sym_name" }

// fitsForm reports whether the op still has just the parts that its form has gaps for.
func fitsForm(op *ir.Op, pieces []formPiece) bool {
	var counts [dictionaryGap + 1]int
	for _, piece := range pieces {
		region := counts[regionGap]
		switch {
		case piece.kind == argumentGap || piece.kind == locationGap:
			if region >= len(op.Regions()) || op.Region(region).Entry() == nil || piece.index >= len(op.Region(region).Entry().Args()) {
				return false
			}
		case piece.kind == operandGap && piece.index < counts[operandGap]:
			continue // a result is tied to it
		case piece.kind != noGap && piece.index != counts[piece.kind]:
			return false
		}
		counts[piece.kind]++
	}
	needsDictionary := slices.ContainsFunc(op.Attrs(), func(attr ir.NamedAttr) bool { return inDictionary(attr.Name) })
	return counts[operandGap] == op.NumOperands() && counts[successorGap] == len(op.Successors()) &&
		counts[regionGap] == len(op.Regions()) && (counts[dictionaryGap] > 0 || !needsDictionary)
}

// unknownOp prints an op in the form that it was read in, and reports whether it could.
func (p *Printer) unknownOp(op *ir.Op) bool {
	form := op.Attr(FormAttr)
	if p.options.Generic && !p.options.AsRead || form.Kind() != ir.StringAttr {
		return false
	}
	pieces := splitForm(form.Str())
	if !fitsForm(op, pieces) {
		return false
	}
	p.Text(op.Name())
	region, style := 0, WholeRegion
	for _, piece := range pieces {
		switch p.Text(piece.text); piece.kind {
		case operandGap:
			p.Value(op.Operand(piece.index))
		case argumentGap:
			p.Value(op.Region(region).Entry().Arg(piece.index))
			style = HideArgs
		case locationGap:
			p.argumentLocation(op.Region(region).Entry().Arg(piece.index))
		case successorGap:
			p.Successor(op.Successors()[piece.index])
		case regionGap:
			p.Region(op.Region(region), style)
			region, style = region+1, WholeRegion
		case dictionaryGap:
			p.Text("{").entries("", op.Attrs(), "", inDictionary).Text("}")
		}
	}
	return true
}

// OwnText returns what follows the name of an op in unknown syntax, and "" for any other op. Regions and attributes
// are left out. The function names values and blocks; if it is nil, they are left out too.
func OwnText(node *ir.Node, name func(ir.ID) string) string {
	var text strings.Builder
	region := 0
	write := func(ids []ir.ID, index int) {
		if index < len(ids) && name != nil && name(ids[index]) != "" {
			text.WriteString(name(ids[index]))
		} else {
			text.WriteString("…")
		}
	}
	var arguments []ir.ID
	for _, piece := range splitForm(node.Attrs.Get(FormAttr).Str()) {
		text.WriteString(piece.text)
		switch piece.kind {
		case operandGap:
			write(node.Operands, piece.index)
		case successorGap:
			write(node.Successors, piece.index)
		case argumentGap:
			if arguments == nil && region < len(node.Regions) && len(node.Regions[region]) > 0 {
				arguments = ir.Map(node.Regions[region][0].Args, func(d ir.Definition) ir.ID { return d.ID })
			}
			write(arguments, piece.index)
		case regionGap:
			text.WriteString("{…}")
			region, arguments = region+1, nil
		case dictionaryGap:
			text.WriteString("{…}")
		}
	}
	return strings.TrimSpace(text.String())
}

// NamesThatMatter returns the names of arguments that are part of what an op in unknown syntax says, as ports are, and
// those of symbols, which a notation may write with a % too.
func NamesThatMatter(node *ir.Node) (names []string) {
	for _, attr := range node.Attrs {
		for _, value := range append([]*ir.Attr{attr.Value}, attr.Value.Elems()...) {
			if value.Kind() == ir.SymbolAttr || attr.Name == ir.SymbolNameAttr {
				names = append(names, "%"+value.Str())
			}
		}
	}
	for _, piece := range splitForm(node.Attrs.Get(FormAttr).Str()) {
		if piece.name != "" {
			names = append(names, "%"+piece.name)
		}
	}
	return names
}
