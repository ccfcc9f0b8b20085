package tensor

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// matrix is a strided view of a tensor that [Math.factor] has given.
type matrix struct {
	of               *Tensor
	start            int64
	rows, columns    int64
	rowStep, colStep int64
}

func rowMajor(t *Tensor, start, rows, columns int64) matrix {
	return matrix{t, start, rows, columns, columns, 1}
}

func (a matrix) transposed() matrix {
	return matrix{a.of, a.start, a.columns, a.rows, a.colStep, a.rowStep}
}

// block returns at most so many rows and columns from a corner on.
func (a matrix) block(row, rows, column, columns int64) matrix {
	a.start += row*a.rowStep + column*a.colStep
	a.rows, a.columns = min(rows, a.rows-row), min(columns, a.columns-column)
	return a
}

// factor returns an operand of a sum of products in the type in which that is computed: f32 or i32 if its own is no
// wider, and otherwise one of 64 bits.
func (m *Math) factor(x *Tensor) *Tensor {
	switch {
	case !isPlainNumber(x.Elem) || x.storage.size() == 8:
		x = m.Wide(x)
	case x.Elem == ir.BF16:
		return m.Cast(x, ir.F32)
	case x.Elem.IsFloat():
		x = m.Cast(x, ir.F32)
	default:
		return m.Cast(x, ir.I32)
	}
	if m.BF16 && x.Elem.IsFloat() {
		return m.roundedToBF16(x)
	}
	// The roundings inside a sum of f32 are as large as its terms, however small the sum.
	return m.moved(x)
}

// finished returns sums of products in the type that their operands had.
func (m *Math) finished(sums *Tensor, elem *ir.Type) *Tensor {
	if sums.Elem == ir.F32 {
		return m.Cast(m.moved(sums), elem)
	}
	return m.narrowed(sums, elem)
}

// multiplier keeps its buffers from one product to the next.
type multiplier struct {
	*Math
	left, right            strip
	panels, block, lastOut []simd.Word
}

// multipliers are idle. For small matrices, new buffers would take as long as the product.
var multipliers = sync.Pool{New: func() any { return new(multiplier) }}

func (m *Math) multiplier() *multiplier {
	products := multipliers.Get().(*multiplier)
	products.Math = m
	return products
}

func (m *multiplier) release() {
	m.Math = nil
	multipliers.Put(m)
}

// longSum is the most terms that are added in f32. A longer sum is made of such, which are added in f64.
const longSum = 16 * blockDepth

// storeProduct writes a × b into a tensor of their type, from an offset on.
func (m *multiplier) storeProduct(result *Tensor, at int64, a, b matrix) {
	out := result.Span(at, a.rows*b.columns)
	switch {
	case out.Len() == 0 || a.columns == 0:
		clear(out.bytes)
	case out.storage.size() == 8:
		m.storeWideProduct(out, a, b)
	case a.columns <= longSum || out.Elem != ir.F32:
		m.multiplyWords(rowMajor(out, 0, a.rows, b.columns), a, b, simd.Replaces)
	default:
		sums := Zeros(ir.F64, out.Len())
		for k := int64(0); k < a.columns; k += longSum {
			m.storeProduct(out, 0, a.block(0, a.rows, k, longSum), b.block(k, longSum, 0, b.columns))
			sums.addSpan(0, out, 0, out.Len())
		}
		out.storeFloats(0, elements[float64](sums))
	}
}

// addSpan adds count elements of a factor, from an offset on, to those of a wide tensor.
func (t *Tensor) addSpan(at int64, terms *Tensor, offset, count int64) {
	switch terms.storage {
	case floats32:
		addEach(elements[float64](t)[at:], elements[float32](terms)[offset:][:count])
	case floats64:
		addEach(elements[float64](t)[at:], elements[float64](terms)[offset:][:count])
	case ints32:
		addEach(elements[int64](t)[at:], elements[int32](terms)[offset:][:count])
	default:
		addEach(elements[int64](t)[at:], elements[int64](terms)[offset:][:count])
	}
}

func addEach[Sum, Term element](sums []Sum, terms []Term) {
	sums = sums[:len(terms)]
	for i, term := range terms {
		sums[i] += Sum(term)
	}
}

// firstMatrix views the first of the matrices that make up the last two dimensions of t.
func (m *Math) firstMatrix(t *Tensor, transpose bool) matrix {
	if t.Rank() < 2 {
		Failf("needs matrices, but got %s", t.Type())
	}
	a := rowMajor(m.factor(t), 0, t.Dim(-2), t.Dim(-1))
	if transpose {
		return a.transposed()
	}
	return a
}

// MatMul multiplies the matrices in the last two dimensions of two tensors, whose other dimensions broadcast.
func (m *Math) MatMul(x, y *Tensor, transposeX, transposeY bool) *Tensor {
	NeedElem(y, x.Elem)
	a, b := m.firstMatrix(x, transposeX), m.firstMatrix(y, transposeY)
	if a.columns != b.rows {
		const message = "has a shape mismatch: %s and %s contract over %d and %d elements"
		Failf(message, x.Type(), y.Type(), a.columns, b.rows)
	}
	batchX, batchY := whole(x.WithShape(x.Shape[:x.Rank()-2]...)), whole(y.WithShape(y.Shape[:y.Rank()-2]...))
	batch := BroadcastShape(batchX.shape, batchY.shape)
	sums := m.blank(a.of.Elem, slices.Concat(batch, []int64{a.rows, b.columns})...)
	products := m.multiplier()
	defer products.release()
	var at int64
	eachRow(batchX.stretched(batch), batchY.stretched(batch), func(atX, atY, length, stepX, stepY int64) {
		for i := range length {
			a.start = (atX + i*stepX) * a.rows * a.columns
			b.start = (atY + i*stepY) * b.rows * b.columns
			products.storeProduct(sums, at, a, b)
			at += a.rows * b.columns
		}
	})
	return m.finished(sums, x.Elem)
}
