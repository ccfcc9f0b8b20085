package vector

import (
	"math"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// kind is a way to combine two numbers. It lacks the form for the numbers that it does not take.
type kind struct {
	floats func(a, b float64) float64
	// ints gets its numbers extended by their sign, which keeps their order as unsigned ones too.
	ints func(a, b int64) int64
	// neutral is the float, and neutralInt gives the integer of some width, that changes nothing.
	neutral    float64
	neutralInt func(width int) int64
}

func always(n int64) func(int) int64 { return func(int) int64 { return n } }

func lowestOf(width int) int64 { return -1 << (width - 1) }

func highestOf(width int) int64 { return ^lowestOf(width) }

func sum[N int64 | float64](a, b N) N     { return a + b }
func product[N int64 | float64](a, b N) N { return a * b }
func lesser[N int64 | float64](a, b N) N  { return min(a, b) }
func greater[N int64 | float64](a, b N) N { return max(a, b) }

var kinds = map[string]kind{
	"add":      {sum[float64], sum[int64], 0, always(0)},
	"mul":      {product[float64], product[int64], 1, always(1)},
	"minsi":    {ints: lesser[int64], neutralInt: highestOf},
	"maxsi":    {ints: greater[int64], neutralInt: lowestOf},
	"minui":    {ints: func(a, b int64) int64 { return int64(min(uint64(a), uint64(b))) }, neutralInt: always(-1)},
	"maxui":    {ints: func(a, b int64) int64 { return int64(max(uint64(a), uint64(b))) }, neutralInt: always(0)},
	"and":      {ints: func(a, b int64) int64 { return a & b }, neutralInt: always(-1)},
	"or":       {ints: func(a, b int64) int64 { return a | b }, neutralInt: always(0)},
	"xor":      {ints: func(a, b int64) int64 { return a ^ b }, neutralInt: always(0)},
	"minimumf": {floats: lesser[float64], neutral: math.Inf(1)},
	"maximumf": {floats: greater[float64], neutral: math.Inf(-1)},
	"minnumf":  {floats: arith.IgnoringNaN(math.Min), neutral: math.NaN()},
	"maxnumf":  {floats: arith.IgnoringNaN(math.Max), neutral: math.NaN()},
}

func kindOf(op *ir.Op) kind { return kinds[array.Word(op.Attr("kind"))] }

func verifyKind(op *ir.Op) error {
	k, elem := kindOf(op), op.Result(0).Type().Elem()
	if elem.IsFloat() && k.floats == nil || !elem.IsFloat() && k.ints == nil {
		return op.Errorf("cannot combine elements of type %s by %s", elem, array.Word(op.Attr("kind")))
	}
	return nil
}

func (k kind) combine(elem *ir.Type, a, b opspec.Value) opspec.Value {
	if elem.IsFloat() {
		return interp.Float(elem, k.floats(a.Float(), b.Float()))
	}
	return interp.Int(elem, k.ints(a.Int(), b.Int()))
}

func (k kind) start(elem *ir.Type) opspec.Value {
	if elem.IsFloat() {
		return interp.Float(elem, k.neutral)
	}
	return interp.Int(elem, k.neutralInt(elem.Width()))
}
