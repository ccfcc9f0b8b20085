package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/tensor"
)

func xlaShardingText(attrs ir.Attrs) string {
	return cmp.Or(attrs.Get("mhlo.sharding"), attrs.Get("sharding")).Str()
}

// xlaShardingOf returns the sharding among the attributes of an op, an argument or a result, or nil.
func xlaShardingOf(attrs ir.Attrs) *shardings.Sharding {
	text := xlaShardingText(attrs)
	if text == "" {
		return nil
	}
	s, _ := shardings.Parse(text, nil) // One that cannot be read says nothing.
	return s
}

// tiling says which part of a tensor each partition has.
type tiling struct {
	*shardings.Sharding
	// grid counts the parts along each dimension. It may leave out the sharding's minor axes.
	grid []int64
}

// tilingOf takes nil for a tensor that is not cut.
func tilingOf(s *shardings.Sharding, rank int) (tiling, error) {
	s = cmp.Or(s, &shardings.Sharding{})
	if !s.HasTiles() || len(s.Dims) > rank {
		return tiling{}, fmt.Errorf("has a sharding that does not say how a tensor of rank %d is cut", rank)
	}
	return tiling{s, s.Grid(rank)}, nil
}

// tilingBetween is that of the major axes of a sharding which cut a whole shape down to a local one.
func tilingBetween(s *shardings.Sharding, whole, local []int64) (tiling, error) {
	t, err := tilingOf(s, len(whole))
	if err != nil {
		return t, err
	}
	for axis, size := range whole {
		if size == 0 {
			continue
		}
		divides := len(local) == len(whole) && local[axis] > 0 && size%local[axis] == 0
		if !divides || t.grid[axis]%(size/local[axis]) != 0 {
			return t, fmt.Errorf("cannot cut a shape of %v into %v with a sharding into %v tiles", whole, local, t.grid)
		}
		t.grid[axis] = size / local[axis]
	}
	return t, nil
}

// placeOf returns where a partition's part lies in the grid, or nil if it has none.
func (t tiling) placeOf(partition int64) []int64 {
	tile, fine := t.TileOf(partition), t.Grid(len(t.grid))
	if tile < 0 {
		return nil
	}
	place := tensor.Unravel(tile, fine)
	for axis := range place {
		place[axis] /= fine[axis] / t.grid[axis]
	}
	return append([]int64{}, place...)
}

// termOf numbers the partitions whose parts are yet to be added up.
func (t tiling) termOf(partition int64) int64 {
	switch {
	case t.Kind == shardings.Unreduced:
		return partition
	case t.Mesh == nil || t.Unreduced == nil:
		return 0
	}
	return t.Mesh.Index(t.Mesh.Position(partition), t.Unreduced)
}

// wholeShape returns the shape that parts of one shape make.
func (t tiling) wholeShape(local []int64) []int64 {
	whole := slices.Clone(local)
	for axis := range whole {
		whole[axis] *= t.grid[axis]
	}
	return whole
}

// part cuts out that of a partition. The tiles must divide the tensor.
func (t tiling) part(whole *tensor.Tensor, partition int64) *tensor.Tensor {
	size, place := tensor.TileShape(whole.Shape, t.grid), t.placeOf(partition)
	switch {
	case place == nil || t.termOf(partition) > 0:
		return tensor.Zeros(whole.Elem, size...)
	case ir.Product(t.grid) == 1:
		return whole
	}
	for axis := range place {
		place[axis] *= size[axis]
	}
	return new(tensor.Math).Slice(whole, place, size)
}

// joined puts the parts of some partitions together. Of several copies it takes the first.
func (t tiling) joined(parts []*tensor.Tensor, partitions, shape []int64) (*tensor.Tensor, error) {
	if t.Reduction != "" && t.Reduction != "sum" {
		return nil, tensor.Unsupported("has no kernel for parts that are joined by " + t.Reduction)
	}
	terms, strides := make([][]*tensor.Tensor, ir.Product(t.grid)), ir.RowMajor(t.grid)
	var seen ir.Set[[2]int64]
	for i, partition := range partitions {
		place, tile := t.placeOf(partition), int64(0)
		for axis := range place {
			tile += place[axis] * strides[axis]
		}
		if place != nil && seen.Add([2]int64{tile, t.termOf(partition)}) {
			terms[tile] = append(terms[tile], parts[i])
		}
	}
	tiles := make([]*tensor.Tensor, len(terms))
	for i, own := range terms {
		if own == nil {
			return nil, fmt.Errorf("has a sharding into %v tiles, of which no core holds tile %d", t.grid, i)
		}
		tiles[i] = own[0]
		if len(own) > 1 {
			tiles[i] = combine("Add", own)
		}
	}
	if len(tiles) == 1 {
		return tiles[0], nil
	}
	return tensor.Untile(tiles, t.grid, shape)
}
