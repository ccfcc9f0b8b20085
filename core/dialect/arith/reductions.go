package arith

import (
	"fmt"
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Reduction is a way in which an atomic update or a parallel loop combines two scalars.
type Reduction struct {
	Word string
	// At most one of floats and integers is set. With neither, the second scalar takes the place of the first.
	floats   func(a, b float64) float64
	integers func(a, b int64) int64
	// neutral is the float that changes nothing, and neutralFor gives that integer for a width.
	neutral    float64
	neutralFor func(width int) int64
}

func always(n int64) func(int) int64 { return func(int) int64 { return n } }

func lowest(width int) int64  { return -1 << (width - 1) }
func highest(width int) int64 { return ^lowest(width) }

// Extending by the sign keeps the unsigned order.
func minUnsigned(a, b int64) int64 { return int64(min(uint64(a), uint64(b))) }
func maxUnsigned(a, b int64) int64 { return int64(max(uint64(a), uint64(b))) }

// Reductions are in the order of their numbers.
var Reductions = []Reduction{
	{Word: "addf", floats: func(a, b float64) float64 { return a + b }},
	{Word: "addi", integers: func(a, b int64) int64 { return a + b }, neutralFor: always(0)},
	{Word: "assign"},
	{Word: "maximumf", floats: func(a, b float64) float64 { return max(a, b) }, neutral: math.Inf(-1)},
	{Word: "maxs", integers: func(a, b int64) int64 { return max(a, b) }, neutralFor: lowest},
	{Word: "maxu", integers: maxUnsigned, neutralFor: always(0)},
	{Word: "minimumf", floats: func(a, b float64) float64 { return min(a, b) }, neutral: math.Inf(1)},
	{Word: "mins", integers: func(a, b int64) int64 { return min(a, b) }, neutralFor: highest},
	{Word: "minu", integers: minUnsigned, neutralFor: always(-1)},
	{Word: "mulf", floats: func(a, b float64) float64 { return a * b }, neutral: 1},
	{Word: "muli", integers: func(a, b int64) int64 { return a * b }, neutralFor: always(1)},
	{Word: "ori", integers: func(a, b int64) int64 { return a | b }, neutralFor: always(0)},
	{Word: "andi", integers: func(a, b int64) int64 { return a & b }, neutralFor: always(-1)},
	{Word: "maxnumf", floats: IgnoringNaN(math.Max), neutral: math.NaN()},
	{Word: "minnumf", floats: IgnoringNaN(math.Min), neutral: math.NaN()},
}

// CheckReduction checks that a number is that of a reduction which applies to a type.
func CheckReduction(op *ir.Op, number int64, t *ir.Type) error {
	if number < 0 || number >= int64(len(Reductions)) {
		return op.Errorf("has the unknown reduction %d", number)
	}
	r := Reductions[number]
	if r.floats != nil && !t.Elem().IsFloat() || r.integers != nil && t.Elem().IsFloat() {
		return op.Errorf("cannot apply %s to %s", r.Word, t)
	}
	return nil
}

// Neutral returns the scalar that changes nothing, or nil if there is none.
func (r Reduction) Neutral(t *ir.Type) *ir.Attr {
	switch {
	case r.floats != nil && t.IsFloat():
		return ir.Float(t, r.neutral)
	case r.integers != nil && interp.IsScalar(t):
		return ir.Int(t, r.neutralFor(t.Width()))
	}
	return nil
}

// Op returns the name of the op that combines two scalars.
func (r Reduction) Op() string {
	if last := r.Word[len(r.Word)-1]; last == 's' || last == 'u' {
		return "arith." + r.Word + "i"
	}
	return "arith." + r.Word
}

// Combiner is a reduction of one type, with the value that it starts from.
type Combiner struct {
	Start   opspec.Value
	Combine func(a, b opspec.Value) opspec.Value
}

// For returns the reduction of a type that has passed CheckReduction.
func (r Reduction) For(t *ir.Type) (Combiner, error) {
	switch {
	case !interp.IsScalar(t):
		return Combiner{}, tensor.Unsupported(fmt.Sprintf("has no kernel for a reduction of %s", t))
	case r.floats != nil:
		combine := func(a, b opspec.Value) opspec.Value { return interp.Float(t, r.floats(a.Float(), b.Float())) }
		return Combiner{interp.Float(t, r.neutral), combine}, nil
	case r.integers != nil:
		combine := func(a, b opspec.Value) opspec.Value { return interp.Int(t, r.integers(a.Int(), b.Int())) }
		return Combiner{interp.Int(t, r.neutralFor(max(t.Width(), 1))), combine}, nil
	}
	return Combiner{Combine: func(_, b opspec.Value) opspec.Value { return b }}, nil
}
