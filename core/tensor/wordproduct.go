package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/tensor/simd"
)

// A product is computed a block at a time, so that its operands stay in the cache. Only blockDepth bears on the result:
// the terms of each block are summed on their own, which also loses less than one long chain would.
const (
	blockDepth   = 256
	blockRows    = 96
	blockColumns = 32 * simd.PanelWidth
)

func (a matrix) words() []simd.Word { return elements[simd.Word](a.of)[a.start:] }

func resized[T any](buffer []T, size int64) []T { return slices.Grow(buffer[:0], int(size))[:size] }

// multiplyWords computes a product of f32 or i32 that has terms. The columns of out are neighbors.
func (m *multiplier) multiplyWords(out, a, b matrix, mode simd.Mode) {
	for k := int64(0); k < a.columns; k += blockDepth {
		for column := int64(0); column < b.columns; column += blockColumns {
			m.packPanels(b.block(k, blockDepth, column, blockColumns))
			for row := int64(0); row < a.rows; row += blockRows {
				m.poll()
				m.multiplyBlock(out.block(row, blockRows, column, blockColumns), a.block(row, blockRows, k, blockDepth), mode)
			}
		}
		if mode == simd.Replaces {
			mode = simd.Adds
		}
	}
}

// multiplyBlock multiplies a by the panels.
func (m *multiplier) multiplyBlock(out, a matrix, mode simd.Mode) {
	rest := out.columns % simd.PanelWidth
	p := simd.Product{
		OfInts: a.of.storage.isInt(), Mode: mode,
		Out: simd.Rows{Words: out.words(), Step: out.rowStep}, Left: m.inRows(a), Panels: m.panels,
		Rows: a.rows, Depth: a.columns, Columns: out.columns - rest,
	}
	if p.Columns > 0 {
		p.Compute()
	}
	if rest == 0 {
		return
	}
	// The last panel is wider than what is left of out.
	edge := simd.Rows{Words: out.words()[p.Columns:], Step: out.rowStep}
	m.lastOut = resized(m.lastOut, a.rows*simd.PanelWidth)
	p.Out = simd.Rows{Words: m.lastOut, Step: simd.PanelWidth}
	p.Panels, p.Columns = p.Panels[p.Columns*p.Depth:], simd.PanelWidth
	if mode != simd.Replaces {
		clear(m.lastOut)
		copyRows(p.Out, edge, a.rows, rest)
	}
	p.Compute()
	copyRows(edge, p.Out, a.rows, rest)
}

func copyRows(to, from simd.Rows, rows, columns int64) {
	for i := range rows {
		copy(to.Words[i*to.Step:][:columns], from.Words[i*from.Step:])
	}
}

// inRows returns a matrix whose columns are neighbors: a itself, or a copy.
func (m *multiplier) inRows(a matrix) simd.Rows {
	if a.colStep == 1 {
		return simd.Rows{Words: a.words(), Step: a.rowStep}
	}
	m.block = resized(m.block, a.rows*a.columns)
	copyByColumns(m.block, a.columns, a)
	return simd.Rows{Words: m.block, Step: a.columns}
}

func (m *multiplier) packPanels(b matrix) {
	const width = simd.PanelWidth
	m.panels = resized(m.panels, (b.columns+width-1)/width*width*b.rows)
	for column := int64(0); column < b.columns; column += width {
		panel, part := m.panels[column*b.rows:][:width*b.rows], b.block(0, b.rows, column, width)
		if part.columns < width {
			clear(panel)
		}
		if part.colStep == 1 {
			copyRows(simd.Rows{Words: panel, Step: width}, simd.Rows{Words: part.words(), Step: b.rowStep}, b.rows, part.columns)
		} else {
			copyByColumns(panel, width, part)
		}
	}
}

// copyByColumns copies a matrix into rows that start step apart. It suits one that is transposed.
func copyByColumns(to []simd.Word, step int64, from matrix) {
	words, column := from.words(), int64(0)
	for ; from.rowStep == 1 && column+4 <= from.columns; column += 4 {
		part := func(i int64) []simd.Word { return words[(column+i)*from.colStep:][:from.rows] }
		interleave(to[column:], int(step), part(0), part(1), part(2), part(3))
	}
	for ; column < from.columns; column++ {
		for row := range from.rows {
			to[row*step+column] = words[row*from.rowStep+column*from.colStep]
		}
	}
}

func interleave(to []simd.Word, step int, a, b, c, d []simd.Word) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for i := range a {
		row := (*[4]simd.Word)(to[i*step:])
		row[0], row[1], row[2], row[3] = a[i], b[i], c[i], d[i]
	}
}
