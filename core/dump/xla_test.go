package dump

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

// hloWith has a constant of a value.
func hloWith(value int) string {
	return fmt.Sprintf("HloModule jit_f\n\nENTRY %%main.1 () -> f32[] {\n  ROOT %%c.1 = f32[] constant(%d)\n}\n", value)
}

func xlaFile(name string, value int) read.File {
	return read.File{Name: "dump/module_0007.jit_f." + name + ".txt", Text: hloWith(value), InFolder: true}
}

func TestTheStepsOfAnXLADump(t *testing.T) {
	input := xlaFile("before_optimizations", 1)
	for want, files := range map[string][]read.File{
		"pipeline-start algsimp~1 pipeline-start dce~1 tidy": {
			xlaFile("0004.outer.after_tidy.before_pipeline-end", 3),
			xlaFile("0000.outer.after_pipeline-start.before_algsimp", 1),
			xlaFile("0001.outer.after_algsimp.before_cse", 2),
			xlaFile("0002.tidy.after_pipeline-start.before_dce", 2),
			xlaFile("0003.tidy.after_dce.before_pipeline-end", 3),
			input, xlaFile("cpu_after_optimizations", 3),
		},
		"pipeline-start pipeline-start in split~1 split pipeline-start~1*": {
			input,
			xlaFile("0000.outer.after_pipeline-start.before_split", 1),
			xlaFile("0001.cleanup.after_pipeline-start.before_dce", 2),
			xlaFile("0002.outer.after_split.before_pipeline-end", 2),
			xlaFile("0003.scheduled.after_pipeline-start.before_x", 3),
		},
		"cse~1* fusion~1 after_optimizations~1": {
			input,
			xlaFile("0000.late.after_cse.before_fusion", 2),
			xlaFile("0001.late.after_fusion.before_dce", 3),
			xlaFile("sm_8.0_gpu_after_optimizations", 4),
		},
		"after_optimizations~1": {input, xlaFile("after_optimizations", 2)},
	} {
		d := open(t, files...)
		if got := outline(t, d); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if hasAll := strings.HasPrefix(want, "pipeline-start"); hasAll != (d.Caveat() == "") {
			t.Errorf("%s: the caveat is %q", want, d.Caveat())
		}
	}
}

func TestTheModulesOfAnXLADump(t *testing.T) {
	inFolder := func(name, text string) read.File { return read.File{Name: "dump/" + name, Text: text, InFolder: true} }
	contents, err := contentsOf(read.Files(
		inFolder("module_0001.jit_f.before_optimizations.txt", hloWith(0)),
		xlaFile("before_optimizations", 1),
		xlaFile("0000.spmd.after_pipeline-start.before_shardy-xla", 1),
		xlaFile("0001.spmd.after_shardy-xla.before_x", 2),
		inFolder("module_0007.jit_f.cpu_after_optimizations-live-range.txt", "ranges"),
		inFolder("module_0007.jit_f/module.mlir", module(function("main", 1), function("long", 1), function("longer", 1))),
		inFolder("shardy/module_0007.jit_f/01.output_module.mlir", module(function("main", 2))),
		inFolder("shardy/module_0007.jit_f/00.input_module.mlir", module(function("main", 1))),
	))
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"jit_f", "jit_f#2", "jit_f#2 (StableHLO)"}; !slices.Equal(contents.Names(), want) {
		t.Errorf("the modules are %q", contents.Names())
	}
	if len(contents.PassedOver) != 1 || contents.Largest != 1 {
		t.Errorf("module %d opens, and %q are passed over", contents.Largest, contents.PassedOver)
	}
	got := ir.Map(contents.Modules[1].Run.(*Dump).Passes, func(p Pass) string { return p.Group + " " + p.Name })
	want := []string{"spmd pipeline-start", "spmd shardy/input_module", "spmd shardy/output_module", "spmd shardy-xla"}
	if !slices.Equal(got, want) {
		t.Errorf("the steps are %q", got)
	}
}

func TestInstructionsAreKnownByTheirNames(t *testing.T) {
	stage := func(file, entry, first, second string) read.File {
		const text = "HloModule m\nENTRY %s {\nx = f32[] parameter(0)\n%s = f32[] negate(x)\n%s = f32[] negate(%[2]s)\n}\n"
		return read.File{Name: file, Text: fmt.Sprintf(text, entry, first, second)}
	}
	// Two names have changed places. Only under another entry does that mean nothing.
	for entry, want := range map[string]int{"main.1": 2, "main.0": 0} {
		d := open(t, stage("before.hlo", "main.1", "a", "b"), stage("after.hlo", entry, "b", "a"))
		negations := 0
		for _, change := range d.Step(1).Diff().Modified {
			negations += strings.Count(change.After.Name(), "negate")
		}
		if negations != want {
			t.Errorf("%s: %d negations have other operands, not %d", entry, negations, want)
		}
	}
}

func TestAnXLAPassThatIsCutOffSaysWhere(t *testing.T) {
	cut := xlaFile("0000.p.after_cse.before_x", 2)
	cut.Text = strings.TrimSuffix(cut.Text, "}\n")
	d := open(t, xlaFile("before_optimizations", 1), cut)
	if got := d.Step(1).Problem(); !strings.HasPrefix(got, cut.Name+":4:") {
		t.Errorf("got %s", got)
	}
}

func TestTheLargePassesOfXLAAreReadWhenTheyAreWanted(t *testing.T) {
	const changed = "module_0007.jit_f.0001.p.after_cse.before_x.txt"
	long := func(value int) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(hloWith(value) + strings.Repeat("\n", 100_000))}
	}
	folder := fstest.MapFS{
		"module_0007.jit_f.before_optimizations.txt":                   long(1),
		"module_0007.jit_f.0000.p.after_pipeline-start.before_cse.txt": long(1),
		changed: long(2),
	}
	bundle, err := read.Folder(folder)
	if err != nil || bundle.Files[1].Text != "" {
		t.Fatalf("%s is held: %v", changed, err)
	}
	d, _ := largest(contentsOf(bundle, nil))
	if got := outline(t, d); got != "pipeline-start cse~1" {
		t.Errorf("got %s", got)
	}

	d, _ = largest(contentsOf(read.Folder(folder)))
	d.Passes[1].after.root.log.shelf = newShelf()
	folder[changed] = long(3)
	if got := d.Step(2).Problem(); !strings.Contains(got, "has changed since it was opened") {
		t.Errorf("after the file was rewritten, its step says %q", got)
	}
}

func TestOpsAreTracedOutOfShardysStages(t *testing.T) {
	const inMLIR = `func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.sine %x : tensor<f32>
  %1 = stablehlo.negate %0 : tensor<f32>
  return %1 : tensor<f32>
}`
	const inHLO = "HloModule m\nENTRY main.2 {\nx = f32[] parameter(0)\ns = f32[] sine(x)\nn = f32[] negate(s)\n}"
	step := open(t, read.File{Name: "before.mlir", Text: inMLIR}, read.File{Name: "after.hlo", Text: inHLO}).Step(1)
	var got []string
	for _, node := range step.Diff().Added {
		for _, origin := range step.Lineage().Origin(node.ID).From {
			got = append(got, node.Name()+" "+step.Before.Find(origin).Name())
		}
	}
	if want := []string{"hlo.sine stablehlo.sine", "hlo.negate stablehlo.negate"}; !slices.Equal(got, want) {
		t.Errorf("the origins are %q", got)
	}
}
