package e2e

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestGiveInputsAndOpenAValue(t *testing.T) {
	t.Parallel()
	logarithm := strings.Replace(program, "tf.Sin", "tf.Log", 1)
	p := openText(t, logarithm, "")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock [role=tab]", "Inputs")
	p.click("#dock button", "Set argument 0")
	p.fill("#dock .row-form input", "[1, 2, 3]")
	p.press(kb.Enter)
	p.expect("#dock .problem", "2")
	p.fill("#dock .row-form input", "[-3, 0.5]")
	p.press(kb.Enter)

	header := "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n"
	npy, err := binary.Append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), binary.LittleEndian, []byte(header))
	p.check(err)
	npy, err = binary.Append(npy, binary.LittleEndian, []float32{1, -1})
	p.check(err)
	p.click("#dock button", "Set argument 1")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#data-picker"), []string{writeFile(t, filepath.Join(t.TempDir(), "y.npy"), string(npy))}))
	p.expect("#dock", "-3 … 0.5", "-1 … 1")

	p.load(p.address())
	p.click("#bar button", "Run")
	p.expect("#dock", "An op makes a NaN")
	p.click("#dock button", "Show")
	p.expect(inspector, "tf.Log", "1 NaN, first at [1]")
	p.selectOp("tf.Abs")
	p.click(inspector+" summary", "Elements")
	p.expect(inspector+" pre", "3 0.5")

	boxes := p.boxesOnScreen(logarithm)
	above, below := boxes["tf.Abs"], boxes["tf.Cos"]
	p.do(chromedp.MouseEvent(input.DispatchMouseEventType("mouseMoved"), float64(below.Center().X), float64(above.Y+above.H+below.Y)/2))
	p.expect(".hover", "%0", "0.5 … 3")
}

func TestTimelineColoursAndTrace(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=outside_compilation")
	p.click(step, "tf-extract-outside-compilation")
	p.press("r")
	p.click("#dock [role=tab]", "Timeline")
	p.expect(".lanes", "host", "core 0", "core 1")
	p.click(".lane .collective", "")
	p.expect(inspector+" h2", "tf.CrossReplicaSum")
	p.expect(".lane-legend output", "tf.CrossReplicaSum on core 0")
	p.press(kb.ArrowDown)
	p.expect(".lane-legend output", "tf.CrossReplicaSum on core 1")
	p.press(kb.ArrowUp + kb.ArrowUp)
	p.expect(".lane-legend output", "on host")
	trace, err := os.ReadFile(p.download("outside_compilation."+strings.Fields(p.text(currentStep))[0]+".trace.json", func() { p.click("#dock button", "Chrome trace") }))
	if err != nil || !strings.Contains(string(trace), `"tf.Cumsum"`) {
		t.Errorf("the trace lacks the host's op (%v)", err)
	}
	p.click("#stage-bar button", "View")
	p.click(".menu button", "Estimated time")
	p.expect("[aria-label=Legend]", "estimated time")
}

func TestCheckAllSteps(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock button", "Check all steps")
	p.expect("#dock .success", "give the same outputs")

	p.click(step, "tf-resource-op-lifting")
	p.selectOp("tf.Relu")
	p.click(inspector+" button", "Bypass")
	p.click("#dock button", "Check all steps")
	p.expect("#dock .problem", "(bypass tf.Relu) is the first that changes the numbers")
	p.expect(currentStep, "changes the numbers")
	p.expect(inspector, "tf.MatMul", "VALUES IN THE LAST RUN", "VALUES BEFORE THIS PASS")
}

func TestARunCanBeStopped(t *testing.T) {
	t.Parallel()
	const matrix = "tensor<2048x2048xf32>"
	slow := "func.func @main(%0: T) -> T {\n"
	for name := range 40 {
		slow += "%" + strconv.Itoa(name+1) + ` = "tf.MatMul"(%0, %0) : (T, T) -> T` + "\n"
	}
	p := openText(t, strings.ReplaceAll(slow+"return %4 : T\n}", "T", matrix), "cse")
	run := p.find("#bar button", "Run")
	p.do(chromedp.MouseClickXY(run.X, run.Y))
	p.expect("#dock", "Running")
	stop := eval[point](p, `() => { const r = all(".run-bar button")[0].getBoundingClientRect(); return { X: r.x + 5, Y: r.y + 5 } }`)
	p.do(chromedp.MouseClickXY(stop.X, stop.Y))
	p.click("#dock button", "Estimate")
	p.expect("#dock .stats", "MXU use")
}

func TestReadAScaleAndTheErrorOfQuantization(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=quantized_cnn")
	p.click(step, "tfl-prepare-quantize")
	p.click("#dock .member", "zero point -128")
	p.expect(inspector+" [data-attr=qtype]", "storage u8 → i8", "zero point 0 → -128", "scale 0.02352941", "real range 0 … 6")

	p.click(step, "tfl-post-quantize")
	p.selectOp("tfl.conv_2d")
	p.press("r")
	// 4/255 × 1/127 over 6/255 is 2/381, which is 256/381 × 2^-7.
	p.expect(inspector, "error against float relative 1.6%", "multiplier 1442928645", "shift -7")
	p.click("#stage-bar button", "View")
	p.click(".menu button", "Quantization error")
	p.expect("[aria-label=Legend]", "up to 1% 0 1 to 2% ")
}
