package opspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// The columns of a table.
const (
	nameCell = iota
	operandsCell
	resultsCell
	attrsCell
	regionsCell
	traitsCell
	effectsCell
	derivedCell
	successorsCell
	terminatorCell
	parentsCell
	formatCell
	cellCount
)

var traitsByName = map[string]ir.Trait{
	"Pure": ir.Pure, "NoEffects": ir.NoEffects, "RecursiveEffects": ir.RecursiveEffects, "Terminator": ir.Terminator,
	"ConstantLike": ir.ConstantLike, "Commutative": ir.Commutative, "Idempotent": ir.Idempotent,
	"Involution": ir.Involution, "Loop": ir.Loop, "Call": ir.Call, "NoConstantFold": ir.NoConstantFold,
	"CannotDuplicate": ir.CannotDuplicate, "InfersType": ir.InfersType, "IsolatedFromAbove": ir.IsolatedFromAbove,
	"SymbolTable": ir.SymbolTable, "GraphRegions": ir.GraphRegions, "NoTerminator": ir.NoTerminator,
	"SingleBlock": ir.SingleBlock, "SameShape": ir.SameShape, "SameElements": ir.SameElements, "SameType": ir.SameType,
	"SameTypeResolveRef": ir.SameTypeResolveRef, "CompatibleTypes": ir.CompatibleTypes,
	"Broadcastable": ir.Broadcastable, "SameOperandElements": ir.SameOperandElements,
	"OperandSegments": ir.OperandSegments, "ResultSegments": ir.ResultSegments,
	"NamedResults": ir.NamedResults, "ResourceInstance": ir.ResourceInstance, "Quantizable": ir.Quantizable,
	"SameScales": ir.SameScales, "AffineQuantized": ir.AffineQuantized, "FixedOutputRange": ir.FixedOutputRange,
}

// readTable defines the enums of a table, and returns the rows of its ops.
func readTable(table string) map[string]source {
	sources := make(map[string]source, strings.Count(table, "\n"))
	_, rows, _ := strings.Cut(table, "\n")
	for row := range strings.Lines(rows) {
		row = strings.TrimRight(row, "\r\n")
		if name, _, _ := strings.Cut(row, "\t"); name[0] == '#' {
			cells := cellsOf(row)
			enums[name] = &Enum{Cases: casesOf(cells[1]), Separator: strings.Trim(cells[2], `"`)}
		} else {
			sources[name] = source{row: row}
		}
	}
	return sources
}

func cellsOf(row string) *[cellCount]string {
	var cells [cellCount]string
	copy(cells[:], strings.Split(row, "\t"))
	return &cells
}

func specOfRow(cells *[cellCount]string) *Op {
	spec := &Op{
		Name:            cells[nameCell],
		Operands:        Named(cells[operandsCell]),
		Results:         Named(cells[resultsCell]),
		Attrs:           Attrs(cells[attrsCell]),
		Regions:         Named(cells[regionsCell]),
		Effects:         Acts(cells[effectsCell]),
		Derived:         strings.Fields(cells[derivedCell]),
		Successors:      Named(cells[successorsCell]),
		Terminator:      cells[terminatorCell],
		Format:          cells[formatCell],
		formatFromTable: true,
	}
	for name := range strings.FieldsSeq(cells[traitsCell]) {
		if traitsByName[name] == 0 {
			panic(fmt.Sprintf("%s has the unknown trait %s", spec.Name, name))
		}
		spec.Traits |= traitsByName[name]
	}
	if spec.Terminator != "" {
		spec.Verify = append(spec.Verify, Locally(checkTerminators))
	}
	if parents := cells[parentsCell]; parents != "" {
		spec.Verify = append(spec.Verify, Inside(strings.Fields(parents)...))
	}
	return spec
}

// checkTerminators lets a region be empty, and end in an op of which nothing is known.
func checkTerminators(op *ir.Op) error {
	terminator := Of(op).Terminator
	for _, region := range op.Regions() {
		if region.Entry() == nil {
			continue
		}
		if last := region.Entry().Last(); last != nil && last.Def().Known && !last.Is(terminator) {
			return last.Errorf("cannot end a region of '%s', which needs '%s'", op.Name(), terminator)
		}
	}
	return nil
}

// hasDirectives reports whether each custom<Name> of the format is given.
func (s *Op) hasDirectives() bool {
	for _, rest := range strings.Split(s.Format, "custom<")[1:] {
		if name, _, _ := strings.Cut(rest, ">"); s.Directive(name) == nil {
			return false
		}
	}
	return true
}

// inherit takes from a row of the table the facts that the spec does not give itself.
func (s *Op) inherit(row *Op) {
	s.Operands = orElse(s.Operands, row.Operands)
	s.Results = orElse(s.Results, row.Results)
	s.Regions = orElse(s.Regions, row.Regions)
	s.Successors = orElse(s.Successors, row.Successors)
	s.Effects = orElse(s.Effects, row.Effects)
	s.Derived = row.Derived
	s.Traits |= row.Traits
	isReplaced := func(attr Attr) bool { return s.Attr(attr.Name) != nil }
	s.Attrs = slices.Concat(slices.DeleteFunc(row.Attrs, isReplaced), s.Attrs)
	s.Verify = append(row.Verify, s.Verify...)
	s.Terminator = cmp.Or(s.Terminator, row.Terminator)
	if s.Format == "" {
		s.Format, s.formatFromTable = row.Format, true
	}
}

func orElse[T any](own, inherited []T) []T {
	if own != nil {
		return own
	}
	return inherited
}
