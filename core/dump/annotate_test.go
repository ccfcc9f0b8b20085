package dump

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

func runOfFiles(t *testing.T, texts ...string) (history.Run, *read.Contents) {
	t.Helper()
	var files []read.File
	for i, text := range texts {
		files = append(files, read.File{Name: fmt.Sprint(i, ".log"), Text: text})
	}
	contents, err := contentsOf(read.Files(files...))
	if err != nil {
		t.Fatal(err)
	}
	return contents.Modules[0].Run, contents
}

// findingsIn gives each finding as its step, and the tags of its ops, with ? for a guess and ~ for a doubt of the step.
func findingsIn(run history.Run) string {
	var all []string
	for n := range run.Len() {
		step := run.Step(n)
		for _, f := range step.Findings() {
			tags := ir.Map(f.Ops, func(op ir.ID) string { return step.After.Find(op).Attrs.Get("tag").Str() })
			marks := map[bool]string{true: "?"}[f.IsGuess] + map[bool]string{true: "~"}[f.Doubt != ""]
			all = append(all, fmt.Sprint(n, tags)+marks)
		}
	}
	return strings.Join(all, " ")
}

func TestDiagnosticsFindTheirStepAndOp(t *testing.T) {
	const (
		plain = `module {
  %0 = "my.op"() {tag = "a"} : () -> i32
  %1 = "my.op"() {tag = "b"} : () -> i32
  %2 = arith.addi %0, %1 {tag = "c"} : i32
  %3 = arith.addi %0, %1 {tag = "d"} : i32
}
`
		located = `module {
  %0 = "my.op"() {tag = "a"} : () -> i32 loc(callsite("x.py":1:1 at "x.py":9:1))
  %1 = "my.op"() {tag = "b"} : () -> i32 loc("x.py":2:1)
  %2 = "my.other"() {tag = "c"} : () -> i32 loc("x.py":2:1)
  %3 = "my.op"() {tag = "d"} : () -> i32 loc("name")
}
`
		remark = "x.py:1:1: remark: look\n"
		seeOp  = remark + "x.py:1:1: note: see current operation: "
	)
	around := func(ir, said string) string { return entry("Before A (a)", ir) + said + entry("After A (a)", ir) }
	alone := func(when, symbol string) string {
		return entry(when, "func.func @"+symbol+"() {\n  \"my.op\"() {tag = \""+symbol+"\"} : () -> ()\n  return\n}\n")
	}
	const onOp = "x.py:1:1: warning: 'my.op' op is odd\n"
	for _, c := range []struct{ name, log, want string }{
		{"by location", around(located, remark), "1 [a]"},
		{"a location of two ops", around(located, "x.py:2:1: remark: look\n"), "1 [b c]"},
		{"by location and name", around(located, "x.py:2:1: warning: 'my.other' op is odd\n"), "1 [c]"},
		{"by a named location", around(located, `<unknown>:0: remark: loc("name"): look`+"\n"), "1 [d]"},
		{"a location of no op", around(located, "x.py:5:1: warning: 'my.other' op is odd\n"), "1 []"},
		{"by text", around(plain, seeOp+`%1 = "my.op"() {tag = "b"} : () -> i32`+"\n"), "1 [b]"},
		{"by generic text", around(plain, seeOp+`%7 = "arith.addi"(%5, %6) {tag = "d"} : (i32, i32) -> i32`+"\n"), "1 [d]?"},
		{"by name", around(plain, onOp), "1 [a b]"},
		{"without a clue", around(plain, remark), "1 []"},
		{"before and after all", remark + around(located, "") + remark, "0 [a] 1 [a]~"},
		{"before banners", entry("Before A (a)", located) + remark + entry("Before B (b)", located), "1 [a]"},
		{"after banners", entry("After A (a)", located) + remark + entry("After B (b)", located), "2 [a]"},
		{"in a function", alone("After A (a)", "f") + alone("After B (b)", "f") + alone("After A (a)", "g") + onOp +
			alone("After B (b)", "g"), "2 [g]"},
		{"held back by threads", alone("After A (a)", "f") + alone("After A (a)", "g") + alone("After B (b)", "f") +
			alone("After B (b)", "g") + onOp, "2 [f g]~"},
		{"an error that is held back", alone("After A Failed (a)", "f") + alone("After A (a)", "g") +
			alone("After B (b)", "g") + "error: no\n", "1 []"},
	} {
		prefixed := "\x1b[1m12:00:01 \x1b[0m" + strings.ReplaceAll(c.log, "\n", "\r\n12:00:02 ")
		for _, log := range []string{c.log, prefixed} {
			if run, _ := runOfFiles(t, log); findingsIn(run) != c.want {
				t.Errorf("%s: got %s, want %s, in\n%s", c.name, findingsIn(run), c.want, log)
			}
		}
	}
}

func TestActionsBesideALogAreTiedToIt(t *testing.T) {
	const program = "module {\n  %0 = \"my.op\"() : () -> i32\n}\n"
	actions := func(class, pattern string) string {
		const begins = "[thread t] begins (no breakpoint) Action "
		return begins + "`pass-execution` running `" + class + "` on Operation `builtin.module` (module {...})`\n" +
			begins + "`apply-pattern pattern: " + pattern + " (%0 = \"my.op\"() : () -> i32)`\n" +
			"[thread t] completed `apply-pattern`\n[thread t] completed `pass-execution`\n"
	}
	log := entry("After A (a)", program) + entry("After B (b)", program) + entry("After A (a)", program)
	run, _ := runOfFiles(t, log, actions("ns::A", "First")+actions("B", "Second")+actions("ns::A", "Third"))
	step := run.Step(3)
	for op := range step.After.Root.Children() {
		if turns := step.Turns(op.ID); len(turns) != 1 || turns[0].Patterns[0] != "Third" || turns[0].File != "1.log" {
			t.Errorf("got the turns %v", turns)
		}
	}
	if _, contents := runOfFiles(t, log, actions("A", "First")+actions("C", "Second")); len(contents.PassedOver) != 1 {
		t.Error("the actions of another pipeline are not passed over")
	}
}

func TestEachProgramOfALogHasItsOwnReport(t *testing.T) {
	compile := func(name, seconds string) string {
		program := "module @" + name + " {\n}\n"
		return entry("After A (a)", program) + entry("After B (b)", program) +
			"... Execution time report ...\n  " + seconds + " ( 50.0%)  B\n  9.0 (100.0%)  Total\n"
	}
	_, contents := runOfFiles(t, compile("first", "1.0")+compile("second", "2.0"))
	for i, module := range contents.Modules {
		if got := module.Run.Heading(2).Said.Timed.Time.Wall; got != float64(i+1) {
			t.Errorf("%s took %v", module.Name, got)
		}
	}
}
