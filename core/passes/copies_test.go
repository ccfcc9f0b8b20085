package passes

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestBufferizationSaysWhyItCopies(t *testing.T) {
	archive, err := txtar.ParseFile("bufferize/testdata/decisions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	inputs := map[string]string{}
	for _, file := range archive.Files {
		inputs[file.Name] = string(file.Data)
	}
	for _, c := range []struct {
		input string
		line  int32
		want  string
	}{
		{"elementwise_in_place_but_not_transposed", 2, "operand #1 needs none, and is overwritten in place"},
		{"elementwise_in_place_but_not_transposed", 3, "needs the old contents while it writes, as its operand #0"},
		{"constants_and_read_only_arguments", 5, "operand #1, argument #0 of @main, is copied"},
		{"constants_and_read_only_arguments", 5, "it is a read-only argument"},
		{"constants_and_read_only_arguments", 6, "it is a constant"},
		{"constants_and_read_only_arguments", 7, "gets a new buffer, though nothing has to be copied into it"},
		{"the_next_turn_reads_it", 5, "in the next turn of scf.for (line 4)"},
		{"only_a_callee_that_writes_gets_a_copy", 11, "func.return (line 12) still needs the old contents afterwards"},
		{"parallel_turns_get_their_own_scratch", 4, "in all turns of scf.forall (line 3) at the same time"},
		{"collapsing_a_slice_with_gaps", 3, "a new shape needs the elements in order"},
	} {
		_, timeline := outcome(t, inputs[c.input+".mlir"], string(archive.Comment))
		step, said := timeline.Last(), ""
		for op := range step.Before.Root.Walk() {
			if op.Loc.Line == c.line {
				said += fmt.Sprint(step.Details().Account(op.ID).Declines)
			}
		}
		if !strings.Contains(said, c.want) {
			t.Errorf("%s, line %d: got %s, want %q", c.input, c.line, said, c.want)
		}
	}
}

// A chain this long is past the point at which the analysis tries every pair of a read and a write.
func TestBufferizationFindsTheOneConflictInALongChain(t *testing.T) {
	const links = 60
	for _, early := range []int{0, 7, 31, links - 1} {
		var text strings.Builder
		text.WriteString("func.func @main(%t0: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {\n")
		for link := range links {
			fmt.Fprintf(&text, "%%t%d = tensor.insert %%x into %%t%d[%%i] : tensor<4xf32>\n", link+1, link)
		}
		fmt.Fprintf(&text, "%%old = tensor.extract %%t%d[%%i] : tensor<4xf32>\n", early)
		fmt.Fprintf(&text, "return %%t%d, %%old : tensor<4xf32>, f32\n}", links)
		for _, order := range []string{"bottom-up", "top-down"} {
			pipeline := "one-shot-bufferize{bufferize-function-boundaries analysis-heuristic=" + order + "}"
			got, _ := outcome(t, text.String(), pipeline)
			before, _, _ := strings.Cut(got, "memref.copy")
			if strings.Count(got, "memref.copy") != 1 || strings.Count(before, "memref.store") != early {
				t.Errorf("%s, with a late read of link %d, gives\n%s", order, early, got)
			}
		}
	}
}
