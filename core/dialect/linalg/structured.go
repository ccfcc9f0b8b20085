package linalg

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// The ops that passes build.
const (
	Generic = "linalg.generic"
	Yield   = "linalg.yield"
	Index   = "linalg.index"
)

// nests has the structured ops by name.
var nests = sync.OnceValue(func() map[string]nest {
	all := map[string]nest{Generic: {inputs: segmentedInputs, maps: listedMaps}}
	for _, n := range slices.Concat(elementwiseOps(), productOps()) {
		all["linalg."+n.name] = nest{inputs: segmentedInputs, maps: n.mapsOf}
	}
	for _, t := range terseOps() {
		all["linalg."+t.name] = t.nest
	}
	return all
})

// StructuredOps returns the names of the ops that are loops around a body.
func StructuredOps() []string {
	var names []string
	for name := range nests() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// IsStructured reports whether an op is loops around a body. It may be nil.
func IsStructured(op *ir.Op) bool {
	_, is := nests()[op.Name()]
	return is && op.Is(op.Name())
}

// NumInputs counts the operands of a structured op that are not its outputs, which come last.
func NumInputs(op *ir.Op) int { return nests()[op.Name()].inputs(op) }

// BodyReads reports whether the body of a structured op looks at the elements of an operand.
func BodyReads(op *ir.Op, operand int) bool {
	body := op.Body()
	return body != nil && operand < len(body.Args()) && !body.Arg(operand).Unused()
}

// OnTensors reports whether a structured op works on tensors.
func OnTensors(op *ir.Op) bool { return slices.ContainsFunc(op.OperandTypes(), (*ir.Type).IsTensor) }

// Access is an operand, with the map from the counters of the loops to the element that each turn touches.
type Access struct {
	Value *ir.Value
	Map   affine.Map
}

// IsProjection reports whether each index is the counter of another loop.
func (a Access) IsProjection() bool {
	_, is := a.Map.Positions()
	return is
}

// IsPermutation reports whether the indexes are the counters of all loops, in some order.
func (a Access) IsPermutation() bool { return a.IsProjection() && len(a.Map.Results) == a.Map.Dims }

// Inverse returns, for a permutation, the map from an element's indexes to the turn that touches it.
func (a Access) Inverse() affine.Map {
	inverse := affine.Map{Dims: a.Map.Dims, Results: make([]*affine.Expr, a.Map.Dims)}
	for axis, index := range a.Map.Results {
		inverse.Results[index.Value] = affine.Dim(axis)
	}
	return inverse
}

// Structured is what any structured op comes down to, but for its body.
type Structured struct {
	Inputs, Outputs []Access
	// Reduces tells for each loop whether its turns add to the same elements. The others are parallel.
	Reduces []bool
}

// Of describes a valid structured op. The caller may change the lists.
func Of(op *ir.Op) Structured {
	maps, inputs := nests()[op.Name()].maps(op), NumInputs(op)
	all := make([]Access, len(maps))
	for i, m := range maps {
		all[i] = Access{op.Operand(i), m}
	}
	s := Structured{Inputs: all[:inputs:inputs], Outputs: all[inputs:]}
	if op.Is(Generic) {
		isReduction := func(kind *ir.Attr) bool { return array.Word(kind) == "reduction" }
		s.Reduces = ir.Map(op.Attr(iteratorsAttr).Elems(), isReduction)
		return s
	}
	output := maps[len(maps)-1]
	for loop := range output.Dims {
		s.Reduces = append(s.Reduces, !array.Uses(output, loop))
	}
	return s
}

// Operands returns the inputs and then the outputs.
func (s Structured) Operands() []Access { return slices.Concat(s.Inputs, s.Outputs) }

// IsParallel reports whether no loop is a reduction.
func (s Structured) IsParallel() bool { return !slices.Contains(s.Reduces, true) }

// Measure returns the first dimension of an operand that a loop indexes alone, and that so gives its length. The value
// is nil if there is none.
func (s Structured) Measure(loop int) (of *ir.Value, axis int) {
	for _, operand := range s.Operands() {
		if axis := slices.IndexFunc(operand.Map.Results, affine.Dim(loop).Equal); axis >= 0 {
			return operand.Value, axis
		}
	}
	return nil, 0
}

// HasLengths reports whether some operand gives the length of each loop.
func (s Structured) HasLengths() bool {
	for loop := range s.Reduces {
		if of, _ := s.Measure(loop); of == nil {
			return false
		}
	}
	return true
}

// Lengths returns how many turns each loop takes. As in MLIR, it builds the dynamic sizes of all operands.
func (s Structured) Lengths(b ir.Builder) []slicing.Entry {
	lengths, known := make([]slicing.Entry, len(s.Reduces)), make([]bool, len(s.Reduces))
	for _, operand := range s.Operands() {
		for axis, index := range operand.Map.Results {
			size := slicing.Size(b, operand.Value, axis)
			if index.Kind == affine.Dimension && !known[index.Value] {
				lengths[index.Value], known[index.Value] = size, true
			}
		}
	}
	return lengths
}

// Build makes a generic op whose region has no block yet.
func (s Structured) Build(b ir.Builder) *ir.Op {
	var operands []*ir.Value
	var results []*ir.Type
	var maps []affine.Map
	for i, operand := range s.Operands() {
		operands, maps = append(operands, operand.Value), append(maps, operand.Map)
		if t := operand.Value.Type(); i >= len(s.Inputs) && t.IsTensor() {
			results = append(results, t)
		}
	}
	words := ir.Map(s.Reduces, func(reduces bool) string {
		if reduces {
			return "reduction"
		}
		return "parallel"
	})
	op := b.Op(Generic, operands, results,
		ir.Named(mapsAttr, mapList(maps)),
		ir.Named(iteratorsAttr, iterators.Attrs(ir.StringArray(words...))),
		ir.Named(ir.OperandSegmentsAttr, ir.Segments(len(s.Inputs), len(s.Outputs))))
	op.AddRegion()
	return op
}

// Counter builds the op that gives the counter of a loop to the body.
func Counter(b ir.Builder, loop int) *ir.Value {
	return b.Value(Index, nil, ir.Index, ir.Named("dim", ir.Int64(loop)))
}

// Counters returns the ops that ask a structured op for its counters.
func Counters(op *ir.Op) []*ir.Op {
	return slices.DeleteFunc(op.Find(Index), func(index *ir.Op) bool { return owner(index) != op })
}

func owner(index *ir.Op) *ir.Op {
	op := index.Parent()
	for op != nil && !IsStructured(op) {
		op = op.Parent()
	}
	return op
}
