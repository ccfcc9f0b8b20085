package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) clickBox(caption string, options ...chromedp.MouseOption) {
	p.Helper()
	at := p.caption(caption)
	p.do(chromedp.MouseClickXY(at.X+4, at.Y, options...))
	p.settle()
}

func (p *page) dragBox(from, to string) {
	p.Helper()
	start, end := p.caption(from), p.caption(to)
	p.do(chromedp.DragAndDropXY(start.X, start.Y, end.X, end.Y, 4))
	p.settle()
}

func (p *page) addOp(name string) {
	p.Helper()
	p.click("#build-bar button", "Op")
	p.write(name)
	p.press(kb.Enter)
}

// It builds f(x) = x * x + 1, and then takes x from that three times in a loop.
func TestBuildAndRunAFunctionInTheGraph(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.command("New program")
	p.watchCanvas()
	p.click("#build-bar button", "Argument")
	p.write("x")
	p.press(kb.Enter)

	p.addOp("mul")
	p.expect("dialog", "Add arith.mulf in @main")
	p.press(kb.Enter)
	p.expect(inspector, "arith.mulf", "not connected yet")
	p.expect("#build-bar", "1 operand to connect")
	p.dragBox("%x", " ? ")

	p.click("#build-bar button", "Constant")
	p.write("1")
	p.press(kb.Enter)
	p.clickBox("arith.mulf", chromedp.ButtonModifiers(chromedp.ModifierShift))
	p.addOp("addf")
	p.expect(inspector, "arith.addf", "from arith.constant", "from arith.mulf")

	p.addOp("scf.for")
	for slot, number := range map[string]string{"lowerBound": "0", "upperBound": "3", "step": "1"} {
		p.fill("dialog [aria-label='Number for "+slot+"']", number)
	}
	p.press(kb.Enter)
	p.clickBox("%arg1")
	p.addOp("subf")
	p.write("%x")
	p.press(kb.Enter)
	p.dragBox("arith.subf", "scf.yield")
	p.click(".menu button", "in place of %arg1")
	p.clickBox("scf.for", chromedp.ButtonRight)
	p.click(".menu button", "Return")

	p.load(p.address())
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock [role=tab]", "Inputs")
	p.click("#dock button", "Set argument 0")
	p.fill("#dock .row-form input", "7")
	p.press(kb.Enter)
	p.click("#bar button", "Run")
	p.click("#dock [role=tab]", "Results")
	p.expect("#dock .tensor", "29")
	if steps := p.count(step); steps != 1 {
		t.Errorf("got %d steps, want only the input: %s", steps, p.text(passes))
	}
	p.press("z", chromedp.ModifierCtrl)
	p.press("z", chromedp.ModifierCtrl)
	p.expect("#build-bar", "onto func.return")
}

func TestCopyPasteAndDeleteSeveralOps(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.watchCanvas()
	p.clickBox("tf.Abs")
	p.clickBox("tf.Cos", chromedp.ButtonModifiers(chromedp.ModifierShift))
	p.press("c", chromedp.ModifierCtrl)
	for range 3 {
		p.press("v", chromedp.ModifierCtrl)
		p.expect(currentStep, "paste ops +2")
	}
	p.press(kb.F10, chromedp.ModifierShift)
	p.click(".menu button", "Delete 2 ops")
	p.expect(passes, "3 earlier edits", "delete 2 ops −2")

	p.selectOp("tf.Sin")
	p.click(inspector+" button", "Delete")
	p.expect("#build-bar", "1 operand to connect")
	if list := p.text(passes); strings.Contains(list, "not valid") {
		t.Errorf("a hole has made the program invalid: %s", list)
	}
}
