package e2e

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) loadAxe() {
	p.Helper()
	axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	if err != nil {
		p.Fatalf("run npm ci first: %v", err)
	}
	_, err = chromedp.Run(p.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
	p.check(err)
}

// audit fails the test for what axe-core finds serious or critical, and for anything that does not fit the window.
func (p *page) audit(state string) {
	p.Helper()
	p.settle()
	findings := eval[[]string](p, `async () => (await axe.run({ resultTypes: ["violations"], iframes: false })).violations
		.filter(({ impact }) => impact === "serious" || impact === "critical")
		.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => id + " " + node.target + ": " + node.failureSummary))`)
	findings = append(findings, eval[[]string](p, `() => all("#bar > *, #stage-bar > *, main > *, .menu, dialog")
		.filter((e) => { const r = e.getBoundingClientRect(); return r.left < 0 || r.right > innerWidth + 1 || r.bottom > innerHeight + 1 })
		.map((e) => "out of the window: " + e.outerHTML.slice(0, 80))`)...)
	for _, finding := range findings {
		p.Errorf("%s: %s", state, finding)
	}
}

func TestNothingIsInaccessibleOrCutOffAt1280By720(t *testing.T) {
	t.Parallel()
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.do(chromedp.EmulateViewport(1280, 720))
	p.load(siteURL)
	p.loadAxe()
	p.audit("the first visit")
	for _, theme := range []string{"Dark", "Light"} {
		p.click("#bar button", theme)
		p.click(step, "tf-tpu-cluster-formation")
		p.click("#dock [role=tab]", "Changes")
		p.click("#dock .member", "tf.MatMul")
		p.press("w")
		p.audit(theme + " inspector")
		p.press("w")
		p.press("d")
		p.press("r")
		p.expect(editor, "tf.MatMul")
		p.audit(theme + " diff and simulator")
		p.press("g")
	}
	for _, keys := range []string{"?", "a"} {
		p.press(keys)
		p.audit("the dialog of " + keys)
		p.press(kb.Escape)
	}
	p.click("#bar button", "Learn")
	p.audit("a menu")
	p.click(".menu button", "Patterns")
	p.click("#lesson button", "Page 2")
	p.click("#lesson button", "Check")
	p.press("i")
	p.press("t")
	p.audit("a lesson")
}

func TestWorkByKeyboardAlone(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "tf-simple-device-assignment")
	p.press("k", chromedp.ModifierCtrl)
	p.write("go device-assign")
	p.press(kb.Enter)
	p.expect(currentStep, "tf-simple-device-assignment")

	p.press("l")
	for range 3 {
		p.press(kb.ArrowDown)
	}
	focused := `() => document.getElementById(document.activeElement.getAttribute("aria-activedescendant")).innerText.trim()`
	if item := eval[string](p, focused); item != "tf.Abs (changed)" {
		t.Errorf("the outline reads %q", item)
	}
	p.press(kb.ArrowLeft)
	p.press(kb.ArrowLeft)
	p.expect("[role=treeitem][aria-expanded=false]", "@main")

	p.do(chromedp.Focus(chromedp.CSS("#menu-file")))
	p.press(kb.Enter)
	for range 4 {
		p.press(kb.ArrowDown)
	}
	p.press(kb.Enter)
	p.expect("dialog", "Recent work", "mine.mlir")
}

func TestPanelsResizeAndKeepTheirSize(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	width := func(id string) float64 { return eval[float64](p, `(id) => all(id)[0].offsetWidth`, id) }
	side, details := width("#side"), width("#inspector")
	p.do(chromedp.DragAndDropXY(side, 400, side+100, 400, 4), chromedp.Focus(chromedp.CSS("[aria-controls=inspector]")))
	p.press(kb.ArrowLeft)
	p.load(p.address())
	if width("#side") != side+100 || width("#inspector") != details+16 {
		t.Errorf("the widths went from %v and %v to %v and %v", side, details, width("#side"), width("#inspector"))
	}
}
