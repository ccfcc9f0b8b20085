package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func diagonalOps(s *specs) {
	s.add("Diag", spec{Infer: infer(inferDiag)})
	s.add("DiagPart", spec{Infer: infer(inferDiagPart)})
	s.add("MatrixDiag", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Insert(q.Type("diagonal"), -1, q.Type("diagonal").Dim(-1)) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.DiagonalMatrix(c.Input("diagonal"), nil) }),
	})
	s.add("MatrixDiagV2 MatrixDiagV3", spec{Infer: infer(inferMatrixDiag), Eval: eval(matrixDiag)})

	part := spec{Infer: infer(inferMatrixDiagPart), Eval: eval(func(c *call) *tensor.Tensor {
		needMainDiagonal(c)
		return c.Diagonal(c.Input("input"))
	})}
	s.add("MatrixDiagPartV3", part)
	s.addUnregistered("MatrixDiagPartV2", "input; k; padding_value", part)

	s.add("MatrixSetDiag", spec{Infer: like("input"), Eval: eval(setDiagonal)})
	s.add("MatrixSetDiagV2 MatrixSetDiagV3", spec{Infer: like("input"), Eval: eval(func(c *call) *tensor.Tensor {
		needMainDiagonal(c)
		return setDiagonal(c)
	})})
	s.add("MatrixBandPart", spec{Infer: like("input"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Band(c.Input("input"), c.Int("num_lower"), c.Int("num_upper"))
	})})
}

func inferDiag(q query) *ir.Type {
	t := q.Type("diagonal")
	if !t.HasRank() {
		return nil
	}
	return dim.Join(t.Shape(), t.Shape())
}

func inferDiagPart(q query) *ir.Type {
	t := q.Type("input")
	if !t.HasRank() {
		return nil
	}
	return dim.Join(t.Shape()[:t.Rank()/2])
}

func inferMatrixDiag(q query) *ir.Type {
	k, known := q.Int("k")
	if !known || q.Size("num_rows") != ir.Dynamic || q.Size("num_cols") != ir.Dynamic {
		return nil
	}
	t := q.Type("diagonal")
	side := dim.Plus(t.Dim(-1), max(k, -k))
	return dim.Insert(dim.With(t, -1, side), -1, side)
}

func inferMatrixDiagPart(q query) *ir.Type {
	if k, known := q.Int("k"); !known || k != 0 {
		return nil
	}
	t := q.Type("input")
	return dim.With(dim.Remove(t, -1), -1, min(t.Dim(-1), t.Dim(-2)))
}

func needMainDiagonal(c *call) {
	if slices.ContainsFunc(c.Ints("k"), func(offset int64) bool { return offset != 0 }) {
		tensor.Unsupportedf("has no kernel for other diagonals than the main one")
	}
}

func matrixDiag(c *call) *tensor.Tensor {
	needMainDiagonal(c)
	diagonal := c.Input("diagonal")
	if max(c.Int("num_rows"), c.Int("num_cols")) > diagonal.Dim(-1) {
		tensor.Unsupportedf("has no kernel for a matrix that is not square")
	}
	return c.DiagonalMatrix(diagonal, c.Input("padding_value"))
}

func setDiagonal(c *call) *tensor.Tensor {
	return c.WithDiagonal(c.Input("input"), c.Input("diagonal"))
}
