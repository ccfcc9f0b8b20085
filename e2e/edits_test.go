package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/scene"
)

const twins = `func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %weights = "tf.Const"() {value = dense<5.0> : tensor<f32>} : () -> tensor<f32>
  %bias = "tf.Const"() {value = dense<5.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Mul"(%x, %weights) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = "tf.AddV2"(%0, %bias) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
`

// retype replaces the text of the step in view.
func (p *page) retype(text string) {
	p.Helper()
	p.click("[role=tab]", "Text")
	p.expect(editor, "func.func")
	p.click(editor, "")
	p.press("a", chromedp.ModifierCtrl)
	eval[bool](p, `(selector, text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		return all(selector)[0].dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
	}`, editor, text)
	p.settle()
}

func (p *page) changeInput(text string) {
	p.Helper()
	p.click(step, "input")
	p.retype(text)
}

func TestAnEditStaysOnItsOpOrSaysSo(t *testing.T) {
	t.Parallel()
	p := openText(t, twins, "symbol-dce")
	p.selectOp("tf.AddV2")
	p.click(inspector+" .link", "tf.Const")
	p.click(inspector+" button", "Edit value")
	p.fill("#row-form [name=value]", "dense<7.0> : tensor<f32>")
	p.press(kb.Enter)
	p.expect(currentStep, "set value on tf.Const")

	lines := strings.SplitAfter(twins, "\n")
	third := strings.Replace(lines[1], "%weights", "%third", 1)
	p.changeInput(strings.Replace(twins, lines[1], third+lines[1], 1))
	p.click(step, "set value")
	p.expect(editor, "%third", `%bias = "tf.Const"() <{value = dense<7.0`)
	p.expect(editor, `%weights = "tf.Const"() <{value = dense<5.0`)

	p.changeInput(strings.NewReplacer(lines[2], "", "%bias", "%x").Replace(twins))
	p.expect(passes, "unplaced", "1 unchanged")
	p.click("#dock [role=tab]", "Problems")
	p.expect("#dock", "“set value on tf.Const” is left out")
	p.click("#dock button", "Show")
	p.expect(editor, "dense<5.000")
	p.selectOp("tf.Const")
	p.click(".banner button", "Put it on the selected tf.Const")
	p.expect(editor, `%weights = "tf.Const"() <{value = dense<7.0`)
	p.expect("#dock", "every step leaves valid IR")
}

func TestTheValueOfARewiringCanBeChosenAgain(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	boxes := p.boxesOnScreen(program)
	cos, sin := boxes["tf.Cos"].Center(), boxes["tf.Sin"].Center()
	p.do(chromedp.MouseClickXY(float64(cos.X), float64(cos.Y)))
	p.expect(inspector+" h2", "tf.Cos")
	p.settle()
	p.do(chromedp.DragAndDropXY(float64(cos.X), float64(boxes["tf.Cos"].Y), float64(sin.X), float64(sin.Y), 4))
	p.expect(currentStep, "rewire")
	p.changeInput(strings.Replace(program, "tf.Sin", "tf.Tanh", 1))
	p.expect(passes, "unplaced")
	p.click(step, "rewire")
	p.expect(".banner option", "tf.Tanh")
	p.click(".banner button", "Use this value")
	p.expect(editor, `"tf.Cos"(%1)`)
}

func TestTheInputFlowsThroughATextEdit(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "symbol-dce")
	p.click(step, "1 unchanged")
	p.click(step, "symbol-dce")
	p.retype(strings.Replace(program, "tf.Cos", "tf.Exp", 1))
	p.click(".banner button", "Apply")
	p.expect(currentStep, "edit the text")
	p.changeInput(strings.Replace(program, "tf.Sin", "tf.Tanh", 1))
	p.click(step, "edit the text")
	p.expect(editor, "tf.Exp", "tf.Tanh")

	p.changeInput(strings.Replace(program, `"tf.Cos"(%0)`, `"tf.Cos"(%0) {mine}`, 1))
	p.expect(passes, "in conflict")
	p.click(step, "edit the text")
	p.expect(".banner", "conflicts with an earlier change to the attributes of a tf.Cos")
	p.click(".banner button", "Use my text as it is")
	p.expect(editor, "tf.Exp")
}

func TestChangingThePipelineKeepsWhatFollows(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "cse\n// inline")
	p.click(step, "inline")
	p.selectOp("tf.Cos")
	p.click(inspector+" button", "Bypass")
	p.expect(currentStep, "bypass tf.Cos")
	p.click("#bar button", "Pipeline")
	shown := eval[string](p, `() => all("dialog textarea")[0].value`)
	p.fill("dialog textarea", strings.Replace(shown, "cse", "canonicalize", 1))
	p.click("dialog button", "Run the pipeline")
	p.expect(passes, "inline switched off", "bypass tf.Cos −1")
}

func TestEachEdgeOfOneValueIsItsOwn(t *testing.T) {
	t.Parallel()
	text := strings.Replace(program, `"tf.AddV2"(%2, %1)`, `"tf.Sub"(%2, %2)`, 1)
	p := openText(t, text, "")
	boxes := p.boxesOnScreen(text)
	loaded, err := pass.Load(text)
	p.check(err)
	picture := new(scene.Builder).Build(loaded.Freeze(), scene.Change{}, scene.Options{})
	var share float32 // of the op's width, at which its right edge arrives
	for _, edge := range picture.Edges {
		if box := picture.Boxes[edge.To]; picture.Texts[box.Title] == "tf.Sub" {
			share = max(share, (picture.Points[edge.End-1].X-box.X)/box.W)
		}
	}
	sub, sin := boxes["tf.Sub"], boxes["tf.Sin"].Center()
	p.do(chromedp.MouseClickXY(float64(sub.Center().X), float64(sub.Center().Y)))
	p.expect(inspector+" h2", "tf.Sub")
	p.settle()
	p.do(chromedp.DragAndDropXY(float64(sub.X+share*sub.W), float64(sub.Y), float64(sin.X), float64(sin.Y), 4))
	p.expect(currentStep, "rewire operand 1 of tf.Sub")
}

func TestADoubleClickRemovesOneThing(t *testing.T) {
	t.Parallel()
	p := openText(t, strings.Replace(program, "{note", "{a = 1, b = 2, note", 1), "// cse\n// inline\n// symbol-dce")
	twice := func(label string) {
		at := p.find(inspector+" button", label)
		for count := range 2 {
			p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(count+1)))
			p.settle()
		}
	}
	p.click(step, "symbol-dce")
	twice("Remove")
	p.expect(passes, "cse", "inline")
	p.selectOp("tf.Abs")
	twice("Remove a")
	p.expect(passes, "remove a from")
	if steps := p.count(step); steps != 4 {
		t.Errorf("got %d steps, want the input, two passes and an edit: %s", steps, p.text(passes))
	}
}

func TestALongAttributeOpensWhole(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long ", 1000)
	p := openText(t, strings.Replace(program, markup, long, 1), "")
	p.selectOp("tf.Abs")
	p.click(inspector+" button", "Edit note")
	p.find("#row-form [name=value]", "")
	if got := eval[string](p, `() => all("#row-form [name=value]")[0].value`); got != `"`+long+`"` {
		t.Errorf("the field has %d of %d characters", len(got), len(long)+2)
	}
}

// In version 1, op 158 of this step was the tfl.reshape that the last pass made.
func TestLinksOfVersion1KeepTheirOps(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=quantized_cnn&step=7&op=158")
	p.expect(inspector+" h2", "tfl.reshape")
	p.load(p.address())
	p.expect(inspector+" h2", "tfl.reshape")

	examples, err := assets.Examples()
	p.check(err)
	example := examples[slices.IndexFunc(examples, func(e assets.Example) bool { return e.Name == "quantized_cnn" })]
	entries, err := project.ReadPipeline(example.Pipeline)
	p.check(err)
	edit := project.Edit{Kind: project.SetAttr, Op: 158, OpName: "tfl.reshape", Name: "note", Text: `"mine"`}
	plan := project.Plan{Entries: slices.Insert(entries, 7, project.Entry{Edit: edit})}
	saved := project.Project{Name: "old", Text: example.Text, Plan: plan, View: project.View{Step: 8, Op: 158}}
	file, err := saved.Encode()
	p.check(err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(bytes.Replace(file, []byte(`"version":2`), []byte(`"version":1`), 1))
	p.check(errors.Join(err, packer.Close()))
	p.load(siteURL + "#project=" + base64.RawURLEncoding.EncodeToString(packed.Bytes()))
	p.expect(inspector+" h2", "tfl.reshape")
	p.expect(inspector+" [data-attr=note]", "mine")
}
