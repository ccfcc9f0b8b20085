package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestFollowingAMatmulToItsLLVMOps(t *testing.T) {
	p := open(t, "#example=lowering&step=0")
	p.watchCanvas()
	p.clickCaption("linalg.matmul")
	p.expect(inspector+" .history", "has linalg.matmul", "lowered it to", "inferred", "llvm.fmul")
	p.press(kb.End)
	p.expect(inspector+" .kin", "linalg.matmul of the input became", "llvm.load", "inferred")
	p.expect(inspector+" h2", "llvm.")
	p.loadAxe()
	p.audit("following an op")
	p.click(inspector+" .kin button", "llvm.load")
	p.expect(inspector+" h2", "llvm.load")
	p.load(eval[string](p, `() => location.href`))
	p.watchCanvas()
	p.expect(inspector, "linalg.matmul of the input became")
	p.press("t")
	p.until("tinted lines", func() bool {
		return eval[bool](p, `() => !!document.querySelector("#editor").shadowRoot?.querySelector(".kin")`)
	})
	p.press("g")
	p.press(kb.Home)
	p.expect(inspector+" h2", "linalg.matmul")

	p.press(kb.End)
	p.click(inspector+" .kin button", "llvm.fmul")
	p.press("f")
	p.clickCaption("llvm.fmul")
	p.press(kb.Home)
	p.expect(inspector+" .kin", "llvm.fmul of step", "came from", "linalg.matmul")
}

func TestALoweredOpIsDrawnAroundWhatItBecame(t *testing.T) {
	p := open(t, "#example=lowering&step=16")
	p.watchCanvas()
	p.click("#dock button", "memref.load lowered to")
	p.click("#dock .member", "llvm.load")
	p.expect(inspector+" .kin", "memref.load became", "llvm.getelementptr")
	frame, load := p.caption("memref.load"), p.caption("llvm.load")
	if load.Y < frame.Y {
		t.Errorf("the load at %v is not under the title of its frame at %v", load, frame)
	}
	p.press("]")
	p.expect(inspector+" h2", "llvm.load")
	p.expect("#dock", "func.func lowered to llvm.func")
	p.press("[")
	p.expect(inspector+" h2", "memref.load")
}
