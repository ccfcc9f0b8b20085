package nested_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// calling returns a program that has some ops which all hold another.
func calling(module string, calls int) string {
	const call = `"tf.XlaCallModule"() {Sout = [], version = 9, module = %s} : () -> ()` + "\n"
	return "func.func @main() {\n" + strings.Repeat(fmt.Sprintf(call, ir.String(module)), calls) + "return\n}"
}

func TestEachHolderHasItsOwnCopyAtAnyDepth(t *testing.T) {
	snapshot := must(syntax.Parse(calling(calling(`"a.leaf"() : () -> ()`, 3), 2))).Freeze()
	view := nested.NewShelf(snapshot).View(snapshot)
	var ids ir.Set[ir.ID]
	leaves := 0
	for node := range view.Unpacked.Root.Walk() {
		if !ids.Add(node.ID) || node.ID > view.Unpacked.MaxOpID() {
			t.Errorf("%s has the ID %d", node.Name(), node.ID)
		}
		if node.Name() == "a.leaf" {
			leaves++
		}
	}
	if leaves != 6 || len(view.Programs) != 8 {
		t.Errorf("there are %d leaves in %d programs", leaves, len(view.Programs))
	}
}

func TestAProgramIsDecodedWhenAskedForAndOnce(t *testing.T) {
	decode, calls := nested.DecodeBytecode, 0
	defer func() { nested.DecodeBytecode = decode }()
	nested.DecodeBytecode = func(data string) (*ir.Program, error) {
		calls++
		return decode(data)
	}
	snapshot := must(syntax.Parse(calling("ML\xefR of this test alone", 2))).Freeze()
	if calls != 0 {
		t.Fatal("parsing decodes")
	}
	for range 2 {
		view := nested.NewShelf(snapshot).View(snapshot)
		if view.Unpacked != snapshot || view.Programs[1].Err == nil || calls != 1 {
			t.Fatalf("after %d calls, the error is %v", calls, view.Programs[1].Err)
		}
	}
}

func TestACalledModuleGivesTensorFlowsNumbers(t *testing.T) {
	const stem = "../read/bytecode/testdata/holders/call_module"
	var want struct{ Argument, Result []float64 }
	if err := json.Unmarshal(must(os.ReadFile(stem+".json")), &want); err != nil {
		t.Fatal(err)
	}
	snapshot := must(syntax.Parse(string(must(os.ReadFile(stem + ".mlir"))))).Freeze()
	argument := tensor.Of(ir.F32, []int64{2, 3}, want.Argument...)
	report := must(tpu.Run(t.Context(), snapshot, []*tensor.Tensor{argument}, tpu.Options{}))
	for i, value := range want.Result {
		if got := report.Results[0].At(int64(i)); math.Abs(got-value) > 1e-6 {
			t.Errorf("element %d is %v, and not %v", i, got, value)
		}
	}
	if estimate := must(tpu.Estimate(snapshot, tpu.Options{})); estimate.Microseconds == 0 {
		t.Error("the module has no cost")
	}
}
