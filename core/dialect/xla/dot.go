package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// factor sorts the axes of one operand of a product.
type factor struct{ batching, contracting, free []int64 }

// factor reads the axes of "lhs" or "rhs". A plain dot contracts the last axis of one with the first of the other.
func (in *Instruction) factor(side string, rank int64) factor {
	f := factor{batching: in.list(side + "_batching_dimensions"), contracting: in.list(side + "_contracting_dimensions")}
	if in.Name == "dot" && side == "lhs" {
		f.contracting = []int64{rank - 1}
	} else if in.Name == "dot" {
		f.contracting = []int64{0}
	}
	grouped := in.list(side + "_group_dimensions")
	taken := needAxes("the dimension numbers of "+side, slices.Concat(f.batching, f.contracting, grouped), rank)
	f.free = otherAxes(rank, taken)
	return f
}

// products returns the mathematics for the instruction's products: with operands rounded to bf16 only if the device
// does so, and the instruction asks for no more.
func (c *call) products() *tensor.Math {
	isPrecise := func(precision *ir.Attr) bool { return precision.Str() == "HIGH" || precision.Str() == "HIGHEST" }
	asksMore := slices.ContainsFunc(c.Attrs.Get("precision_config").Elems(), isPrecise)
	if rounded := c.Attrs.Get("lhs_precision_type"); rounded != nil {
		asksMore = rounded.Type() != ir.BF16 || c.number("num_primitive_operations") > 1
	}
	m := *c.Math
	m.BF16 = m.BF16 && !asksMore && c.operand(0).Elem != ir.F64
	return &m
}

// factors returns the first two operands in one type, in which neither they nor the sums of the result lose anything.
func (c *call) factors() (x, y *tensor.Tensor) {
	x, y = c.operand(0), c.operand(1)
	elem := c.elem(0)
	switch {
	case elem == ir.I1:
		elem = ir.I64
	case x.Elem == elem && y.Elem == elem:
	case elem == ir.F32 && x.Elem.Width() <= 16 && y.Elem.Width() <= 16:
	case elem.IsFloat() || x.Elem.IsFloat() || y.Elem.IsFloat():
		elem = ir.F64
	}
	return c.converted(x, elem), c.converted(y, elem)
}

// grouped lays a tensor out with one dimension for each group of its axes.
func (c *call) grouped(x *tensor.Tensor, groups ...[]int64) *tensor.Tensor {
	shape := ir.Map(groups, func(axes []int64) int64 { return ir.Product(along(x.Shape, axes)) })
	return c.Transpose(x, slices.Concat(groups...)...).WithShape(shape...)
}

func needPaired(x, y *tensor.Tensor, left, right factor) {
	isPaired := func(a, b []int64) bool { return slices.Equal(along(x.Shape, a), along(y.Shape, b)) }
	if !isPaired(left.batching, right.batching) || !isPaired(left.contracting, right.contracting) {
		tensor.Failf("has a shape mismatch: it pairs dimensions of different sizes in %s and %s", x.Type(), y.Type())
	}
}

func (c *call) contract(x, y *tensor.Tensor, left, right factor) *tensor.Tensor {
	needPaired(x, y, left, right)
	shape := slices.Concat(along(x.Shape, left.batching), along(x.Shape, left.free), along(y.Shape, right.free))
	rows := c.grouped(x, left.batching, left.free, left.contracting)
	columns := c.grouped(y, right.batching, right.contracting, right.free)
	return c.converted(c.products().MatMul(rows, columns, false, false), c.elem(0)).WithShape(shape...)
}

func dot(c *call) *tensor.Tensor {
	x, y := c.factors()
	return c.contract(x, y, c.factor("lhs", x.Rank()), c.factor("rhs", y.Rank()))
}

func dotWork(in *Instruction, inputs []*ir.Type, _ *ir.Type) opspec.Matmul {
	x, y := inputs[0].Shape(), inputs[1].Shape()
	left, right := in.factor("lhs", int64(len(x))), in.factor("rhs", int64(len(y)))
	size := func(shape, axes []int64) int64 { return ir.Product(along(shape, axes)) }
	return opspec.Matmul{
		Batch: size(x, left.batching), M: size(x, left.free), K: size(x, left.contracting), N: size(y, right.free),
	}
}

func (in *Instruction) equation(operands []*ir.Type) tensor.Equation {
	return tensor.Must(tensor.ParseEquation(in.word("einsum_config"), ir.Map(operands, (*ir.Type).Rank)...))
}

func einsum(c *call) *tensor.Tensor {
	inputs := []*tensor.Tensor{c.operand(0)}
	if len(c.operands) > 1 {
		x, y := c.factors()
		inputs = []*tensor.Tensor{x, y}
	}
	equation := c.equation(ir.Map(inputs, (*tensor.Tensor).Type))
	return c.converted(c.products().Einsum(equation, inputs...), c.elem(0))
}

func einsumWork(in *Instruction, inputs []*ir.Type, _ *ir.Type) opspec.Matmul {
	equation := in.equation(inputs)
	sizes := equation.Sizes(ir.Map(inputs, (*ir.Type).Shape)...)
	size := func(labels []rune) int64 { return ir.Product(sizes.Shape(labels)) }
	batch, rows, inner, columns := equation.Roles()
	return opspec.Matmul{Batch: size(batch), M: size(rows), K: size(inner), N: size(columns)}
}

// multiplying gives a kernel the cost of the product that it comes down to. Where the shapes do not tell that, it is
// charged only for its memory.
func multiplying(k kernel, product func(in *Instruction, inputs []*ir.Type, result *ir.Type) opspec.Matmul) kernel {
	k.cost = func(in *Instruction, inputs, results []*ir.Type) opspec.Work {
		matmul, _ := tensor.Try(func() opspec.Matmul { return product(in, inputs, results[0]) })
		return opspec.Work{Reads: inputs, Writes: results, Matmul: matmul}
	}
	return k
}
