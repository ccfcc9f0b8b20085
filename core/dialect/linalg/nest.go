package linalg

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// nest describes a structured op: loops that run its body on one element of each operand.
type nest struct {
	// inputs counts the operands that are only read. The others are the outputs.
	inputs func(op *ir.Op) int
	// maps lead from the loops' counters to the indexes in each operand. They are asked for once check has passed.
	maps func(op *ir.Op) []affine.Map
	// check may be nil.
	check func(op *ir.Op) error
}

// spec completes the spec of a structured op.
func (n nest) spec(own opspec.Op) opspec.Op {
	own.Traits |= ir.RecursiveEffects
	own.OperandEffects = n.effects
	own.Traps = opspec.NeverTraps
	own.Verify = array.Verify(n.verifyOperands, n.verifyMaps, n.verifyBody)
	own.Eval = opspec.Prepared(n.prepare)
	own.Cost = n.cost
	return own
}

func segmentedInputs(op *ir.Op) int {
	_, end := op.InputRange("inputs")
	return end
}

func allButLast(op *ir.Op) int { return op.NumOperands() - 1 }

// isIndexed reports whether loops go through an operand of a type. Any other, a vector too, goes to the body whole.
func isIndexed(t *ir.Type) bool { return t.IsTensor() || t.IsMemRef() }

func shapeOf(t *ir.Type) []int64 {
	if isIndexed(t) {
		return t.Shape()
	}
	return nil
}

func elementOf(t *ir.Type) *ir.Type {
	if isIndexed(t) {
		return t.Elem()
	}
	return t
}

func rankOf(op *ir.Op, operand int) int { return len(shapeOf(op.Operand(operand).Type())) }

func (n nest) effects(op *ir.Op, operand int) opspec.Effects {
	switch {
	case !op.Operand(operand).Type().IsMemRef():
		return 0
	case operand < n.inputs(op):
		return opspec.Reads
	case BodyReads(op, operand):
		return opspec.Reads | opspec.Writes
	}
	return opspec.Writes
}

func (n nest) verifyOperands(op *ir.Op) error {
	types := op.OperandTypes()
	for _, t := range types {
		if isIndexed(t) && !t.HasRank() {
			return op.Errorf("needs ranked operands, not %s", t)
		}
	}
	if slices.ContainsFunc(types, (*ir.Type).IsTensor) && slices.ContainsFunc(types, (*ir.Type).IsMemRef) {
		return op.Errorf("needs either tensors or memrefs, but has both")
	}
	if n.check != nil {
		if err := n.check(op); err != nil {
			return err
		}
	}
	return verifyResults(op, types[n.inputs(op):])
}

func verifyResults(op *ir.Op, outputs []*ir.Type) error {
	tensors := slices.DeleteFunc(outputs, func(t *ir.Type) bool { return !t.IsTensor() })
	return opspec.SameTypes(op, "results", op.ResultTypes(), "its tensor outputs", tensors)
}

func (n nest) verifyMaps(op *ir.Op) error {
	maps := n.maps(op)
	if err := opspec.Exactly(op.NumOperands()).Check(op, "indexing maps", len(maps)); err != nil {
		return err
	}
	for i, m := range maps {
		switch {
		case m.Symbols > 0 || m.Dims != maps[0].Dims:
			return op.Errorf("needs indexing map #%d to have %d dimensions and no symbols", i, maps[0].Dims)
		case len(m.Results) != rankOf(op, i):
			return op.Errorf("needs operand #%d to have rank %d, but it is %s", i, len(m.Results), op.Operand(i).Type())
		}
	}
	shapes := ir.Map(op.OperandTypes(), shapeOf)
	lengths, known := array.Lengths(maps, shapes)
	if !known {
		return op.Errorf("has a loop whose length no operand gives")
	}
	if err := checkReach(maps, shapes, lengths); err != nil {
		return op.Errorf("%v", err)
	}
	return nil
}

// checkReach checks that the first and the last turn of the loops lie within each shape, and that a loop is as long as
// each dimension that it indexes alone. It passes over what is dynamic or empty.
func checkReach(maps []affine.Map, shapes [][]int64, lengths []int64) error {
	if slices.ContainsFunc(lengths, func(length int64) bool { return length <= 0 }) {
		return nil
	}
	start, end := make([]int64, len(lengths)), ir.Map(lengths, func(length int64) int64 { return length - 1 })
	for i, m := range maps {
		for axis, index := range m.Results {
			first, _ := index.Eval(start, nil)
			last, _ := index.Eval(end, nil)
			low, high, size := min(first, last), max(first, last), shapes[i][axis]
			switch {
			case size <= 0:
			case low < 0 || high >= size:
				const message = "is out of bounds in dimension %d of operand #%d: indexes %d to %d, of size %d"
				return fmt.Errorf(message, axis, i, first, last, size)
			case index.Kind == affine.Dimension && high+1 != size:
				const message = "has a shape mismatch: dimension %d of operand #%d has size %d, but its loop %d turns"
				return fmt.Errorf(message, axis, i, size, high+1)
			}
		}
	}
	return nil
}

func (n nest) verifyBody(op *ir.Op) error {
	body := op.Body()
	if body == nil || !body.Last().Is("linalg.yield") {
		return op.Errorf("needs a body that ends in 'linalg.yield'")
	}
	elements, inputs := ir.Map(op.OperandTypes(), elementOf), n.inputs(op)
	arguments := elements
	if op.Is("linalg.map") {
		arguments = elements[:inputs]
	}
	declared := ir.TypesOf(body.Args())
	if err := opspec.SameTypes(op, "arguments", declared, "the operands' elements", arguments); err != nil {
		return err
	}
	if err := n.verifyIndexes(op); err != nil {
		return err
	}
	yielded := body.Last().OperandTypes()
	if slices.Contains(yielded, ir.Unknown) {
		return nil
	}
	return opspec.SameTypes(body.Last(), "operands", yielded, "the outputs' elements", elements[inputs:])
}

func (n nest) verifyIndexes(op *ir.Op) error {
	for inner := range op.Body().Ops() {
		if !inner.Is(index.Name) || op.NumOperands() == 0 {
			continue
		}
		if loop, loops := inner.Attr("dim").Int(), n.maps(op)[0].Dims; loop < 0 || loop >= int64(loops) {
			return inner.Errorf("asks for loop %d, but '%s' has %d", loop, op.Name(), loops)
		}
	}
	return nil
}

func (n nest) cost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	if len(inputs) != op.NumOperands() {
		return opspec.Work{Reads: inputs, Writes: results}
	}
	work := opspec.Work{Writes: inputs[n.inputs(op):]}
	for i, t := range inputs {
		if BodyReads(op, i) {
			work.Reads = append(work.Reads, t)
		}
	}
	maps := n.maps(op)
	fits := func(m affine.Map, t *ir.Type) bool { return len(m.Results) == t.Rank() }
	if (op.Has(ir.Contraction) || addsProducts(op)) && slices.EqualFunc(maps, inputs, fits) {
		lengths, _ := array.Lengths(maps, ir.Map(inputs, shapeOf))
		work.Matmul = array.Product(lengths, maps[0], maps[1], maps[len(maps)-1])
	}
	return work
}
