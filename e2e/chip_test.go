package e2e

import (
	"fmt"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) openChipView() {
	p.Helper()
	p.click("[role=tab]", "Simulator")
	p.click("#dock button", "Run")
	p.click("[role=tab]", "Chip")
}

func (p *page) expectInChip(text string) {
	p.Helper()
	p.until(fmt.Sprintf("%q in the chip view", text), func() bool {
		return strings.Contains(eval[string](p, `() => all("#chip")[0]?.contentDocument.body?.innerText ?? ""`), text)
	})
}

func (p *page) clickInChip(selector string) {
	p.Helper()
	at := eval[point](p, `(selector) => {
		const [frame] = all("#chip");
		const [outer, inner] = [frame, frame.contentDocument.querySelector(selector)].map((e) => e.getBoundingClientRect());
		return { X: outer.x + inner.x + inner.width / 2, Y: outer.y + inner.y + inner.height / 2 };
	}`, selector)
	p.do(chromedp.MouseClickXY(at.X, at.Y))
}

func (p *page) fetchedChip() bool {
	return eval[bool](p, `() => [window, ...Array.from(frames)].some((w) => w.performance.getEntriesByType("resource").some((r) => r.name.includes("chip.wasm")))`)
}

func TestChipViewSteps(t *testing.T) {
	p := open(t, "#example=mlp_train")
	if p.fetchedChip() {
		t.Error("the chip view was fetched before it was opened")
	}
	p.openChipView()
	p.expectInChip("Hop 0 of 2")
	p.expectInChip("replica 1")
	p.clickInChip(`[value="1"][name=step]`)
	p.expectInChip("Hop 1 of 2")

	p.fill("#search", "op:MatMul")
	p.press(kb.Enter)
	p.expectInChip("Cycle 0 of")
	p.clickInChip(`[value="1"][name=step]`)
	p.expectInChip("Cycle 1 of")
	p.clickInChip(`[value="-1"][name=step]`)
	p.expectInChip("Cycle 0 of")
	p.clickInChip("[name=play]")
	p.expectInChip("cells multiply")
	p.clickInChip("[name=play]")
	p.expectInChip("Play")
	if !p.fetchedChip() {
		t.Error("the chip view runs without its program")
	}
}

func TestChipViewWithoutWebGL(t *testing.T) {
	p := open(t, "#example=mlp_train")
	_, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: `{
		const real = HTMLCanvasElement.prototype.getContext;
		HTMLCanvasElement.prototype.getContext = function (kind) { return kind.startsWith("webgl") ? null : real.call(this, kind); } }`})
	p.check(err)
	p.openChipView()
	p.expectInChip("needs WebGL")
	p.click("[role=tab]", "Results")
	p.expect("#dock", "Estimated time")
}
