package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// raggedDot is a product in which one axis of the left operand is cut into groups. If that axis is free, each group has
// its own right operand. If it is contracted, each has its own result. In the batch, the groups change nothing.
func raggedDot(c *call) *tensor.Tensor {
	x, y := c.factors()
	left, right := c.factor("lhs", x.Rank()), c.factor("rhs", y.Rank())
	ragged := needLength("lhs_ragged_dimensions", c.axes("lhs_ragged_dimensions", x.Rank()), 1)[0]
	isFree := slices.Contains(left.free, ragged)
	groupAxes := needLength("rhs_group_dimensions", c.list("rhs_group_dimensions"), int64(truth(isFree)))
	if slices.Contains(left.batching, ragged) {
		return c.contract(x, y, left, right)
	}
	needPaired(x, y, left, right)
	rows := c.grouped(x, left.batching, left.free, left.contracting)
	columns := c.grouped(y, groupAxes, right.batching, right.contracting, right.free)
	batch, m, k, n := rows.Dim(0), rows.Dim(1), rows.Dim(2), columns.Dim(3)
	shape := slices.Concat(along(x.Shape, left.batching), along(x.Shape, left.free), along(y.Shape, right.free))
	products, groups := c.products(), c.operand(2).Dim(-1)
	matrix := func(t *tensor.Tensor, corner, size []int64) *tensor.Tensor {
		return c.Slice(t, corner, size).WithShape(size[len(size)-2:]...)
	}
	if isFree {
		result := c.Zeros(x.Elem, shape...)
		c.eachGroup(x.Shape, left.batching, left.free, ragged, func(group, b, first, count int64) {
			own := matrix(rows, []int64{b, first, 0}, []int64{1, count, k})
			weights := matrix(columns, []int64{group, b, 0, 0}, []int64{1, 1, k, n})
			result.CopySpan((b*m+first)*n, products.MatMul(own, weights, false, false), 0, count*n)
		})
		return c.converted(result, c.elem(0))
	}
	result := c.Zeros(x.Elem, tensor.InsertDim(shape, 0, groups)...)
	c.eachGroup(x.Shape, left.batching, left.contracting, ragged, func(group, b, first, count int64) {
		own := matrix(rows, []int64{b, 0, first}, []int64{1, m, count})
		weights := matrix(columns, []int64{0, b, first, 0}, []int64{1, 1, count, n})
		sums := result.Span((group*batch+b)*m*n, m*n)
		product := products.MatMul(own, weights, false, false).WithShape(m * n)
		sums.CopySpan(0, c.Combine(tensor.Add, sums, product), 0, m*n)
	})
	return c.converted(result, c.elem(0))
}

// eachGroup visits the runs that the groups make of some axes, which are seen as one and have the ragged one among
// them. The sizes of the groups may differ along the batch and the axes before the ragged one.
func (c *call) eachGroup(shape, batching, axes []int64, ragged int64, visit func(group, batch, first, count int64)) {
	at := slices.Index(axes, ragged)
	outer, inner := along(shape, axes[:at]), ir.Product(along(shape, axes[at+1:]))
	groups, length := c.operand(2).Dim(-1), shape[ragged]
	sizes := indexesIn(c.Broadcast(c.operand(2), slices.Concat(along(shape, batching), outer, []int64{groups})))
	var start int64
	for i, size := range sizes {
		row, group := int64(i)/groups, int64(i)%groups
		if group == 0 {
			start = 0
		}
		size = max(0, min(size, length-start))
		if size > 0 {
			visit(group, row/ir.Product(outer), (row%ir.Product(outer)*length+start)*inner, size*inner)
		}
		start += size
	}
}
