package bytecode

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// layoutTable has a row for each way in which an op is known to write its properties: its name, the releases of MLIR
// that do so, and the fields. A field is NAME, NAME? if it may be left out, NAME=enum, NAME=flag, or NAME=N for the
// sizes of N segments.
//
//go:embed layouts.tsv
var layoutTable string

// layout lists the properties of an op in the order of the file, which does not name them.
type layout struct {
	releases []int
	fields   []field
}

type field struct {
	name string
	kind fieldKind
	// size is the number of segments.
	size int
}

type fieldKind uint8

const (
	requiredField fieldKind = iota
	optionalField
	enumField
	flagField
	segmentsField
)

var layouts = sync.OnceValue(func() map[string][]layout {
	byName := map[string][]layout{}
	_, rows, _ := strings.Cut(layoutTable, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(row, "\t")
		l := layout{ir.Map(strings.Fields(cells[1]), numberOf), ir.Map(strings.Fields(cells[2]), fieldOf)}
		byName[cells[0]] = append(byName[cells[0]], l)
	}
	return byName
})

func numberOf(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}

func fieldOf(text string) field {
	if name, isOptional := strings.CutSuffix(text, "?"); isOptional {
		return field{name: name, kind: optionalField}
	}
	switch name, kind, _ := strings.Cut(text, "="); kind {
	case "":
		return field{name: name}
	case "enum":
		return field{name: name, kind: enumField}
	case "flag":
		return field{name: name, kind: flagField}
	default:
		return field{name, segmentsField, numberOf(kind)}
	}
}

// distance tells how many releases lie between a writer and the nearest that is known to have the layout. A writer
// that does not name its release is taken to be new.
func (l layout) distance(release int) int {
	const far = 100
	release = cmp.Or(release, far)
	nearest := math.MaxInt
	for _, known := range l.releases {
		nearest = min(nearest, max(known-release, release-known))
	}
	return nearest
}

// layoutsFor returns those that an op may have, the likeliest first.
func layoutsFor(name string, release int) []layout {
	known := layouts()[name]
	if len(known) > 1 {
		nearer := func(a, b layout) int { return cmp.Compare(a.distance(release), b.distance(release)) }
		return slices.SortedStableFunc(slices.Values(known), nearer)
	}
	if def := ir.Defined(name); known == nil && def != nil && def.Known {
		return []layout{layoutOfSpec(def)}
	}
	return known
}

// layoutOfSpec is for TensorFlow's ops, whose specs are all of one release. MLIR writes attributes by their names.
func layoutOfSpec(def *ir.OpDef) (l layout) {
	for _, attr := range opspec.OfDef(def).Attrs {
		f := field{name: attr.Name}
		if !attr.Required || attr.Filled {
			f.kind = optionalField
		}
		l.fields = append(l.fields, f)
	}
	if def.Has(ir.OperandSegments) {
		l.fields = append(l.fields, field{ir.OperandSegmentsAttr, segmentsField, len(def.Operands)})
	}
	if def.Has(ir.ResultSegments) {
		l.fields = append(l.fields, field{ir.ResultSegmentsAttr, segmentsField, len(def.Results)})
	}
	slices.SortFunc(l.fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return l
}
