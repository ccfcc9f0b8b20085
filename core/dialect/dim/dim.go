// Package dim computes with shapes that are only partly known. A shape is a tensor type, of which the elements do not
// count, and nil is one of which nothing is known.
package dim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// maxRank keeps a rule from making a shape of absurd length out of the size of a vector.
const maxRank = 254

// Join returns the shape that has these runs of dimensions. Any negative size counts as dynamic.
func Join(parts ...[]int64) *ir.Type {
	sizes := slices.Concat(parts...)
	for axis, size := range sizes {
		sizes[axis] = max(size, ir.Dynamic)
	}
	return ir.Tensor(ir.F32, sizes...)
}

// Of returns the shape of some dimensions.
func Of(sizes ...int64) *ir.Type { return Join(sizes) }

// OfRank returns the shape of which only the rank is known.
func OfRank(rank int) *ir.Type {
	if rank < 0 || rank > maxRank {
		return nil
	}
	return Join(List(nil, rank))
}

// List returns a copy of the dimensions of a shape that must have this rank.
func List(t *ir.Type, rank int) []int64 {
	if t.Rank() != rank {
		return slices.Repeat([]int64{ir.Dynamic}, rank)
	}
	return slices.Clone(t.Shape())
}

// Axis resolves an axis, which counts from the end if it is negative. It is false if there is no such axis.
func Axis(axis int64, rank int) (int, bool) {
	if axis < 0 {
		axis += int64(rank)
	}
	return int(axis), axis >= 0 && axis < int64(rank)
}

// Among reports whether an axis is one of some, counted from either end.
func Among(axes []int64, axis, rank int) bool {
	return slices.Contains(axes, int64(axis)) || slices.Contains(axes, int64(axis-rank))
}

// With changes one dimension.
func With(t *ir.Type, axis, size int64) *ir.Type {
	at, ok := Axis(axis, t.Rank())
	if !ok {
		return nil
	}
	return Join(t.Shape()[:at], []int64{size}, t.Shape()[at+1:])
}

// Insert adds a dimension.
func Insert(t *ir.Type, axis, size int64) *ir.Type {
	at, ok := Axis(axis, t.Rank()+1)
	if !ok {
		return nil
	}
	return Join(t.Shape()[:at], []int64{size}, t.Shape()[at:])
}

// Remove drops a dimension.
func Remove(t *ir.Type, axis int64) *ir.Type {
	at, ok := Axis(axis, t.Rank())
	if !ok {
		return nil
	}
	return Join(t.Shape()[:at], t.Shape()[at+1:])
}

// Pick returns some dimensions of a shape.
func Pick(t *ir.Type, axes []int64) []int64 {
	return ir.Map(axes, func(axis int64) int64 { return t.Dim(int(axis)) })
}

// Broadcast returns the shape to which all of some broadcast.
func Broadcast(types ...*ir.Type) *ir.Type {
	var all []int64
	for _, t := range types {
		joined, ok := ir.BroadcastShapes(all, t.Shape())
		if !ok || !t.HasRank() {
			return nil
		}
		all = joined
	}
	return Join(all)
}

// Reshape returns a target whose first open dimension takes the elements of a shape that the others leave.
func Reshape(t, target *ir.Type) *ir.Type {
	open := int64(slices.Index(target.Shape(), ir.Dynamic))
	if open < 0 || !t.HasRank() {
		return target
	}
	rest := Remove(target, open).NumElements()
	if rest == 0 {
		return target
	}
	return With(target, open, Over(t.NumElements(), rest))
}

// Plus adds two sizes.
func Plus(a, b int64) int64 {
	if a < 0 || b < 0 {
		return ir.Dynamic
	}
	return a + b
}

// Times multiplies two sizes.
func Times(a, b int64) int64 {
	if (a < 0 || b < 0) && a != 0 && b != 0 {
		return ir.Dynamic
	}
	return a * b
}

// Over divides a size by another.
func Over(a, b int64) int64 {
	if a < 0 || b <= 0 {
		return ir.Dynamic
	}
	return a / b
}

// Differ reports whether two sizes are known, and not the same.
func Differ(a, b int64) bool { return a >= 0 && b >= 0 && a != b }

// Clash reports whether two shapes are known not to be the same.
func Clash(a, b *ir.Type) bool { return a.HasRank() && b.HasRank() && !ir.CompatibleShapes(a, b) }

// Text prints a shape that has a rank as [2, ?, 3].
func Text(t *ir.Type) string {
	sizes := ir.Map(t.Shape(), func(size int64) string {
		if size == ir.Dynamic {
			return "?"
		}
		return strconv.FormatInt(size, 10)
	})
	return "[" + strings.Join(sizes, ", ") + "]"
}
