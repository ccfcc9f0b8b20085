package simd

import (
	"math"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// Op is a function of two words. The zero Op is none.
type Op code.Kernel

// The functions. All but the last two are on floats.
const (
	Add      = Op(code.Add)
	Subtract = Op(code.Subtract)
	Multiply = Op(code.Multiply)
	Divide   = Op(code.Divide)
	// Maximum and Minimum give the first of two zeros. For the ordered ones, -0 is below 0.
	Maximum        = Op(code.Maximum)
	Minimum        = Op(code.Minimum)
	OrderedMaximum = Op(code.OrderedMaximum)
	OrderedMinimum = Op(code.OrderedMinimum)
	// RoundToBF16 rounds its second operand, with ties to even.
	RoundToBF16 = Op(code.RoundToBF16)
	// ScaleInts turns its first operand from an integer into a float, and multiplies that.
	ScaleInts    = Op(code.ScaleInts)
	AddInts      = Op(code.AddInts)
	MultiplyInts = Op(code.MultiplyInts)
)

// Operand is a matrix. If it Repeats, each row is its first element over and over.
type Operand struct {
	Rows
	Repeats bool
}

// stride is how far the elements of a row are apart.
func (o Operand) stride() int64 {
	if o.Repeats {
		return 0
	}
	return 1
}

// Elementwise is a function of the elements of two matrices, none of whose sizes is 0.
type Elementwise struct {
	Op Op
	// Out may be A as well.
	Out           Rows
	A, B          Operand
	Rows, Columns int64
}

// Compute writes the results to Out. It returns false if it has met a NaN, and then they mean nothing.
func (e *Elementwise) Compute() bool {
	u, done := share(e.Columns, 1, e.Rows)
	if done > 0 && e.computeOn(u, done) {
		return false
	}
	if done == e.Columns {
		return true
	}
	strideA, strideB := e.A.stride(), e.B.stride()
	for row := range e.Rows {
		out := e.Out.row(row, e.Columns)[done:]
		a, b := e.A.Words[row*e.A.Step+done*strideA:], e.B.Words[row*e.B.Step+done*strideB:]
		if e.Op >= AddInts {
			combineInts(e.Op, out, a, b, int(strideA), int(strideB))
		} else if !combineFloats(e.Op, as[float32](out), as[float32](a), as[float32](b), int(strideA), int(strideB)) {
			return false
		}
	}
	return true
}

func (e *Elementwise) computeOn(u *unit, columns int64) (hasNaN bool) {
	strideA, strideB := e.A.stride(), e.B.stride()
	return u.run(code.Kernel(e.Op), code.Arguments{
		Out: e.Out.start(e.Rows, columns), OutStep: e.Out.Step * wordBytes,
		A: e.A.start(e.Rows, max(1, columns*strideA)), AStep: e.A.Step * wordBytes,
		B: e.B.start(e.Rows, max(1, columns*strideB)), BStep: e.B.Step * wordBytes,
		AStride: strideA * u.lanes * wordBytes, BStride: strideB * u.lanes * wordBytes,
		Rows: e.Rows, Columns: columns,
	})
}

func combineInts(op Op, out, a, b []Word, strideA, strideB int) {
	for i := range out {
		if x, y := a[i*strideA], b[i*strideB]; op == AddInts {
			out[i] = x + y
		} else {
			out[i] = x * y
		}
	}
}

func combineFloats(op Op, out, a, b []float32, strideA, strideB int) bool {
	for i := range out {
		x, y := a[i*strideA], b[i*strideB]
		switch op {
		case Add:
			x += y
		case Subtract:
			x -= y
		case Multiply:
			x *= y
		case Divide:
			x /= y
		case Maximum:
			x = either(x, y, x < y)
		case Minimum:
			x = either(x, y, y < x)
		case OrderedMaximum:
			x = max(x, y)
		case OrderedMinimum:
			x = min(x, y)
		case ScaleInts:
			x = float32(int32(math.Float32bits(x))) * y
		case RoundToBF16:
			bits := math.Float32bits(y)
			x = math.Float32frombits((bits + 0x7fff + bits>>16&1) &^ 0xffff)
		}
		if x != x || y != y {
			return false
		}
		out[i] = x
	}
	return true
}

// either chooses among integers, for which the compiler needs no branch.
func either(x, y float32, takesY bool) float32 {
	bits, other := math.Float32bits(x), math.Float32bits(y)
	if takesY {
		bits = other
	}
	return math.Float32frombits(bits)
}
