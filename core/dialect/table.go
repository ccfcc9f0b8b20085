// Package dialect holds what all dialects share: the op table, the verifier, effects and folding. Each folder below it
// adds one dialect's syntax, checks and folds; import core/dialect/all to get them all.
package dialect

import (
	_ "embed"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// opTable has a row for each op: name, properties with defaults, derived attributes, traits, operands, effects, and
// the names of its results if it has several.
//
//go:embed ops.tsv
var opTable string

var traitsByName = map[string]ir.Trait{
	"Pure": ir.Pure, "IsTerminator": ir.Terminator, "ConstantLike": ir.ConstantLike, "IsCommutative": ir.Commutative,
	"IsIdempotent": ir.Idempotent, "IsInvolution": ir.Involution, "IsIsolatedFromAbove": ir.IsolatedFromAbove,
	"SymbolTable": ir.SymbolTable, "HasOnlyGraphRegion": ir.GraphRegions, "NoTerminator": ir.NoTerminator,
	"SingleBlockImplicitTerminator": ir.SingleBlock, "HasRecursiveMemoryEffects": ir.RecursiveEffects,
	"CallOpInterface": ir.Call, "NoConstantFold": ir.NoConstantFold, "CannotDuplicate": ir.CannotDuplicate,
	"InferTypeOpInterface": ir.InfersType, "SameOperandsAndResultShape": ir.SameShape,
	"SameOperandsAndResultType": ir.SameType, "SameOperandsAndResultTypeResolveRef": ir.SameTypeResolveRef,
	"ResultsBroadcastableShape": ir.Broadcastable, "AttrSizedOperandSegments": ir.OperandSegments,
	"GetResourceInstanceInterface": ir.ResourceInstance, "QuantizableResult": ir.Quantizable,
	"SameScalesOpInterface": ir.SameScales, "AffineQuantizedOpInterface": ir.AffineQuantized,
	"FixedOutputRangeInterface": ir.FixedOutputRange,
}

func init() {
	_, rows, _ := strings.Cut(opTable, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if ir.Define(readRow(cells)); cells[6] != "" {
			syntax.NameResults(resultNamer(strings.Fields(cells[6])), cells[0])
		}
	}
}

// resultNamer names the first result of each run. A name that ends in "..." stands for a run of any length.
func resultNamer(names []string) syntax.ResultNamer {
	runs := strings.Count(strings.Join(names, ""), "...")
	return func(op *ir.Op, i int) string {
		start := 0
		for k, name := range names {
			name, isRun := strings.CutSuffix(name, "...")
			size := 1
			if sizes := op.Attr("resultSegmentSizes"); sizes.Len() == len(names) {
				size = int(sizes.IntAt(k))
			} else if isRun {
				size = (op.NumResults() - len(names) + runs) / runs
			}
			if start == i && size > 0 {
				return name
			}
			start += size
		}
		return ""
	}
}

func readRow(cells []string) ir.OpDef {
	def := ir.OpDef{Name: cells[0], Derived: strings.Fields(cells[2]), Effects: strings.Fields(cells[5])}
	for property := range strings.FieldsFuncSeq(cells[1], func(r rune) bool { return r == ';' }) {
		name, text, hasDefault := strings.Cut(strings.TrimSpace(property), " = ")
		if def.Properties = append(def.Properties, name); hasDefault {
			value, err := syntax.ParseAttr(text)
			if err != nil {
				panic("ops.tsv: " + def.Name + ": " + err.Error())
			}
			def.Defaults = def.Defaults.With(name, value)
		}
	}
	for trait := range strings.FieldsSeq(cells[3]) {
		def.Traits |= traitsByName[trait]
	}
	for operand := range strings.FieldsSeq(cells[4]) {
		name, effects, _ := strings.Cut(operand, ":")
		name, variadic := strings.CutSuffix(name, "...")
		def.Operands = append(def.Operands, ir.OperandDef{Name: name, Variadic: variadic,
			Effects: strings.FieldsFunc(effects, func(r rune) bool { return r == '+' })})
	}
	return def
}

// SegmentsAttr gives the length of each run of operands, on an op that has several runs.
const SegmentsAttr = "operandSegmentSizes"

// Segments returns the value of SegmentsAttr for runs of these lengths.
func Segments(sizes ...int) *ir.Attr { return ir.DenseArray(ir.I32, sizes...) }

// Segment returns run i of the operands of an op that has SegmentsAttr.
func Segment(op *ir.Op, i int) []*ir.Value {
	sizes, start := op.Attr(SegmentsAttr).Ints(), int64(0)
	for _, size := range sizes[:i] {
		start += size
	}
	return op.Operands()[start : start+sizes[i] : start+sizes[i]]
}
