package check

import (
	"fmt"
	"testing"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/tpu"
)

// layers has results that are too large to be known by their contents.
func layers(slope float64, last string) string {
	return fmt.Sprintf(`!M = tensor<80x80xf32>
func.func @main(%%x: !M) -> !M {
  %%0 = "tf.MatMul"(%%x, %%x) : (!M, !M) -> !M
  %%1 = "tf.LeakyRelu"(%%0) {alpha = %f : f32} : (!M) -> !M
  %%2 = "tf.MatMul"(%%1, %%x) : (!M, !M) -> !M
  %%3 = "tf.%s"(%%2, %%x) : (!M, !M) -> !M
  return %%3 : !M
}`, slope, last)
}

func TestWhatAStepLeftIsNotComputedAgain(t *testing.T) {
	for _, c := range []struct {
		name, after string
		limit, hits int
		want        Outcome
	}{
		{"the last op changes", layers(0.5, "AddV2"), 1 << 20, 3, Same},
		{"an attribute changes", layers(0.25, "Add"), 1 << 20, 1, Different},
		{"there is only room for one result", layers(0.5, "AddV2"), 30_000, 1, Same},
		{"a cheap op was not kept", layers(0.5, "Add") + "\nfunc.func private @unused()", 1 << 20, 3, Same},
		{"there is no room", layers(0.25, "Add"), 0, 0, Different},
	} {
		timeline, memo := stages(layers(0.5, "Add"), c.after), interp.NewMemo(c.limit)
		given := must(tpu.RandomArguments(timeline.Steps[0].After, "", 0))
		verdict := must(Steps(t.Context(), timeline, Options{Sim: tpu.Options{Memo: memo}, Given: given, OnlyGiven: true}))
		if verdict.Outcome != c.want || memo.Hits != c.hits {
			t.Errorf("if %s: %v after %d hits, want %v after %d", c.name, verdict.Outcome, memo.Hits, c.want, c.hits)
		}
	}
}
