package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/passlens/passlens/assets"
)

func TestFindAFaultInALowering(t *testing.T) {
	t.Parallel()
	logs, err := assets.Logs()
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, "#example=lowering")
	p.command("Check all steps")
	p.expect("#dock", "Same:")

	// From this pass on, the first loop takes one turn too many.
	const pass = "(convert-scf-to-cf)"
	before, after, _ := strings.Cut(logs[0].Text, pass)
	path := filepath.Join(t.TempDir(), "broken.log")
	p.check(os.WriteFile(path, []byte(before+pass+strings.Replace(after, "cmpi slt", "cmpi sle", 1)), 0o666))
	p.drop(path)
	p.expect("#bar", "broken.log")
	p.command("Check all steps")
	p.expect("#dock", "convert-scf-to-cf", "out of bounds: index 2 in dimension 0")
	p.expect(inspector, "memref.store")

	p.watchCanvas()
	p.press("v")
	p.caption("loop at ^bb3")
	p.press("r")
	p.expect(".paused", "Failed at op", "memref.store")
	p.click(".stepping button", "Back")
	p.expect(".paused", "Before op", "cf.cond_br")
	p.expect(inspector, "SUCCESSORS", "^bb4", "true", "^bb5", "false")
}

func TestStepThroughARun(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=lowering")
	p.click(step, "convert-linalg-to-loops")
	p.press(".")
	p.expect(".paused", "Before op 1 of the run")
	p.selectOp("memref.store")
	p.click(".stepping button", "To the selection")
	p.expect(".paused", "memref.store")
	p.expect(".memory", "allocation 4", "memref<2x4xf32>", "·")
	p.click(".stepping button", "Next op")
	p.expect(".memory mark", "0")
	p.loadAxe()
	p.audit("a paused run")

	p.click(step, "convert-cf-to-llvm")
	p.press("r")
	p.expect("#dock", "result 0", "0 … 6, mean 2.281")
}
