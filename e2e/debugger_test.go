package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/scene"
	"github.com/passlens/passlens/web/scene/display"
)

func TestFindTheRewriteThatSetAnAttribute(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.click(step, "tf-tpu-device-propagation")
	p.selectOp("tf.TPUExecuteAndUpdateVariables")
	p.click(inspector+" [data-attr=device] .link", "tf-launch-to-device-attribute")
	p.expect(currentStep+".rewrite", "tf_device.launch")
	p.expect(inspector+" [data-attr=device] ins", "device:TPU:0")
	p.click("#passes button", "Step out")
	p.expect(currentStep, "tf-launch-to-device-attribute")
}

func TestStepIntoAndRunUntil(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.press("b")
	p.write("tf.AssignVariableOp")
	p.press(kb.Enter)
	p.expect(inspector+" h2", "tf.AssignVariableOp")
	p.expect(".banner", "1 of ", "matched tf.ResourceApplyGradientDescent")
	p.press("]")
	p.expect(".banner", "2 of ")
	p.press("[")
	p.expect(".banner", "1 of ")
}

// boxesOnScreen returns where the page shows the ops of a program once the graph is fitted, by their titles.
func (p *page) boxesOnScreen(text string) map[string]display.Rect {
	loaded, err := pass.Load(text)
	p.check(err)
	picture := new(scene.Builder).Build(loaded.Freeze(), scene.Change{}, scene.Options{})
	p.click("#overlay button", "Fit")
	canvas := eval[struct{ X, Y, Width, Height float64 }](p, `() => all("#graph")[0].getBoundingClientRect().toJSON()`)
	view, boxes := picture.Fit(canvas.Width, canvas.Height).Pan(canvas.X, canvas.Y), map[string]display.Rect{}
	for _, box := range picture.Boxes {
		boxes[picture.Texts[box.Title]] = view.ToScreen(box.Rect)
	}
	return boxes
}

func TestDragAnEdgeUndoAndRedo(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "canonicalize")
	boxes := p.boxesOnScreen(program)
	cos, sin := boxes["tf.Cos"].Center(), boxes["tf.Sin"].Center()
	p.do(chromedp.MouseClickXY(float64(cos.X), float64(cos.Y)))
	p.expect(inspector, "from tf.Abs")
	p.settle()
	p.do(chromedp.DragAndDropXY(float64(cos.X), float64(boxes["tf.Cos"].Y), float64(sin.X), float64(sin.Y), 4))
	p.expect(currentStep, "rewire operand 0 of tf.Cos")
	p.expect(inspector, "from tf.Sin")
	p.expect(passes, "canonicalize −1") // the later pass ran again, and found tf.Abs unused

	p.press("z", chromedp.ModifierCtrl)
	p.expect(inspector, "from tf.Abs")
	if list := p.text(passes); strings.Contains(list, "rewire") {
		t.Errorf("the edit is still in %q", list)
	}
	p.press("y", chromedp.ModifierCtrl)
	p.expect(inspector, "from tf.Sin")
}

func TestAnInvalidEditShowsOnItsOpAndCanBeMended(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "cse")
	p.selectOp("tf.AddV2")
	for _, shape := range []string{"3", "2"} {
		p.click(inspector+" button", "Change the type")
		p.fill("#row-form input", "tensor<"+shape+"xf32>")
		p.press(kb.Enter)
		if shape == "3" {
			p.expect(currentStep, "not valid")
			p.expect(".banner", "tensor<3xf32>")
			p.expect(passes, "1 not run")
		}
	}
	p.expect(passes, "1 unchanged")
	p.click(inspector+" button", "Insert after")
	p.write("tf.Neg")
	p.press(kb.Enter)
	p.expect(inspector+" h2", "tf.Neg")
	p.expect(inspector, "from tf.AddV2", "to func.return")
}

func TestEditTheTextOfALaterStep(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "tf-simple-device-assignment")
	p.press("]")
	p.fill(inspector+" input[name=default-device]", "gpu")
	p.press(kb.Enter)
	p.click("[role=tab]", "Text")
	at := p.find(editor+" span", `"gpu"`)
	p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
	p.write("tpu")
	p.click(step, "input") // an edit that is left waits for its step
	p.click(step, "tf-simple-device-assignment")
	p.expect(".banner", "Your edit will be a step")
	p.load(p.address())
	p.expect(editor, `"tpu"`)
	p.click(".banner button", "Apply")
	p.expect(currentStep, "edit the text")
	p.expect("#dock", "device changed on 1 op")

	p.click(step, "tf-simple-device-assignment")
	at = p.find(editor+" span", `"gpu"`)
	p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
	p.write("regretted")
	p.click(".banner button", "Discard")
	p.settle()
	p.load(p.address())
	p.expect(editor, `"gpu"`)
	if text := p.text(editor); strings.Contains(text, "regretted") || strings.Contains(text, `"tpu"`) {
		t.Errorf("an edit that was applied or discarded is back in %s", text)
	}
}

func TestReduceAFailure(t *testing.T) {
	t.Parallel()
	unfinished := strings.Replace(program, `"tf.Sin"(%y)`, `"tf.Sin"(%y) {_xla_outside_compilation = "0"}`, 1)
	p := openText(t, unfinished, "verify-clustering-pass")
	p.click("#dock [role=tab]", "Problems")
	p.click("#dock button", "Reduce")
	p.expect("dialog pre", "// RUN:", "tf.Sin")
	if test := p.text("dialog pre"); strings.Contains(test, "tf.Cos") {
		t.Errorf("the test was not reduced: %s", test)
	}
	p.press(kb.Escape)
	p.click("#dock button", "Show")
	p.click(inspector+" button", "Remove _xla_outside")
	p.expect("#dock", "every step leaves valid IR")
}

func TestLearnWhyAMatMulWasNotFusedAndRemoveTheCause(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=tf-fused-kernel-matcher")
	p.expect("#dock", "tf._FusedMatMul 1 added")
	p.selectOp("tf.MatMul")
	p.click(inspector+" button", "Why not?")
	p.expect(inspector+" .decline", "grad_a")
	p.editAttr("grad_a", "false")
	p.expect(currentStep, "tf-fused-kernel-matcher")
	p.expect("#dock", "tf._FusedMatMul 2 added")
	p.expect(inspector+" .history", "replaced it by tf._FusedMatMul")
}

func TestChangeThePipelineAndCompareSteps(t *testing.T) {
	t.Parallel()
	p := openText(t, strings.Replace(program, `"tf.Sin"(%y)`, `"tf.Cos"(%0)`, 1), "tf-simple-device-assignment")
	p.press("a")
	p.expect("dialog .item:has(.badge)", "cse")
	p.write("cse")
	p.press(kb.Enter)
	p.expect(passes, "1 cse −1", "2 tf-simple-device-assignment ~3")
	p.click(inspector+" button", "Later")
	p.expect(passes, "1 tf-simple-device-assignment ~4", "2 cse −1")
	p.click("#stage-bar button", "Compare")
	p.click(".menu button", "input")
	p.expect("#dock", "device added to 3 ops", "tf.Cos 1 removed")
	p.press("d")
	p.expect(editor+" .removed", "tf.Cos")
}

func TestCompletionAndJumpToDefinition(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.press("t")
	p.click(editor+" .cm-line:nth-child(6) span", "%3")
	p.press(kb.F12)
	p.expect(inspector+" h2", "tf.AddV2")
	at := p.find(editor+" span", `"tf.Sin"`)
	p.do(chromedp.MouseClickXY(at.X+12, at.Y, chromedp.ClickCount(2)))
	p.write("Softp")
	p.expect(inspector+" h2", "tf.Softp")
	p.press(" ", chromedp.ModifierCtrl)
	p.click(".cm-tooltip-autocomplete li", "tf.Softplus")
	p.expect(inspector+" h2", "tf.Softplus")
}
