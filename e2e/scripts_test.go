package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const (
	scriptText = `.cm-content[aria-label^="Script"]`
	scriptFoot = "#script-foot"
)

const arithmetic = `func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %same = arith.addi %x, %c0 : i32
  %twice = arith.muli %same, %c2 : i32
  %other = arith.addi %twice, %x : i32
  %half = arith.divsi %other, %c2 : i32
  return %half : i32
}
`

// writeScript leaves the editor, which tells the page of the last keys.
func (p *page) writeScript(text string) {
	p.Helper()
	p.fill(scriptText, text)
	p.click("#bar h1", "")
}

func openArithmetic(t *testing.T) *page {
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "sum.mlir"), arithmetic))
	p.expect("#bar", "sum.mlir")
	return p
}

func TestWriteARuleAndStepThroughItsFiring(t *testing.T) {
	t.Parallel()
	p := openArithmetic(t)
	p.click("#passes button", "Write a pass")
	p.expect(scriptFoot, "1 rewrite")
	p.fill(scriptText, `rule("add zero", "arith.addi(x, 0)", "x")
rule("double", "arith.muli(x, 2)", "arith.shli(x, 1)")`)
	p.expect(scriptFoot, "2 rewrites", "Same numbers") // as it is typed
	p.click(scriptFoot+" button", "Step through")
	p.expect("#status", "1 of 2", "add zero")
	p.press("]")
	p.expect("#status", "2 of 2", "double", "arith.shli")

	p.press("o")
	p.search("%other", "arith.addi")
	p.press("w")
	p.expect(inspector+" .decline", "add zero", "operand #1 of arith.addi is not a constant")

	p.load(p.address())
	p.expect(scriptText, `rule("double"`)
	p.press("z", chromedp.ModifierCtrl)
	p.expect(scriptText, "def run(module)")
}

func TestCheckNamesAWrongRule(t *testing.T) {
	t.Parallel()
	p := openArithmetic(t)
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "cheap.star"), `rule("add zero", "arith.addi(x, 0)", "x")
rule("halve", "arith.divsi(x, 2)", "arith.shrsi(x, 1)")`))
	p.expect(scriptFoot, "“halve” changes the numbers", "For @main(-")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock button", "Check all steps")
	p.expect("#dock", "Different: step 1 (cheap)")
	p.click("#dock button", "rewrite 2, “halve”")
	p.expect("#status", "2 of 2", "halve")

	saved, err := os.ReadFile(p.download("cheap.star", func() { p.click("#script button", "Save the script") }))
	if err != nil || !strings.Contains(string(saved), `"halve"`) {
		t.Errorf("the saved script is %q (%v)", saved, err)
	}
}

func TestAScriptsFaultsShowTheirLineAndALinkCarriesIt(t *testing.T) {
	t.Parallel()
	p := openArithmetic(t)
	p.click("#passes button", "Write a pass")
	p.writeScript("def spin():\n    while True:\n        pass\ndef run(module):\n    spin()\n")
	p.expect(scriptFoot, "Line 2: it was stopped", "line 2, in spin", "line 5, in run")
	p.writeScript("def run(module):\n    print('" + markup + "', len(module.walk()))\n")
	p.expect(scriptFoot, markup+" 8")

	p.click("#bar button", "Share")
	p.until("the link", func() bool { return p.count("dialog input") > 0 })
	reader := open(t, "#"+strings.SplitN(eval[string](p, `() => all("dialog input")[0].value`), "#", 2)[1])
	reader.expect(scriptText, "len(module.walk())")
	reader.expect(scriptFoot, markup+" 8")
}

func TestAnalysesOfALoop(t *testing.T) {
	t.Parallel()
	p := open(t, "#lesson=ssa&page=3")
	p.expect("#dock .analysis", "entry of @main └ ^test └ ^body")
	p.selectOp("arith.shrsi")
	p.click("#dock [role=tab]", "Live values")
	p.expect("#dock .analysis", "Live before this arith.shrsi: 4", "this is its last use")
	p.click("#dock [role=tab]", "Affects")
	p.expect("#dock .analysis", "What %half may affect", "%steps")
	p.click("#dock [role=tab]", "Constants")
	p.expect("#dock .analysis", "has settled")
	p.click("#dock button", "Before the first finding")
	p.click("#dock button", "Next finding")
	p.expect("#dock", "1 of ", "can run")
}
