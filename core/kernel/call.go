package kernel

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Call is one use of a kernel.
type Call struct {
	// Name is that of the op, such as "tf.AddV2".
	Name   string
	Attrs  ir.Attrs
	Inputs []*Tensor
	// Results are the types that the op declares. Kernels take element types from them, and never shapes.
	Results []*ir.Type
	// BF16 rounds the operands of matmuls and convolutions to bf16, as a TPU's matrix unit does.
	BF16 bool
	// MaxElements is the size of the largest tensor that the kernel may make.
	MaxElements int64
	// Poll, if set, is called now and then by kernels that take long. An error from it ends the kernel.
	Poll func() error
	// Seed picks the numbers of a random op.
	Seed uint64
	// Unrounded keeps what would be quantized as real numbers: within the range of its type, but not on its grid.
	Unrounded bool
	Jitter    Jitter
	// Rescales is filled in by Run, with the fixed-point multipliers of a quantized op.
	Rescales []Rescale
}

// Unsupported is the error for what the simulator cannot do, as opposed to a fault of the program.
type Unsupported = tensor.Unsupported

// ErrNoKernel is the error for an op that has no kernel.
const ErrNoKernel = Unsupported("has no kernel in the simulator")

// IndexError is the error for an index that is not in [0, Size).
type IndexError = tensor.IndexError

var kernels = map[string]func(*Call) []*Tensor{}

// Has reports whether there is a kernel for the ops of this name.
func Has(name string) bool { return kernels[name] != nil }

// IsElementwise reports whether each element of the op's result depends only on the elements at its place in the operands.
func IsElementwise(name string) bool {
	name = strings.TrimPrefix(cmp.Or(twins[name], name), "tf.")
	_, isUnary := unaries[name]
	_, isBinary := binaries[name]
	_, compares := comparisons[name]
	return isUnary || isBinary || compares || name == "Rsqrt" || name == "Cast" || name == "Identity" || name == "LeakyRelu"
}

// failure carries an error from deep inside a kernel up to Run.
type failure struct{ error }

// Run computes the results of the op. Its error reads as the end of a sentence that starts with the op's name.
func (c *Call) Run() ([]*Tensor, error) {
	if !Has(c.Name) {
		return nil, ErrNoKernel
	}
	return c.run(kernels[c.Name])
}

func (c *Call) run(kernel func(*Call) []*Tensor) (results []*Tensor, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		case runtime.Error:
			// Kernels explain the usual mistakes. For the rest of what unverified IR can hold, they rely on Go's bounds checks.
			err = fmt.Errorf("cannot be computed on (%s) with these attributes", ir.JoinTypes(ir.Map(c.Inputs, (*Tensor).Type)))
		default:
			panic(cause)
		}
	}()
	results = kernel(c)
	for _, result := range results {
		if !slices.Contains(c.Inputs, result) {
			c.Jitter.round(result)
		}
	}
	return results, nil
}

// defineMany gives a kernel with any number of results to TensorFlow ops, named without their dialect.
func defineMany(kernel func(*Call) []*Tensor, names ...string) {
	for _, name := range names {
		kernels["tf."+name] = kernel
	}
}

// define is defineMany for a kernel with one result.
func define(kernel func(*Call) *Tensor, names ...string) {
	defineMany(func(c *Call) []*Tensor { return []*Tensor{kernel(c)} }, names...)
}

func fail(format string, arguments ...any) { panic(failure{fmt.Errorf(format, arguments...)}) }

func unsupported(format string, arguments ...any) {
	panic(failure{Unsupported(fmt.Sprintf(format, arguments...))})
}

func (c *Call) poll() {
	if c.Poll == nil {
		return
	}
	if err := c.Poll(); err != nil {
		panic(failure{err})
	}
}

// Fits returns an error if a tensor of this shape has more than limit elements, or a negative dimension.
func Fits(shape []int64, limit int64) error {
	size := 1.0
	for _, dim := range shape {
		if dim < 0 {
			return fmt.Errorf("needs a tensor of shape %v, which has a negative dimension", shape)
		}
		size *= float64(max(dim, 1))
	}
	if size > float64(limit) {
		return Unsupported(fmt.Sprintf("needs a tensor of shape %v, which is beyond the memory budget of %d elements", shape, limit))
	}
	return nil
}

// zeros allocates a tensor within the budget.
func (c *Call) zeros(elem *ir.Type, shape ...int64) *Tensor {
	if !Holds(elem) {
		unsupported("has no kernel for elements of type %s", elem)
	}
	if err := Fits(shape, c.MaxElements); err != nil {
		panic(failure{err})
	}
	return Zeros(elem, shape...)
}

func (c *Call) like(t *Tensor) *Tensor { return c.zeros(t.Elem, t.Shape...) }

func (c *Call) resultElem(i int) *ir.Type { return c.Results[i].Elem() }

func (c *Call) flag(name string) bool { return c.Attrs.Get(name).Bool() }

func (c *Call) floatAttr(name string, fallback float64) float64 {
	if a := c.Attrs.Get(name); a != nil {
		return a.Float()
	}
	return fallback
}

// ints returns a copy of the elements of an integer operand.
func (c *Call) ints(i int) []int64 {
	if !c.Inputs[i].Elem.IsInt() {
		fail("needs integers as operand #%d, but got %s", i, c.Inputs[i].Type())
	}
	return slices.Clone(c.Inputs[i].Ints)
}

// floats returns an operand that must be of a float type.
func (c *Call) floats(i int) *Tensor {
	if !c.Inputs[i].Elem.IsFloat() {
		fail("needs floats as operand #%d, but got %s", i, c.Inputs[i].Type())
	}
	return c.Inputs[i]
}

// scalar returns the one number of an operand.
func (c *Call) scalar(i int) float64 {
	if c.Inputs[i].Len() != 1 {
		fail("needs one number as operand #%d, but got %s", i, c.Inputs[i].Type())
	}
	return c.Inputs[i].At(0)
}

func (c *Call) integer(i int) int64 { return int64(c.scalar(i)) }

// axisIn checks an axis, which counts from the end if it is negative.
func axisIn(axis, rank int64) int64 {
	if axis < -rank || axis >= rank {
		fail("has axis %d, but the rank is %d", axis, rank)
	}
	return (axis + rank) % rank
}

func needRank(t *Tensor, rank int64) *Tensor {
	if t.rank() != rank {
		fail("needs rank %d, but got %s", rank, t.Type())
	}
	return t
}

func needShape(t *Tensor, shape []int64) *Tensor {
	if !slices.Equal(t.Shape, shape) {
		fail("has a shape mismatch: %v against %v", t.Shape, shape)
	}
	return t
}

func needElem(t *Tensor, elem *ir.Type) *Tensor {
	if t.Elem != elem {
		fail("has operands of different element types: %s and %s", elem, t.Elem)
	}
	return t
}

func vector(elem *ir.Type, values ...int64) *Tensor {
	return Of(elem, []int64{int64(len(values))}, values...)
}

func scalarOf[N int | int64 | float64](elem *ir.Type, value N) *Tensor { return Of(elem, nil, value) }

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
