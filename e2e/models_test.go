package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// model returns the path of a file that a reader's own tests have.
func (p *page) model(reader, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "core", "read", reader, "testdata", name))
	p.check(err)
	return path
}

func (p *page) dropModel(reader, name string) {
	p.Helper()
	p.drop(p.model(reader, name))
	p.expect("#bar .document", name)
}

func (p *page) dropText(name, text string) {
	p.drop(writeFile(p, filepath.Join(p.TempDir(), name), text))
}

func TestDropAFileOfEachFormat(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")

	// The first needs the whole engine, which fails on it. The lean one still has the example.
	whole, err := os.ReadFile(p.model("tflite", "small.tflite"))
	p.check(err)
	p.dropText("cut.tflite", string(whole[:len(whole)/2]))
	p.expect("#notice", "Could not open", "at byte")
	p.search("tf.MatMul", "tf.MatMul")

	p.dropText("net.onnx", "\x08\x0a\x12\x07pytorch")
	p.expect("#notice", "ONNX", "iree-import-onnx")

	for _, c := range []struct{ reader, file, op string }{
		{"graphdef", "dense.pb", "tf.Relu"},
		{"graphdef", "dense.pbtxt", "tf.MatMul"},
		{"savedmodel", "dense.zip", "tf_saved_model.global_tensor"},
		{"bytecode", "exported.1.5.0.mlirbc", "stablehlo.tanh"},
		{"tflite", "small.tflite", "tfl.conv_2d"},
	} {
		p.dropModel(c.reader, c.file)
		p.search(c.op, c.op)
	}
	p.search("tensor<3x12xf32> pseudo_const", "tfl.pseudo_const")
	p.expect(inspector+" [data-attr=value]", "tensor<3x12xf32>, 144 B", "mean")
	if p.count(inspector+" .histogram rect") == 0 {
		t.Error("the weights have no histogram")
	}
	p.do(chromedp.Reload())
	p.expect(inspector+" [data-attr=value]", "tensor<3x12xf32>")
}

func TestFreezeASavedModel(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.dropModel("savedmodel", "dense.zip")
	p.click(inspector+" button", "Freeze and flatten")
	p.expect(inspector, "Step 9 of 9")
	p.command("Show the text")
	p.expect(editor, "tf.MatMul", "tf.Const")
	if text := p.text(editor); strings.Contains(text, "ReadVariableOp") || strings.Contains(text, "island") {
		t.Errorf("the model is not flat:\n%s", text)
	}
}

func TestCutEditAndExportAGraphDef(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.dropModel("graphdef", "dense.pb")
	p.click(inspector+" button", "Choose feeds and fetches")
	p.click(".ends-dialog .names button", "result_0")
	p.fill(".ends-dialog input", "dense/Relu:3")
	p.click(".ends-dialog .node button", "Fetch dense/Relu:3")
	p.click(".ends-dialog button", "Apply")
	p.expect(".ends-dialog [role=alert]", "dense/Relu")
	p.click(".ends-dialog .names button", "dense/Relu:3")
	p.fill(".ends-dialog input", "relu")
	p.click(".ends-dialog .node button", "Fetch dense/Relu")
	p.click(".ends-dialog button", "Apply")
	p.command("Show the text")
	p.expect(editor, `outputs = "dense/Relu"`)

	// What is typed over a model outlasts a reload, and becomes a step.
	p.click(editor+" span", "tf_executor.fetch")
	p.press(kb.Home)
	p.write(`%c = tf_executor.island wraps "tf.NoOp"() : () -> () `)
	p.expect(currentStep, "unapplied text")
	p.do(chromedp.Reload())
	p.click(".banner button", "Apply")
	p.expect(currentStep, "edit the text")

	path := p.download("dense.1.pb", func() { p.command("Export this step as GraphDef") })
	p.drop(path)
	p.expect("#bar .document", "dense.1.pb")
	p.expect(editor, "tf.NoOp", "tf.Relu")
	if strings.Contains(p.text(editor), "result_0") {
		t.Error("the export has a node that the fetch did not need")
	}
}

// The lean engine has the document, and the whole one must come to the same step.
func TestExportAStepOfAnExampleAsGraphDef(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=tf-simple-device-assignment&step=1")
	p.drop(p.download("tf-simple-device-assignment.1.pb", func() { p.command("Export this step as GraphDef") }))
	p.expect("#bar .document", "tf-simple-device-assignment.1.pb")
	p.search("tf.Placeholder", "tf.Placeholder")
}

func TestCalibrateAndFindTheWorstOp(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.dropModel("tflite", "small.tflite")
	p.command("Calibrate, or rank")
	p.dropText("wrong.json", `{"arguments": [[1, 2]]}`)
	p.expect("#dock [role=alert]", "sample 0")
	const row = "[[0, 1], [-1, 0.3], [0.7, 0], [1, 1]]"
	p.dropText("samples.json", `{"arguments": [[[`+strings.Repeat(row+",", 3)+row+`]]]}`)
	p.expect(currentStep, "tfl-post-quantize")

	p.do(chromedp.Reload())
	p.expect(currentStep, "tfl-post-quantize")
	p.command("Calibrate, or rank")
	p.click("#dock button", "Rank the ops")
	p.click("#dock .ranking button", "tfl.conv_2d")
	p.expect(inspector, "tfl.conv_2d", "zero point")
}

// BenchmarkOpenModel drops the file that PASSLENS_MODEL names.
func BenchmarkOpenModel(b *testing.B) {
	path := os.Getenv("PASSLENS_MODEL")
	info, err := os.Stat(path)
	if err != nil {
		b.Skip("PASSLENS_MODEL names no file")
	}
	p := timedPage(b)
	b.ReportMetric(p.timeDrop(path), "open-ms")
	_, peak := p.usage()
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(peak*1e6/float64(info.Size()), "of-size")
	b.ReportMetric(0, "ns/op")
}
