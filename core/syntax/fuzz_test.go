package syntax_test

import (
	"errors"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

// Any text gives a located error or a program, and what is printed of a valid program can be read again.
func FuzzIR(f *testing.F) {
	for _, p := range pass.All() {
		f.Add(p.Example)
	}
	f.Add("#a = affine_map<(d0) -> (d0)>\n%0:2 = my.op @f(%1) {x = dense<[1.5, 0x7FC00000]> : tensor<2xf32>} : i1, !my.t<\"a\"> loc(\"f\":1:2)")
	f.Add("!a = b<=)")
	f.Add(`"stablehlo.rng"() {rng_distribution = #stablehlo<rng_distribution A b.c>} : () -> ()`)
	f.Add(`"a.b"() {a = #stablehlo.gather<offset_dims = [1>, 2], index_vector_dim = 3 - >} : () -> ()`)
	f.Add("!a = !b.c<%>\nmy.op !a")
	f.Fuzz(func(t *testing.T, text string) {
		program, err := syntax.Parse(text)
		if err != nil {
			if fault, located := errors.AsType[*ir.Error](err); !located || fault.Line < 1 || fault.Render("input", text, 1) == "" {
				t.Fatalf("%v has no place", err)
			}
			return
		}
		valid, root := verify.Op(program.Root()) == nil, program.Freeze().Thaw().Root()
		for _, generic := range []bool{true, !valid} {
			printed := syntax.Print(root, syntax.Options{Generic: generic})
			if _, err := syntax.Parse(printed); valid && err != nil {
				t.Fatalf("%v in what was printed:\n%s", err, printed)
			}
		}
	})
}
