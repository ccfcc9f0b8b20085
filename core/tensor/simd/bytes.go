package simd

import (
	"unsafe"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// Widening turns quantized bytes into integers.
type Widening struct {
	Out []int32
	In  []byte
	// Flip has the bits that are inverted in each byte, to which Offset is then added.
	Flip, Offset int32
}

// Compute writes the integers to Out.
func (w *Widening) Compute() {
	out := w.Out[:len(w.In)]
	u, done := share(int64(len(out)), 1, 1)
	if done > 0 {
		u.run(code.Widen, code.Arguments{
			Out: unsafe.Pointer(&out[0]), A: unsafe.Pointer(&w.In[0]), B: unsafe.Pointer(&w.Flip), Columns: done,
		})
	}
	for i := int(done); i < len(out); i++ {
		out[i] = (int32(w.In[i]) ^ w.Flip) + w.Offset
	}
}

// Shrinking turns the columns of a matrix of integers into quantized bytes. No size is 0.
type Shrinking struct {
	Out []byte
	In  []int32
	// Factors has two rows of fractions of 2³¹, of which the second are at most one half. A number is multiplied by both.
	// The first product is rounded with ties up, and the second with ties away from zero, if that factor is a power of 2.
	Factors []int32
	// Zero is added to the result, which is then kept from Least to Most.
	Zero, Least, Most int32
}

// Compute writes the bytes to Out.
func (s *Shrinking) Compute() {
	columns := int64(len(s.Factors) / 2)
	rows := int64(len(s.In)) / columns
	out := s.Out[:rows*columns]
	u, done := share(columns, 1, rows)
	if done > 0 {
		u.run(code.Shrink, code.Arguments{
			Out: unsafe.Pointer(&out[0]), OutStep: columns,
			A: unsafe.Pointer(&s.In[0]), AStep: columns * wordBytes,
			B: unsafe.Pointer(&s.Factors[0]), BStep: columns * wordBytes,
			Table: unsafe.Pointer(&s.Zero), Rows: rows, Columns: done,
		})
	}
	for row := int64(0); row < rows && done < columns; row++ {
		for column := done; column < columns; column++ {
			x := multiplyHigh(s.In[row*columns+column], s.Factors[column])
			x = multiplyHigh(x+x>>31, s.Factors[columns+column])
			out[row*columns+column] = byte(min(max(x+s.Zero, s.Least), s.Most))
		}
	}
}

func multiplyHigh(x, factor int32) int32 { return int32((int64(x)*int64(factor) + 1<<30) >> 31) }
