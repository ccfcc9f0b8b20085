package dump

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/read"
)

// function prints a function whose one op has the attribute n.
func function(name string, n int) string {
	return fmt.Sprintf("func.func @%s(%%arg0: f32) -> f32 {\n  %%0 = my.op %%arg0 {n = %d : i64} : f32\n  return %%0 : f32\n}\n", name, n)
}

func module(functions ...string) string {
	return "module {\n  " + strings.ReplaceAll(strings.TrimSpace(strings.Join(functions, "")), "\n", "\n  ") + "\n}\n"
}

func entry(title, text string) string {
	return "// -----// IR Dump " + title + " //----- //\n" + text + "\n"
}

// outline has a word for each pass: its name, then ~N if it modified N ops, ? if it is blind and ! if it has a problem.
// A * follows if it has a note for another reason.
func outline(t *testing.T, d *Dump) string {
	t.Helper()
	var words []string
	for i, step := range d.Whole().Steps[1:] {
		p, diff := d.Passes[i], step.Diff()
		word := strings.Repeat(">", p.Depth) + p.Name
		switch {
		case p.Problem != "" || step.Err != nil:
			word += "!"
		case p.Blind:
			word += "?"
		case p.Changed:
			word += fmt.Sprint("~", len(diff.Modified))
		case !diff.Empty():
			t.Errorf("%s is listed as unchanged, but has a diff", p.Name)
		}
		if p.Note != "" && !p.Blind {
			word += "*"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func contentsOf(bundle read.Bundle, err error) (*read.Contents, error) {
	if err != nil {
		return nil, err
	}
	return bundle.Read([]read.Reader{Reader, read.Text})
}

// largest returns the steps of the largest module. A program has none.
func largest(contents *read.Contents, err error) (*Dump, error) {
	if err != nil {
		return nil, err
	}
	d, _ := contents.Modules[contents.Largest].Run.(*Dump)
	return cmp.Or(d, &Dump{}), nil
}

func tryOpen(files ...read.File) (*Dump, error) { return largest(contentsOf(read.Files(files...))) }

func open(t *testing.T, files ...read.File) *Dump {
	t.Helper()
	d, err := tryOpen(files...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestLogs(t *testing.T) {
	f0, f1, f2, g0, g1 := function("f", 0), function("f", 1), function("f", 2), function("g", 0), function("g", 1)
	start := entry("After Start (start)", module(f0, g0))
	aliased := func(value string) string { return strings.Replace(f0, "0 : i64", value, 1) }
	inner := func(function string) string { return strings.Replace(module(function), "module", "module @inner", 1) }
	wide := func(function string) string { return strings.ReplaceAll(function, "f32", "f64") }
	generic := func(name string, value, n int) string {
		return fmt.Sprintf("\"my.func\"() ({\n  %%%d = \"my.op\"() {n = %d} : () -> f32\n}) {sym_name = %q} : () -> ()\n", value, n, name)
	}
	for _, c := range []struct{ name, log, want string }{
		{"before and after", entry("Before A (a)", module(f0)) + entry("After A (a)", module(f1)) + entry("Before B (b)", module(f1)) + entry("After B (b)", module(f1)), "a~1 b"},
		{"before only", entry("Before A (a)", module(f0, g0)) + entry("Before B (b)", f1) + entry("Before B (b)", g1) + entry("Before C (c)", module(f1, g1)), "a~2 b c*"},
		{"threads", start + entry("After A (a)", g1) + entry("After A (a)", f1) + entry("After B (b)", f2) + entry("After B (b)", g1) + entry("After C (c)", module(f2, g1)), "start? a~2 b~1 c"},
		{"only changes", start + entry("After B (b)", f1) + entry("After A (a)", g1) + entry("After B (b)", function("g", 2)), "start? a~1 b~2"},
		{"functions in module scope", start + entry("After A (a) ('func.func' operation: @f)", module(f1, g0)) + entry("After B (b) ('func.func' operation: @f)", module(f2, g0)) +
			entry("After A (a) ('func.func' operation: @g)", module(f2, g1)) + entry("After B (b) ('func.func' operation: @g)", module(f2, g1)), "start? a~2 b~1"},
		{"module scope from the start", entry("After A (a) ('func.func' operation: @f)", module(f0, g0, "my.global @x\n")) +
			entry("After A (a) ('func.func' operation: @g)", module(f0, g0, "my.global @x\n")) + entry("After B (b)", module(f0, g0, "my.global @x\n")), "a? b"},
		{"inner module", entry("After A (a)", module(g0, inner(f0))) + entry("After B (b)", inner(f1)) + entry("After C (c)", f2) + entry("After D (d)", module(g0, inner(f2))), "a? b~1 c~1 d"},
		{"inner module first", entry("After A (a)", f0) + entry("After B (b)", inner(f1)) + entry("After C (c)", module(inner(f1))), "a? b~1 c"},
		{"one name twice", entry("After A (a)", module(inner(wide(f0)), f0)) + entry("After B (b)", f1) + entry("After C (c)", wide(f1)) + entry("After D (d)", module(inner(wide(f1)), f1)), "a? b~1 c~1 d"},
		{"generic", entry("After A (a)", module(generic("f", 7, 0), generic("g", 8, 0))) + entry("After B (b)", generic("g", 0, 0)) + entry("After C (c)", generic("g", 0, 1)), "a? b c~1"},
		{"aliases in strings", entry("After A (a) ('func.func' operation: @f)", "#a = \"x\"\n"+module(aliased(`"\\\" #a"`), g0)) + entry("After A (a) ('func.func' operation: @g)", module(f0, g0)), "a?"},
		{"functions first", entry("After A (a)", f0) + entry("After B (b)", module(f0)), "a? b"},
		{"nested", entry("Before Inliner (inline)", module(f0)) + entry("Before B (b)", f0) + entry("After B (b)", f1) + entry("After Inliner (inline)", module(f1)), ">b~1 inline~0"},
		{"banners", "// *** IR Dump After mlir::(anonymous namespace)::CSE ***\n" + f0 + entry("After Mine", f1) + entry("After BPass: b{x=1 y={2}}", f2), "cse? Mine~1 b~1"},
		{"aliases", entry("After A (a)", "#map = affine_map<(d0) -> (d0)>\n"+module(aliased("#map"))) + entry("After B (b)", aliased("affine_map<(d0) -> (d0)>")), "a? b"},
		{"other output", "I0101 started\n" + start + "done in 3 s\n" + entry("After A (a)", "W0101 slow\n"+strings.Replace(f1, "  return", "I0101 tick\n  return", 1)) + "bye", "start? a~1"},
		{"cut off", start + entry("After A (a)", f1) + entry("After B (b)", f2[:50]), "start? a~1 b!"},
		{"unparsable", start + entry("After A (a)", strings.Replace(f1, "return %0", "return %9", 1)) + entry("After B (b)", module(f2, g0)), "start? a! b~1"},
		{"nothing readable", entry("After A (a)", "???"), "a!"},
	} {
		for _, log := range []string{c.log, "\uFEFF" + strings.ReplaceAll(c.log, "\n", "\r\n")} {
			if got := outline(t, open(t, read.File{Name: "x.log", Text: log})); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	d := open(t, read.File{Name: "x.log", Text: entry("After A (a)", module(function("f", 0))) + "x.py:3:1: error: 'my.op' op is odd\n" +
		entry("After B Failed (b)", function("f", 1)) + entry("After C (c)", "func.func @f() {\n  return %9 : f32\n}")})
	if step := d.Step(2); !strings.Contains(d.Passes[1].Problem, "is odd") || step.After.Find(step.Fault().Op).Name() != "my.op" {
		t.Errorf("got the problem %q and the fault %+v", d.Passes[1].Problem, step.Fault())
	}
	if fault, _ := errors.AsType[*history.FileError](d.Step(3).Err); fault == nil || !strings.HasPrefix(fault.Error(), "x.log:18:10: error: %9") {
		t.Errorf("got %v, want a fault in line 18", fault)
	}
}

func TestFoldersAndArchives(t *testing.T) {
	m := func(n int) string { return module(function("f", n)) }
	for want, files := range map[string]map[string]string{
		"a? b~1 c~1 d~1": {"m/0_a.mlir": entry("After A (a)", m(0)), "m/f/0_0_b.mlir": entry("After B (b)", function("f", 1)),
			"m/2_c.mlir": entry("After C (c)", m(2)), "m/10_d.mlir": entry("After D (d)", m(3))},
		"a cse~1 c": {"s_1.0000.main.start.mlir": m(7), "s_1.0001.p.before_A.mlir": entry("Before A (a)", m(0)), "s_1.0002.p.before_CSE.mlir": m(0),
			"s_1.0003.p.after_CSE.mlir": m(1), "s_1.0004.p.before_C.mlir": entry("Before C (c)", m(1)), "graph.pbtxt": "node {}"},
		"after.mlir~1": {"after.mlir": m(1), "before.mlir": m(0), "notes.txt": "hello"},
	} {
		folder := fstest.MapFS{}
		for name, text := range files {
			folder[name] = &fstest.MapFile{Data: []byte(text)}
		}
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		d, err := largest(contentsOf(read.Folder(folder)))
		if err = errors.Join(err, archive.AddFS(folder), archive.Close()); err != nil {
			t.Fatal(err)
		}
		if got, fromZip := outline(t, d), outline(t, open(t, read.File{Name: "x.zip", Text: zipped.String()})); got != want || fromZip != want {
			t.Errorf("got %q from the folder and %q from its zip, want %q", got, fromZip, want)
		}
	}
}

func TestReproducer(t *testing.T) {
	for _, text := range []string{
		function("f", 0) + `{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)", verify_each: true } } #-}`,
		"// configuration: -pass-pipeline='builtin.module(cse)' -verify-each\n" + function("f", 0),
	} {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		if _, err := writer.Write([]byte(text)); errors.Join(err, writer.Close()) != nil {
			t.Fatal(err)
		}
		contents, err := contentsOf(read.Files(read.File{Name: "crash.mlir.gz", Text: packed.String()}))
		want := read.Module{Name: "crash.mlir.gz", File: "crash.mlir.gz", Text: text, Pipeline: "builtin.module(cse)"}
		if err != nil || contents.Modules[0] != want {
			t.Errorf("got %+v and %v", contents, err)
		}
	}
}

func TestStepsOpenInAnyOrder(t *testing.T) {
	var log string
	for n := range 6 {
		log += entry("After A (a)", module(function("f", n)))
	}
	d := open(t, read.File{Name: "x.log", Text: log})
	op := d.Step(5).Diff().Modified[0].After.ID
	if _, parsed := d.view.opened.Get(d.Passes[0].after); parsed {
		t.Error("the first step was parsed, though nobody asked")
	}
	for _, n := range []int{2, 6, 3, 4, 5} {
		if diff := d.Step(n).Diff(); len(diff.Attrs()) != 1 || diff.Attrs()[0].Op != op || diff.Attrs()[0].New.Int() != int64(n-1) {
			t.Errorf("step %d: got %+v", n, diff)
		}
	}
	if events := d.Whole().Provenance(op); len(events) != 6 {
		t.Errorf("got %d events, want the op's making and five changes", len(events))
	}
}

func TestAStepIsComparedWithOurPass(t *testing.T) {
	body := func(ops string) string {
		return "func.func @f(%x: i32) -> (i32, i32) {\n  %0 = arith.addi %x, %x : i32\n" + ops + " : i32, i32\n}\n"
	}
	twice, once := body("  %1 = arith.addi %x, %x : i32\n  return %0, %1"), body("  return %0, %0")
	for result, agrees := range map[string]bool{once: true, twice: false} {
		d := open(t, read.File{Name: "x.log", Text: entry("Before CSE (cse)", twice) + entry("After CSE (cse)", result)})
		if step, err := d.Heading(1).Against(); err != nil || step.Diff().Empty() != agrees {
			t.Errorf("got the error %v, or a wrong verdict; want %v", err, agrees)
		}
	}
}

func TestALogWithoutItsIndentationSaysSo(t *testing.T) {
	text := module(function("f", 1))
	d := open(t, read.File{Name: "pasted.log", Text: entry("After CSE (cse)", strings.ReplaceAll(text, "  ", "")) + entry("After CSE (cse)", text)})
	if !strings.Contains(d.Passes[0].Problem, "not indented") || d.Passes[1].Problem != "" {
		t.Errorf("the problems are %q and %q", d.Passes[0].Problem, d.Passes[1].Problem)
	}
}
