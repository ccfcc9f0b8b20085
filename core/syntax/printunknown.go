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
}

type gapKind uint8

const (
	noGap gapKind = iota
	operandGap
	argumentGap
	successorGap
	regionGap
	dictionaryGap
)

var gapSpellings = []struct {
	opening, closing string
	kind             gapKind
}{{"%arg", "", argumentGap}, {"%", "", operandGap}, {"^", "", successorGap}, {"{#", "}", regionGap}}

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
				piece.text, start = form[start:at], at+length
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
	for _, gap := range gapSpellings {
		rest, found := strings.CutPrefix(text, gap.opening)
		after := strings.TrimLeft(rest, "0123456789")
		if index, err := strconv.Atoi(rest[:len(rest)-len(after)]); found && err == nil && strings.HasPrefix(after, gap.closing) {
			return formPiece{kind: gap.kind, index: index}, len(text) - len(after) + len(gap.closing)
		}
	}
	return formPiece{}, 0
}

// fitsForm reports whether the op still has just the parts that its form has gaps for.
func fitsForm(op *ir.Op, pieces []formPiece) bool {
	var counts [dictionaryGap + 1]int
	for _, piece := range pieces {
		if region := counts[regionGap]; piece.kind == argumentGap {
			if region >= len(op.Regions()) || op.Region(region).Entry() == nil || piece.index >= len(op.Region(region).Entry().Args()) {
				return false
			}
		} else if piece.kind != noGap && piece.index != counts[piece.kind] {
			return false
		}
		counts[piece.kind]++
	}
	return counts[operandGap] == op.NumOperands() && counts[successorGap] == len(op.Successors()) && counts[regionGap] == len(op.Regions()) &&
		(counts[dictionaryGap] > 0 || len(op.Attrs().Without(FormAttr, "sym_name")) == 0)
}

// unknownOp prints an op in the form that it was read in, and reports whether it could.
func (p *Printer) unknownOp(op *ir.Op) bool {
	form := op.Attr(FormAttr)
	if p.options.Generic || form.Kind() != ir.StringAttr {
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
		case successorGap:
			p.Successor(op.Successors()[piece.index])
		case regionGap:
			p.Region(op.Region(region), style)
			region, style = region+1, WholeRegion
		case dictionaryGap:
			p.Text("{").entries("", op.Attrs(), "", func(name string) bool { return !slices.Contains([]string{FormAttr, "sym_name"}, name) }).Text("}")
		}
	}
	return true
}
