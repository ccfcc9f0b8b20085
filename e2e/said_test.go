package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// scaleLog is what mlir-opt 21 prints for testdata/scale.mlir with locations, remarks, timing and actions. Its actions
// are broken into by other output, as they are in any pipe.
func scaleLog(t *testing.T) string {
	text, err := os.ReadFile("testdata/scale.log")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// openFile drops a text on the page as a file of some name.
func openFile(t *testing.T, name, text string) *page {
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), name), text))
	p.expect("#bar", name)
	return p
}

func openLog(t *testing.T, text string) *page { return openFile(t, "build.log", text) }

func TestRemarksAttachToTheirStepAndOp(t *testing.T) {
	t.Parallel()
	p := openLog(t, scaleLog(t))
	p.watchCanvas()
	p.expect("#passes", "2 remarks")
	p.click("#dock [role=tab]", "Problems")
	p.expect("#dock", "transform-interpreter: not strength-reduced", "scale.mlir:10:8")
	p.click("#dock .problem-row button", "Show")
	p.expect(inspector, "arith.muli", "not strength-reduced", "scale.mlir:6:8")
	p.until("two badges on the graph", func() bool { return len(p.captions("!")) == 2 })
	p.loadAxe()
	p.audit("a remark")
}

func TestADiagnosticThatSeveralOpsFitPicksNone(t *testing.T) {
	t.Parallel()
	const twice = "module {\n  func.func @f(%x: f32) {\n    %0 = math.sin %x : f32\n    %1 = math.sin %x : f32\n    return\n  }\n}\n"
	const warning = "f.py:3:1: warning: 'math.sin' op is slow\nf.py:9:1: note: called from\n"
	p := openLog(t, banner("Before", "Lint", "my-lint")+twice+warning+banner("After", "Lint", "my-lint")+twice)
	p.expect("#passes", "1 warning")
	p.click("#dock [role=tab]", "Problems")
	p.click("#dock .problem-row button", "Show")
	p.expect(inspector, "Step 1 of 1", "called from f.py:9:1", "2 ops fit its name", "%0 = math.sin", "%1 = math.sin")
}

func TestThePassListHasTimesStatisticsAndAChart(t *testing.T) {
	t.Parallel()
	const reports = `... Pass statistics report ...
CSE
  (S) 7 num-cse'd - Number of operations CSE'd
Fold
CSE
  (S) 9 num-cse'd - Number of operations CSE'd

... Execution time report ...
    0.0020 ( 10.0%)  CSE
    0.0040 ( 20.0%)  Fold
    0.0140 ( 70.0%)  CSE
    0.0200 (100.0%)  Total
`
	body := func(op string, count int) string {
		return "module {\n" + strings.Repeat(`  "`+op+`"() : () -> ()`+"\n", count) + "}\n"
	}
	p := openLog(t, banner("Before", "CSE", "cse")+body("high.op", 3)+banner("After", "CSE", "cse")+body("high.op", 2)+
		banner("After", "Fold", "fold")+body("low.op", 5)+banner("After", "CSE", "cse")+body("low.op", 4)+reports)
	p.expect("#step-1-0", "2.0 ms", "7 num-cse'd")
	p.expect("#step-3-0", "14 ms", "9 num-cse'd")
	p.expect(".dialects", "high 3")
	p.click(".dialects .target", "2 fold")
	p.expect(inspector, "Step 2 of 3", "4.0 ms (20.0%)")
	p.press(kb.ArrowRight)
	p.expect(".dialects", "low 4")
	p.expect(inspector, "Number of operations CSE'd")
	p.loadAxe()
	p.audit("times")
}

func TestWhyNotTellsWhatTheLogDoes(t *testing.T) {
	t.Parallel()
	p := openLog(t, scaleLog(t))
	p.click(step, "canonicalize")
	p.search("op:arith.muli", "arith.muli")
	p.press("w")
	p.expect(inspector, "MulIMulIConstant tried last; the log does not tell whether it applied")
	p.search("op:arith.addi", "arith.addi")
	p.expect(inspector, "AddIAddConstant tried, and did not apply")

	p.drop(writeFile(t, filepath.Join(t.TempDir(), "plain.log"),
		banner("Before", "Mine", "mine")+module+banner("After", "Mine", "mine")+module))
	p.expect("#bar", "plain.log")
	p.click("#passes .fold", "unchanged")
	p.click(step, "mine")
	p.search("op:func.func", "func.func")
	p.press("w")
	p.expect(inspector, "--log-actions-to")
}

func TestALongPassListRendersOnlyWhatIsNear(t *testing.T) {
	t.Parallel()
	const passes = 2000
	var log strings.Builder
	for i := 1; i <= passes; i++ {
		fmt.Fprintf(&log, "%smodule {\n  \"my.op\"() {n = %d} : () -> ()\n}\n", banner("After", fmt.Sprint("P", i), fmt.Sprint("pass-", i)), i)
	}
	p := openLog(t, log.String())
	p.expect("#passes", "2,000 of 2,000")
	p.press(kb.End)
	p.expect("#passes [aria-selected=true]", "pass-2000")
	eval[bool](p, `() => { all("#passes .scroll")[0].scrollTop = 1000 * 46; return true }`)
	p.click(step, "pass-1003")
	p.expect(inspector, "Step 1003 of 2000")
	if rows := p.count(step); rows > 100 {
		t.Errorf("%d rows are rendered", rows)
	}
	if top := eval[float64](p, `() => all("#passes .scroll")[0].scrollTop`); top != 1000*46 {
		t.Errorf("the list has jumped to %v", top)
	}
}
