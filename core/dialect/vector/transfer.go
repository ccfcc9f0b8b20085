package vector

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const (
	readName        = "vector.transfer_read"
	writeName       = "vector.transfer_write"
	permutationAttr = "permutation_map"
	inBoundsAttr    = "in_bounds"
)

var transferOps = []opspec.Op{
	{
		Name:   readName,
		Format: "$base `[` $indices `]` `,` $padding (`,` $mask^)? custom<Tail>",
		Custom: opspec.Directives{"Tail": transferTail("base", "vector")}, OperandEffects: onBase(opspec.Reads),
		Verify: array.Verify(array.Indexed("base"), verifyTransfer, verifyRead), Eval: transferring(transfer.read),
		Traps: onTensors,
	},
	{
		Name:   writeName,
		Format: "$valueToStore `,` $base `[` $indices `]` (`,` $mask^)? custom<Tail>",
		Custom: opspec.Directives{"Tail": transferTail("valueToStore", "base")}, OperandEffects: onBase(opspec.Writes),
		Verify: array.Verify(array.Indexed("base"), verifyTransfer, verifyWrite), Eval: transferring(transfer.write),
		Traps: onTensors,
	},
}

// maskAxes returns the dimensions of the vector that are not broadcast, in the order in which the base has them.
func maskAxes(permutation affine.Map) (axes []int) {
	for position := range permutation.Dims {
		if axis := slices.IndexFunc(permutation.Results, affine.Dim(position).Equal); axis >= 0 {
			axes = append(axes, axis)
		}
	}
	return axes
}

func maskType(vector *ir.Type, permutation affine.Map) *ir.Type {
	axes := maskAxes(permutation)
	if len(axes) == 0 {
		return ir.Vector(ir.I1, 1)
	}
	var scalable []bool
	if isScalable(vector) {
		scalable = array.Pick(vector.Scalable(), axes)
	}
	return ir.ScalableVector(ir.I1, array.Pick(vector.Shape(), axes), scalable)
}

// outerRank counts the dimensions of a transferred vector that are not those of the base's elements.
func outerRank(base, vector *ir.Type) int { return vector.Rank() - len(base.Elem().Shape()) }

func verifyTransfer(op *ir.Op) error {
	base, vector, permutation := op.Input("base").Type(), transferred(op), op.Attr(permutationAttr).AffineMap()
	rank := outerRank(base, vector)
	fits := permutation.Symbols == 0 && permutation.Dims == base.Rank() && len(permutation.Results) == rank
	if !isIndexed(base) || !fits {
		return op.Errorf("needs a permutation map from the dimensions of %s to those of %s", base, vector)
	}
	broadcasts := 0
	for _, result := range permutation.Results {
		if result.Is(0) && op.Is(readName) {
			broadcasts++
		}
	}
	if len(maskAxes(permutation))+broadcasts != rank {
		return op.Errorf("needs a permutation map whose results are different dimensions, or in a read also 0")
	}
	if err := opspec.Exactly(rank).Check(op, "entries in '"+inBoundsAttr+"'", op.Attr(inBoundsAttr).Len()); err != nil {
		return err
	}
	if mask := op.Input("mask"); mask != nil {
		return array.Has(op, "its mask", mask.Type(), ir.I1, maskType(vector, permutation).Shape())
	}
	return nil
}

func isIndexed(base *ir.Type) bool { return base.HasRank() && !base.IsVector() }

func verifyRead(op *ir.Op) error {
	if elem, padding := op.Input("base").Type().Elem(), op.Input("padding").Type(); padding != elem {
		return op.Errorf("needs a padding of type %s, not %s", elem, padding)
	}
	return nil
}

func verifyWrite(op *ir.Op) error {
	var results []*ir.Type
	if base := op.Input("base").Type(); base.IsTensor() {
		results = ir.Types(base)
	}
	return opspec.SameTypes(op, "results", op.ResultTypes(), "the tensors that it writes", results)
}

// transfer is what a run needs to know of a read or a write.
type transfer struct {
	// shape is that of the vector, less the dimensions of the base's elements, each of which has so many lanes.
	shape []int64
	lanes int64
	// along gives for each of those dimensions the one of the base, or -1 for a broadcast.
	along    []int
	inBounds []bool
	// maskSteps says how far each of them moves in the mask.
	maskSteps []int64
}

func transferring(act func(t transfer, c *opspec.Call)) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		base, vector, permutation := op.Input("base").Type(), transferred(op), op.Attr(permutationAttr).AffineMap()
		rank := outerRank(base, vector)
		if base.Elem().Elem() != vector.Elem() || !slices.Equal(vector.Shape()[rank:], base.Elem().Shape()) {
			return nil, tensor.Unsupported("has no kernel for a transfer that changes the type of the elements")
		}
		t := transfer{shape: vector.Shape()[:rank], lanes: ir.Product(vector.Shape()[rank:])}
		t.inBounds = ir.Map(op.Attr(inBoundsAttr).Elems(), (*ir.Attr).Bool)
		t.along, t.maskSteps = slices.Repeat([]int{-1}, rank), make([]int64, rank)
		steps := ir.RowMajor(maskType(vector, permutation).Shape())
		for i, axis := range maskAxes(permutation) {
			t.along[axis], t.maskSteps[axis] = int(permutation.Results[axis].Value), steps[i]
		}
		return array.Do(func(c *opspec.Call) { act(t, c) }), nil
	})
}

// each calls visit for each element that is moved, with its first lane and its indexes in the base. Those are nil for
// an element that is masked off, or beyond the end of a dimension that may be out of bounds.
func (t transfer) each(c *opspec.Call, base array.Array, visit func(lane int64, point []int64, isMaskedOff bool)) {
	around, start := maskAround(c), array.Ints(c, "indices")
	var own lanes
	if given := c.Inputs("mask"); len(given) > 0 {
		own.mask = array.Tensor(given[0])
	}
	point := make([]int64, len(start))
	for at, indexes := range array.Points(c, t.shape) {
		copy(point, start)
		inMask, isBeyond := int64(0), false
		for axis, index := range indexes {
			if along := t.along[axis]; along >= 0 {
				point[along] += index
				inMask += index * t.maskSteps[axis]
				isBeyond = isBeyond || !t.inBounds[axis] && point[along] >= base.Shape[along]
			}
		}
		if isBeyond || !own.allows(inMask) || !around.allows(inMask) {
			visit(at*t.lanes, nil, !around.allows(inMask))
		} else {
			visit(at*t.lanes, point, false)
		}
	}
}

func (t transfer) read(c *opspec.Call) {
	base, padding, passthru := array.Of(c, c.Input("base")), c.Input("padding"), maskAround(c).passthru
	result := array.Zeros(c, array.Out(c).Elem(), array.Out(c).Shape()...)
	t.each(c, base, func(lane int64, point []int64, isMaskedOff bool) {
		switch {
		case point != nil:
			put(result, lane, base.Load(point))
		case isMaskedOff && passthru != nil:
			result.CopySpan(lane, passthru, lane, t.lanes)
		default:
			put(result, lane, padding)
		}
	})
	c.Out[0] = array.Value(result)
}

func (t transfer) write(c *opspec.Call) {
	base, vector := array.Destination(c, c.Input("base")), array.Input(c, "valueToStore")
	elem := c.Op.Input("base").Type().Elem()
	t.each(c, base, func(lane int64, point []int64, _ bool) {
		switch {
		case point == nil:
		case elem.IsVector():
			base.Store(point, array.Value(vector.Span(lane, t.lanes).WithShape(elem.Shape()...)))
		default:
			base.Store(point, interp.ElementOf(vector, lane))
		}
	})
	if len(c.Out) > 0 {
		c.Out[0] = base.Value()
	}
}
