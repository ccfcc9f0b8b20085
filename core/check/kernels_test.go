package check

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

func logged(text string) *history.Timeline {
	document := must(project.Open(must(read.Files(read.File{Name: "passes.log", Text: text}))))
	session := project.NewSession(must(document.Choose("")))
	must(0, session.Adopt(project.Plan{}))
	return session.Whole()
}

// Each log is mlir-opt's, from tensors or loops down to llvm, and each answer is that of machine code.
func TestEveryStepGivesTheNumbersOfMachineCode(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/kernels/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive := must(txtar.FS(must(txtar.ParseFile(path))))
			answer := must(fs.ReadFile(archive, "answer.json"))
			timeline := logged(must(read.Unpack(string(must(os.ReadFile(strings.TrimSuffix(path, ".txtar") + ".log.xz"))))))
			var convention tpu.Convention
			for i, step := range timeline.Steps {
				if i > 0 && !step.Changed() {
					continue
				}
				convention = convention.Next(step.After, openProgram(step.After).function("main"))
				expectAnswer(t, step, convention, answer)
			}
			// The last step also runs by itself, if its text tells what its pointers lead to.
			if _, err := tpu.Parameters(timeline.Last().After, "main"); !errors.As(err, new(tensor.Unsupported)) {
				expectAnswer(t, timeline.Last(), tpu.Convention{Origin: timeline.Last().After}, answer)
			}
			if v := must(Steps(t.Context(), timeline, Options{})); v.Outcome != Same || v.Skipped != nil {
				t.Errorf("%s at step %d: %s; skipped %v", v.Outcome, v.Step, v.Reason, v.Skipped)
			}
		})
	}
}

func expectAnswer(t *testing.T, step *history.Step, convention tpu.Convention, answer []byte) {
	t.Helper()
	var recorded struct{ Results []json.RawMessage }
	must(0, json.Unmarshal(answer, &recorded))
	arguments := must(tpu.ParseArguments(convention.Origin, "main", answer))
	report, err := tpu.Run(t.Context(), step.After, arguments, tpu.Options{Function: "main", Convention: convention})
	if err != nil {
		t.Fatalf("after %s: %v", step.Name, err)
	}
	got := report.Results[0]
	want := must(literal.ParseJSON(ir.Tensor(ir.F64, got.Shape...), recorded.Results[0]))
	for i := range want.Len() {
		if isClose := math.Abs(got.At(i)-want.At(i)) <= 1e-4*max(1, math.Abs(want.At(i))); !isClose {
			t.Fatalf("after %s, element %d is %v, want %v", step.Name, i, got.At(i), want.At(i))
		}
	}
}

func TestFaultsPlantedInALowering(t *testing.T) {
	log := must(assets.Logs())[0].Text
	if v := must(Steps(t.Context(), logged(log), Options{})); v.Outcome != Same {
		t.Fatalf("the example itself: %+v", v)
	}
	for _, fault := range []struct{ pass, old, new, op, words string }{
		{"one-shot-bufferize", "linalg.fill", "// linalg.fill", "linalg.matmul", "never written"},
		{"convert-linalg-to-loops", "arith.maximumf", "arith.minimumf", "arith.minimumf", "the number that differs"},
		{"convert-scf-to-cf", "arith.cmpi slt", "arith.cmpi sle", "memref.store", "out of bounds"},
		{"convert-scf-to-cf", "dealloc %alloc : memref<2x4xf32>", "dealloc %alloc_0 : memref<2x4xf32>", "func.return", "freed"},
		{"convert-scf-to-cf", "return %", "memref.dealloc %alloc : memref<2x4xf32>\nreturn %", "memref.dealloc", "second time"},
		{"convert-cf-to-llvm", "llvm.fmul", "llvm.fdiv", "llvm.fdiv", "first whose value differs"},
		{"reconcile-unrealized-casts", `llvm.icmp "slt"`, `llvm.icmp "ult"`, "", ""},
	} {
		dump := strings.LastIndex(log, "("+fault.pass+")")
		timeline := logged(log[:dump] + strings.Replace(log[dump:], fault.old, fault.new, 1))
		v := must(Steps(t.Context(), timeline, Options{}))
		if fault.op == "" && v.Outcome == Same {
			continue
		}
		step := timeline.Steps[v.Step]
		if v.Outcome != Different || step.Name != fault.pass {
			t.Errorf("%s: got %s at %s: %s", fault.new, v.Outcome, step.Name, v.Reason)
		} else if op := step.After.Find(v.Fault.Op); op.Name() != fault.op || !strings.Contains(v.Fault.Message, fault.words) {
			t.Errorf("%s: got %v, want %q on %s", fault.new, v.Fault, fault.words, fault.op)
		}
	}
}

// Each file has the verdict with the start of its reason, and then the steps of a program.
func TestSignaturesMemRefsAndPrints(t *testing.T) {
	for _, file := range must(txtar.ParseFile("testdata/lowerings.txtar")).Files {
		want, steps, _ := strings.Cut(string(file.Data), "\n")
		v := must(Steps(t.Context(), stages(strings.Split(steps, "// then\n")...), Options{}))
		if got := "// " + string(v.Outcome) + ": " + v.Reason; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q and %v, want %q", file.Name, got, v.Skipped, want)
		}
	}
}
