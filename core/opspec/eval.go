package opspec

import (
	"fmt"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Value is what an operand or result holds while a program runs: a scalar in Bits, or else an Object.
type Value struct {
	// Bits is an integer, extended by its sign, or the bits of a float as a float64.
	Bits   uint64
	Object Object
}

// Int returns a scalar of an integer type.
func (v Value) Int() int64 { return int64(v.Bits) }

// Float returns a scalar of a float type.
func (v Value) Float() float64 { return math.Float64frombits(v.Bits) }

// Object is a tensor, a buffer, or something of a dialect's own, such as the handle of a variable.
type Object interface{ Type() *ir.Type }

// Evaluator computes an op, and fills in c.Out. Its error reads as the end of a sentence that starts with the op's name.
type Evaluator func(c *Call) error

// Prepared makes an evaluator that looks at its op once in a run, and from then on does what prepare returned. That
// may be called again while it runs a region or a function, so it keeps scratch space only if it does neither.
func Prepared(prepare func(op *ir.Op) (Evaluator, error)) Evaluator {
	return func(c *Call) error {
		eval, err := prepare(c.Op)
		if err != nil {
			return err
		}
		if c.Keep != nil {
			*c.Keep = eval
		}
		return eval(c)
	}
}

// Call is one execution of an op. It is used again afterwards, so an evaluator keeps neither it nor its slices.
type Call struct {
	Op *ir.Op
	// In has a value for each operand, and Out room for each result.
	In, Out []Value
	*Settings
	// Machine is nil when constants are folded.
	Machine Machine
	// Keep, if not nil, is where the machine has the op's evaluator.
	Keep *Evaluator
	// Next is set by a branch: its successor, whose arguments are in Passed.
	Next   *ir.Block
	Passed []Value
	// Rescales is set by a quantized op: the fixed-point multipliers that it used.
	Rescales []tensor.Rescale
}

// Settings say how ops compute.
type Settings struct {
	// Math has the limits and the rounding. Its MaxElements holds for any object.
	tensor.Math
	// Unrounded keeps what would be quantized as real numbers: within the range of its type, but not on its grid.
	Unrounded bool
}

// Machine is what runs the program around a call.
type Machine interface {
	// Region runs one of the op's regions, and returns the operands of the terminator that leaves it.
	Region(region *ir.Region, arguments []Value) ([]Value, error)
	// Function runs the function that a symbol names.
	Function(symbol *ir.Attr, arguments []Value) ([]Value, error)
	// Turn is called before each turn of a loop, and fails once the loop looks endless.
	Turn() error
	// Seed returns a new seed for a random op. It depends on what is drawn, so that every step of a pipeline draws alike.
	Seed(what string) uint64
	// Global returns the object that the whole run keeps under a name. The first time, create makes it.
	Global(name string, create func() Object) Object
	// Stored returns the first value that the run's caller gives to the variable of a name, or nil.
	Stored(name string, t *ir.Type) *tensor.Tensor
	// Junk returns what the op finds in memory that was never written. The run fails on this op if that has any bearing
	// on its outputs or on a branch.
	Junk(elem *ir.Type) Value
	// Record keeps something that the program prints or logs, as one of its outputs.
	Record(label string, value *tensor.Tensor) error
}

// Input returns the value of the operand of a name.
func (c *Call) Input(name string) Value {
	start, _ := c.Op.InputRange(name)
	return c.In[start]
}

// Inputs returns the values of the run of operands of a name.
func (c *Call) Inputs(name string) []Value {
	start, end := c.Op.InputRange(name)
	return c.In[start:end:end]
}

// Branch makes a terminator go on with one of its successors.
func (c *Call) Branch(successor int) error {
	start, end := Of(c.Op).Passes.Range(c.Op, successor)
	c.Next, c.Passed = c.Op.Successors()[successor], c.In[start:end]
	return nil
}

// Give fills in the results, or passes an error on.
func (c *Call) Give(results []Value, err error) error {
	if err == nil && len(results) != len(c.Out) {
		return fmt.Errorf("has %d results, but computed %d", len(c.Out), len(results))
	}
	copy(c.Out, results)
	return err
}

// Coster returns the work of an op whose operands and results turned out to have these types.
type Coster func(op *ir.Op, inputs, results []*ir.Type) Work

// Work is what an op asks of a device. The zero Work is nothing: a compiler removes such an op.
type Work struct {
	Reads, Writes []*ir.Type
	// Matmul is the product that the op comes down to, if its Batch is not 0.
	Matmul Matmul
	// Fused are the products of the ops that it stands for.
	Fused []Matmul
}

// Matmuls lists all products of the work.
func (w Work) Matmuls() []Matmul {
	if w.Matmul.Batch == 0 {
		return w.Fused
	}
	return append([]Matmul{w.Matmul}, w.Fused...)
}

// Matmul is a batch of products of an M × K and a K × N matrix.
type Matmul struct{ Batch, M, K, N int64 }

// Flops counts its multiplications and additions.
func (m Matmul) Flops() float64 {
	return 2 * float64(m.Batch) * float64(m.M) * float64(m.K) * float64(m.N)
}

// Free is the cost of an op that a compiler turns into nothing.
func Free(*ir.Op, []*ir.Type, []*ir.Type) Work { return Work{} }
