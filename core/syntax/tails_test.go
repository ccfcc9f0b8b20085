package syntax_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/syntax"
)

// A comment that differs in each line keeps the parser from knowing any tail again.
func TestARepeatedTailReadsAsAFreshOne(t *testing.T) {
	for seed := range uint64(300) {
		m := maker{rand.New(rand.NewPCG(seed, 0))}
		head := "!t = i32\n%x = \"a.make\"() : () -> i32\n"
		repeated, fresh := head, head
		for i := range 30 {
			line := pick(m, `"a.one"`, `"a.two"`, `"tf.NoOp"`) + "(%x)" +
				pick(m, "", " <{p = 1}>", " ({})") + pick(m, "", " {q}", ` {q = " loc("}`) +
				pick(m, " : (i32) -> ()", " : (!t) -> i8", " : (i32) -> tensor<f32>", " : (i32) -> tensor\n<i1>") +
				pick(m, "", "", ` loc("here")`)
			if m.IntN(200) == 0 {
				line = strings.Replace(line, "(%x)", "(%x, %x)", 1)
			}
			repeated += line + "\n"
			fresh += strings.Replace(line+"\n", "\n", fmt.Sprintf(" // %d\n", i), 1)
		}
		if got, want := reprinted(repeated), reprinted(fresh); got != want {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func reprinted(text string) string {
	program, err := syntax.Parse(text)
	if err != nil {
		return err.Error()
	}
	return syntax.Print(program.Root(), syntax.Options{Generic: true, Locations: true})
}
