package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// memoAttr is where MLIR keeps the maps that it has worked out. Only the generic form shows it.
const memoAttr = "linalg.memoized_indexing_maps"

// named is an op with one output, whose name says what its body is.
type named struct {
	name   string
	inputs int
	body   formula
	// maps returns the indexing maps, given the op's attributes and the types of its operands.
	maps func(attrs ir.Attrs, types []*ir.Type) []affine.Map
	// keepsMaps is the attribute in which the parser leaves the maps, or "".
	keepsMaps string
	// check may be nil.
	check  func(op *ir.Op) error
	traits ir.Trait
}

func (n named) spec() opspec.Op {
	loops := nest{inputs: segmentedInputs, maps: n.mapsOf, check: n.verify}
	spec := opspec.Op{Name: "linalg." + n.name, Traits: n.traits | ir.ImplicitBody}
	return loops.spec(withForm(spec, syntax.Part{Parse: n.parse, Print: n.print}))
}

func (n named) mapsOf(op *ir.Op) []affine.Map {
	if n.keepsMaps == mapsAttr && op.HasAttr(mapsAttr) {
		return listedMaps(op)
	}
	return n.maps(op.Attrs(), op.OperandTypes())
}

// inputsWith returns how many inputs the op takes. That of an elementwise op depends on its kind.
func (n named) inputsWith(attrs ir.Attrs) int {
	if n.inputs == 0 {
		return arity(array.Word(attrs.Get("kind")))
	}
	return n.inputs
}

const countMessage = "needs %d inputs and one output, but has %d and %d"

func (n named) verify(op *ir.Op) error {
	if want, have := n.inputsWith(op.Attrs()), segmentedInputs(op); have != want || op.NumOperands() != want+1 {
		return op.Errorf(countMessage, want, have, op.NumOperands()-have)
	}
	if n.keepsMaps == mapsAttr && op.HasAttr(mapsAttr) {
		if err := verifyListedMaps(op); err != nil {
			return err
		}
	}
	if n.check != nil {
		return n.check(op)
	}
	return nil
}

func (n named) parse(p *syntax.Parser, d *syntax.Draft) {
	if n.inputs == 0 {
		p.Expect("kind", "=")
		d.Set("kind", p.Attr())
	}
	if n.keepsMaps == mapsAttr && p.AcceptAll(mapsAttr, "=") {
		d.Set(mapsAttr, p.Attr())
	}
	if p.Accept("<") {
		d.SetAll(p.Dict())
		p.Expect(">")
	}
	p.AttrDict(d)
	inputs, outputs := parseOperands(p, d)
	p.AttrDict(d)
	parseResults(p, d)
	if want := n.inputsWith(d.Attrs); len(inputs) != want || len(outputs) != 1 {
		p.Reject(d, countMessage, want, len(inputs), len(outputs))
	}
	if n.keepsMaps != "" && d.Attrs.Get(n.keepsMaps) == nil {
		d.Set(n.keepsMaps, mapList(n.maps(d.Attrs, d.OperandTypes)))
	}
	n.body.addTo(p, d)
}

func mapList(maps []affine.Map) *ir.Attr { return ir.Array(ir.Map(maps, ir.AffineMap)...) }

func (n named) print(p *syntax.Printer, op *ir.Op) {
	hidden := []string{ir.OperandSegmentsAttr, memoAttr}
	if n.inputs == 0 {
		p.Text(" kind=").Attr(op.Attr("kind"))
		hidden = append(hidden, "kind")
	}
	if n.keepsMaps == mapsAttr {
		if !slices.EqualFunc(n.mapsOf(op), n.maps(op.Attrs(), op.OperandTypes()), affine.Map.Equal) {
			p.Text(" " + mapsAttr + " = ").Attr(op.Attr(mapsAttr))
		}
		hidden = append(hidden, mapsAttr)
	}
	p.AttrDict(op.Attrs(), hidden...)
	printOperands(p, op, segmentedInputs(op))
	printResults(p, op)
}
