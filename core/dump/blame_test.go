package dump

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/read"
)

func initializer(global string, n int) string {
	const text = "my.initializer {\n  %%0 = my.op {n = %d : i64} : f32\n  my.store %%0, @%s : f32\n}\n"
	return fmt.Sprintf(text, n, global)
}

func TestTheRightPassIsBlamed(t *testing.T) {
	f0, f1, f2, g0, g1 := function("f", 0), function("f", 1), function("f", 2), function("g", 0), function("g", 1)
	x0, x1, y0, y1 := initializer("x", 0), initializer("x", 1), initializer("y", 0), initializer("y", 1)
	after := func(name, text string) string { return entry("After P ("+name+")", text) }
	before := func(name, text string) string { return entry("Before P ("+name+")", text) }
	on := func(when, name, symbol, text string) string {
		return entry(when+" P ("+name+") ('func.func' operation: @"+symbol+")", text)
	}
	short := strings.Replace(f0, "{n = 0 : i64}", "layout(<a = 1>)", 1)
	long := "#l = #my.layout<a = 1>\n" + module(strings.Replace(short, "<a = 1>", "#l", 1))
	const private = "my.private {kind = a} @p : i64\n"
	for name, c := range map[string]struct {
		want string
		log  []string
	}{
		"ops without symbols": {"a? b~1 c~1 d", []string{
			after("a", module(x0, y0, f0)), after("b", y1), after("b", x0), after("c", x1), after("d", module(x1, y1, f0))}},
		"twins": {"a? b~2 c", []string{
			after("a", module(x0, x0)), after("b", x1), after("b", x1), after("c", module(x1, x1))}},
		"nameless ops first": {"a? b~1 c", []string{
			after("a", y0), after("a", x0), after("b", y1), after("c", module(x0, y1))}},
		"a nameless inner module": {"a? b~1 c~1 d", []string{
			after("a", module(g0, module(f0))), after("b", f1), after("c", module(f2)), after("d", module(g0, module(f2)))}},
		"an op of one line": {"a? b c", []string{
			after("a", module(private, f0)), after("b", private), after("c", module(private, f0))}},
		"an alias without its mnemonic": {"a? b", []string{after("a", long), after("b", short)}},
		"LLVM's banners": {"a? b~1", []string{
			after("a", f0), "; *** IR Dump After GVNPass on f ***\ndefine void @f() {\n  ret void\n}\n", after("b", f1)}},
		"IR parted from its banner": {"a? b~2 c", []string{
			after("a", module(f0, g0)), after("b", ""), after("b", g1), f1, after("c", module(f1, g1))}},
		"before only, function scope": {"a~1 b~1 c~1 d*", []string{
			before("a", module(f0, g0)), before("b", f1), before("c", f2), before("b", g0), before("c", g0),
			before("d", module(f2, g1))}},
		"before only, module scope": {"a~1 b~1 c*", []string{
			before("a", module(f0, g0)), on("Before", "b", "f", module(f0, g1)), on("Before", "b", "g", module(f1, g1)),
			before("c", module(f1, g1))}},
		"before only, the inliner": {">canonicalize* inline~1 c*", []string{
			before("inline", module(f0)), before("canonicalize", f0), before("c", module(f1))}},
		"after only, the inliner": {"a? canonicalize~1* inline*", []string{
			after("a", module(f0)), after("canonicalize", f1), after("inline", module(f1))}},
		"one chosen pass": {"a? a~1* a*", []string{after("a", f0), after("a", f1), after("a", f1)}},
		"a flag that chooses": {"a? b*", []string{
			"RUN: my-opt --mlir-print-ir-after=a,b\n", after("a", f0), after("b", f0)}},
		"a gap":   {"a b*", []string{before("a", f0), after("a", f0), before("b", f1), after("b", f1)}},
		"a crash": {"a b!", []string{before("a", f0), after("a", f0), before("b", f0)}},
	} {
		d := open(t, read.File{Name: "x.log", Text: strings.Join(c.log, "")})
		if got := outline(t, d); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// However threads mix the rows of a nested pipeline, and whichever banners are printed, each pass gets its own changes.
func TestThreadsDoNotShiftBlame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sides := rapid.SampledFrom([]string{"Before", "After", "Before After"}).Draw(t, "sides")
		passes, changes := []string{"a", "b", "c"}, map[string]int{}
		var first, last []string
		var rows [][]string
		for i := range rapid.IntRange(1, 4).Draw(t, "ops") {
			name := fmt.Sprint("s", i)
			text := rapid.SampledFrom([]func(string, int) string{function, initializer}).Draw(t, "kind")
			var row []string
			n := 0
			for _, pass := range passes {
				if strings.Contains(sides, "Before") {
					row = append(row, entry("Before P ("+pass+")", text(name, n)))
				}
				if rapid.Bool().Draw(t, "changes") {
					n++
					changes[pass]++
				}
				if strings.Contains(sides, "After") {
					row = append(row, entry("After P ("+pass+")", text(name, n)))
				}
			}
			first, last, rows = append(first, text(name, 0)), append(last, text(name, n)), append(rows, row)
		}
		var log strings.Builder
		printModule := func(pass string, ops []string) {
			for side := range strings.FieldsSeq(sides) {
				log.WriteString(entry(side+" P ("+pass+")", module(ops...)))
			}
		}
		printModule("start", first)
		for len(rows) > 0 {
			i := rapid.IntRange(0, len(rows)-1).Draw(t, "thread")
			log.WriteString(rows[i][0])
			rows[i] = rows[i][1:]
			rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 0 })
		}
		printModule("end", last)
		d, err := tryOpen(read.File{Name: "x.log", Text: log.String()})
		if err != nil || len(d.Passes) != len(passes)+2 {
			t.Fatalf("got %v for\n%s", err, &log)
		}
		for i, step := range d.Whole().Steps[1:] {
			if got := len(step.Diff().Modified); got != changes[step.Name] || got > 0 && !d.Passes[i].Changed {
				t.Fatalf("%s modified %d ops, want %d, in\n%s", step.Name, got, changes[step.Name], &log)
			}
		}
	})
}

func TestTheOpThatChangedIsMarked(t *testing.T) {
	const loads = "func.func @f(%m: f32) {\n  %0 = my.load %m : f32\n  %1 = my.load %m : f32\n  my.sub %0, %1\n}\n"
	const blob = "module {\n  \"my.const\"() {value = dense_resource<w> : tensor<1xi8>} : () -> ()\n}\n" +
		"{-#\n  dialect_resources: { builtin: { w: \"0x0100000005\" } }\n#-}\n"
	for op, texts := range map[string][2]string{
		"my.sub":   {loads, strings.Replace(loads, "%0, %1", "%1, %0", 1)},
		"my.const": {blob, strings.Replace(blob, "05", "06", 1)},
	} {
		log := entry("Before A (a)", texts[0]) + entry("After A (a)", texts[1])
		diff := open(t, read.File{Name: "x.log", Text: log}).Step(1).Diff()
		if len(diff.Moved) > 0 || len(diff.Modified) != 1 || diff.Modified[0].After.Name() != op {
			t.Errorf("got %+v, want only %s modified", diff, op)
		}
	}
}
