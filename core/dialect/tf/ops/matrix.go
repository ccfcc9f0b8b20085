package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func matrixOps(s *specs) {
	s.add("MatMul", spec{
		InferNeeds: "transpose_a transpose_b",
		Infer: infer(func(q query) *ir.Type {
			return productShape(q.Type("a"), q.Type("b"), q.Attr("transpose_a").Bool(), q.Attr("transpose_b").Bool())
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			a, b := tensor.NeedRank(c.Input("a"), 2), tensor.NeedRank(c.Input("b"), 2)
			return c.MatMul(a, b, c.Flag("transpose_a"), c.Flag("transpose_b"))
		}),
		Cost: tensorop.Multiplies(func(r tensorop.Ran) opspec.Matmul {
			return tensorop.Product(r.Type("a"), r.Type("b"), r.Out, r.Attr("transpose_a").Bool())
		}),
	})
	batched := spec{
		InferNeeds: "adj_x adj_y", Infer: infer(inferBatchMatMul), Eval: eval(BatchMatMul), Cost: BatchMatMulCost,
	}
	s.add("BatchMatMulV3", batched)
	hasMatrices := tensorop.RankAtLeast("x y", 2)
	batched.Verify = checks(hasMatrices)
	s.add("BatchMatMul", batched)
	batched.Verify = checks(hasMatrices, checkBatches, tensorop.Gives(inferBatchMatMul))
	s.add("BatchMatMulV2", batched)
	s.add("Einsum XlaEinsum", spec{Infer: infer(inferEinsum), Eval: eval(einsum), Cost: einsumCost})
	s.add("Cholesky MatrixInverse", spec{Infer: like("input")})
	s.add("MatrixSolve MatrixTriangularSolve", spec{Infer: like("rhs")})
	diagonalOps(s)
}

func productShape(a, b *ir.Type, transposeA, transposeB bool) *ir.Type {
	rows, columns := a.Dim(-2), b.Dim(-1)
	if transposeA {
		rows = a.Dim(-1)
	}
	if transposeB {
		columns = b.Dim(-2)
	}
	return dim.Of(rows, columns)
}

func batchOf(t *ir.Type) *ir.Type { return dim.Remove(dim.Remove(t, -1), -1) }

func inferBatchMatMul(q query) *ir.Type {
	x, y := q.Type("x"), q.Type("y")
	batch := dim.Broadcast(batchOf(x), batchOf(y))
	if batch == nil {
		return nil
	}
	return dim.Join(batch.Shape(), productShape(x, y, q.Attr("adj_x").Bool(), q.Attr("adj_y").Bool()).Shape())
}

func checkBatches(q query) error {
	x, y := q.Type("x"), q.Type("y")
	if x.HasRank() && y.HasRank() && dim.Broadcast(batchOf(x), batchOf(y)) == nil {
		return q.Errorf("has operands %s and %s, whose batch dimensions do not broadcast", x, y)
	}
	return nil
}

// BatchMatMul multiplies the operands x and y in the type of the result.
func BatchMatMul(c *tensorop.Call) *tensor.Tensor {
	x, y := c.Cast(c.Input("x"), c.Elem(0)), c.Cast(c.Input("y"), c.Elem(0))
	return c.MatMul(x, y, c.Flag("adj_x"), c.Flag("adj_y"))
}

// BatchMatMulCost is the cost of BatchMatMul.
var BatchMatMulCost = tensorop.Multiplies(func(r tensorop.Ran) opspec.Matmul {
	return tensorop.Product(r.Type("x"), r.Type("y"), r.Out, r.Attr("adj_x").Bool())
})

// equationOf reads an op's equation for operands of these types.
func equationOf(op *ir.Op, types []*ir.Type) (tensor.Equation, tensor.Sizes, error) {
	equation, err := tensor.ParseEquation(op.Attr("equation").Str(), ir.Map(types, (*ir.Type).Rank)...)
	if err != nil {
		return equation, nil, err
	}
	return equation, equation.Sizes(ir.Map(types, (*ir.Type).Shape)...), nil
}

func inferEinsum(q query) *ir.Type {
	equation, sizes, err := equationOf(q.Op, ir.TypesOf(q.Values))
	if err != nil {
		return nil
	}
	return dim.Join(sizes.Shape(equation.Output))
}

func einsum(c *call) *tensor.Tensor {
	ranks := ir.Map(c.Operands, func(t *tensor.Tensor) int { return len(t.Shape) })
	equation := tensor.Must(tensor.ParseEquation(c.Attr("equation").Str(), ranks...))
	return c.Einsum(equation, c.Operands...)
}

func einsumCost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	work := opspec.Work{Reads: inputs, Writes: results}
	equation, sizes, err := equationOf(op, inputs)
	if err != nil || len(inputs) != 2 {
		return work
	}
	size := func(labels []rune) int64 { return ir.Product(sizes.Shape(labels)) }
	batch, rows, inner, columns := equation.Roles()
	work.Matmul = opspec.Matmul{Batch: size(batch), M: size(rows), K: size(inner), N: size(columns)}
	return work
}
