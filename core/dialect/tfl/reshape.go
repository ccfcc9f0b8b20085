package tfl

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// reshapingOps are those that arrange or repeat the elements of one tensor.
func reshapingOps(s *specs) {
	s.add("reshape", spec{
		Verify: checks(tensorop.Rank("shape", 1), tensorop.Reshapes("input")),
		Infer:  tensorop.Infer(func(q query) *ir.Type { return dim.Reshape(q.Type("input"), q.AsShape("shape")) }),
		Fold:   folds(sameStaticType, reshapedConstant),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Input("input").Reshape(c.Ints("shape")...) }),
		Cost:   opspec.Free,
	})
	s.add("squeeze", spec{
		Fold: folds(operandIf("input", func(q query) bool { return q.Type("input").HasRank() })),
		Eval: eval(func(c *call) *tensor.Tensor { return c.Input("input").Squeeze(c.Attr("squeeze_dims").Ints()...) }),
		Cost: opspec.Free,
	})
	s.add("expand_dims", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return c.Input("input").Expand(c.Int("dim")) }),
		Cost: opspec.Free,
	})
	s.add("broadcast_to", spec{
		Eval: evalCopying(func(c *call) *tensor.Tensor { return c.Broadcast(c.Input("input"), c.Ints("shape")) }),
	})
	s.add("tile", spec{Eval: eval(func(c *call) *tensor.Tensor {
		return c.Tile(c.Input("input"), c.Ints("multiples"))
	})})
	s.add("transpose", spec{
		Verify: checks(tensorop.Rank("perm", 1), checkTranspose),
		Fold:   computes(),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Transpose(c.Input("input"), c.Ints("perm")...) }),
	})
	s.add("reverse_v2", spec{
		Fold: computes(),
		Eval: evalCopying(func(c *call) *tensor.Tensor { return c.Reverse(c.Input("input"), c.Ints("axis")...) }),
	})
	s.add("reverse_sequence", spec{Eval: eval(ops.ReverseSequence)})
	s.add("matrix_diag", spec{
		Eval: evalCopying(func(c *call) *tensor.Tensor { return c.DiagonalMatrix(c.Input("diagonal"), nil) }),
	})
	s.add("matrix_set_diag", spec{
		Eval: evalCopying(func(c *call) *tensor.Tensor { return c.WithDiagonal(c.Input("input"), c.Input("diagonal")) }),
	})
}

func reshapedConstant(q query) opspec.Folded {
	value, t := q.Constant("input"), q.Out()
	if value.Kind() != ir.DenseAttr || !t.IsStatic() || t.NumElements() != q.Type("input").NumElements() {
		return opspec.Folded{}
	}
	return opspec.Folded{Attr: value.Reshaped(t)}
}

func checkTranspose(q query) error {
	t := q.Type("input")
	if !t.IsStatic() {
		return nil
	}
	order, known := q.Ints("perm")
	if err := q.NeedOneEach("perm", t); err != nil || !known {
		return err
	}
	if _, err := tensor.Try(func() []int64 { return tensor.Permutation(order, int64(t.Rank())) }); err != nil {
		return q.Errorf("%v", err)
	}
	if !q.Out().IsStatic() {
		return nil
	}
	return q.NeedResults(dim.Join(dim.Pick(t, order)))
}
