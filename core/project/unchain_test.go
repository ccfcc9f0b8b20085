package project

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/passlens/passlens/core/read"
)

func TestVersion1GoesOnFromTheSameStepOfTwoLogs(t *testing.T) {
	logOf := func(marks ...int) (log []byte) {
		for i, mark := range marks {
			log = fmt.Appendf(log, "// -----// IR Dump After P%d (p%d) //----- //\n", i, i)
			log = fmt.Appendf(log, "module attributes {my.mark = %d} {\n}\n\n\n", mark)
		}
		return log
	}
	files := []File{{Name: "a.log", Data: logOf(1, 2)}, {Name: "b.log", Data: logOf(3, 4, 5)}}
	for from := 1; from <= 5; from++ {
		stored := Project{Format: format, Version: 1, Files: files, Plan: Plan{HandOver: true, From: from}}
		file := read.File{Name: "two.passlens", Text: string(must(json.Marshal(stored)))}
		document := must(Open(must(read.Files(file))))
		session := NewSession(must(document.Choose(document.Saved.Plan.Module)))
		if err := session.Adopt(document.Saved.Plan); err != nil {
			t.Fatal(err)
		}
		got := session.Step(0).After.Root.Attrs.Get("my.mark").String()
		if want := fmt.Sprint(from, " : i64"); got != want {
			t.Errorf("from step %d: got the IR with %s", from, got)
		}
	}
}

func TestVersion1GoesOnFromTheSameProgramOfAnXLADump(t *testing.T) {
	mlir := func(name string, mark int) File {
		return File{Name: "d/" + name, Data: fmt.Appendf(nil, "module attributes {my.mark = %d} {\n}\n", mark)}
	}
	hlo := []byte("HloModule f\nENTRY e { c = f32[] constant(1) }\n")
	files := []File{
		{Name: "d/module_0001.f.before_optimizations.txt", Data: hlo},
		{Name: "d/module_0001.f.0000.p.after_shardy-xla.before_x.txt", Data: hlo},
		// The marks are the order in which version 1 took them.
		mlir("shardy/module_0001.f/00.input_module.mlir", 1),
		mlir("shardy/module_0001.f/01.output_module.mlir", 2),
		mlir("module_0001.f/module.mlir", 0),
	}
	for from := range 3 {
		stored := Project{Format: format, Version: 1, Files: files, Plan: Plan{HandOver: true, From: from}}
		file := read.File{Name: "xla.passlens", Text: string(must(json.Marshal(stored)))}
		document := must(Open(must(read.Files(file))))
		session := NewSession(must(document.Choose(document.Saved.Plan.Module)))
		if err := session.Adopt(document.Saved.Plan); err != nil {
			t.Fatal(err)
		}
		if got := session.Step(0).After.Root.Attrs.Get("my.mark").IntOr(-1); got != int64(from) {
			t.Errorf("from step %d: got the IR with %d", from, got)
		}
	}
}
