package aside

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// collect hands over each line in one buffer that it then overwrites, as the reader of a large log does.
func collect(log string) *Text {
	var c Collector
	number, buffer := 0, make([]byte, len(log))
	for line := range strings.Lines(log) {
		number++
		c.Line(number, unsafe.String(unsafe.SliceData(buffer), copy(buffer, line)))
		clear(buffer[:len(line)])
	}
	return c.Take()
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDiagnostics(t *testing.T) {
	const log = `compiling: no error: all is well
a.cc:1:2: warning: unused variable [-Wunused-variable]
// CHECK:3: error: expected
C:\my work\a.mlir:3:10: remark: two
lines
    %x = arith.muli %a, %a : i32 // note: quoted
         ^
b.py:9:1: note: called from
C:\my work\a.mlir:3:10: note: see current operation: 
"scf.if"(%0) ({
  "scf.yield"() : () -> ()
}, {
}) : (i1) -> ()
<unknown>:0: error: loc(fused["Add:", "add"]): 'tf.Add' op is wrong: very
other output
loc("k.py":12:3): warning: slow
error: no place
`
	const place = `C:\my work\a.mlir:3:10`
	same(t, collect(log).Diagnostics, []Diagnostic{
		{Message: Message{place, "two\nlines"}, Severity: Remark, Line: 4, Notes: []Message{{"b.py:9:1", "called from"}},
			Op: `"scf.if"(%0) ({...}) : (i1) -> ()`},
		{Message: Message{`loc(fused["Add:", "add"])`, "'tf.Add' op is wrong: very"}, Severity: Error, Line: 14},
		{Message: Message{`loc("k.py":12:3)`, "slow"}, Severity: Warning, Line: 16},
		{Message: Message{"", "no place"}, Severity: Error, Line: 17},
	})
}

func TestAFloodOfRemarksHidesNoError(t *testing.T) {
	text := collect(strings.Repeat("a.mlir:1:1: remark: again\n", maxInStretch+7) + "a.mlir:2:1: error: at last\n")
	same(t, text.LeftOut, 7)
	same(t, text.Diagnostics[maxInStretch].Text, "at last")
}

func TestReportsGiveEachStepItsRow(t *testing.T) {
	const times, statistics = "... Execution time report ...\n", "... Pass statistics report ...\n"
	for _, c := range []struct{ name, report, steps, want string }{
		{"a tree with threads", times + `
  ----User Time----  ----Wall Time----  ----Name----
    0.0010 ( 10.0%)    0.0010 ( 10.0%)  Parser
    0.0020 ( 20.0%)    0.0020 ( 20.0%)  CSE
    0.0001 (  1.0%)    0.0001 (  1.0%)    (A) DominanceInfo
    0.0050 ( 50.0%)    0.0050 ( 50.0%)  Inliner
    0.0060 ( 60.0%)    0.0030 ( 30.0%)    'func.func' Pipeline
    0.0060 ( 60.0%)    0.0030 ( 30.0%)      (anonymous namespace)::Mine
    0.0004 (  4.0%)    0.0004 (  4.0%)  CSE
    0.0100 (100.0%)    0.0100 (100.0%)  Total`, "CSE Mine Mine Inliner CSE Other", "0.002 0.003×2 0.003×2 0.005 0.0004 -"},
		{"a log of some passes", times + "0.1 (1%)  A\n0.2 (2%)  B\n0.3 (3%)  A\n0.4 (4%)  C\n0.5 (5%)  C", "B A C", "0.2 0.3 ?"},
		{"pipelines side by side", times + `1.0 (9%)  Pipeline Collection : ['a.f', 'b.f']
1.0 (9%)    'a.f' Pipeline
0.25 (1%)      A
1.0 (9%)    'b.f' Pipeline
0.5 (2%)      A`, "A", "0.75"},
		{"a list", times + "1.0 (100%)  root\n0.5 (50%)  B\n0.25 (25%)  A", "A B A", "Σ0.25×2 Σ0.5 Σ0.25×2"},
		{"JSON", `[
{"wall": {"duration":   0.0021, "percentage":  33.7}, "name": "A", "passes": [
  {"wall": {"duration":   0.0001, "percentage":   0.0}, "name": "B", "passes": [
  {}]},
{}]},
{"wall": {"duration":   0.0063, "percentage": 100.0}, "name": "Total"}`, "B A", "0.0001 0.0021"},
		{"statistics", statistics + "===---===\nA\n  (S)  3 num-a - Of a\n'func.func' Pipeline\n  A\n    (S) 12 num-a - Of a\n\nB",
			"A A B", "[{num-a Of a 3}] [{num-a Of a 12}] -"},
		{"a list of statistics", statistics + "  A\n    (S) 15 num-a - Of a\n", "A", "Σ[{num-a Of a 15}]"},
	} {
		var got []string
		for _, m := range collect(c.report).Reports[0].Measures(strings.Fields(c.steps)) {
			got = append(got, inBrief(m))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func inBrief(m *Measure) string {
	switch {
	case m == nil:
		return "-"
	case m.Unclear:
		return "?"
	}
	text := fmt.Sprint(m.Time.Wall)
	if len(m.Statistics) > 0 {
		text = fmt.Sprint(m.Statistics)
	}
	if m.IsSum {
		text = "Σ" + text
	}
	if m.Steps > 1 {
		text += fmt.Sprint("×", m.Steps)
	}
	return text
}

func TestAPrintedPassIsNeverGivenAnotherRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ran := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 0, 20).Draw(t, "ran")
		var steps []string
		var truth []int
		for i, name := range ran {
			if rapid.Bool().Draw(t, "printed") {
				steps, truth = append(steps, name), append(truth, i)
			}
		}
		for i, partner := range Align(steps, ran) {
			if partner != truth[i] && (partner != Several || len(steps) == len(ran)) {
				t.Fatalf("step %d of %v is given run %d, and is run %d", i, steps, partner, truth[i])
			}
		}
	})
}

func action(text string) string { return "[thread t] begins (no breakpoint) Action " + text + "`\n" }

func pattern(name, op, inside string) string {
	return action("`apply-pattern pattern: "+name+" ("+op+")") + inside + "[thread t] completed `apply-pattern`\n"
}

var actionLog = action("`pass-execution` running `Mine` on Operation `builtin.module` (module {...})") +
	pattern("(anonymous namespace)::A<(my::Kind)1, void (int)>", "a.x", "") +
	pattern("B", "a.x", pattern("C", "b.y", "")) +
	pattern("D", "a.x", "") +
	pattern("(anonymous namespace)::A<(my::Kind)1, void (int)>", "a.x", "") +
	"[thread t] completed `pass-execution`\n"

func TestActionsFormVisits(t *testing.T) {
	const first = "(anonymous namespace)::A<(my::Kind)1, void (int)>"
	same(t, collect(actionLog).Executions, []*Execution{{Class: "Mine", On: "module {...}", Visits: []Visit{
		{"a.x", []string{first, "B", "D"}, 2}, {"b.y", []string{"C"}, 5}, {"a.x", []string{first}, 10},
	}}})
}

func TestAnActionThatABannerBreaksIsJoined(t *testing.T) {
	want := collect(actionLog).Executions
	for at := range len(actionLog) {
		var c Collector
		number := 0
		for line := range strings.Lines(actionLog[:at]) {
			if strings.HasSuffix(line, "\n") {
				number++
				c.Line(number, line)
			} else {
				c.Interrupted(line)
			}
		}
		for line := range strings.Lines(actionLog[at:]) {
			number++
			c.Line(number, line)
		}
		if diff := cmp.Diff(want, c.Take().Executions); diff != "" {
			t.Fatalf("broken at %d:\n%s", at, diff)
		}
	}
}

func TestAnyLinesAreBorne(t *testing.T) {
	pieces := append(strings.SplitAfter(actionLog, " "), "\n", "\n", "error: ", "note: ", currentOp, "^", "{", "}", "loc(",
		"... Execution time report ...", "... Pass statistics report ...", "(S) 1", "0.1 (1%)", `{"wall": {"duration"`)
	rapid.Check(t, func(t *rapid.T) {
		log := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "pieces"), "")
		ReadOp(log)
		if text := collect(log); text != nil {
			for _, report := range text.Reports {
				report.Measures([]string{"error:", ""})
			}
		}
	})
}

func BenchmarkOtherOutput(b *testing.B) {
	const line = "Trying to match \"{anonymous}::Fold\" on 'arith.addi'(0x55d0c8e4) : (i32, i32) -> i32, result: 0\n"
	var c Collector
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		c.Line(1, line)
	}
}
