package tflite

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// elementTypes are in the order of the schema's TensorType.
var elementTypes = ir.Types(
	ir.F32, ir.F16, ir.I32, ir.UnsignedType(8), ir.I64, tf.String, ir.I1, ir.IntType(16), ir.ComplexType(ir.F32),
	ir.IntType(8), ir.F64, ir.ComplexType(ir.F64), ir.UnsignedType(64), tf.Resource(), tf.Variant(), ir.UnsignedType(32),
	ir.UnsignedType(16), ir.IntType(4), ir.BF16, ir.IntType(2), ir.UnsignedType(4),
	ir.FloatType("f8E4M3FN"), ir.FloatType("f8E5M2"),
)

func elementType(code int64) *ir.Type {
	if code < 0 || code >= int64(len(elementTypes)) {
		return ir.DialectType(fmt.Sprint(strangers, "type_", uint8(code)))
	}
	return elementTypes[code]
}

// typeOf returns that of a tensor which is no constant.
func (g *graph) typeOf(index int) *ir.Type {
	defer g.enter("tensor", index)()
	tensor := g.tensors.get(index)
	elem, shape := storedElement(tensor), shapeOf(tensor, tensorShapeSignature)
	if len(shape) == 0 {
		shape = shapeOf(tensor, tensorShape)
	}
	if q := quantization(tensor, elem); q != nil {
		elem = ir.QuantType(*q)
	}
	return shaped(elem, shape, tensor.flag(tensorHasRank))
}

// shaped returns a tensor type. Older files do not tell a scalar from a tensor of unknown rank.
func shaped(elem *ir.Type, shape []int64, hasRank bool) *ir.Type {
	if len(shape) == 0 && !hasRank {
		return ir.Unranked(elem)
	}
	return ir.Tensor(elem, shape...)
}

// storedElement returns the element type of a tensor, without its quantization.
func storedElement(tensor table) *ir.Type {
	elem := elementType(tensor.int(tensorType, i8))
	if elem != tf.Variant() {
		return elem
	}
	var subtypes []*ir.Type
	for _, held := range tensor.tables(tensorVariants, "subtype").all() {
		subtype := elementType(held.int(variantType, i8))
		subtypes = append(subtypes, shaped(subtype, shapeOf(held, variantShape), held.flag(variantHasRank)))
	}
	return tf.Variant(subtypes...)
}

func shapeOf(holder table, slot int) []int64 {
	if rank := holder.vector(slot, i32.bytes).size / i32.bytes; rank > syntax.MaxNesting {
		holder.failf("its shape has %d dimensions, and the limit is %d", rank, syntax.MaxNesting)
	}
	const mostElements = 1 << 56 // so that their bits can be counted
	shape, count := holder.ints(slot, i32), int64(1)
	for i, size := range shape {
		switch {
		case size == -1:
			shape[i] = ir.Dynamic
		case size < 0:
			holder.failf("its shape has a dimension of size %d", size)
		case size > mostElements/count:
			holder.failf("its shape has more elements than can be counted")
		case size > 0:
			count *= size
		}
	}
	return shape
}

// quantization returns that of a tensor which is stored as some type, or nil.
func quantization(tensor table, stored *ir.Type) *ir.Quant {
	parameters := tensor.table(tensorQuantization)
	scales, zeroPoints := parameters.floats(quantScale), parameters.ints(quantZeroPoint, i64)
	// Old writers give every tensor parameters, and a scale of 0 to those that are not quantized.
	hasScale := len(scales) > 1 || len(scales) == 1 && scales[0] != 0
	if !stored.IsInt() || stored == ir.I1 || len(zeroPoints) == 0 || !hasScale {
		return nil
	}
	for _, scale := range scales {
		if !(scale >= 0) || math.IsInf(scale, 0) {
			parameters.failf("it has the scale %v", scale)
		}
	}
	if len(zeroPoints) == 1 {
		zeroPoints = slices.Repeat(zeroPoints, len(scales))
	}
	if len(zeroPoints) != len(scales) {
		parameters.failf("it has %d scales, but %d zero points", len(scales), len(zeroPoints))
	}
	q := &ir.Quant{Signed: !stored.IsUnsigned(), Bits: stored.Width(), Expressed: ir.F32}
	q.Scales, q.ZeroPoints = scales, zeroPoints
	if !q.Signed && q.Bits == 64 {
		parameters.failf("quantized numbers cannot be stored as %s", stored)
	}
	q.Min, q.Max = ir.StorageRange(q.Signed, q.Bits)
	if len(scales) > 1 {
		q.Scheme, q.Axis = ir.PerAxis, quantizedAxis(tensor, len(scales))
	}
	return q
}

func quantizedAxis(tensor table, scales int) int {
	parameters, shape := tensor.table(tensorQuantization), shapeOf(tensor, tensorShape)
	axis := parameters.int(quantDimension, i32)
	if len(shape) == 1 {
		axis = 0 // old writers give a bias the axis of its filter
	}
	if axis < 0 || axis >= int64(len(shape)) || shape[axis] != int64(scales) {
		parameters.failf("it has %d scales for axis %d of the shape %v", scales, axis, shape)
	}
	return int(axis)
}

// intermediateType returns that of a tensor which only tells how a number inside an operator is quantized, or in what
// range it was measured.
func (g *graph) intermediateType(index int) *ir.Type {
	t, parameters := g.typeOf(index), g.tensors.get(index).table(tensorQuantization)
	lows, highs := parameters.floats(quantMin), parameters.floats(quantMax)
	if !t.Elem().IsFloat() || len(lows) == 0 || len(highs) == 0 {
		return t
	}
	return t.WithElem(ir.QuantType(ir.Quant{Scheme: ir.Calibrated, Expressed: t.Elem(), Low: lows[0], High: highs[0]}))
}
