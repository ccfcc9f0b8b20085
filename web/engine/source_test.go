package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/web/protocol"
)

const foreignLog = `// -----// IR Dump Before P (p) //----- //
module {
  my.module @top(in %clk : i1) {
    %7 = my.load %clk : !my.cell
    %sum = my.add %7, %7 fast : f32
    %8 = arith.negf %7 : f32
  }
}

// -----// IR Dump After P (p) //----- //
module {
  my.module @top(in %clock : i1) {
    %5 = my.load %clock : !my.cell
    %sum = my.add %5, %5 exact : f32
  }
}
`

func TestTheTextOfALogIsTheLogs(t *testing.T) {
	e := opened(t, foreignLog, "")
	log := strings.Split(foreignLog, "\n")
	for step := range 2 {
		text := must(t, e, protocol.Print, protocol.PrintRequest{At: at(step)})
		for i, line := range strings.Split(strings.TrimSpace(text.Text), "\n") {
			same(t, line, log[text.Numbers[i]-1])
		}
	}
	diff := must(t, e, protocol.Print, protocol.PrintRequest{At: at(1), Diff: true})
	same(t, diff.Numbers, []int{11, 12, 13, 14, 6, 15, 16})
	var words []string
	for _, r := range diff.Ranges {
		words = append(words, diff.Text[r.From:r.To])
	}
	same(t, words, []string{"%clk", "%clock", "fast", "exact"})
}

func TestUnknownSyntaxShowsItsTextAndNoInventedChange(t *testing.T) {
	e := opened(t, foreignLog, "")
	load := must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: find(t, e, 1, "op:my.load")[0]})
	same(t, load.Mark, "")
	same(t, load.Line, "line 13 of input.mlir")
	result := load.Results[0]
	same(t, []string{result.Name, result.Type, result.Was}, []string{"%5", protocol.UnknownType, ""})
	add := must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: find(t, e, 1, "op:my.add")[0]})
	same(t, []string{add.Text.Old, add.Text.Value}, []string{"my.add %7, %7 fast : f32", "my.add %5, %5 exact : f32"})
	same(t, len(add.Attrs), 0)
	groups := must(t, e, protocol.Describe, at(1)).Groups
	groups = slices.DeleteFunc(groups, func(g protocol.Group) bool { return !g.Valued })
	same(t, groups, []protocol.Group{{Name: "text", Mark: protocol.Changed, Count: 2, Valued: true}})
}

func TestNamesLastThroughOurPasses(t *testing.T) {
	e := opened(t, program, "cse")
	abs := must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: find(t, e, 1, "abs")[0]})
	same(t, abs.Operands[0].Name, "%x")
	const want = `%2 = "tf.AddV2"(%0, %0)`
	if text := must(t, e, protocol.Print, protocol.PrintRequest{At: at(1)}).Text; !strings.Contains(text, want) {
		t.Errorf("%s is not in\n%s", want, text)
	}
}

func TestOnlyAnOpOfTheInputHasALineOfIt(t *testing.T) {
	const text = "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n" +
		"%0 = \"tf.Abs\"(%x) : (tensor<f32>) -> tensor<f32>\nreturn %0 : tensor<f32>\n}"
	e := opened(t, text, "tf-functional-to-executor-conversion")
	same(t, inspected(t, e, 1, find(t, e, 1, "op:tf.Abs")[0]).Line, "line 2 of the input")
	made := inspected(t, e, 1, find(t, e, 1, "op:tf_executor.graph")[0])
	same(t, made.Line, "not in the input; it has the location of line 1 of the input")
}
