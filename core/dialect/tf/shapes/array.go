package shapes

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

func init() {
	define("Const", func(q query) *ir.Type { return q.Attr("value").Type() })
	define("Fill Empty StridedSliceGrad", spelledBy(0))
	define("BroadcastTo", spelledBy(1))
	define("Reshape", reshape)
	define("Squeeze", squeeze)
	define("Transpose ConjugateTranspose", transpose)
	define("Slice", slice)
	define("StridedSlice", stridedSlice)
	define("Tile", tile)
	define("Pad PadV2 MirrorPad MirrorPadGrad", pad)
	define("Bitcast", bitcast)
	define("XlaDynamicSlice", spelledBy(2))
	define("EnsureShape", func(q query) *ir.Type { return meetAll(q.in(0), q.Attr("shape").Type()) })
	define(`Placeholder PlaceholderWithDefault InfeedDequeue OutfeedDequeue XlaRecvFromHost XlaRecv FakeParam
		VariableV2`, func(q query) *ir.Type {
		return q.Attr("shape").Type()
	})
	defineMany("Shape ShapeN", func(q query) []*ir.Type {
		return ir.Map(q.inputs(), func(t *ir.Type) *ir.Type { return sized(int64(t.Rank())) })
	})
	define("BroadcastArgs", func(q query) *ir.Type {
		if a, b := q.in(0).Dim(0), q.in(1).Dim(0); min(a, b) >= 0 {
			return sized(max(a, b))
		}
		return sized(dynamic)
	})
	defineMany("BroadcastGradientArgs", func(q query) []*ir.Type { return q.forAll(sized(dynamic)) })
	defineMany("ConcatOffset", func(q query) []*ir.Type { return ir.TypesOf(q.operands[min(1, q.NumOperands()):]) })
	define("InvertPermutation", func(q query) *ir.Type { return of(dimsOf(q.in(0), 1)) })
	define("ExpandDims", func(q query) *ir.Type {
		if axis, known := q.int(1); known {
			return insertDim(q.in(0), axis, 1)
		}
		return nil
	})
	define("Pack", func(q query) *ir.Type { return insertDim(merged(q), q.Attr("axis").Int(), int64(q.NumOperands())) })
	defineMany("Unpack", func(q query) []*ir.Type { return q.forAll(removeDim(q.in(0), q.Attr("axis").Int())) })
	define("ConcatV2", func(q query) *ir.Type { return concat(q, q.NumOperands()-1) })
	define("Concat", func(q query) *ir.Type { return concat(q, 0) })
	defineMany("Split", func(q query) []*ir.Type {
		if axis, known := q.int(0); known {
			return q.forAll(withDim(q.in(1), axis, over(q.in(1).Dim(int(axis)), int64(q.NumResults()))))
		}
		return q.forAll(ofRank(q.in(1).Rank()))
	})
	defineMany("SplitV", splitBySizes)
}

func reshape(q query) *ir.Type {
	target := q.asShape(1)
	open := slices.Index(target.Shape(), dynamic)
	if open < 0 || !q.in(0).HasRank() {
		return target
	}
	rest := removeDim(target, int64(open)).NumElements()
	if rest == 0 {
		return target
	}
	return withDim(target, int64(open), over(q.in(0).NumElements(), rest))
}

func squeeze(q query) *ir.Type {
	t, axes := q.in(0), q.Attr("squeeze_dims").Ints()
	if !t.HasRank() || len(axes) == 0 && !t.IsStatic() {
		return nil
	}
	var dims []int64
	for axis, size := range t.Shape() {
		if len(axes) == 0 && size != 1 || len(axes) > 0 && !names(axes, axis, t.Rank()) {
			dims = append(dims, size)
		}
	}
	return of(dims)
}

// names reports whether an axis is among some, counted from either end.
func names(axes []int64, axis, rank int) bool {
	return slices.Contains(axes, int64(axis)) || slices.Contains(axes, int64(axis-rank))
}

func transpose(q query) *ir.Type {
	if order, known := q.ints(1); known {
		return of(ir.Map(order, func(axis int64) int64 { return q.in(0).Dim(int(axis)) }))
	}
	return ofRank(max(q.in(0).Rank(), int(q.in(1).NumElements())))
}

func slice(q query) *ir.Type {
	sizes, known := q.ints(2)
	if !known {
		return meetAll(q.asShape(2), ofRank(q.in(0).Rank()))
	}
	corner, _ := q.ints(1)
	for axis, size := range sizes {
		if whole := q.in(0).Dim(axis); size == -1 && axis < len(corner) && whole != dynamic {
			sizes[axis] = whole - corner[axis]
		}
	}
	return of(sizes)
}

func stridedSlice(q query) *ir.Type {
	strides, known := q.ints(3)
	if !known || !q.in(0).HasRank() {
		return nil
	}
	dims := q.in(0).Shape()
	begin, knownBegin := q.ints(1)
	end, knownEnd := q.ints(2)
	if knownBegin && knownEnd {
		s, err := kernel.ResolveSlicing(dims, begin, end, strides, q.Attrs())
		if err != nil {
			return nil
		}
		return of(s.Shape)
	}
	// Without the bounds, only a dimension that the masks take whole is known: it is the same for any two guesses.
	guess := func(end int64) []int64 {
		begins := ir.Map(strides, func(step int64) int64 { return min(0, max(step, -1)) })
		ends := ir.Map(strides, func(step int64) int64 { return end*max(-1, min(step, 1)) + min(0, max(step, -1)) })
		open := q.Attr("begin_mask").Int() & q.Attr("end_mask").Int()
		s, _ := kernel.ResolveSlicing(dims, begins, ends, strides, q.Attrs().With("begin_mask", ir.Int64(open)).With("end_mask", ir.Int64(open)))
		return s.Shape
	}
	none, all := guess(0), guess(1<<40)
	for axis := range none {
		if none[axis] != all[axis] {
			none[axis] = dynamic
		}
	}
	return of(none)
}

func tile(q query) *ir.Type {
	multiples := q.asShape(1)
	if !multiples.HasRank() {
		return ofRank(q.in(0).Rank())
	}
	dims := dimsOf(q.in(0), multiples.Rank())
	for axis := range dims {
		dims[axis] = times(dims[axis], multiples.Dim(axis))
	}
	return of(dims)
}

func pad(q query) *ir.Type {
	paddings, known := q.ints(1)
	if !known {
		return ofRank(max(q.in(0).Rank(), int(q.in(1).Dim(0))))
	}
	dims := dimsOf(q.in(0), len(paddings)/2)
	for axis := range dims {
		if margin := paddings[2*axis] + paddings[2*axis+1]; q.Is("tf.MirrorPadGrad") {
			dims[axis] -= margin
		} else {
			dims[axis] = plus(dims[axis], margin)
		}
	}
	return of(dims)
}

func bitcast(q query) *ir.Type {
	from, to := int64(q.in(0).Elem().ByteWidth()), int64(q.Result(0).Type().Elem().ByteWidth())
	switch {
	case from == 0 || to == 0:
		return nil
	case from > to:
		return insertDim(q.in(0), -1, from/to)
	case from < to:
		return removeDim(q.in(0), -1)
	}
	return q.in(0)
}

func concat(q query, axisOperand int) *ir.Type {
	if q.NumOperands() < 2 {
		return nil
	}
	parts, rank := slices.Delete(q.inputs(), axisOperand, axisOperand+1), -1
	for _, part := range parts {
		rank = max(rank, part.Rank())
	}
	axis, known := q.int(axisOperand)
	if !known {
		return ofRank(rank)
	}
	var size int64
	var all *ir.Type
	for _, part := range parts {
		all, size = meetAll(all, withDim(part, axis, dynamic)), plus(size, part.Dim(int(axis)))
	}
	return withDim(all, axis, size)
}

func splitBySizes(q query) []*ir.Type {
	axis, known := q.int(2)
	if !known {
		return q.forAll(ofRank(q.in(0).Rank()))
	}
	sizes, known := q.ints(1)
	if !known {
		return q.forAll(withDim(q.in(0), axis, dynamic))
	}
	if open, rest := slices.Index(sizes, -1), q.in(0).Dim(int(axis)); open >= 0 && rest != dynamic {
		for _, size := range sizes {
			rest -= max(size, 0)
		}
		sizes[open] = rest
	}
	return ir.Map(sizes, func(size int64) *ir.Type { return withDim(q.in(0), axis, size) })
}
