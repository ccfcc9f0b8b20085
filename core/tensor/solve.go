package tensor

import (
	"math"

	"github.com/passlens/passlens/core/ir"
)

// needMatrices returns the sizes of the matrices in the last two dimensions of a tensor of floats.
func needMatrices(x *Tensor) (rows, columns int64) {
	if NeedFloats(x).Rank() < 2 {
		Failf("needs matrices, but got %s", x.Type())
	}
	return x.Dim(-2), x.Dim(-1)
}

func needSquares(x *Tensor) int64 {
	rows, columns := needMatrices(x)
	if rows != columns {
		Failf("needs square matrices, but got %s", x.Type())
	}
	return rows
}

// Transposed swaps the last two dimensions of a tensor of matrices of floats.
func (m *Math) Transposed(x *Tensor) *Tensor {
	needMatrices(x)
	return m.Transpose(x, append(Count(x.Rank()-2), -1, -2)...)
}

// addScaled adds a multiple of one row to another.
func addScaled(to, from []float64, factor float64) {
	for i := range to {
		to[i] += factor * from[i]
	}
}

// Cholesky returns, for each symmetric matrix A, the lower triangular L with L Lᵀ = A. It reads only A's lower
// triangle. If A is not positive definite, that of L is NaN, and failures has the order of the first block that is not.
func (m *Math) Cholesky(x *Tensor) (factors, failures *Tensor) {
	n := needSquares(x)
	values := x.Floats()
	failures = m.Zeros(ir.I32, x.Shape[:x.Rank()-2]...)
	for matrix := range failures.Len() {
		a := values[matrix*n*n:][:n*n]
		for i := range n {
			m.poll()
			for j := range i + 1 {
				rest := a[i*n+j]
				for k := range j {
					rest -= a[i*n+k] * a[j*n+k]
				}
				if j < i {
					a[i*n+j] = rest / a[j*n+j]
					continue
				}
				a[i*n+i] = math.Sqrt(rest)
				if !(rest > 0) && failures.Int(matrix) == 0 {
					failures.SetInt(matrix, i+1)
				}
			}
		}
		if failures.Int(matrix) != 0 {
			fill(a, math.NaN())
		}
	}
	return m.Band(m.Rounded(x.Elem, x.Shape, values), -1, 0), failures
}

// Triangle says which part of a matrix counts.
type Triangle struct {
	Lower bool
	// UnitDiagonal takes the diagonal for ones.
	UnitDiagonal bool
}

// SolveTriangular returns, for each pair of matrices A and B, the X with A X = B.
func (m *Math) SolveTriangular(a, b *Tensor, part Triangle) *Tensor {
	n := needSquares(a)
	_, columns := needMatrices(NeedElem(b, a.Elem))
	NeedShape(b, WithDim(a.Shape, a.Rank()-1, columns)...)
	coefficients, values := a.Floats(), b.Floats()
	for first := int64(0); first*columns < int64(len(values)); first += n {
		row := func(i int64) []float64 { return values[(first+i)*columns:][:columns] }
		for turn := range n {
			m.poll()
			i, solved := turn, int64(0)
			if !part.Lower {
				i, solved = n-1-turn, n-turn
			}
			own := coefficients[(first+i)*n:]
			for k := solved; k < solved+turn; k++ {
				addScaled(row(i), row(k), -own[k])
			}
			for j := int64(0); j < columns && !part.UnitDiagonal; j++ {
				row(i)[j] /= own[i]
			}
		}
	}
	return m.Rounded(b.Elem, b.Shape, values)
}

// FactorLU returns the triangular factors of each matrix as one, as LAPACK does: with the rows that each was swapped
// with, and with the first pivot that is zero or else 0. Both count from 1.
func (m *Math) FactorLU(x *Tensor) (factors, swaps, failures *Tensor) {
	rows, columns := needMatrices(x)
	values, steps := x.Floats(), min(rows, columns)
	failures = m.Zeros(ir.I32, x.Shape[:x.Rank()-2]...)
	swaps = m.Zeros(ir.I32, InsertDim(failures.Shape, failures.Rank(), steps)...)
	for matrix := range failures.Len() {
		row := func(i int64) []float64 { return values[(matrix*rows+i)*columns:][:columns] }
		for k := range steps {
			m.poll()
			best := k
			for i := k + 1; i < rows; i++ {
				if math.Abs(row(i)[k]) > math.Abs(row(best)[k]) {
					best = i
				}
			}
			swaps.SetInt(matrix*steps+k, best+1)
			for j := range columns {
				row(k)[j], row(best)[j] = row(best)[j], row(k)[j]
			}
			pivot := row(k)[k]
			if pivot == 0 && failures.Int(matrix) == 0 {
				failures.SetInt(matrix, k+1)
			}
			for i := k + 1; i < rows && pivot != 0; i++ {
				row(i)[k] /= pivot
				addScaled(row(i)[k+1:], row(k)[k+1:], -row(i)[k])
			}
		}
	}
	return m.Rounded(x.Elem, x.Shape, values), swaps, failures
}
