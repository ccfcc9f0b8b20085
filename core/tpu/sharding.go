package tpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// sharding says which cores of a replica hold which part of a tensor.
type sharding struct {
	// grid is the number of tiles along each dimension, or nil if the tensor stays whole.
	grid []int64
	// cores lists the holders, tile by tile. Without it, every core holds the tensor.
	cores []int64
}

func (s sharding) holders(cores int) []int64 {
	all := s.cores
	for core := 0; s.cores == nil && core < cores; core++ {
		all = append(all, int64(core))
	}
	return all
}

func (s sharding) check(cores int) error {
	holders := s.holders(cores)
	if tiles := ir.Product(s.grid); slices.Min(holders) < 0 || slices.Max(holders) >= int64(cores) || tiles <= 0 || int64(len(holders))%tiles != 0 {
		return fmt.Errorf("has a sharding into %v tiles on cores %v, but a replica has %d cores", s.grid, holders, cores)
	}
	return nil
}

// gather takes the next tensor from each holder's list, and puts them together.
func (s sharding) gather(byCore [][]*tensor.Tensor, declared *ir.Type) (*tensor.Tensor, error) {
	if err := s.check(len(byCore)); err != nil {
		return nil, err
	}
	var tiles []*tensor.Tensor
	holders := s.holders(len(byCore))
	for i, core := range holders {
		if len(byCore[core]) == 0 {
			return nil, errors.New("has fewer operands than its program takes")
		}
		if int64(i)%(int64(len(holders))/ir.Product(s.grid)) == 0 {
			tiles = append(tiles, byCore[core][0])
		}
		byCore[core] = byCore[core][1:]
	}
	switch {
	case len(tiles) == 1:
		return tiles[0], nil
	case declared.IsStatic():
		return tensor.Untile(tiles, s.grid, declared.Shape())
	}
	return untileEvenly(tiles, s.grid)
}

// scatter appends each holder's part of a tensor to its list.
func (s sharding) scatter(byCore [][]*tensor.Tensor, t *tensor.Tensor) (err error) {
	if err := s.check(len(byCore)); err != nil {
		return err
	}
	tiles, holders := []*tensor.Tensor{t}, s.holders(len(byCore))
	if ir.Product(s.grid) > 1 {
		if tiles, err = tensor.Tiles(t, s.grid); err != nil {
			return err
		}
	}
	for i, core := range holders {
		byCore[core] = append(byCore[core], tiles[i*len(tiles)/len(holders)])
	}
	return nil
}

func partitionHandlers(h handlers) {
	h.add("tf.TPUPartitionedInput tf.TPUPartitionedInputV2", handler{run: joinPartitions})
	h.add("tf.TPUPartitionedOutput tf.TPUPartitionedOutputV2", handler{run: partition})
}

func joinPartitions(_ thread, c *call) ([]*tensor.Tensor, error) {
	parts := c.inputs("inputs")
	grid := partitionGrid(c.op, parts[0], len(parts))
	if ir.Product(grid) == 1 {
		return parts[:1], nil
	}
	joined, err := untileEvenly(parts, grid)
	return []*tensor.Tensor{joined}, err
}

func partition(_ thread, c *call) ([]*tensor.Tensor, error) {
	whole := c.input("inputs")
	byCore := make([][]*tensor.Tensor, c.op.NumResults())
	err := sharding{grid: partitionGrid(c.op, whole, len(byCore))}.scatter(byCore, whole)
	return slices.Concat(byCore...), err
}

// partitionGrid returns the grid of a partitioned input or output, which is nil if each core has the whole tensor.
func partitionGrid(op *ir.Op, t *tensor.Tensor, parts int) []int64 {
	if axis := op.Attr("partition_dim").IntOr(0); !op.HasAttr("partition_dims") && axis >= 0 {
		grid, _ := gridAlong(t, axis, int64(parts))
		return grid
	}
	return op.Attr("partition_dims").Ints()
}
