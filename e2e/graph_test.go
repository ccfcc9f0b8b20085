package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// caption is a text on the canvas, at a place in the window.
type caption struct {
	point
	Text string
	Size float64
}

// watchCanvas records the texts of each frame.
func (p *page) watchCanvas() {
	eval[any](p, `() => {
		const [canvas] = all("#graph");
		const context = canvas.getContext("2d");
		const { fillRect, fillText } = context;
		window.painted = [];
		context.fillRect = (...rest) => { painted.push([]); fillRect.apply(context, rest); };
		context.fillText = (Text, x, y, room) => {
			const box = canvas.getBoundingClientRect();
			painted.at(-1).push({ Text, X: box.x + x, Y: box.y + y, Size: parseFloat(/[\d.]+px/.exec(context.font)) });
			fillText.call(context, Text, x, y, room);
		};
		canvas.dispatchEvent(new WheelEvent("wheel"));
	}`)
}

func (p *page) captions(text string) []caption {
	p.Helper()
	p.settle()
	return slices.DeleteFunc(eval[[]caption](p, `() => painted.at(-1)`), func(c caption) bool { return c.Text != text })
}

func (p *page) caption(text string) caption {
	p.Helper()
	p.until(fmt.Sprintf("%q on the canvas", text), func() bool { return len(p.captions(text)) > 0 })
	return p.captions(text)[0]
}

func (p *page) expectNoCaption(text string) {
	p.Helper()
	p.until(fmt.Sprintf("%q to leave the canvas", text), func() bool { return len(p.captions(text)) == 0 })
}

func (p *page) clickCaption(text string) {
	p.Helper()
	at := p.caption(text)
	p.do(chromedp.MouseClickXY(at.X, at.Y))
	p.settle()
}

// openProgram opens a text with a pipeline, at its input.
func openProgram(t *testing.T, text, pipeline string) *page {
	p := openText(t, text, pipeline)
	p.press(kb.Home)
	p.watchCanvas()
	return p
}

func near(a, b point) bool { return math.Hypot(a.X-b.X, a.Y-b.Y) < 1.5 }

// chainOf is a function in which cse removes the second tf.Abs, far above the tf.Exp.
func chainOf(length int) string {
	var text strings.Builder
	op := func(result, name, operands string) {
		fmt.Fprintf(&text, "%s = \"tf.%s\"(%s) : (%s) -> tensor<f32>\n", result, name, operands, strings.Repeat(", tensor<f32>", strings.Count(operands, "%"))[2:])
	}
	op("%a", "Abs", "%x")
	op("%b", "Abs", "%x")
	op("%v0", "AddV2", "%a, %b")
	for i := range length {
		op(fmt.Sprintf("%%v%d", i+1), "Sin", fmt.Sprintf("%%v%d", i))
	}
	op("%e", "Exp", fmt.Sprintf("%%v%d", length))
	op("%m", "Mul", "%e, %x")
	return "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n" + text.String() + "return %m : tensor<f32>\n}"
}

func TestSteppingHoldsTheSelectionStillAndShowsGhosts(t *testing.T) {
	p := openProgram(t, chainOf(30), "cse")
	p.clickCaption("tf.AddV2")
	was := p.caption("tf.AddV2")
	p.press("]")
	if is := p.caption("tf.AddV2"); !near(is.point, was.point) || len(p.captions("tf.Abs")) != 2 || len(p.captions("−")) != 1 {
		t.Errorf("the selection went from %v to %v, beside %v", was, is, p.captions("tf.Abs"))
	}
	p.press("n")
	p.press("n")
	p.expect("#inspector", "tf.Abs")
	p.press("c")
	p.until("only one neighbour", func() bool { return len(p.captions("tf.Sin")) == 1 })
}

func TestAStepIsAnimated(t *testing.T) {
	p := open(t, "#example=cse")
	p.prefer("prefers-reduced-motion", "no-preference")
	p.load(siteURL + "#example=cnn_infer&step=0")
	p.watchCanvas()
	p.press("]")
	p.until("several frames", func() bool { return eval[int](p, `() => painted.length`) > 3 })
}

func TestFoldCallsAndScopes(t *testing.T) {
	p := openProgram(t, `
func.func @main(%x: f32) -> f32 {
  %0 = "my.first"(%x) : (f32) -> f32 loc("dense/a")
  %1 = "my.second"(%0) : (f32) -> f32 loc("dense/b")
  %2 = call @helper(%1) : (f32) -> f32
  return %2 : f32
}
func.func @helper(%x: f32) -> f32 {
  %0 = "my.inner"(%x) : (f32) -> f32
  return %0 : f32
}`, "")
	p.clickCaption("func.call")
	p.press(kb.Enter)
	p.expect(".crumbs", "@helper")
	p.press(kb.Enter)
	p.expectNoCaption("my.inner")
	p.press(kb.Backspace)
	p.expect(".crumbs", "func.call")

	p.click("button", "View")
	p.click(".menu button", "Group by name scope")
	p.expectNoCaption("my.first")
	p.caption("dense")
	p.press(kb.Escape)
	p.fill("#search", "/my.(sec|inn)/")
	p.expect(".search", "2")
	p.press(kb.Enter)
	p.caption("my.second")
}

func TestFollowALongEdgeAndSteerByTheMinimap(t *testing.T) {
	p := openProgram(t, chainOf(30), "")
	p.expectNoCaption("tf.Mul")
	// The one long edge runs down the whole picture, so it is the first thing beside the chain that is a link.
	row := p.captions("tf.Sin")[1]
	edge := eval[point](p, `(x, y) => {
		const [canvas] = all("#graph");
		for (let dx = 50; dx < 300; dx++) for (const clientX of [x - dx, x + dx]) {
			canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY: y }));
			if (document.documentElement.dataset.pointer === "link") return { X: clientX + Math.sign(clientX - x) * 2, Y: y };
		}
	}`, row.X, row.Y)
	p.do(chromedp.MouseClickXY(edge.X, edge.Y))
	p.caption("tf.Mul")

	corner := eval[point](p, `() => { const r = all("#graph")[0].getBoundingClientRect(); return { X: r.right - 36, Y: r.bottom - 16 - Math.min(140, r.height / 4.5) + 6 }; }`)
	p.do(chromedp.MouseClickXY(corner.X, corner.Y))
	p.caption("tf.AddV2")
}

func TestTouchOnADenseScreen(t *testing.T) {
	p := openProgram(t, chainOf(1), "")
	_, err := chromedp.Call(p.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1400, Height: 900, DeviceScaleFactor: 2})
	p.check(err)
	p.until("twice the pixels", func() bool { return eval[bool](p, `() => all("#graph")[0].width === 2 * all("#graph")[0].clientWidth`) })
	touch := func(phase input.DispatchTouchEventType, fingers ...point) {
		points := []*input.TouchPoint{}
		for i, finger := range fingers {
			points = append(points, &input.TouchPoint{X: finger.X, Y: finger.Y, ID: new(float64(i))})
		}
		_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: phase, TouchPoints: points})
		p.check(err)
	}
	was := p.caption("tf.AddV2")
	moved := point{was.X + 60, was.Y + 40}
	touch("touchStart", was.point)
	touch("touchMove", moved)
	touch("touchEnd")
	p.until("the drag", func() bool { return near(p.caption("tf.AddV2").point, moved) })
	touch("touchStart", point{moved.X - 100, moved.Y}, point{moved.X + 100, moved.Y})
	touch("touchMove", point{moved.X - 130, moved.Y}, point{moved.X + 130, moved.Y})
	touch("touchEnd")
	p.until("the pinch", func() bool { is := p.caption("tf.AddV2"); return near(is.point, moved) && is.Size > 1.2*was.Size })
	touch("touchStart", moved)
	touch("touchEnd")
	p.expect("#inspector", "tf.AddV2")
}
