package stablehlo_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/dialect/dialecttest"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

// newer.txtar is how JAX 0.10.2 prints the ops that TensorFlow lacks.
func TestNewerForms(t *testing.T) { dialecttest.Forms(t, "testdata/newer.txtar") }

// forms.want is how TensorFlow 2.19 prints forms.mlir.
func TestForms(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	reprint := func(text string, options syntax.Options) string {
		program, err := pass.Load(text)
		if err != nil {
			t.Fatal(err)
		}
		return syntax.Print(program.Root(), options)
	}
	input, want := read("forms.mlir"), read("forms.want")
	for _, text := range []string{input, want, reprint(input, syntax.Options{Generic: true})} {
		if difference := cmp.Diff(want, reprint(text, syntax.Options{})); difference != "" {
			t.Error(difference)
		}
	}
}
