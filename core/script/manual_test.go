package script_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/script"
)

const manualPath = "../../docs/scripts.md"

var update = flag.Bool("update", false, "write the tables of the manual anew")

func manual(t fataler) string {
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(text)
}

// example returns the script under a heading of the manual.
func example(t fataler, heading string) string {
	found := regexp.MustCompile("(?s)# " + heading + "\n.*?```python\n(.*?)```").FindStringSubmatch(manual(t))
	if found == nil || strings.Count(found[1], "\n") >= 30 {
		t.Fatalf("the manual has no example of under 30 lines for %q", heading)
	}
	return found[1]
}

func TestTheManualListsEveryWord(t *testing.T) {
	var tables strings.Builder
	last := "none"
	for _, word := range script.Words() {
		if word.Of != last {
			title := map[string]string{"": "Function", "op": "An op's", "value": "A value's", "block": "A block's"}[word.Of]
			fmt.Fprintf(&tables, "\n| %s | |\n|---|---|\n", title)
		}
		fmt.Fprintf(&tables, "| `%s%s` | %s |\n", word.Name, word.Call, word.Help)
		last = word.Of
	}
	before, rest, _ := strings.Cut(manual(t), "-->\n")
	_, after, _ := strings.Cut(rest, "\n## Limits")
	want := before + "-->\n" + tables.String() + "\n## Limits" + after
	if *update {
		if err := os.WriteFile(manualPath, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if manual(t) != want {
		t.Error("docs/scripts.md is out of date; run go test ./core/script -update")
	}
}

func TestTheFirstExample(t *testing.T) {
	o := mustRun(t, example(t, "Writing a pass"), plusZero)
	equal(t, o.body(), "return %arg0 : i32")
}

func TestTheExampleOfFolding(t *testing.T) {
	o := mustRun(t, example(t, "Constant folding"), `func.func @main(%x: i8) -> (i8, i8, i1, i1) {
		%m7 = arith.constant -7 : i8
		%c2 = arith.constant 2 : i8
		%c4 = arith.constant 4 : i8
		%c100 = arith.constant 100 : i8
		%m3 = arith.divsi %m7, %c2 : i8
		%one = arith.addi %m3, %c4 : i8
		%same = arith.muli %x, %one : i8
		%wrapped = arith.muli %c100, %c2 : i8
		%less = arith.cmpi slt, %wrapped, %c2 : i8
		%below = arith.cmpi ult, %c4, %c4 : i8
		return %same, %wrapped, %less, %below : i8, i8, i1, i1
	}`)
	equal(t, o.body(), `
%c4_i8 = arith.constant 4 : i8
%c-56_i8 = arith.constant -56 : i8
%true = arith.constant true
%0 = arith.cmpi ult, %c4_i8, %c4_i8 : i8
return %arg0, %c-56_i8, %true, %0 : i8, i8, i1, i1`)
	equal(t, o.rewrites(), "fold divsi, fold addi, multiply by one, fold muli, fold cmpi")
	equal(t, string(o.verdict(t).Outcome), "same")
}

const loops = `func.func @main(%m: memref<4xi32>, %a: i32, %b: i32) {
	%c0 = arith.constant 0 : index
	%c1 = arith.constant 1 : index
	%c4 = arith.constant 4 : index
	scf.for %i = %c0 to %c4 step %c1 {
		scf.for %j = %c0 to %c4 step %c1 {
			%square = arith.muli %a, %a : i32
			%old = memref.load %m[%j] : memref<4xi32>
			%unused = arith.xori %old, %b : i32
			%new = arith.addi %old, %square : i32
			memref.store %new, %m[%j] : memref<4xi32>
		}
		scf.for %j = %c0 to %c4 step %c1 {
			%idle = memref.load %m[%j] : memref<4xi32>
		}
	}
	return
}`

func TestTheExampleOfDeadCode(t *testing.T) {
	o := mustRun(t, example(t, "Dead code elimination"), loops)
	equal(t, o.rewrites(), "erase scf.for, erase arith.xori")
	equal(t, o.whyNot("memref.store"), "mine: it has the effect write")
	equal(t, string(o.verdict(t).Outcome), "same")
}

func TestTheExampleOfHoisting(t *testing.T) {
	o := mustRun(t, example(t, "Hoisting"), loops)
	equal(t, o.rewrites(), "hoist arith.muli, hoist arith.muli")
	equal(t, o.whyNot("arith.addi"), "mine: %old changes from turn to turn")
	if body := o.body(); strings.Index(body, "arith.muli") > strings.Index(body, "scf.for") {
		t.Errorf("the product is still in a loop:\n%s", body)
	}
	equal(t, string(o.verdict(t).Outcome), "same")
}

// randomProgram has arithmetic on constants and an argument, some of it in a loop.
func randomProgram(t *rapid.T) string {
	values := []string{"%x"}
	var text strings.Builder
	some := func(count int) {
		for range count {
			name, pick := fmt.Sprintf("%%v%d", text.Len()), rapid.SampledFrom(values)
			if op := rapid.SampledFrom([]string{"", "addi", "subi", "muli"}).Draw(t, "op"); op == "" {
				fmt.Fprintf(&text, "%s = arith.constant %d : i8\n", name, rapid.IntRange(-128, 127).Draw(t, "number"))
			} else {
				fmt.Fprintf(&text, "%s = arith.%s %s, %s : i8\n", name, op, pick.Draw(t, "a"), pick.Draw(t, "b"))
			}
			values = append(values, name)
		}
	}
	text.WriteString("func.func @main(%x: i8) -> i8 {\n%one = arith.constant 1 : index\n%four = arith.constant 4 : index\n")
	some(6)
	text.WriteString("%r = scf.for %i = %one to %four step %one iter_args(%carried = %x) -> i8 {\n")
	values = append(values, "%carried")
	some(8)
	fmt.Fprintf(&text, "scf.yield %s : i8\n}\nreturn %%r : i8\n}", values[len(values)-1])
	return text.String()
}

func TestTheExamplesKeepTheNumbers(t *testing.T) {
	for _, heading := range []string{"Constant folding", "Dead code elimination", "Hoisting"} {
		text := example(t, heading)
		rapid.Check(t, func(t *rapid.T) {
			program := randomProgram(t)
			if o := mustRun(t, text, program); o.Changed() && o.verdict(t).Outcome != check.Same {
				t.Fatalf("%s: %s in\n%s", heading, o.verdict(t).Reason, program)
			}
		})
	}
}
