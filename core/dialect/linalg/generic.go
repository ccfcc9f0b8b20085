package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	mapsAttr                         = "indexing_maps"
	iteratorsAttr                    = "iterator_types"
	iterators     array.IteratorKind = "#linalg.iterator_type"
)

// leadingAttrs stand in front of a generic op's operands, and the others behind them.
var leadingAttrs = []string{"doc", mapsAttr, iteratorsAttr, "library_call"}

func generic() opspec.Op {
	loops := nest{inputs: segmentedInputs, maps: listedMaps, check: verifyGeneric}
	spec := opspec.Op{Name: "linalg.generic", NameArg: argumentNames(segmentedInputs, "out")}
	return loops.spec(withForm(spec, syntax.Part{Parse: parseGeneric, Print: printGeneric, Fits: fitsGeneric}))
}

func listedMaps(op *ir.Op) []affine.Map {
	maps, _ := array.Maps(op.Attr(mapsAttr))
	return maps
}

func verifyListedMaps(op *ir.Op) error {
	if _, areMaps := array.Maps(op.Attr(mapsAttr)); !areMaps {
		return op.Errorf("needs an array of affine maps as '%s'", mapsAttr)
	}
	return nil
}

func verifyGeneric(op *ir.Op) error {
	if err := verifyListedMaps(op); err != nil {
		return err
	}
	if maps, loops := listedMaps(op), op.Attr(iteratorsAttr).Len(); len(maps) > 0 && maps[0].Dims != loops {
		return op.Errorf("has %d iterator types, but its indexing maps have %d dimensions", loops, maps[0].Dims)
	}
	return iterators.Check(op)
}

func argumentNames(inputs func(*ir.Op) int, output string) func(*ir.Value) string {
	return func(argument *ir.Value) string {
		if argument.Index() < inputs(argument.Block().Parent()) {
			return "in"
		}
		return output
	}
}

func parseGeneric(p *syntax.Parser, d *syntax.Draft) {
	leading := p.Attr()
	if leading.Get(iteratorsAttr) == nil {
		p.Reject(d, "needs a dictionary with '%s' first", iteratorsAttr)
	}
	d.SetAll(leading.Entries().With(iteratorsAttr, iterators.Attrs(leading.Get(iteratorsAttr))))
	parseOperands(p, d)
	if p.Accept("attrs") {
		p.Expect("=")
		p.AttrDict(d)
	}
	p.Region(d)
	parseResults(p, d)
}

func fitsGeneric(op *ir.Op) bool {
	return op.Attr(iteratorsAttr).Kind() == ir.ArrayAttr && iterators.Check(op) == nil
}

func printGeneric(p *syntax.Printer, op *ir.Op) {
	var leading, trailing ir.Attrs
	for _, entry := range op.Attrs().Without(ir.OperandSegmentsAttr) {
		if slices.Contains(leadingAttrs, entry.Name) {
			leading = append(leading, entry)
		} else {
			trailing = append(trailing, entry)
		}
	}
	p.AttrDict(leading.With(iteratorsAttr, iterators.Words(op.Attr(iteratorsAttr))))
	printOperands(p, op, segmentedInputs(op))
	if len(trailing) > 0 {
		p.Text(" attrs = ").AttrDict(trailing)
	}
	p.Text(" ").Region(op.Region(0), syntax.WholeRegion)
	printResults(p, op)
}
