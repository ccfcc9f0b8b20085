package lite

import (
	"math/bits"
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// sliceRules leave each strided slice with one index for each dimension, and with no ellipsis and no new axis.
var sliceRules = []rewrite.Pattern{
	rule("spell out the ellipsis", "StridedSlice(x, #begin, #end, #strides)", ranked("x"), do(spellOutEllipsis)),
	rule("reshape for the new axes", "StridedSlice(x)", ranked("x"), do(reshapeForNewAxes)),
	rule("index every dimension", "StridedSlice(x, #begin, #end, #strides)", ranked("x"), do(indexEveryDimension)),
	rule("transform in two dimensions", "RFFT(x, length)", ranked("x"), do(transformInTwoDimensions)),
}

var maskNames = []string{"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}

func (m match) mask(name string) int64 { return m.Root.Attr(name + "_mask").Int() }

// widenSlice replaces some indexes of a slice, from one on, by ones that take whole dimensions and have these ends.
func (m match) widenSlice(at, dropped int, ends []int64) bool {
	operands := ir.Values(m.v("x"))
	for i, whole := range [][]int64{make([]int64, len(ends)), ends, slices.Repeat([]int64{1}, len(ends))} {
		indexes := m.ints([]string{"begin", "end", "strides"}[i])
		if len(indexes) < at+dropped {
			return m.Decline("begin, end and strides differ in length")
		}
		operands = append(operands, m.vector(slices.Replace(indexes, at, at+dropped, whole...)...))
	}
	attrs := ir.Map(maskNames, func(name string) ir.NamedAttr {
		old := m.Root.Attr(name).Int() & (1<<m.attr("begin").Len() - 1)
		mask := old&(1<<at-1) | old>>(at+dropped)<<(at+len(ends))
		if name == "begin_mask" || name == "end_mask" {
			mask |= (1<<len(ends) - 1) << at
		}
		return ir.Named(name, ir.Int64(mask))
	})
	return m.replaceBy("tf.StridedSlice", operands, attrs...)
}

func spellOutEllipsis(m match) bool {
	ellipsis, given := m.mask("ellipsis"), m.attr("begin").Len()
	at := bits.TrailingZeros64(uint64(ellipsis))
	covered := m.typeOf("x").Rank() - given + 1 + bits.OnesCount64(uint64(m.mask("new_axis")&^ellipsis))
	if at >= given || covered < 0 {
		return m.Decline("it has no ellipsis")
	}
	return m.widenSlice(at, 1, make([]int64, covered))
}

func reshapeForNewAxes(m match) bool {
	axes, shape := m.mask("new_axis"), slices.Clone(m.typeOf("x").Shape())
	if axes == 0 || m.mask("ellipsis") != 0 {
		return m.Decline("it has no new axis, or an ellipsis too")
	}
	for axis := range bits.Len64(uint64(axes)) {
		if axes>>axis&1 == 1 {
			shape = slices.Insert(shape, min(axis, len(shape)), 1)
		}
	}
	if rules.DynamicDims(shape) > 1 {
		return m.Decline("several dimensions are unknown")
	}
	masks := []int64{m.mask("begin") | axes, m.mask("end") | axes, 0, 0, m.mask("shrink_axis") &^ axes}
	var attrs []ir.NamedAttr
	for i, name := range maskNames {
		attrs = append(attrs, ir.Named(name, ir.Int64(masks[i])))
	}
	return m.replaceBy("tf.StridedSlice", withOperand(m.Root, 0, m.reshaped("tf.Reshape", m.v("x"), shape...)),
		attrs...)
}

func indexEveryDimension(m match) bool {
	given, shape := m.attr("begin").Len(), m.typeOf("x").Shape()
	if given >= len(shape) || m.mask("ellipsis")|m.mask("new_axis") != 0 {
		return m.Decline("no dimension lacks an index")
	}
	return m.widenSlice(given, 0, ir.Map(shape[given:], func(size int64) int64 { return max(size, 0) }))
}

func transformInTwoDimensions(m match) bool {
	if m.typeOf("x").Rank() < 1 || m.resultType().Rank() < 1 || m.typeOf("length").Rank() != 1 {
		return m.Decline("a rank is unknown")
	}
	withRow := func(t *ir.Type) *ir.Type {
		return t.WithShape(slices.Insert(slices.Clone(t.Shape()), t.Rank()-1, 1)...)
	}
	image := m.build("tf.ExpandDims", withRow(m.typeOf("x")), ir.Values(m.v("x"), m.scalar(-2)))
	lengths := m.build("tf.ConcatV2", m.typeOf("length").WithShape(2),
		ir.Values(m.vector(1), m.v("length"), m.scalar(0)))
	return m.replaceBy("tf.Squeeze",
		ir.Values(m.build("tf.RFFT2D", withRow(m.resultType()), ir.Values(image, lengths))), ir.Named("squeeze_dims",
			ir.IntArray(-2)))
}
