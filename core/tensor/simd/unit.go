// Package simd has the innermost loops of the simulator, on float32 and int32. They run on AVX2 or on the vectors of
// WebAssembly where those are at hand, and as plain Go elsewhere, and all three give the same bits: a sum takes its
// terms in order, and each product is rounded before it is added.
//
// The sizes that a caller gives are checked against its slices before any vector code runs.
package simd

import (
	"math"
	"unsafe"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// unit is what runs the vector code.
type unit struct {
	// lanes is how many words a vector has.
	lanes int64
	// leastWork is the number of operations from which a call pays.
	leastWork int64
	// run reports whether the kernel has met a NaN.
	run func(code.Kernel, code.Arguments) bool
}

// vectorUnit returns the machine's, or nil.
var vectorUnit = findUnit

// share returns how many of some columns the vector unit takes, in groups of some vectors, if each is so much work.
func share(columns, vectors, work int64) (*unit, int64) {
	u := vectorUnit()
	if u == nil || work == 0 || columns*work < u.leastWork {
		return nil, 0
	}
	return u, columns &^ (vectors*u.lanes - 1)
}

func hasMetNaN(arguments *code.Arguments) bool { return arguments.NaNs != code.Arguments{}.NaNs }

// Word has the bits of a float32 or an int32.
type Word = uint32

const wordBytes = 4

type number interface{ float32 | int32 }

// unfused rounds a product, so that no processor fuses it with the addition that follows.
func unfused[N number](x, y N) N { return N(x * y) } //nolint:unconvert // The conversion is what forbids that.

func as[N number](words []Word) []N {
	return unsafe.Slice((*N)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Rows are those of a matrix, which start Step words apart.
type Rows struct {
	Words []Word
	Step  int64
}

// start returns the address of a matrix, and panics unless it has so many rows and columns.
func (r Rows) start(rows, columns int64) unsafe.Pointer {
	_, _ = r.Words[(rows-1)*r.Step], r.Words[(rows-1)*r.Step+columns-1]
	return unsafe.Pointer(&r.Words[0])
}

func (r Rows) row(i, columns int64) []Word { return r.Words[i*r.Step:][:columns] }

func isNaN(w Word) bool {
	const infinity = 0x7f800000
	return w&math.MaxInt32 > infinity
}

// unifyNaNs gives all NaNs the same bits. Which of two a processor hands on, and which sign a new one has, is its own.
func (r Rows) unifyNaNs(rows, columns int64) {
	const quietNaN = 0x7fc00000
	for i := range rows {
		row := r.row(i, columns)
		for j, w := range row {
			if isNaN(w) {
				row[j] = quietNaN
			}
		}
	}
}
