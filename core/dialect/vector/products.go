package vector

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

var productOps = []opspec.Op{
	contraction,
	{Name: "vector.fma", Eval: interp.Elementwise(fusedMultiplyAdd)},
	{
		Name: "vector.outerproduct", Format: "custom<Form>",
		Custom: opspec.Directives{"Form": syntax.Part{Parse: parseOuterProduct, Print: printOuterProduct}},
		Verify: array.Verify(verifyOuterProduct, verifyKind), Eval: array.Eval(outerProduct),
	},
	{
		Name: "vector.matrix_multiply", Traits: ir.Contraction,
		Verify: array.Verify(array.SameElements), Eval: array.Eval(matrixMultiply), Cost: matrixCost,
	},
}

func fusedMultiplyAdd(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
	out[0] = interp.Float(t.Out, math.FMA(in[0].Float(), in[1].Float(), in[2].Float()))
	return nil
}

func outerType(left, right *ir.Type) *ir.Type {
	scalable := []bool{isScalable(left), isScalable(right)}
	shape := slices.Concat(left.Shape(), right.Shape())
	return ir.ScalableVector(left.Elem(), shape, scalable[:len(shape)])
}

func areFactors(left, right *ir.Type) bool {
	return left.IsVector() && left.Rank() == 1 && (!right.IsShaped() || right.IsVector() && right.Rank() == 1)
}

func parseOuterProduct(p *syntax.Parser, d *syntax.Draft) {
	d.Operands = p.Operands()
	p.AttrDict(d)
	p.Expect(":")
	left := p.Type()
	p.Expect(",")
	right := p.Type()
	if len(d.Operands) < 2 || len(d.Operands) > 3 || !areFactors(left, right) {
		p.Reject(d, "needs a vector of rank 1, another or a scalar, and at most an accumulator")
	}
	result := outerType(left, right)
	d.OperandTypes, d.Types = ir.Types(left, right, result)[:len(d.Operands)], ir.Types(result)
}

func printOuterProduct(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Values(op.Operands())
	if op.Input("acc") != nil {
		p.AttrDict(op.Attrs())
	}
	p.Text(" : ").Types(op.OperandTypes()[:2])
}

func verifyOuterProduct(op *ir.Op) error {
	left, right := op.Input("lhs").Type(), op.Input("rhs").Type()
	if !areFactors(left, right) || left.Elem() != right.Elem() {
		const message = "needs a vector of rank 1, and another or a scalar of its elements, but has %s and %s"
		return op.Errorf(message, left, right)
	}
	if acc := op.Input("acc"); acc != nil && acc.Type() != op.Result(0).Type() {
		return op.Errorf("needs an accumulator of the result's type, not %s", acc.Type())
	}
	return array.Gives(op, left.Elem(), outerType(left, right).Shape())
}

func outerProduct(c *opspec.Call) *tensor.Tensor {
	left, right, t := operand(c, 0), operand(c, 1), array.Out(c)
	times := func(at int64) opspec.Value {
		x, y := interp.ElementOf(left, at/right.Len()), interp.ElementOf(right, at%right.Len())
		return kinds["mul"].combine(t.Elem(), x, y)
	}
	if len(c.Inputs("acc")) == 0 {
		return array.Generate(c, t.Elem(), t.Shape(), func(point []int64) opspec.Value {
			return times(array.Position(t.Shape(), point))
		})
	}
	result, k, mask := array.Input(c, "acc").Clone(), kindOf(c.Op), maskAround(c)
	for at := range result.Len() {
		if mask.allows(at) {
			k.accumulate(result, at, times(at))
		}
	}
	return result
}

func matrixSizes(op *ir.Op) opspec.Matmul {
	size := func(name string) int64 { return op.Attr(name).Int() }
	return opspec.Matmul{Batch: 1, M: size("lhs_rows"), K: size("lhs_columns"), N: size("rhs_columns")}
}

// matrixMultiply has its matrices column by column, which is their transposes row by row.
func matrixMultiply(c *opspec.Call) *tensor.Tensor {
	size := matrixSizes(c.Op)
	left, right := array.Input(c, "lhs").Reshape(size.K, size.M), array.Input(c, "rhs").Reshape(size.N, size.K)
	return c.MatMul(right, left, false, false).Reshape(array.Out(c).Shape()...)
}

func matrixCost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	return opspec.Work{Reads: inputs, Writes: results, Matmul: matrixSizes(op)}
}
