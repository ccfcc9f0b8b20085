package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// indexing is how a gather or a scatter finds its blocks in an operand.
type indexing struct {
	// spanned are the axes of the operand that a block keeps, and indexed those that a vector of indexes addresses.
	spanned, indexed []int64
	// The axes batched of the operand go with the axes batching of the grid.
	batched, batching []int64
	// grid is the shape of the indexes without their vectors, which vectors has one after the other.
	grid, vectors []int64
	// order has the axes of the blocks together, as the gather's result or the scatter's updates: the grid's, and then
	// those of one block.
	order []int64
}

// indexingNames are the attributes from which an indexing is read.
type indexingNames struct{ block, collapsed, batched, batching, indexed string }

var (
	gatherNames = indexingNames{
		"offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map",
	}
	scatterNames = indexingNames{
		"update_window_dims", "inserted_window_dims", "input_batching_dims", "scatter_indices_batching_dims",
		"scatter_dims_to_operand_dims",
	}
)

func (c *call) indexing(names indexingNames, x, indexes *tensor.Tensor) indexing {
	vectorAxis := c.number("index_vector_dim")
	if vectorAxis == indexes.Rank() {
		indexes = indexes.Expand(vectorAxis)
	}
	needAxes("index_vector_dim", []int64{vectorAxis}, indexes.Rank())
	gridAxes := otherAxes(indexes.Rank(), []int64{vectorAxis})
	n := indexing{grid: along(indexes.Shape, gridAxes), batched: c.axes(names.batched, x.Rank())}
	n.vectors = indexesIn(c.Transpose(indexes, append(gridAxes, vectorAxis)...))
	n.indexed = needLength(names.indexed, c.axes(names.indexed, x.Rank()), indexes.Shape[vectorAxis])
	n.spanned = otherAxes(x.Rank(), c.axes(names.collapsed, x.Rank()), n.batched)
	needAxes(names.indexed+" and "+names.batched, slices.Concat(n.indexed, n.batched), x.Rank())
	batching := needLength(names.batching, c.axes(names.batching, indexes.Rank()), int64(len(n.batched)))
	for i, axis := range batching {
		if axis == vectorAxis || indexes.Shape[axis] != x.Shape[n.batched[i]] {
			tensor.Failf("has batching dimensions that do not match in %s and %s", x.Type(), indexes.Type())
		}
		n.batching = append(n.batching, int64(slices.Index(gridAxes, axis)))
	}
	rank := int64(len(n.grid) + len(n.spanned))
	block := needLength(names.block, c.axes(names.block, rank), int64(len(n.spanned)))
	n.order = append(otherAxes(rank, block), block...)
	return n
}

// batchStarts returns, for each place of the grid, the offset that its batching axes give it in a tensor.
func (c *call) batchStarts(n indexing, strides []int64) []int64 {
	steps := make([]int64, len(n.grid))
	for i, axis := range n.batching {
		steps[axis] = strides[n.batched[i]]
	}
	return c.Offsets(n.grid, steps)
}

func staticGather(c *call) *tensor.Tensor { return c.gather(c.list("slice_sizes")) }

func dynamicGather(c *call) *tensor.Tensor { return c.gather(c.sizes(2)) }

// gather moves each block until it lies inside the operand.
func (c *call) gather(sizes []int64) *tensor.Tensor {
	x := c.operand(0)
	n := c.indexing(gatherNames, x, c.operand(1))
	for axis, size := range needLength("slice_sizes", sizes, x.Rank()) {
		if size < 0 || size > x.Shape[axis] || size > 1 && !slices.Contains(n.spanned, int64(axis)) {
			tensor.Failf("cannot take slices of sizes %v from %s", sizes, x.Type())
		}
	}
	block := along(sizes, n.spanned)
	shape := slices.Concat(n.grid, block)
	if x.Len() == 0 {
		return c.Transpose(c.Zeros(x.Elem, shape...), tensor.Inverse(n.order)...)
	}
	strides := ir.RowMajor(x.Shape)
	starts := c.batchStarts(n, strides)
	for i := range starts {
		for k, axis := range n.indexed {
			index := n.vectors[i*len(n.indexed)+k]
			starts[i] += max(0, min(index, x.Shape[axis]-max(1, sizes[axis]))) * strides[axis]
		}
	}
	blocks := c.Take(x, starts, c.Offsets(block, along(strides, n.spanned)))
	return c.Transpose(blocks.WithShape(shape...), tensor.Inverse(n.order)...)
}

func scatter(c *call) []*tensor.Tensor {
	count := len(c.operands) / 2
	if count == 0 || len(c.operands) != 2*count+1 {
		tensor.Failf("needs inputs, indexes, and an update for each input")
	}
	f := c.scalar(0, 2*count, count)
	results := ir.Map(c.promoted(c.operands[:count], f.results), (*tensor.Tensor).Clone)
	x := results[0]
	n := c.indexing(scatterNames, x, c.operands[count])
	updates := c.promoted(c.operands[count+1:], f.parameters[count:])
	for i, update := range updates {
		tensor.NeedElem(results[i], f.parameters[i])
		updates[i] = c.Transpose(tensor.NeedRank(update, int64(len(n.order))), n.order...)
	}
	block := updates[0].Shape[len(n.grid):]
	tensor.NeedShape(updates[0], slices.Concat(n.grid, block)...)
	c.eachTarget(n, x, block, func(target, update int64) {
		for i, result := range results {
			f.arguments[i], f.arguments[count+i] = result.Word(target), updates[i].Word(update)
		}
		f.run()
		for i, result := range results {
			result.SetWord(target, f.out[i])
		}
		c.Tick(update)
	})
	return results
}

// eachTarget visits the elements of the updates that fall inside x, with their places there. Of a block that sticks
// out, StableHLO writes the rest, and XLA nothing.
func (c *call) eachTarget(n indexing, x *tensor.Tensor, block []int64, visit func(target, update int64)) {
	sizes := slices.Repeat([]int64{1}, len(x.Shape))
	for i, axis := range n.spanned {
		if block[i] > x.Shape[axis] {
			tensor.Failf("cannot write blocks of shape %v into %s", block, x.Type())
		}
		sizes[axis] = block[i]
	}
	if x.Len() == 0 {
		return
	}
	strides := ir.RowMajor(x.Shape)
	offsets := c.Offsets(sizes, strides)
	inBlock := ir.RowMajor(sizes)
	for i, start := range c.batchStarts(n, strides) {
		vector := n.vectors[i*len(n.indexed):][:len(n.indexed)]
		isWhole, touches := true, true
		for k, axis := range n.indexed {
			start += vector[k] * strides[axis]
			isWhole = isWhole && vector[k] >= 0 && vector[k] <= x.Shape[axis]-sizes[axis]
			touches = touches && vector[k] > -sizes[axis] && vector[k] < x.Shape[axis]
		}
		if !isWhole && (!touches || c.followsXLA()) {
			continue
		}
		for j, offset := range offsets {
			isInside := true
			for k := 0; !isWhole && k < len(vector); k++ {
				axis := n.indexed[k]
				index := vector[k] + int64(j)/inBlock[axis]%sizes[axis]
				isInside = isInside && index >= 0 && index < x.Shape[axis]
			}
			if isInside {
				visit(start+offset, int64(i*len(offsets)+j))
			}
		}
	}
}

func torchIndexSelect(c *call) *tensor.Tensor {
	x, indexes := c.operand(0), c.operand(1)
	axis, batched := c.axis("dim", x.Rank()), c.number("batch_dims")
	if batched < 0 {
		batched += indexes.Rank()
	}
	within := ir.Map(indexesIn(indexes), func(index int64) int64 { return max(0, min(index, x.Shape[axis]-1)) })
	return c.Gather(x, tensor.Of(ir.I64, indexes.Shape, within...), axis, batched)
}
