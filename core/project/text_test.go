package project

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const waves = `func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %c = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %sin = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
  %mul = "tf.Mul"(%sin, %c) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %abs = "tf.Abs"(%mul) : (tensor<f32>) -> tensor<f32>
  return %abs : tensor<f32>
}`

func TestEarlierChangesFlowThroughATextEdit(t *testing.T) {
	const (
		exp = "%e = \"tf.Exp\"(%x) : (tensor<f32>) -> tensor<f32>\n"
		use = "%e = \"tf.Exp\"(%sin) : (tensor<f32>) -> tensor<f32>\n"
	)
	for _, c := range []struct {
		name         string
		typed, input []string
		want         []string
	}{
		{"apart", []string{"tf.Abs", "tf.Neg"}, []string{"2.0", "3.0"}, []string{"tf.Neg", "dense<3.0"}},
		{"a new op", []string{"dense<2.", "dense<4."}, []string{"%c =", exp + "%c ="}, []string{"tf.Exp", "dense<4.0"}},
		{"one op", []string{"(%sin, %c)", "(%c, %sin)"}, []string{"%c) :", "%c) {a} :"}, []string{"(%cst, %0) {a}"}},
		{"one attribute", []string{"dense<2.", "dense<4."}, []string{"2.0", "3.0"}, []string{"conflicts", "value of"}},
		{"a removed op", []string{"tf.Sin", "tf.Cos"}, []string{"%x) :", "%x) {a} :"}, []string{"conflicts"}},
		{"a removed value", []string{"tf.Sin", "tf.Cos"}, []string{"%mul =", use + "%mul ="}, []string{"now uses"}},
		{"its op is gone", []string{"tf.Abs", "tf.Neg"}, []string{"tf.Abs", "tf.Exp"}, []string{"needs a tf.Abs"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := ran(waves, Entry{Pass: "symbol-dce"}).Last().After
			typed := strings.NewReplacer(c.typed...).Replace(history.List(before, syntax.Options{AsRead: true}).Text)
			edit := Entry{Edit: must(Pin(before, Edit{Kind: SetText, Text: typed}))}
			changed := strings.NewReplacer(c.input...).Replace(waves)
			run := ran(changed, Entry{Pass: "symbol-dce"}, edit, Entry{Pass: "symbol-dce"})
			contains(t, fmt.Sprint(run.Unplaced[1], printed(run.Steps[3].After)), c.want...)
		})
	}
}

var yieldAttrs = regexp.MustCompile(`("tf_executor.yield"\(.*\)) \{.*\}`)

// shown leaves out the attributes that the short form of an island or of an access hides, and that a text edit
// therefore keeps.
func shown(s *ir.Snapshot) string {
	return strings.ReplaceAll(yieldAttrs.ReplaceAllString(generic(s), "$1"), " <{nontemporal = false}>", "")
}

func checkTextEdit(t *testing.T, run *Run, text string) {
	t.Helper()
	run.Add(Entry{Edit: must(Pin(run.Last().After, Edit{Kind: SetText, Text: text}))})
	if got, want := shown(run.Last().After), shown(must(parse(text))); got != want {
		t.Errorf("%v\n%s", run.Unplaced[run.Count()-1], udiff.Unified("want", "got", want, got))
	}
}

func TestATextEditGivesItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		s := newSketch(random, random.IntN(2) == 0)
		run := ran(s.input().text)
		for range 1 + random.IntN(4) {
			s.change(random)
		}
		checkTextEdit(t, run, s.input().text)
	}
	// What a pass does is a text edit too, and a bolder one than people make.
	for _, example := range smallExamples() {
		whole := ran(example.Text, must(ReadPipeline(example.Pipeline))...)
		for i, step := range whole.Steps {
			if step.Changed() {
				checkTextEdit(t, &Run{Timeline: whole.Branch(i)}, printed(step.After))
			}
		}
	}
}
