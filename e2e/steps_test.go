package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	inspector   = `[role=region][aria-label=Inspector]`
	passes      = `[role=listbox][aria-label=Passes]`
	step        = passes + ` [role=option]`
	currentStep = step + `[aria-selected=true]`
	editor      = `.cm-content:not([aria-label^="Script"])`
)

const markup = "<img src=x onerror=alert(1)>"

const program = `func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Abs"(%x) {note = "` + markup + `"} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.Sin"(%y) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tf.Cos"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %3 = "tf.AddV2"(%2, %1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}
`

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// openText drops a program on the page, and gives it a pipeline.
func openText(t *testing.T, text, pipeline string) *page {
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "mine.mlir"), text))
	p.expect("#bar", "mine.mlir")
	if pipeline != "" {
		p.click("#bar button", "Pipeline")
		p.fill("dialog textarea", pipeline)
		p.click("dialog button", "Run the pipeline")
	}
	return p
}

// selectOp searches for an op and goes to the first match.
func (p *page) selectOp(name string) {
	p.Helper()
	p.search("op:"+name, name)
}

func (p *page) search(query, name string) {
	p.Helper()
	p.fill("#search", query)
	p.click(".results button", name)
	p.expect(inspector+" h2", name)
}

func TestStepInspectEditAndRun(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.click(step, "tf-tpu-cluster-formation")
	p.expect("#dock", "_replication_info removed from")
	p.click("#dock .member", "tf.MatMul")
	p.expect(inspector+" h2", "tf.MatMul")
	p.expect(inspector+` [data-attr=_replication_info] del`, `"cluster_main"`)
	if path := os.Getenv("PASSLENS_SCREENSHOT"); path != "" {
		p.screenshot(path) // the README's picture is of this state
	}

	p.click("#bar button", "Run")
	p.expect("#dock", "2 × v5e", "result 1", "variable 4")
	p.expect(inspector, "replica 0", "replica 1")
	before := p.text("#dock .tensor")

	p.click(step, "input")
	p.click("[role=tab]", "Text")
	p.click(editor+" span", `"tf.Relu"`)
	p.expect(inspector+" h2", "tf.Relu")
	at := p.find(editor+" span", `"tf.Relu"`)
	p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
	p.write("Tanh")
	p.expect(inspector+" h2", "tf.Tanh")

	p.click(step, "tf-tpu-cluster-formation")
	p.expect(editor, "tf_device.cluster")
	p.click("#bar button", "Run")
	p.expect("#dock", "variable 4")
	if p.text("#dock .tensor") == before {
		t.Errorf("the edit did not change the results: %s", before)
	}
}

func TestKeysAndAddress(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train&step=3")
	p.expect(currentStep, "tf-executor-graph-pruning")
	p.press("]")
	p.expect(currentStep, "tf-executor-to-functional-conversion")
	p.click(step, "tf-tpu-cluster-formation")
	p.press(kb.ArrowDown)
	p.expect(currentStep, "tf-device-attribute-to-launch")
	p.press("n")
	p.expect(inspector, "Why not?")
	p.press("d")
	p.expect(editor+" .added", "tf_device.launch")
	selected := p.text(inspector + " h2")
	p.load(eval[string](p, `() => location.href`))
	p.expect(currentStep, "tf-device-attribute-to-launch")
	p.expect(inspector+" h2", selected)
	p.expect(editor+" .added", "tf_device.launch")
}

func TestAParseErrorKeepsTheGraph(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.click("[role=tab]", "Text")
	p.click(editor+" span", `"tf.Sin"`)
	p.press(kb.End)
	p.write(" oops(")
	p.expect(".banner", "Line 3")
	p.find(".cm-lintRange-error", "")
	p.click("[role=tab]", "Graph")
	p.expect(".banner", "last graph that parsed")
	p.selectOp("tf.Abs")
	p.expect(inspector, markup)
	p.click("#bar button", "Undo")
	p.until("the error to go", func() bool { return p.text(".banner") == "" })
}

func TestTheCompiledProgramKeepsItsHistory(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.click(step, "tf-tpu-merge-variables-with-execute")
	p.selectOp("tf._TPUCompileMlir")
	p.click(inspector+" summary", "fields")
	p.expect(inspector+" [data-attr=metadata]", "num_replicas 2")
	p.selectOp("tf.Relu")
	p.expect(".crumbs", "tf.Relu")
	p.expect(inspector+" .history", "input", "tf-tpu-cluster-formation", "tf-tpu-rewrite")
}

func TestWalkColourAndExport(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.selectOp("tf.Abs")
	p.do(chromedp.Focus(chromedp.CSS("#graph")))
	p.press(kb.ArrowDown)
	p.expect(inspector+" h2", "tf.Cos")
	p.click("#stage-bar button", "View")
	p.fill(".menu input", "note")
	p.press(kb.Enter)
	p.expect("[aria-label=Legend]", "<img")
	for name, want := range map[string]string{"SVG": "tf.Cos</text>", "PNG": "\x89PNG", "MLIR": `"tf.Cos"(%0)`} {
		file, err := os.ReadFile(p.download("mine.0."+strings.ToLower(name), func() {
			p.click("#bar button", "Export")
			p.click(".menu button", name)
		}))
		if err != nil || !strings.Contains(string(file), want) {
			t.Errorf("the %s file lacks %q (%v)", name, want, err)
		}
	}
}

func TestExamplesWorkUnderAnyPathOfAPlainServer(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.StripPrefix("/some/where", http.FileServer(http.Dir(siteDir))))
	t.Cleanup(server.Close)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(server.URL + "/some/where/")
	p.click("#bar button", "Examples")
	p.click(".menu button", "A branch")
	p.expect("#bar", "branch")
	p.click(step, "tf-tpu-cluster-formation")
	p.click(inspector+" button", "Open a small example")
	p.expect("#bar", "tf-tpu-cluster-formation")
	p.expect(inspector, "Step 1 of 1", "form cluster")
	p.expect("#dock", "tf_device.cluster 1 added")
	eval[bool](p, `() => !history.back()`)
	p.expect("#bar .document", "branch")
}
