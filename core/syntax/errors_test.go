package syntax_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func TestFaultsAreLocated(t *testing.T) {
	inFunc := func(body string) string { return "func.func @f(%x: i32) {\n" + body + "\n}" }
	for _, c := range []struct{ text, place, words string }{
		{inFunc(`"a.b"(%y) : (i32) -> ()` + "\nreturn"), "2:7", "%y"},
		{inFunc(`"a.b"(%x) : (f32) -> ()` + "\nreturn"), "2:7", "f32"},
		{inFunc(`%x = "a.b"() : () -> i32` + "\nreturn"), "2:1", "%x"},
		{inFunc(`%0:2 = "a.b"() : () -> i32` + "\nreturn"), "2:", "result"},
		{inFunc(`"a.b"() {v = dense<[1, 2, 3]> : tensor<2xi32>} : () -> ()`), "2:", "2"},
		{inFunc(`"a.b"() {v = "open} : () -> ()`), "2:", "string"},
		{inFunc(`"a.b"() {v = #nowhere} : () -> ()`), "2:14", "#nowhere"},
		{inFunc(`cf.br ^gone`), "2:7", "^gone"},
		{inFunc(`return %x : i32`), "2:1", "func.return"},
		{inFunc(`call @g() : () -> ()` + "\nreturn"), "2:1", "@g"},
		{inFunc(`"a.b"(%0) : (i32) -> ()` + "\n" + `%0 = "a.c"() : () -> i32` + "\nreturn"), "2:1", "a.b"},
		{"func.func private @f()\nfunc.func private @f()", "2:1", "@f"},
		{strings.Repeat(`"a.b"() ({`, syntax.MaxNesting+1), "1:", "nest"},
	} {
		_, err := pass.Load(c.text)
		if err == nil || !strings.HasPrefix(err.Error(), c.place) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%.80q: got %v, want an error at %s about %s", c.text, err, c.place, c.words)
		}
	}
}
