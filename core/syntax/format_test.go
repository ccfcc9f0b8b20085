package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

func toySpec(name, format string) opspec.Op {
	return opspec.Op{
		Name:     name,
		Operands: opspec.Named("x; rest...: index"),
		Results:  opspec.Named("y: =x"),
		Attrs:    opspec.Attrs("how?: i64(up,down); quick?: unit; by?: i64"),
		Format:   format,
	}
}

func TestOneFormatReadsAndPrints(t *testing.T) {
	for i, c := range []struct{ format, custom, generic string }{
		{"$x `[` $rest `]` attr-dict `:` type($x)", " %0[%1, %1] {n} : f32", "(%0, %1, %1) {n} : (f32, index, index)"},
		{"$x (`at` $rest^)? attr-dict `:` type($x)", " %0 : f32", "(%0) : (f32)"},
		{"$x (`at` $rest^)? attr-dict `:` type($x)", " %0 at %1 : f32", "(%0, %1) : (f32, index)"},
		{"$how `,` operands attr-dict `:` functional-type(operands, results)", " down, %0 : (f32) -> f32", "(%0) <{how = 1 : i64}> : (f32)"},
		{"operands (`quick` $quick^)? attr-dict `:` type(operands)", " %0 quick : f32", "(%0) <{quick}> : (f32)"},
		{"$x $rest oilist(`by` $by | `how` $how) attr-dict `:` type($x)", " %0  by 3 how up : f32", "(%0) <{by = 3 : i64, how = 0 : i64}> : (f32)"},
	} {
		dialect := fmt.Sprint("toy", i)
		name := dialect + ".op"
		opspec.Define(&opspec.Dialect{Name: dialect, Ops: []opspec.Op{toySpec(name, c.format)}}, syntax.ParseAttr)
		custom, generic := name+c.custom, fmt.Sprintf("%q%s -> f32", name, c.generic)
		for _, text := range []string{custom, generic} {
			program, err := syntax.Parse(`%0 = "a.x"() : () -> f32  %1 = "a.i"() : () -> index  %2 = ` + text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			for want, options := range map[string]syntax.Options{custom: {}, generic: {Generic: true}} {
				if got := syntax.Print(program.Root(), options); !strings.Contains(got, "%2 = "+want+"\n") {
					t.Errorf("%s: want %s in\n%s", text, want, got)
				}
			}
		}
	}
}

func TestAMistakeInAFormatHasItsPlace(t *testing.T) {
	for _, format := range []string{"$z attr-dict", "$x (`at` $rest)?", "$x type($x", "custom<Missing>", "$x )"} {
		spec := toySpec("toy.wrong", format)
		if err := syntax.CheckFormat(&spec); err == nil || !strings.Contains(err.Error(), "column") {
			t.Errorf("%s: got %v", format, err)
		}
	}
}
