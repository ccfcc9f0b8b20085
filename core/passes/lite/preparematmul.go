package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/tensor"
)

// maxUnrolled is the largest batch that is turned into as many matmuls.
const maxUnrolled = 4096

var (
	matmulRules = []rewrite.Pattern{
		rule("transpose the operands of a matmul", "MatMul(a, b)", do(transposeMatmulOperands)),
	}
	unrollRules = []rewrite.Pattern{rule("unroll a batch matmul", "BatchMatMul|BatchMatMulV2|BatchMatMulV3(a, b)",
		static("a b"), do(unroll))}
	einsumRules = []rewrite.Pattern{rule("use a batch matmul", "Einsum(a, b)", ranked("a b"), do(einsumToMatmul))}
)

// transposeMatmulOperands gives a matmul the form of a fully connected layer, in which only the weights count as
// transposed.
func transposeMatmulOperands(m match) bool {
	operands, changed := slices.Clone(m.Root.Operands()), false
	for i, transpose := range []bool{m.Root.Attr("transpose_a").Bool(), !m.Root.Attr("transpose_b").Bool()} {
		if transpose {
			order := m.Value("tf.Const", nil, ir.Tensor(ir.I32, ir.Dynamic),
				ir.Named("value", ir.DenseVector(ir.I32, 1, 0)))
			operands[i], changed = m.build("tf.Transpose", ir.Unranked(operands[i].Type().Elem()),
				ir.Values(operands[i], order)), true
		}
	}
	if !changed {
		return m.Decline("only the second operand is transposed already")
	}
	return m.replaceBy("tf.MatMul", operands, matmulAttrs(false, true)...)
}

func matmulAttrs(transposeA, transposeB bool) []ir.NamedAttr {
	return []ir.NamedAttr{boolAttr("transpose_a", transposeA), boolAttr("transpose_b", transposeB),
		boolAttr("grad_a", false), boolAttr("grad_b", false)}
}

func (m match) reshapedTo(x *ir.Value, shape ...int64) *ir.Value {
	return m.build("tf.Reshape", x.Type().WithShape(shape...),
		ir.Values(x, m.constant(ir.DenseVector(ir.I64, shape...))))
}

// matrices cuts x into the matrices of its last two dimensions.
func (m match) matrices(x *ir.Value) []*ir.Value {
	rows, columns := x.Type().Dim(-2), x.Type().Dim(-1)
	parts, batch := ir.Values(x), product(batchOf(x.Type()))
	if batch > 1 {
		types := slices.Repeat(ir.Types(x.Type().WithShape(1, rows, columns)), int(batch))
		parts = m.Op("tf.Split", ir.Values(m.scalar(0), m.reshapedTo(x, batch, rows, columns)), types).Results()
	}
	return ir.Map(parts, func(part *ir.Value) *ir.Value { return m.reshapedTo(part, rows, columns) })
}

func batchOf(t *ir.Type) []int64 { return t.Shape()[:max(0, t.Rank()-2)] }

// broadcastIndex returns which element of a shape is at index i of a larger one that it broadcasts to.
func broadcastIndex(i int64, shape, larger []int64) (index int64) {
	stride := int64(1)
	for axis, size := range slices.Backward(shape) {
		outer := larger[len(larger)-len(shape)+axis]
		index, stride, i = index+i%outer%size*stride, stride*size, i/outer
	}
	return index
}

func unroll(m match) bool {
	a, b, adjX, adjY := m.typeOf("a"), m.typeOf("b"), m.Root.Attr("adj_x").Bool(), m.Root.Attr("adj_y").Bool()
	batch, ok := ir.BroadcastShapes(batchOf(a), batchOf(b))
	if !ok || min(a.Rank(), b.Rank()) < 2 || a.Elem() != b.Elem() || a.Elem() != m.resultType().Elem() {
		return m.Decline("the operands are not matrices of the result's element type")
	}
	if size := product(batch); size < 1 || size > maxUnrolled {
		return m.Decline("the batch is empty, or larger than %d", maxUnrolled)
	}
	if len(batch) == 0 {
		return m.replaceBy("tf.MatMul", m.Root.Operands(), matmulAttrs(adjX, adjY)...)
	}
	last := map[bool]int{false: -1, true: -2}
	matrix, lefts, rights := []int64{a.Dim(last[!adjX]), b.Dim(last[adjY])}, m.matrices(m.v("a")), m.matrices(m.v("b"))
	products := ir.Map(rules.Count(int(product(batch))), func(i int64) *ir.Value {
		operands := ir.Values(lefts[broadcastIndex(i, batchOf(a), batch)], rights[broadcastIndex(i, batchOf(b), batch)])
		return m.build("tf.MatMul", a.WithShape(matrix...), operands, matmulAttrs(adjX, adjY)...)
	})
	packed := m.build("tf.Pack", a.WithShape(product(batch), matrix[0], matrix[1]), products,
		ir.Named("axis", ir.Int64(0)))
	return m.Replace(m.reshapedTo(packed, slices.Concat(batch, matrix)...))
}

func einsumToMatmul(m match) bool {
	equation, err := tensor.ParseEquation(m.Root.Attr("equation").Str(), m.typeOf("a").Rank(), m.typeOf("b").Rank())
	if err != nil {
		return m.Decline("it %v", err)
	}
	batch, rows, inner, columns := equation.Roles()
	sizes := equation.Sizes(m.typeOf("a").Shape(), m.typeOf("b").Shape())
	dims := func(labels []rune) []int64 { return ir.Map(labels, func(label rune) int64 { return sizes[label] }) }
	order := func(to, from []rune) []int64 {
		return ir.Map(to, func(label rune) int64 { return int64(slices.Index(from, label)) })
	}
	left, right := order(slices.Concat(batch, rows, inner),
		equation.Inputs[0]), order(slices.Concat(batch, inner, columns), equation.Inputs[1])
	output := slices.Concat(batch, rows, columns)
	if !rules.IsPermutation(left, m.typeOf("a").Rank()) || !rules.IsPermutation(right, m.typeOf("b").Rank()) ||
		rules.DynamicDims(dims(append(output, inner...))) > 1 {
		return m.Decline("a label is repeated or summed on its own, or several dimensions are unknown")
	}
	// Without a batch, the rows need not be flattened: the second operand is broadcast along them.
	outer := append(dims(batch), product(dims(rows)))
	if len(batch) == 0 && len(rows) > 0 {
		outer = dims(rows)
	}
	ordered := func(x *ir.Value, order []int64) *ir.Value {
		if slices.IsSorted(order) {
			return x
		}
		return m.transposed("tf.Transpose", x, order...)
	}
	shaped := func(x *ir.Value, parts ...[]int64) *ir.Value {
		if slices.Equal(x.Type().Shape(), slices.Concat(parts...)) {
			return x
		}
		return m.reshapedTo(x, slices.Concat(parts...)...)
	}
	a, b, depth, width := ordered(m.v("a"), left), ordered(m.v("b"),
		right), []int64{product(dims(inner))}, []int64{product(dims(columns))}
	result := m.build("tf.BatchMatMulV2", m.resultType().WithShape(slices.Concat(outer, width)...),
		ir.Values(shaped(a, outer, depth), shaped(b, dims(batch), depth, width)), boolAttr("adj_x",
			false), boolAttr("adj_y", false))
	return m.Replace(ordered(shaped(result, dims(output)), order(equation.Output, output)))
}
