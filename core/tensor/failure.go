package tensor

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Unsupported is the error for what cannot be computed here, as opposed to a fault of the program.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// ErrElided is the error on a constant whose elements the text leaves out.
const ErrElided = Unsupported("has no value: the constant was elided when the program was printed")

// IndexError is the error for an index that is not in [0, Size).
type IndexError struct{ Index, Size int64 }

func (e IndexError) Error() string {
	return fmt.Sprintf("has index %d, which is not in [0, %d)", e.Index, e.Size)
}

// ErrMisfit is the error for operands that are wrong in a way that no check explains.
var ErrMisfit = errors.New("cannot be computed")

// failure carries an error up to Recover.
type failure struct{ error }

// Fail ends a computation. The error reads as the end of a sentence that starts with an op's name.
func Fail(err error) { panic(failure{err}) }

// Failf fails with a fault of the program.
func Failf(format string, arguments ...any) { Fail(fmt.Errorf(format, arguments...)) }

// Unsupportedf fails with an Unsupported.
func Unsupportedf(format string, arguments ...any) {
	Fail(Unsupported(fmt.Sprintf(format, arguments...)))
}

// Recover, when deferred, turns a Fail into an error.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	case runtime.Error:
		// The usual mistakes are explained. For the rest of what unverified IR can hold, Go's bounds checks serve.
		*err = ErrMisfit
	default:
		panic(cause)
	}
}

// Try returns what a computation gives, or why it failed.
func Try[T any](compute func() T) (result T, err error) {
	defer Recover(&err)
	return compute(), nil
}

// Must fails if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		Fail(err)
	}
	return value
}

// Axis checks an axis, which counts from the end if it is negative, and returns it counted from the start.
func Axis(axis, rank int64) int64 {
	if axis < -rank || axis >= rank {
		Failf("has axis %d, but the rank is %d", axis, rank)
	}
	return (axis + rank) % rank
}

// NeedIndex returns an index that must be in [0, size).
func NeedIndex(index, size int64) int64 {
	if index < 0 || index >= size {
		Fail(IndexError{index, size})
	}
	return index
}

// NeedRank returns a tensor that must have a rank.
func NeedRank(t *Tensor, rank int64) *Tensor {
	if t.Rank() != rank {
		Failf("needs rank %d, but got %s", rank, t.Type())
	}
	return t
}

// NeedShape returns a tensor that must have a shape.
func NeedShape(t *Tensor, shape ...int64) *Tensor {
	if !slices.Equal(t.Shape, shape) {
		Failf("has a shape mismatch: %v against %v", t.Shape, shape)
	}
	return t
}

// NeedElem returns a tensor that must have an element type.
func NeedElem(t *Tensor, elem *ir.Type) *Tensor {
	if t.Elem != elem {
		Failf("has operands of different element types: %s and %s", elem, t.Elem)
	}
	return t
}

// NeedFloats returns a tensor that must be of a float type.
func NeedFloats(t *Tensor) *Tensor {
	if !t.storage.isFloat() {
		noKernel(t.Elem)
	}
	return t
}

// Indexes returns the elements of a tensor that must be of an integer type.
func Indexes(t *Tensor) []int64 {
	if !IsInteger(t.Elem) {
		Failf("needs integers, but got %s", t.Type())
	}
	return t.Ints()
}

func noKernel(elem *ir.Type) { Unsupportedf("has no kernel for elements of type %s", elem) }
