package tensor

import "github.com/passlens/passlens/core/ir"

// Tiles cuts t into a grid with so many tiles along each dimension, and returns them in row-major order. Tiles at the
// far edges are padded with zeros.
func Tiles(t *Tensor, grid []int64) (tiles []*Tensor, err error) {
	defer Recover(&err)
	var m Math
	size := TileShape(NeedRank(t, int64(len(grid))).Shape, grid)
	origin := make([]int64, len(grid))
	for i := range ir.Product(grid) {
		tile := m.Zeros(t.Elem, size...)
		part := tileOf(t, grid, size, i)
		whole(tile).box(origin, part.shape).assign(part)
		tiles = append(tiles, tile)
	}
	return tiles, nil
}

// Untile undoes Tiles for a tensor of this shape.
func Untile(tiles []*Tensor, grid, shape []int64) (_ *Tensor, err error) {
	defer Recover(&err)
	var m Math
	t := m.Zeros(tiles[0].Elem, shape...)
	size := TileShape(NeedRank(t, int64(len(grid))).Shape, grid)
	origin := make([]int64, len(grid))
	for i := range ir.Product(grid) {
		part := tileOf(t, grid, size, i)
		part.assign(whole(tiles[i]).box(origin, part.shape))
	}
	return t, nil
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
	for axis, place := range Unravel(index, grid) {
		first := min(place*size[axis], t.Shape[axis])
		v = v.along(int64(axis), first, min(size[axis], t.Shape[axis]-first), 1)
	}
	return v
}
