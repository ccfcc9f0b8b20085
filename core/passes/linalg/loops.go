package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

const loopsExample = `
func.func @main(%a: memref<2x3xf32>, %b: memref<3x4xf32>, %c: memref<2x4xf32>) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x4xf32>) outs(%c : memref<2x4xf32>)
  return
}`

var ConvertToLoops = pass.Pass{
	Name: "convert-linalg-to-loops", Class: "ConvertLinalgToLoopsPass", On: pass.Any, Example: loopsExample,
	Dialects: []string{"linalg"},
	Run:      func(c *pass.Context, root *ir.Op) error { return lowerAll(c, root, scfStyle{}) },
	Summary:  "Turn linalg ops on buffers into scf.for loops",
	Doc: `Builds one loop for each of the op's dimensions. The innermost loads an element of each operand, at the
		indexes that its map gives, runs the op's body on them, and stores what that yields. A tensor has no memory to
		store into, so ops on tensors stay: run one-shot-bufferize first.`,
}

var ConvertToAffineLoops = pass.Pass{
	Name: "convert-linalg-to-affine-loops", Class: "ConvertLinalgToAffineLoopsPass", On: pass.Any,
	Example:  loopsExample,
	Dialects: []string{"linalg"},
	Run:      func(c *pass.Context, root *ir.Op) error { return lowerAll(c, root, affineStyle{}) },
	Summary:  "Turn linalg ops on buffers into affine.for loops",
	Doc: `Does what convert-linalg-to-loops does, but with the loops, loads and stores of the affine dialect. Their
		bounds and indexes are formulas that a compiler can reason about, so that affine-loop-tile and
		affine-loop-unroll can work on them.`,
}

// style is the dialect in which loops and accesses are written.
type style interface {
	// nest builds loops of some lengths, and returns a builder inside the innermost and their counters.
	nest(b ir.Builder, lengths []slicing.Entry) (ir.Builder, []*ir.Value)
	load(b ir.Builder, place []*ir.Value) *ir.Value
	store(b ir.Builder, element *ir.Value, place []*ir.Value)
}

func lowerAll(c *pass.Context, root *ir.Op, s style) error {
	toLoops := func(r *rewrite.Rewriter, op *ir.Op) bool { return lower(r, op, s) }
	return apply(c, root, false,
		[]rewrite.Pattern{rewrite.On("write out as loops", toLoops, linalg.StructuredOps()...)},
		tensors.DimPatterns(), dialect.CanonicalFor("affine.apply"),
	)
}

func lower(r *rewrite.Rewriter, op *ir.Op, s style) bool {
	if linalg.OnTensors(op) {
		return r.Decline("it works on tensors, which have no memory to store into; run one-shot-bufferize first")
	}
	if !slices.ContainsFunc(op.OperandTypes(), (*ir.Type).IsMemRef) {
		return r.Decline("none of its operands is a buffer")
	}
	described := linalg.Of(op)
	b, counters := s.nest(r.Builder, described.Lengths(r.Builder))
	b = b.From(op)
	for _, index := range linalg.Counters(op) {
		index.Replace(counters[index.Attr("dim").Int()])
	}
	for i, operand := range described.Operands() {
		if !linalg.BodyReads(op, i) {
			continue
		}
		element := operand.Value
		if element.Type().IsMemRef() {
			element = s.load(b, placeIn(b, operand, counters))
		}
		op.Body().Arg(i).ReplaceUses(element)
	}
	places := ir.Map(described.Outputs, func(output linalg.Access) []*ir.Value { return placeIn(b, output, counters) })
	for _, inner := range op.Body().WithoutTerminator() {
		b.Insert(inner)
	}
	for i, element := range op.Body().Last().Operands() {
		s.store(b, element, places[i])
	}
	return r.Erase()
}

// placeIn returns a buffer, and behind it the indexes of the element that one turn of the loops touches.
func placeIn(b ir.Builder, operand linalg.Access, counters []*ir.Value) []*ir.Value {
	place := ir.Values(operand.Value)
	for _, index := range operand.Map.Results {
		if index.Kind == affine.Dimension {
			place = append(place, counters[index.Value])
			continue
		}
		place = append(place, formula.Formula{Results: []*affine.Expr{index}, Dims: counters}.Canonical().Build(b))
	}
	return place
}

// enter gives a new loop its body, and returns a builder inside that and the counter.
func enter(loop *ir.Op, terminator string) (ir.Builder, *ir.Value) {
	body := loop.AddRegion().AddBlock(ir.Index)
	return ir.Before(ir.AtEnd(body).Op(terminator, nil, nil)), body.Arg(0)
}

type scfStyle struct{}

func (scfStyle) nest(b ir.Builder, lengths []slicing.Entry) (ir.Builder, []*ir.Value) {
	zero, one := slicing.Index(b, 0), slicing.Index(b, 1)
	ends := ir.Map(lengths, func(length slicing.Entry) *ir.Value { return length.In(b) })
	counters := make([]*ir.Value, len(ends))
	for i, end := range ends {
		b, counters[i] = enter(b.Op("scf.for", ir.Values(zero, end, one), nil), "scf.yield")
	}
	return b, counters
}

func (scfStyle) load(b ir.Builder, place []*ir.Value) *ir.Value {
	return memref.BuildLoad(b, place)
}

func (scfStyle) store(b ir.Builder, element *ir.Value, place []*ir.Value) {
	memref.BuildStore(b, element, place)
}

type affineStyle struct{}

func (affineStyle) nest(b ir.Builder, lengths []slicing.Entry) (ir.Builder, []*ir.Value) {
	only := func(e *affine.Expr) *ir.Attr { return ir.AffineMap(affine.Map{Results: []*affine.Expr{e}}) }
	counters := make([]*ir.Value, len(lengths))
	for i, length := range lengths {
		end, operands := ir.AffineMap(affine.Identity(1)), ir.Values(length.Value)
		if turns, isKnown := length.Known(); isKnown {
			end, operands = only(affine.Const(turns)), nil
		}
		loop := b.Op("affine.for", operands, nil,
			ir.Named("lowerBoundMap", only(affine.Const(0))), ir.Named("upperBoundMap", end),
			ir.Named("step", ir.Int(ir.Index, 1)), ir.Named(ir.OperandSegmentsAttr, ir.Segments(0, len(operands), 0)))
		b, counters[i] = enter(loop, "affine.yield")
	}
	return b, counters
}

func plainIndexes(place []*ir.Value) ir.NamedAttr {
	return ir.Named("map", ir.AffineMap(affine.Identity(len(place)-1)))
}

func (affineStyle) load(b ir.Builder, place []*ir.Value) *ir.Value {
	return b.Value("affine.load", place, place[0].Type().Elem(), plainIndexes(place))
}

func (affineStyle) store(b ir.Builder, element *ir.Value, place []*ir.Value) {
	b.Op("affine.store", append(ir.Values(element), place...), nil, plainIndexes(place))
}
