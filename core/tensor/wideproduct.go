package tensor

import "github.com/passlens/passlens/core/ir"

// A product of f64 is computed in tiles of 3 × 3, whose sums and operands just fill the 16 float registers of amd64.
// The operands are packed, so that a tile reads memory in order.
const tileSide = 3

type strip [][tileSide]float64

// storeWideProduct computes a product of numbers of 64 bits.
func (m *multiplier) storeWideProduct(out *Tensor, a, b matrix) {
	clear(out.bytes)
	if out.Elem != ir.F64 {
		m.addIntProduct(elements[int64](out), a, b)
		return
	}
	for k := int64(0); k < a.columns; k += blockDepth {
		m.right = pack(m.right, b.transposed().block(0, b.columns, k, blockDepth))
		for top := int64(0); top < a.rows; top += blockRows {
			m.poll()
			left := a.block(top, blockRows, k, blockDepth)
			m.left = pack(m.left, left)
			m.addPacked(elements[float64](out)[top*b.columns:], left.rows, left.columns, b.columns)
		}
	}
}

// pack copies a matrix into one strip for each tileSide rows.
func pack(buffer strip, a matrix) strip {
	size := (a.rows + tileSide - 1) / tileSide * a.columns
	buffer = resized(buffer, size)
	clear(buffer[size-a.columns:])
	data := elements[float64](a.of)
	for i := range a.rows {
		at := a.start + i*a.rowStep
		lane := i % tileSide
		into := buffer[i/tileSide*a.columns:][:a.columns]
		for k := range into {
			into[k][lane] = data[at]
			at += a.colStep
		}
	}
	return buffer
}

// unfused rounds a product, so that no processor fuses it with the addition that follows.
func unfused(x, y float64) float64 { return float64(x * y) }

func multiplyStrips(a, b strip, tile *[tileSide][tileSide]float64) {
	var s00, s01, s02, s10, s11, s12, s20, s21, s22 float64
	b = b[:len(a)]
	for k := range a {
		x, y := &a[k], &b[k]
		s00, s01, s02 = s00+unfused(x[0], y[0]), s01+unfused(x[0], y[1]), s02+unfused(x[0], y[2])
		s10, s11, s12 = s10+unfused(x[1], y[0]), s11+unfused(x[1], y[1]), s12+unfused(x[1], y[2])
		s20, s21, s22 = s20+unfused(x[2], y[0]), s21+unfused(x[2], y[1]), s22+unfused(x[2], y[2])
	}
	*tile = [tileSide][tileSide]float64{{s00, s01, s02}, {s10, s11, s12}, {s20, s21, s22}}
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
