package kernel

import (
	"math"

	"github.com/passlens/passlens/core/ir"
)

// joining is the call on whose behalf tensors of several devices are combined. Those tensors were within the budget already.
func joining(combine func(c *Call) []*Tensor) ([]*Tensor, error) {
	return (&Call{Name: "join", MaxElements: math.MaxInt64}).run(combine)
}

// Combine folds tensors of one shape, element by element, with Add, Mul, Min, Max or Mean.
func Combine(how string, parts []*Tensor) (*Tensor, error) {
	results, err := joining(func(c *Call) []*Tensor {
		all := c.stack(parts, 0)
		r, known := map[string]reduction{"Add": summation, "Mul": multiplication, "Min": least, "Max": greatest}[how]
		switch {
		case how == "Mean":
			return []*Tensor{c.mean(all, 0)}
		case !known:
			unsupported("has no kernel for the reduction %q", how)
		}
		return []*Tensor{c.reduce(r, all, 0)}
	})
	if err != nil {
		return nil, err
	}
	return results[0].reshaped(parts[0].Shape...), nil
}

// Tiles cuts t into a grid with so many tiles along each dimension, and returns them in row-major order. Tiles at the
// far edges are padded with zeros.
func Tiles(t *Tensor, grid []int64) ([]*Tensor, error) {
	return joining(func(c *Call) (tiles []*Tensor) {
		size := TileShape(needRank(t, int64(len(grid))).Shape, grid)
		for i := range ir.Product(grid) {
			tile := c.zeros(t.Elem, size...)
			part := tileOf(t, grid, size, i)
			whole(tile).box(make([]int64, len(grid)), part.shape).assign(part)
			tiles = append(tiles, tile)
		}
		return tiles
	})
}

// Untile undoes Tiles for a tensor of this shape.
func Untile(tiles []*Tensor, grid, shape []int64) (*Tensor, error) {
	results, err := joining(func(c *Call) []*Tensor {
		t := c.zeros(tiles[0].Elem, shape...)
		size := TileShape(needRank(t, int64(len(grid))).Shape, grid)
		for i := range ir.Product(grid) {
			part := tileOf(t, grid, size, i)
			part.assign(whole(tiles[i]).box(make([]int64, len(grid)), part.shape))
		}
		return []*Tensor{t}
	})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// TileShape returns the shape of one tile of a grid.
func TileShape(shape, grid []int64) []int64 {
	size := make([]int64, len(shape))
	for axis := range size {
		size[axis] = (shape[axis] + grid[axis] - 1) / grid[axis]
	}
	return size
}

func tileOf(t *Tensor, grid, size []int64, index int64) view {
	v := whole(t)
	for axis, stride := range stridesOf(grid) {
		first := min(index/stride%grid[axis]*size[axis], t.Shape[axis])
		v = v.along(int64(axis), first, min(size[axis], t.Shape[axis]-first), 1)
	}
	return v
}
