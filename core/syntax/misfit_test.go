package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

func withScalars(body string) string {
	return "func.func @f(%arg0: index, %arg1: f32) {\n  " + body + "\n  return\n}"
}

func TestAnOpOfAnotherVersionOpensAsUnknown(t *testing.T) {
	for _, op := range []string{
		"%0 = arith.divsi %arg0, %arg0 exact : index",
		"%0 = arith.addf %arg1, %arg1 : f32 rounding up",
		"%0:2 = arith.negf %arg1 : f32",
		`%0 = arith.cmpi "less", %arg0, %arg0 : index`,
	} {
		program, err := pass.Load(withScalars(op))
		if err != nil {
			t.Errorf("%s: %v", op, err)
			continue
		}
		generic := syntax.Print(program.Root(), syntax.Options{Generic: true})
		again := mustParse(t, generic)
		if read := again.Body().First().Body().First(); read.Def().Known || read.Is(read.Name()) {
			t.Errorf("%s is known", op)
		}
		if got := syntax.Print(again, syntax.Options{}); !strings.Contains(got, op) {
			t.Errorf("%s has become\n%s", op, got)
		}
	}
}

func TestAPlainMistakeKeepsTheFaultOfTheForm(t *testing.T) {
	for op, want := range map[string]string{
		"%0 = arith.addf %arg1, %arg1) : f32":   "2:31: error: expected ':'",
		"%0 = arith.constant 300 : i8":          "does not fit",
		"%0 = arith.constant #nowhere":          "not defined",
		"%0 = arith.addf %arg1, %arg0 : f32":    "defined as index",
		"%0 = arith.addi %arg1, %arg1 : f32":    "integer type",
		`%0 = "arith.negf"() : () -> f32`:       "operands",
		"%0 = arith.addf %arg1, %nowhere : f32": "%nowhere",
	} {
		if _, err := pass.Load(withScalars(op)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", op, err, want)
		}
	}
}

func TestAGenericMisfitOpensInADump(t *testing.T) {
	const op = `%0 = "arith.cmpi"(%arg0, %arg0) <{relation = 2 : i64}> : (index, index) -> i1`
	program, err := syntax.ParseDump(withScalars(op))
	if err != nil {
		t.Fatal(err)
	}
	if err := verify.Program(program); err != nil {
		t.Error(err)
	}
	if got := syntax.Print(program.Root(), syntax.Options{}); !strings.Contains(got, op) {
		t.Errorf("got\n%s", got)
	}
}

// Each loop turns out not to fit only after its body, which is then read again.
func TestNestedMisfitsTakeLittleTime(t *testing.T) {
	const depth = 60
	opening := ""
	for i := range depth {
		opening += fmt.Sprintf("scf.for %%i%d = %%arg0 to %%arg0 step %%arg0 {\n", i)
	}
	body := "%0 = arith.negf %arg1 : f32\n"
	program, err := pass.Load(withScalars(opening + body + strings.Repeat("} unrolled\n", depth)))
	if err != nil {
		t.Fatal(err)
	}
	if uses := program.Root().Body().First().Body().Arg(1).Uses(); len(uses) != 1 {
		t.Errorf("the argument has %d uses", len(uses))
	}
	_, err = pass.Load(withScalars(opening + "arith.negf )\n" + strings.Repeat("}\n", depth)))
	if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprint(depth+2, ":")) {
		t.Errorf("got %v, want an error in the innermost line", err)
	}
}

func TestOpsAroundAMisfitAreValid(t *testing.T) {
	const text = `memref.global @g : memref<f32> {alignment = "wide"}
func.func @f(%n: index, %x: f32) -> f32 {
  %g = memref.get_global @g : memref<f32>
  %0 = scf.for unsigned %i = %n to %n step %n iter_args(%a = %x) -> (f32) {
    scf.yield %a : f32
  }
  %1 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x) : f32 {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
    scf.yield
  }
  return %0 : f32
}`
	if _, err := pass.Load(text); err != nil {
		t.Error(err)
	}
}
