package arith

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/opspec"
)

func floatOps() []opspec.Op {
	return []opspec.Op{
		onFloats("addf", func(a, b float64) float64 { return a + b }),
		onFloats("subf", func(a, b float64) float64 { return a - b }),
		onFloats("mulf", func(a, b float64) float64 { return a * b }),
		onFloats("divf", func(a, b float64) float64 { return a / b }),
		onFloats("remf", math.Mod),
		onFloats("maximumf", func(a, b float64) float64 { return max(a, b) }),
		onFloats("minimumf", func(a, b float64) float64 { return min(a, b) }),
		onFloats("maxnumf", IgnoringNaN(math.Max)),
		onFloats("minnumf", IgnoringNaN(math.Min)),
		negate,
	}
}

// IgnoringNaN makes a choice between two floats take the other where one is NaN.
func IgnoringNaN(choose func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		}
		return choose(a, b)
	}
}

func onFloats(name string, compute func(a, b float64) float64) opspec.Op {
	return opspec.Op{Name: "arith." + name, Eval: interp.OfTwoFloats(compute)}
}

var negate = opspec.Op{
	Name: "arith.negf",
	Eval: Converts(func(t interp.Types, v opspec.Value) opspec.Value { return interp.Float(t.Out, -v.Float()) }),
}
