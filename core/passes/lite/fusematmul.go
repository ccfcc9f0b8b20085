package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var earlyReshapeRules = []rewrite.Pattern{
	rule("let the matmul broadcast", "reshape(p=batch_matmul(r=reshape(x), w))", static("x r p"), do(unflattenRows)),
	rule("let the layer drop the batch", "fully_connected:*(r=reshape(x))", static("x r"), do(flattenInLayer)),
	rule("broadcast in fewer dimensions", "wide=broadcast_to(r=reshape(x))", static("r wide"),
		do(squeezeAroundBroadcast)),
}

var batchMatmulRules = []rewrite.Pattern{
	rule("use a fully connected layer", "batch_matmul(x, transpose(w, #order))", swapsMatrices, matrix("w"),
		notAdjoint(0), notAdjoint(1), do(func(m match) bool {
			return m.replaceBy("tfl.fully_connected", ir.Values(m.v("x"), m.v("w"), m.none()),
				append(denseAttrs(true), ir.Named(asymmetricAttr, m.Root.Attr(asymmetricAttr)))...)
		})),
	rule("let the matmul transpose", "batch_matmul(_, transpose(x, #order)!)",
		swapsMatrices, notAdjoint(1), transposeInMatmul(1)),
	rule("let the matmul transpose", "batch_matmul(transpose(x, #order))", swapsMatrices, notAdjoint(0),
		transposeInMatmul(0)),
	rule("swap the operands instead of transposing", "transpose(p=batch_matmul(a, b), #order)", swapsMatrices,
		when(func(m match) bool { return !adjoint(m.op("p"), 0) && adjoint(m.op("p"), 1) },
			"the matmul does not transpose just its second operand"),
		do(func(m match) bool {
			return m.Replace(m.like(m.op("p"), m.resultType(), ir.Values(m.v("b"), m.v("a"))))
		})),
}

var adjointAttrs = [2]string{"adj_x", "adj_y"}

func adjoint(matmul *ir.Op, operand int) bool { return matmul.Attr(adjointAttrs[operand]).Bool() }

var swapsMatrices = when(func(m match) bool {
	order := m.ints("order")
	return len(order) >= 2 && slices.Equal(order, lastTwoSwapped(len(order)))
}, "the transpose does not just swap the last two dimensions")

func notAdjoint(operand int) pattern.Step {
	return when(func(m match) bool { return !adjoint(m.Root, operand) }, "the matmul transposes that operand too")
}

func transposeInMatmul(operand int) pattern.Step {
	return do(func(m match) bool {
		return m.Replace(m.like(m.Root, m.resultType(), withOperand(m.Root, operand, m.v("x")),
			boolAttr(adjointAttrs[operand], !adjoint(m.Root, operand))))
	})
}

// unflattenRows removes the reshapes with which a matmul's rows are flattened into one dimension and restored.
func unflattenRows(m match) bool {
	x, flat, w, result, matmul := m.typeOf("x"), m.typeOf("r"), m.typeOf("w"), m.resultType(), m.op("p")
	depth, width := flat.Dim(-1), m.typeOf("p").Dim(-1)
	matrices := flat.Rank() == 2 && w.Rank() == 2
	if !result.IsStatic() || x.Rank() < flat.Rank() || adjoint(matmul, 0) ||
		!matrices && (flat.Rank() != 3 || w.Rank() != 3 || w.Dim(0) != 1 || x.Dim(0) != 1) {
		return m.Decline("the matmul is not one of flattened rows by one matrix")
	}
	startsWith := func(t, start *ir.Type) bool {
		return start.Rank() >= 2 && t.Rank() >= start.Rank() &&
			slices.Equal(t.Shape()[:start.Rank()-1], start.Shape()[:start.Rank()-1])
	}
	switch {
	case x.Dim(-1) == depth && slices.Equal(withLast(x, width).Shape(), result.Shape()):
		return m.Replace(m.like(matmul, result, ir.Values(m.v("x"), m.v("w"))))
	case matrices && result.Dim(-1) == width && result.Rank() > 2 && startsWith(x, result):
		return m.Replace(m.like(matmul, result,
			ir.Values(m.reshaped("tfl.reshape", m.v("x"), withLast(result, depth).Shape()...), m.v("w"))))
	case matrices && x.Dim(-1) == depth && x.Rank() > 2 && startsWith(result, x):
		m.Root.SetOperand(0, m.like(matmul, withLast(x, width).WithElem(result.Elem()), ir.Values(m.v("x"), m.v("w"))))
		return true
	}
	return m.Decline("the second reshape does not restore the rows")
}

// transposeReshapedOperand handles weights whose first dimension is moved to the end, and whose others are then
// flattened.
func transposeReshapedOperand(m match) bool {
	x, r := m.typeOf("x"), m.typeOf("r")
	if r.Rank() != 2 || x.Rank() < 2 || r.Dim(1) != x.Dim(0) ||
		!slices.Equal(m.ints("order"), append(rules.Count(x.Rank())[1:], 0)) {
		return m.Decline("the operand is not a flattened tensor whose first dimension was moved to the end")
	}
	m.Bind("x", m.reshaped("tfl.reshape", m.v("x"), r.Dim(1), r.Dim(0)))
	return m.take(transposeInMatmul(1))
}

// multiplyWithoutTransposing turns (wᵀ · xᵀ)ᵀ, with the rows of x flattened in between, into x · w.
func multiplyWithoutTransposing(m match) bool {
	x, matmul := m.typeOf("x"), m.op("p")
	if x.Rank() < 3 || m.typeOf("w").Rank() != 2 || adjoint(matmul, 1) {
		return m.Decline("it does not multiply a matrix by rows of a batch")
	}
	rows := x.WithShape(x.Dim(0), x.Dim(1), product(x.Shape()[2:]))
	depth := matmul.Operand(1).Type().Dim(0)
	there := slices.Equal(m.ints("in"), append(rules.Count(x.Rank())[2:], 0, 1)) && depth == rows.Dim(2)
	back := slices.Equal(m.ints("out"), []int64{1, 2, 0})
	if !there || !back || !slices.Equal(withLast(rows, m.typeOf("p").Dim(0)).Shape(), m.resultType().Shape()) {
		return m.Decline("the transposes do not move the last dimensions to the front and back again")
	}
	operands := ir.Values(m.reshaped("tfl.reshape", m.v("x"), rows.Shape()...), m.v("w"))
	transposeWeights := boolAttr("adj_y", !adjoint(matmul, 0))
	return m.Replace(m.like(matmul, m.resultType(), operands, boolAttr("adj_x", false), transposeWeights))
}
