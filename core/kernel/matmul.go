package kernel

import "slices"

// matrix is a strided view of floats.
type matrix struct {
	data             []float64
	rows, columns    int64
	rowStep, colStep int64
}

func rowMajor(data []float64, rows, columns int64) matrix {
	return matrix{data, rows, columns, columns, 1}
}

func (m matrix) transposed() matrix { return matrix{m.data, m.columns, m.rows, m.colStep, m.rowStep} }

// A product is computed in tiles of 3 × 3, whose sums and operands just fill the 16 float registers of amd64. The
// operands are packed, a block at a time, so that a tile reads memory in order and a block stays in the cache.
const (
	tileSide   = 3
	blockDepth = 256
	blockRows  = 96
)

type strip [][tileSide]float64

// pack copies count rows of m from row on, over depth columns from column on, into one strip for each tileSide rows.
func pack(buffer strip, m matrix, row, count, column, depth int64, bf16 bool) strip {
	size := (count + tileSide - 1) / tileSide * depth
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	clear(buffer[size-depth:])
	for i := range count {
		at, lane, into := (row+i)*m.rowStep+column*m.colStep, i%tileSide, buffer[i/tileSide*depth:][:depth]
		for k := range into {
			x := m.data[at]
			if at += m.colStep; bf16 {
				x = roundBF16(x)
			}
			into[k][lane] = x
		}
	}
	return buffer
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

// multiplier keeps the packing buffers from one product to the next.
type multiplier struct {
	*Call
	left, right strip
}

// addProduct adds a × b to out, which is in row-major order.
func (m *multiplier) addProduct(out []float64, a, b matrix) {
	if a.rows == 0 || b.columns == 0 {
		return
	}
	var tile [tileSide][tileSide]float64
	for k := int64(0); k < a.columns; k += blockDepth {
		depth := min(blockDepth, a.columns-k)
		m.right = pack(m.right, b.transposed(), 0, b.columns, k, depth, m.BF16)
		for top := int64(0); top < a.rows; top += blockRows {
			m.poll()
			rows := min(blockRows, a.rows-top)
			m.left = pack(m.left, a, top, rows, k, depth, m.BF16)
			for j := int64(0); j < b.columns; j += tileSide {
				for i := int64(0); i < rows; i += tileSide {
					multiplyStrips(m.left[i/tileSide*depth:][:depth], m.right[j/tileSide*depth:][:depth], &tile)
					for di := range min(tileSide, rows-i) {
						for dj := range min(tileSide, b.columns-j) {
							out[(top+i+di)*b.columns+j+dj] += tile[di][dj]
						}
					}
				}
			}
		}
	}
}

func init() {
	define(func(c *Call) *Tensor {
		return c.matmul(needRank(c.Inputs[0], 2), needRank(c.Inputs[1], 2), c.flag("transpose_a"), c.flag("transpose_b"))
	}, "MatMul")
	define(func(c *Call) *Tensor {
		elem := c.resultElem(0)
		return c.matmul(c.cast(c.Inputs[0], elem), c.cast(c.Inputs[1], elem), c.flag("adj_x"), c.flag("adj_y"))
	}, "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
}

// matrixAt returns one of the matrices that make up the last two dimensions of t.
func matrixAt(t *Tensor, index int64, transpose bool) matrix {
	if t.rank() < 2 {
		fail("needs matrices, but got %s", t.Type())
	}
	rows, columns := t.Shape[t.rank()-2], t.Shape[t.rank()-1]
	m := rowMajor(t.span(index*rows*columns, rows*columns).Floats, rows, columns)
	if transpose {
		return m.transposed()
	}
	return m
}

func (c *Call) matmul(x, y *Tensor, transposeX, transposeY bool) *Tensor {
	needElem(y, x.Elem)
	a, b := matrixAt(&Tensor{Elem: x.Elem, Shape: x.Shape}, 0, transposeX), matrixAt(&Tensor{Elem: y.Elem, Shape: y.Shape}, 0, transposeY)
	if a.columns != b.rows {
		fail("has a shape mismatch: %s and %s contract over %d and %d elements", x.Type(), y.Type(), a.columns, b.rows)
	}
	batchX, batchY := x.reshaped(x.Shape[:x.rank()-2]...), y.reshaped(y.Shape[:y.rank()-2]...)
	batch := broadcastShape(batchX.Shape, batchY.Shape)
	result, m := c.zeros(x.Elem, slices.Concat(batch, []int64{a.rows, b.columns})...), multiplier{Call: c}
	var at int64
	eachRow(whole(batchX).stretched(batch), whole(batchY).stretched(batch), func(atX, atY, length, stepX, stepY int64) {
		for i := range length {
			if x.Elem.IsFloat() {
				m.addProduct(result.Floats[at:], matrixAt(x, atX+i*stepX, transposeX), matrixAt(y, atY+i*stepY, transposeY))
			} else {
				c.intProduct(result.Ints[at:], x.Ints[(atX+i*stepX)*a.rows*a.columns:], y.Ints[(atY+i*stepY)*b.rows*b.columns:], a, b)
			}
			at += a.rows * b.columns
		}
	})
	return result
}

// intProduct multiplies integer matrices that are laid out as a and b say.
func (c *Call) intProduct(out, x, y []int64, a, b matrix) {
	for i := range a.rows {
		c.poll()
		for k := range a.columns {
			for j := range b.columns {
				out[i*b.columns+j] += x[i*a.rowStep+k*a.colStep] * y[k*b.rowStep+j*b.colStep]
			}
		}
	}
}
