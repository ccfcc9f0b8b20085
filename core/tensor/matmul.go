package tensor

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/ir"
)

// matrix is a strided view of a tensor that is f32, f64 or of wide integers.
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

// A product is computed in tiles of 3 × 3, whose sums and operands just fill the 16 float registers of amd64. The
// operands are packed, a block at a time, so that a tile reads memory in order and a block stays in the cache.
const (
	tileSide   = 3
	blockDepth = 256
	blockRows  = 96
)

type strip [][tileSide]float64

// block returns so many rows and columns from a corner on.
func (a matrix) block(row, rows, column, columns int64) matrix {
	a.start += row*a.rowStep + column*a.colStep
	a.rows, a.columns = rows, columns
	return a
}

// pack copies a matrix into one strip for each tileSide rows.
func pack(buffer strip, a matrix, bf16 bool) strip {
	size := (a.rows + tileSide - 1) / tileSide * a.columns
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	clear(buffer[size-a.columns:])
	if a.of.Elem == ir.F32 {
		packElements(buffer, elements[float32](a.of), a, bf16)
	} else {
		packElements(buffer, elements[float64](a.of), a, bf16)
	}
	return buffer
}

func packElements[T float32 | float64](buffer strip, data []T, a matrix, bf16 bool) {
	for i := range a.rows {
		at := a.start + i*a.rowStep
		lane := i % tileSide
		into := buffer[i/tileSide*a.columns:][:a.columns]
		for k := range into {
			x := float64(data[at])
			if bf16 {
				x = roundBF16(x)
			}
			into[k][lane] = x
			at += a.colStep
		}
	}
}

func multiplyStrips(a, b strip, tile *[tileSide][tileSide]float64) {
	var s00, s01, s02, s10, s11, s12, s20, s21, s22 float64
	b = b[:len(a)]
	for k := range a {
		x, y := &a[k], &b[k]
		s00, s01, s02 = s00+x[0]*y[0], s01+x[0]*y[1], s02+x[0]*y[2]
		s10, s11, s12 = s10+x[1]*y[0], s11+x[1]*y[1], s12+x[1]*y[2]
		s20, s21, s22 = s20+x[2]*y[0], s21+x[2]*y[1], s22+x[2]*y[2]
	}
	*tile = [tileSide][tileSide]float64{{s00, s01, s02}, {s10, s11, s12}, {s20, s21, s22}}
}

// multiplier keeps its buffers from one product to the next.
type multiplier struct {
	*Math
	left, right strip
	sums        []float64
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

// storeProduct writes a × b into a tensor, from an offset on.
func (m *multiplier) storeProduct(result *Tensor, at int64, a, b matrix) {
	size := a.rows * b.columns
	if !result.Elem.IsFloat() {
		sums := make([]int64, size)
		m.addIntProduct(sums, a, b)
		result.storeInts(at, sums)
		return
	}
	m.sums = slices.Grow(m.sums[:0], int(size))[:size]
	clear(m.sums)
	m.addProduct(m.sums, a, b)
	m.round(result, at, m.sums)
}

// addProduct adds a × b to out, which is in row-major order.
func (m *multiplier) addProduct(out []float64, a, b matrix) {
	if a.rows == 0 || b.columns == 0 {
		return
	}
	for k := int64(0); k < a.columns; k += blockDepth {
		depth := min(blockDepth, a.columns-k)
		m.right = pack(m.right, b.transposed().block(0, b.columns, k, depth), m.BF16)
		for top := int64(0); top < a.rows; top += blockRows {
			m.poll()
			rows := min(blockRows, a.rows-top)
			m.left = pack(m.left, a.block(top, rows, k, depth), m.BF16)
			m.addPacked(out[top*b.columns:], rows, depth, b.columns)
		}
	}
}

func (m *multiplier) addPacked(out []float64, rows, depth, columns int64) {
	var tile [tileSide][tileSide]float64
	for j := int64(0); j < columns; j += tileSide {
		for i := int64(0); i < rows; i += tileSide {
			multiplyStrips(m.left[i/tileSide*depth:][:depth], m.right[j/tileSide*depth:][:depth], &tile)
			for di := range min(tileSide, rows-i) {
				for dj := range min(tileSide, columns-j) {
					out[(i+di)*columns+j+dj] += tile[di][dj]
				}
			}
		}
	}
}

func (m *multiplier) addIntProduct(out []int64, a, b matrix) {
	x, y := elements[int64](a.of)[a.start:], elements[int64](b.of)[b.start:]
	for i := range a.rows {
		m.poll()
		for k := range a.columns {
			for j := range b.columns {
				out[i*b.columns+j] += x[i*a.rowStep+k*a.colStep] * y[k*b.rowStep+j*b.colStep]
			}
		}
	}
}

// firstMatrix views the first of the matrices that make up the last two dimensions of t.
func (m *Math) firstMatrix(t *Tensor, transpose bool) matrix {
	if t.Rank() < 2 {
		Failf("needs matrices, but got %s", t.Type())
	}
	a := rowMajor(m.f32OrWide(t), 0, t.Dim(-2), t.Dim(-1))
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
	result := m.Zeros(x.Elem, slices.Concat(batch, []int64{a.rows, b.columns})...)
	products := m.multiplier()
	defer products.release()
	var at int64
	eachRow(batchX.stretched(batch), batchY.stretched(batch), func(atX, atY, length, stepX, stepY int64) {
		for i := range length {
			a.start = (atX + i*stepX) * a.rows * a.columns
			b.start = (atY + i*stepY) * b.rows * b.columns
			products.storeProduct(result, at, a, b)
			at += a.rows * b.columns
		}
	})
	return result
}
