package arith_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

const selects = `func.func @f(%arg0: tensor<2xi1>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) {
  %false = arith.constant false
  %cst = arith.constant dense<true> : tensor<2xi1>
  %0 = arith.select %false, %arg1, %arg2 : tensor<2xf32>
  %1 = arith.select %cst, %arg1, %arg2 : tensor<2xi1>, tensor<2xf32>
  %2 = arith.select %arg0, %arg2, %arg2 : tensor<2xi1>, tensor<2xf32>
  %3 = arith.select %arg0, %arg1, %arg2 : tensor<2xi1>, tensor<2xf32>
  return
}`

func TestSelect(t *testing.T) {
	program, err := pass.Load(selects)
	if err != nil {
		t.Fatal(err)
	}
	fn := program.Root().Body().First()
	if got := syntax.Print(fn, syntax.Options{}); strings.TrimSpace(got) != selects {
		t.Errorf("printed as\n%s", got)
	}
	first, second := fn.Body().Arg(1), fn.Body().Arg(2)
	for i, want := range []*ir.Value{second, first, second, nil} {
		op := fn.Find("arith.select")[i]
		var got *ir.Value
		if folded, err := opspec.Fold(op); err == nil {
			got = folded[0].Value
		}
		if got != want {
			t.Errorf("select #%d folds to the wrong value", i)
		}
		work := opspec.Of(op).Cost(op, op.OperandTypes(), op.ResultTypes())
		if isFree := work.Writes == nil; isFree != (i == 0) {
			t.Errorf("select #%d costs %v", i, work)
		}
	}
	_, err = pass.Load(strings.ReplaceAll(selects, "2xi1", "3xi1"))
	if err == nil || !strings.HasPrefix(err.Error(), "5:") {
		t.Errorf("a condition of another shape: got %v", err)
	}
}
