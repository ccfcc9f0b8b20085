package passes

import (
	"fmt"
	"strings"
	"testing"
)

// Past some dozens of ops, blocks and ifs are joined in another order. The results must not show it.
const long = 300

func checkBothOrders(t *testing.T, input, joined string) {
	t.Helper()
	want, _ := outcome(t, joined, "canonicalize")
	for _, pipeline := range []string{"canonicalize", "canonicalize{top-down=false}"} {
		if got, _ := outcome(t, input, pipeline); got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", pipeline, got, want)
		}
	}
}

func TestALongChainOfBlocksBecomesOne(t *testing.T) {
	const head = "func.func @main(%x: f32, %c: i1) -> f32 {\ncf.br ^b0(%x : f32)\n^b0(%v0: f32):\n"
	var chain, joined strings.Builder
	for i := range long {
		fmt.Fprintf(&chain, "%%w%d = arith.addf %%v%[1]d, %%x : f32\n", i)
		fmt.Fprintf(&chain, "cf.br ^b%d(%%w%d : f32)\n^b%[1]d(%%v%[1]d: f32):\n", i+1, i)
		fmt.Fprintf(&joined, "%%v%d = arith.addf %%v%d, %%x : f32\n", i+1, i)
	}
	end := fmt.Sprintf("cf.cond_br %%c, ^b0(%%v%d : f32), ^end\n^end:\nreturn %%v%[1]d : f32\n}", long)
	checkBothOrders(t, head+chain.String()+end, head+joined.String()+end)
}

func TestALongRowOfIfsBecomesOne(t *testing.T) {
	const head = "func.func @main(%v0: f32, %c: i1) -> f32 {\n"
	branching := func(result int, then, otherwise string) string {
		return fmt.Sprintf("%%v%d = scf.if %%c -> f32 {\n%sscf.yield %%t%[1]d : f32\n"+
			"} else {\n%[3]sscf.yield %%e%[1]d : f32\n}\n", result, then, otherwise)
	}
	step := func(name, from, op string, i int) string {
		if i == 1 {
			from = "v"
		}
		return fmt.Sprintf("%%%s%d = arith.%s %%%s%d, %%v0 : f32\n", name, i, op, from, i-1)
	}
	var row, then, otherwise string
	for i := 1; i <= long; i++ {
		row += branching(i, step("t", "v", "addf", i), step("e", "v", "mulf", i))
		then += step("t", "t", "addf", i)
		otherwise += step("e", "e", "mulf", i)
	}
	end := fmt.Sprintf("return %%v%d : f32\n}", long)
	checkBothOrders(t, head+row+end, head+branching(long, then, otherwise)+end)
}
