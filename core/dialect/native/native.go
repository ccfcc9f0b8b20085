// Package native stands in for the functions that a program only declares, and that a linker would find in the C
// library or in MLIR's runner utilities. It also knows the descriptors by which machine code passes memrefs.
package native

import (
	"strings"
	"sync"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type value = opspec.Value

// function computes a result, which is ignored if the function has none. c.In has the arguments.
type function func(c *opspec.Call, types []*ir.Type) (value, error)

// library has functions by their name and signature, as in "malloc(i)p". The letters are those of kindOf.
type library map[string]function

var functions = sync.OnceValue(func() library {
	l := library{}
	l.addMemory()
	l.addMathematics()
	l.addPrinting()
	return l
})

func kindOf(t *ir.Type) string {
	switch {
	case t.Name() == "llvm.ptr":
		return "p"
	case t.IsMemRef():
		return "m"
	case t.IsTensor():
		return "t"
	case !interp.IsScalar(t):
		return "?"
	case t.IsFloat():
		return "f"
	}
	return "i"
}

// Find returns the evaluator for a call of a function with these types, or nil. The call's inputs are the arguments.
func Find(name string, inputs, results []*ir.Type) opspec.Evaluator {
	from, to := strings.Join(ir.Map(inputs, kindOf), ""), strings.Join(ir.Map(results, kindOf), "")
	f := functions()[name+"("+from+")"+to]
	if f == nil && from != "" {
		f = functions()[name+"("+from[:1]+"...)"+to]
	}
	if f == nil {
		return nil
	}
	return func(c *opspec.Call) error {
		result, err := f(c, inputs)
		switch to {
		case "f":
			c.Out[0] = interp.Float(results[0], result.Float())
		case "i":
			c.Out[0] = interp.Int(results[0], result.Int())
		case "p":
			c.Out[0] = result
		}
		return err
	}
}

// procedure makes a function that has no result.
func procedure(run opspec.Evaluator) function {
	return func(c *opspec.Call, _ []*ir.Type) (value, error) { return value{}, run(c) }
}
