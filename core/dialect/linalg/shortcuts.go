package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// shortcutFor returns a faster way to the very numbers of an op's loops, or nil.
func shortcutFor(op *ir.Op, l *loops) func(*turns) bool {
	if len(l.maps) != l.inputs+1 || !interp.IsScalar(op.Operand(l.inputs).Type().Elem()) {
		return nil
	}
	if _, coversAll := l.maps[l.inputs].Positions(); !coversAll {
		return nil
	}
	switch {
	case op.Is("linalg.fill") && !slices.Contains(l.read, true) && !slices.ContainsFunc(op.Body().OpList(), isIndex):
		return (*turns).fill
	case addsProducts(op) && !slices.Contains(l.indexed, false) && l.maps[0].Dims > 0 && areLinear(l.maps):
		if elem := op.Body().Arg(0).Type(); elem == ir.F32 || elem == ir.F64 {
			return (*turns).addProducts
		}
	}
	return nil
}

func isIndex(op *ir.Op) bool { return op.Is("linalg.index") }

// addsProducts reports whether the body of an op with two inputs adds their product to its output, and does no more.
func addsProducts(op *ir.Op) bool {
	body := op.Body()
	if body.Len() != 3 || len(body.Args()) != 3 || body.Last().NumOperands() != 1 || op.Is("linalg.map") {
		return false
	}
	product, sum := body.First(), body.First().Next()
	return product.Is("arith.mulf") && takes(product, body.Arg(0), body.Arg(1)) &&
		sum.Is("arith.addf") && takes(sum, body.Arg(2), product.Result(0)) && body.Last().Operand(0) == sum.Result(0)
}

func takes(op *ir.Op, a, b *ir.Value) bool {
	return op.Operand(0) == a && op.Operand(1) == b || op.Operand(0) == b && op.Operand(1) == a
}

func areLinear(maps []affine.Map) bool {
	for _, m := range maps {
		for _, index := range m.Results {
			if !isLinear(index) {
				return false
			}
		}
	}
	return true
}

// isLinear allows no negative factor, so that an index which is in bounds in the first and last turn is so in all.
func isLinear(e *affine.Expr) bool {
	switch e.Kind {
	case affine.Constant, affine.Dimension:
		return true
	case affine.Add:
		return isLinear(e.Left) && isLinear(e.Right)
	case affine.Mul:
		return isLinear(e.Left) && e.Right.Kind == affine.Constant && e.Right.Value >= 0
	}
	return false
}

func (t *turns) firstTurn() []interp.Value { return t.body(make([]int64, len(t.lengths))) }

func (t *turns) fill() bool {
	output := t.arrays[t.inputs]
	output.Fill(array.Splat(t.Call, t.Op.Operand(t.inputs).Type().Elem(), output.Shape, t.firstTurn()[0]))
	return true
}

func (t *turns) addProducts() bool {
	output := t.arrays[2]
	if output.MayOverlap(t.arrays[0]) || output.MayOverlap(t.arrays[1]) {
		return false
	}
	t.firstTurn() // The ops of the body have to count as reached.
	sum := t.walk(2)
	t.AddProducts(t.lengths, sum, t.walk(0), t.walk(1))
	output.Fill(sum.Of)
	return true
}

// walk tells how the loops move through the elements of an operand, whose map is linear.
func (t *turns) walk(operand int) tensor.Walk {
	contents := t.arrays[operand].Contents()
	strides := ir.RowMajor(contents.Shape)
	point := make([]int64, len(t.lengths))
	position := func() (at int64) {
		for axis, index := range t.indexesIn(operand, point) {
			at += index * strides[axis]
		}
		return at
	}
	walk := tensor.Walk{Of: contents, Start: position()}
	for loop := range point {
		point[loop] = 1
		walk.Steps = append(walk.Steps, position()-walk.Start)
		point[loop] = 0
	}
	return walk
}
