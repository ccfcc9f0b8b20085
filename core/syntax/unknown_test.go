package syntax_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const foreignProgram = `module {
  my.global @table = [1, 2] {rank = 1 : i64}
  my.func @declared(i32) -> i32
  my.func @f(%arg0: index, %arg1: tensor<4xf32>) -> f32 attributes {inline} {
    %0 = my.load %arg1[%arg0] {note = "%0 {#0}"} : tensor<4xf32> -> f32
    %1 = my.for %arg2 = %arg0 to %arg0 iter_args(%arg3 = %0) -> (f32) {
      %4 = my.pick <{a}> %arg2, %arg3 : vector<4xf32>
      %5 = arith.addf %4, %4 : f32
      my.yield %5 : f32
    } else {
    }
    my.branch ^bb1(%1 : f32)
  ^bb1(%2: f32):  // pred: ^bb0
    %3 = my.generic ins(%2 : f32) {
    ^bb0(%arg2: f32):
      my.yield %arg2 : f32
    } -> f32
    my.return %3 : f32
  }
}
`

func mustParse(t *testing.T, text string) *ir.Op {
	t.Helper()
	program, err := syntax.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return program.Root()
}

func TestUnknownFormsKeepTheirText(t *testing.T) {
	generic := syntax.Print(mustParse(t, foreignProgram), syntax.Options{Generic: true})
	for _, text := range []string{foreignProgram, generic, strings.ReplaceAll(foreignProgram, " -> (f32)", "\r\n  -> (f32)")} {
		if got := syntax.Print(mustParse(t, text), syntax.Options{}); got != foreignProgram {
			t.Errorf("got\n%s\nwant\n%s", got, foreignProgram)
		}
	}
}

func TestUnknownFormsYieldTheirParts(t *testing.T) {
	root := mustParse(t, foreignProgram)
	load, loop := root.Find("my.load")[0], root.Find("my.for")[0]
	if load.NumOperands() != 2 || load.Result(0).Type() != ir.F32 || load.Attr("note").Str() != "%0 {#0}" {
		t.Errorf("got %s", syntax.Print(load, syntax.Options{Generic: true}))
	}
	if loop.NumOperands() != 3 || loop.Operand(2) != load.Result(0) || len(loop.Regions()) != 2 || loop.Body().Arg(1).Type() != ir.F32 {
		t.Errorf("got %s", syntax.Print(loop, syntax.Options{Generic: true}))
	}
	if got := root.Find("my.pick")[0].Result(0).Type(); got != ir.F32 {
		t.Errorf("got %s, want the type that the use gives", got)
	}
	load.AddOperands(load.Operand(0))
	if got := syntax.Print(root, syntax.Options{}); !strings.Contains(got, `"my.load"(`) {
		t.Errorf("an op that has outgrown its form is not generic in\n%s", got)
	}
}

func TestAPercentSignInADialectAttributeIsNoValue(t *testing.T) {
	const want = "module {\n  my.op #my.share<50%>\n}\n"
	for _, text := range []string{want, "#half = #my.share<50%>\nmy.op #half"} {
		if got := syntax.Print(mustParse(t, text), syntax.Options{}); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestOldSpellings(t *testing.T) {
	got := syntax.Print(mustParse(t, `func @f(%v: tensor<!tf.resource>) -> i32 attributes {s = #tf.shape<2>} {
  %0 = constant 1 : i32
  %1 = addi %0, %0 : i32
  "std.return"(%1) : (i32) -> ()
}`), syntax.Options{})
	for _, want := range []string{"func.func", "!tf_type.resource", "#tf_type.shape<2>", "arith.constant 1", "arith.addi", "return %0"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"hello world":    "no custom form",
		"my.op (%0":      "never closed",
		"my.op %nowhere": "not defined",
	} {
		if _, err := syntax.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", text, err, want)
		}
	}
}
