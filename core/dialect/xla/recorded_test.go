package xla_test

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/tensorop/optest"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
)

//go:embed testdata/programs.mlir
var programs string

// runMain runs the main function of a module.
func runMain(module *ir.Op, arguments ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	thread := interp.Start(module, interp.Options{MaxElements: 1 << 20, MaxIterations: 1000})
	main := analysis.SymbolsOf(module).Lookup("main")
	values := ir.Map(arguments, func(t *tensor.Tensor) interp.Value { return interp.Value{Object: t} })
	results, err := thread.Call(main, main, values)
	return ir.Map(results, func(v interp.Value) *tensor.Tensor { return v.Object.(*tensor.Tensor) }), err
}

// difference describes the first element that is too far from the wanted one. Without a tolerance, zeros have signs.
func difference(got, want *tensor.Tensor, tolerance float64) string {
	if got.Elem != want.Elem || !slices.Equal(got.Shape, want.Shape) {
		return fmt.Sprintf("got %s, want %s", got.Type(), want.Type())
	}
	for i := range want.Len() {
		x, y := got.At(i), want.At(i)
		isClose := tolerance > 0 && !math.IsInf(y, 0) && math.Abs(x-y) <= tolerance*max(1, math.Abs(y))
		if got.Word(i) != want.Word(i) && !(want.Elem.IsFloat() && (isClose || math.IsNaN(x) && math.IsNaN(y))) {
			return fmt.Sprintf("element %d is %v, want %v", i, x, y)
		}
	}
	return ""
}

func TestResultsAreThoseOfJAX(t *testing.T) {
	checkModules(t, optest.Recording(t, "testdata/recorded.mlir.gz"))
}

func TestPrograms(t *testing.T) {
	program, err := pass.Load(programs)
	if err != nil {
		t.Fatal(err)
	}
	checkModules(t, program.Root().Body())
}

func checkModules(t *testing.T, modules *ir.Block) {
	for module := range modules.Ops() {
		t.Run(module.Attr("case.name").Str(), func(t *testing.T) {
			arguments := ir.Map(module.Attr("case.arguments").Elems(), tensor.FromAttr)
			results, err := runMain(module, arguments...)
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range module.Attr("case.results").Elems() {
				if wrong := difference(results[i], tensor.FromAttr(want), module.Attr("case.tolerance").Float()); wrong != "" {
					t.Errorf("result %d: %s", i, wrong)
				}
			}
		})
	}
}
