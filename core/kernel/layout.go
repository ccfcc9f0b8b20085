package kernel

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(func(c *Call) *Tensor {
		return c.transpose(c.Inputs[0], needPermutation(c.ints(1), c.Inputs[0].rank())...)
	}, "Transpose", "ConjugateTranspose")
	define(func(c *Call) *Tensor {
		last := len(c.Inputs) - 1
		return c.concat(c.Inputs[:last], c.integer(last))
	}, "ConcatV2")
	define(func(c *Call) *Tensor { return c.concat(c.Inputs[1:], c.integer(0)) }, "Concat")
	define(func(c *Call) *Tensor { return c.stack(c.Inputs, c.Attrs.Get("axis").Int()) }, "Pack")
	defineMany(func(c *Call) []*Tensor { return c.unstack(c.Inputs[0], c.Attrs.Get("axis").Int()) }, "Unpack")
	defineMany(splitEvenly, "Split")
	defineMany(splitBySizes, "SplitV")
	define(slice, "Slice")
	define(tile, "Tile")
	define(pad, "Pad", "PadV2")
	define(mirrorPad, "MirrorPad")
	define(mirrorPadGrad, "MirrorPadGrad")
	define(reverse, "ReverseV2")
	define(reverseSequence, "ReverseSequence")
	define(roll, "Roll")
	define(func(c *Call) *Tensor {
		x := c.mainDiagonal(1)
		result := c.zeros(x.Elem, insertDim(x.Shape, x.rank(), x.Shape[x.rank()-1])...)
		if len(c.Inputs) > 4 {
			whole(result).assign(whole(c.Inputs[4]).stretched(result.Shape))
			if rows := max(c.integer(2), c.integer(3)); rows > x.Shape[x.rank()-1] {
				unsupported("has no kernel for a matrix that is not square")
			}
		}
		whole(result).diagonal().assign(whole(x))
		return result
	}, "MatrixDiag", "MatrixDiagV2", "MatrixDiagV3")
	define(func(c *Call) *Tensor { return c.copyOf(whole(c.mainDiagonal(1)).diagonal()) }, "MatrixDiagPartV3")
	define(func(c *Call) *Tensor {
		result := c.mainDiagonal(2).clone()
		whole(result).diagonal().assign(whole(c.Inputs[1]))
		return result
	}, "MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3")
	define(bandPart, "MatrixBandPart")
	define(func(c *Call) *Tensor {
		return c.copyOf(whole(c.Inputs[0]).box(clampCorner(c.ints(1), c.ints(2), c.Inputs[0].Shape), c.ints(2)))
	}, "XlaDynamicSlice")
	define(func(c *Call) *Tensor {
		result, update := c.Inputs[0].clone(), c.Inputs[1]
		whole(result).box(clampCorner(c.ints(2), update.Shape, result.Shape), update.Shape).assign(whole(update))
		return result
	}, "XlaDynamicUpdateSlice")
}

func (c *Call) concat(parts []*Tensor, axis int64) *Tensor {
	axis = axisIn(axis, parts[0].rank())
	var size, at int64
	for _, part := range parts {
		size += needRank(part, parts[0].rank()).Shape[axis]
	}
	result := c.zeros(parts[0].Elem, withDim(parts[0].Shape, axis, size)...)
	for _, part := range parts {
		whole(result).along(axis, at, part.Shape[axis], 1).assign(whole(part))
		at += part.Shape[axis]
	}
	return result
}

func (c *Call) stack(parts []*Tensor, axis int64) *Tensor {
	axis = axisIn(axis, parts[0].rank()+1)
	shape := insertDim(parts[0].Shape, axis, 1)
	return c.concat(ir.Map(parts, func(part *Tensor) *Tensor { return needShape(part, parts[0].Shape).reshaped(shape...) }), axis)
}

func (c *Call) split(x *Tensor, axis int64, sizes []int64) (parts []*Tensor) {
	var at int64
	for _, size := range sizes {
		parts = append(parts, c.copyOf(whole(x).along(axis, at, size, 1)))
		at += size
	}
	if at != x.Shape[axis] {
		fail("has a shape mismatch: dimension %d of %s cannot be split into %v", axis, x.Type(), sizes)
	}
	return parts
}

func (c *Call) unstack(x *Tensor, axis int64) []*Tensor {
	axis = axisIn(axis, x.rank())
	parts := c.split(x, axis, slices.Repeat([]int64{1}, int(x.Shape[axis])))
	return ir.Map(parts, func(part *Tensor) *Tensor { return part.reshaped(removeDim(x.Shape, axis)...) })
}

func splitEvenly(c *Call) []*Tensor {
	x := c.Inputs[1]
	axis := axisIn(c.integer(0), x.rank())
	return c.split(x, axis, slices.Repeat([]int64{x.Shape[axis] / int64(len(c.Results))}, len(c.Results)))
}

func splitBySizes(c *Call) []*Tensor {
	x, sizes := c.Inputs[0], c.ints(1)
	axis := axisIn(c.integer(2), x.rank())
	if open := slices.Index(sizes, -1); open >= 0 {
		rest := x.Shape[axis] - 1
		for _, size := range sizes {
			rest -= size
		}
		sizes[open] = rest
	}
	return c.split(x, axis, sizes)
}

func slice(c *Call) *Tensor {
	x, corner, size := c.Inputs[0], c.ints(1), c.ints(2)
	for axis := range size {
		if size[axis] == -1 {
			size[axis] = x.Shape[axis] - corner[axis]
		}
	}
	return c.copyOf(whole(x).box(corner, size))
}

// clampCorner moves a box until it lies inside shape.
func clampCorner(corner, size, shape []int64) []int64 {
	for axis := range corner {
		corner[axis] = max(0, min(corner[axis], shape[axis]-size[axis]))
	}
	return corner
}

// tile gives each axis a new one of size 1 in front of it, and broadcasts along those.
func tile(c *Call) *Tensor {
	x, multiples := c.Inputs[0], c.ints(1)
	var spaced, repeated, shape []int64
	for axis, size := range needRank(x, int64(len(multiples))).Shape {
		spaced, repeated, shape = append(spaced, 1, size), append(repeated, multiples[axis], size), append(shape, multiples[axis]*size)
	}
	return c.broadcast(x.reshaped(spaced...), repeated).reshaped(shape...)
}

func (c *Call) paddings() []int64 {
	return needShape(c.Inputs[1], []int64{c.Inputs[0].rank(), 2}).Ints
}

func pad(c *Call) *Tensor {
	x, paddings := c.Inputs[0], c.paddings()
	var corner, shape []int64
	for axis, size := range x.Shape {
		corner, shape = append(corner, paddings[2*axis]), append(shape, paddings[2*axis]+size+paddings[2*axis+1])
	}
	result := c.zeros(x.Elem, shape...)
	if len(c.Inputs) > 2 {
		whole(result).assign(whole(c.Inputs[2]).stretched(shape))
	}
	whole(result).box(corner, x.Shape).assign(whole(x))
	return result
}

func mirrorPad(c *Call) *Tensor {
	x, paddings, skip := c.Inputs[0], c.paddings(), truth(c.Attrs.Get("mode").Str() == "REFLECT")
	for axis := range x.rank() {
		before, after := paddings[2*axis], paddings[2*axis+1]
		x = c.concat([]*Tensor{
			c.copyOf(whole(x).along(axis, before-1+skip, before, -1)), x,
			c.copyOf(whole(x).along(axis, x.Shape[axis]-1-skip, after, -1)),
		}, axis)
	}
	return x
}

// mirrorPadGrad pads the indexes of the elements, to learn where each gradient belongs.
func mirrorPadGrad(c *Call) *Tensor {
	g, paddings := c.Inputs[0], c.paddings()
	shape := slices.Clone(g.Shape)
	for axis := range shape {
		shape[axis] -= paddings[2*axis] + paddings[2*axis+1]
	}
	places := c.zeros(ir.I64, shape...)
	for i := range places.Ints {
		places.Ints[i] = int64(i)
	}
	return c.segments(summation, g, c.as("MirrorPad", c.Attrs, places, c.Inputs[1])[0], places.Len()).reshaped(shape...)
}

func (v view) reversed(axis int64) view { return v.along(axis, v.shape[axis]-1, v.shape[axis], -1) }

func reverse(c *Call) *Tensor {
	v := whole(c.Inputs[0])
	for _, axis := range c.ints(1) {
		v = v.reversed(axisIn(axis, c.Inputs[0].rank()))
	}
	return c.copyOf(v)
}

func bandPart(c *Call) *Tensor {
	x, below, above := c.Inputs[0], c.integer(1), c.integer(2)
	result, rows, columns := c.like(x), x.Shape[x.rank()-2], x.Shape[x.rank()-1]
	for i := range x.Len() {
		if offset := i%columns - i/columns%rows; (below < 0 || -offset <= below) && (above < 0 || offset <= above) {
			result.copySpan(i, x, i, 1)
		}
	}
	return result
}

func reverseSequence(c *Call) *Tensor {
	x := c.Inputs[0]
	batch, sequence := axisIn(c.Attrs.Get("batch_dim").Int(), x.rank()), axisIn(c.Attrs.Get("seq_dim").Int(), x.rank())
	result := x.clone()
	for i, length := range needShape(c.Inputs[1], x.Shape[batch:batch+1]).Ints {
		from := whole(x).along(batch, int64(i), 1, 1).along(sequence, length-1, length, -1)
		whole(result).along(batch, int64(i), 1, 1).along(sequence, 0, length, 1).assign(from)
	}
	return result
}

func roll(c *Call) *Tensor {
	x, shifts := c.Inputs[0], c.ints(1)
	for i, axis := range c.ints(2) {
		axis = axisIn(axis, x.rank())
		shift := floorMod(shifts[i]%max(1, x.Shape[axis]), x.Shape[axis])
		parts := c.split(x, axis, []int64{x.Shape[axis] - shift, shift})
		x = c.concat([]*Tensor{parts[1], parts[0]}, axis)
	}
	return x
}

// mainDiagonal returns operand 0 of an op on diagonals, whose operand k, if it has one, must pick the main one.
func (c *Call) mainDiagonal(k int) *Tensor {
	if k < len(c.Inputs) && slices.ContainsFunc(c.ints(k), func(offset int64) bool { return offset != 0 }) {
		unsupported("has no kernel for other diagonals than the main one")
	}
	return c.Inputs[0]
}

func (v view) diagonal() view {
	last := int64(len(v.shape) - 1)
	shape := withDim(v.shape[:last], last-1, min(v.shape[last-1], v.shape[last]))
	return view{v.of, shape, withDim(v.strides[:last], last-1, v.strides[last-1]+v.strides[last]), v.start}
}
