package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/web/site"
)

const (
	pair        = ".step.pair"
	currentPair = pair + "[aria-selected=true]"
)

// tiledLog has a step for each pass. "tile" gives tf.Sin a size, "pad" adds an op ahead of all others, and any other
// pass leaves its name on tf.Cos.
func tiledLog(size int, names ...string) string {
	text := module
	log := banner("Before", "Pass", names[0]) + text
	for _, name := range names {
		switch name {
		case "tile":
			text = strings.Replace(text, `"tf.Sin"(%y)`, fmt.Sprintf(`"tf.Sin"(%%y) {size = %d : i64}`, size), 1)
		case "pad":
			text = strings.Replace(text, "    %0 =", "    %p = \"tf.Neg\"(%x) : (tensor<2xf32>) -> tensor<2xf32>\n    %0 =", 1)
		case "idle":
		default:
			text = strings.Replace(text, `"tf.Cos"(%0)`, `"tf.Cos"(%0) {`+name+`}`, 1)
			text = strings.Replace(text, "} {", ", ", 1)
		}
		log += banner("After", "Pass", name) + text
	}
	return log
}

func (p *page) expectTheSizes(change string) {
	p.Helper()
	p.expect(".divergence", "tile")
	p.expect(currentPair, "tile", "≠")
	p.expect("#dock", "size changed on 1 op", change)
}

func TestTwoLogsAreCompared(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	good := writeFile(t, filepath.Join(folder, "good.log"), tiledLog(4, "first", "tile", "last"))
	renamed := strings.ReplaceAll(tiledLog(8, "first", "idle", "tile", "last"), "%2", "%cosine")
	bad := writeFile(t, filepath.Join(folder, "bad.log"), renamed)
	p := open(t, "#example=cse")
	p.beforeEachLoad(`window.Worker = class extends Worker { constructor(...all) { super(...all); window.lastWorker = this } }`)
	p.drop(bad, good)
	p.expectTheSizes("4 : i64 → 8 : i64")
	p.expect(".pair.names", "A good.log B bad.log")
	p.expect(pair, "not in A = 2 idle")
	p.loadAxe()
	p.audit("two runs")
	p.click("#dock .member", "tf.Sin")
	p.expect(inspector+" [data-attr=size]", "4 : i64 → 8 : i64")
	p.press("d")
	p.expect(editor, "size = 48")
	if marks := p.count(".cm-content del, .cm-content ins"); marks != 2 {
		t.Errorf("the text has %d marks, want those of the size alone", marks)
	}

	p.click("#passes .tool", "Swap")
	p.expect(".pair.names", "A bad.log B good.log")
	p.expectTheSizes("8 : i64 → 4 : i64")
	p.do(chromedp.Reload())
	p.expectTheSizes("8 : i64 → 4 : i64")
	eval[bool](p, `() => (lastWorker.terminate(), lastWorker.dispatchEvent(new ErrorEvent("error")))`)
	p.press("]")
	p.expect(currentPair, "last")
	p.press("x")
	p.expectTheSizes("8 : i64 → 4 : i64")
	saved := p.download("good.passlens", func() { p.press("s", chromedp.ModifierCtrl) })
	p.command("New program")
	p.expect("#bar", "untitled.mlir")
	eval[any](p, `() => history.back()`)
	p.expectTheSizes("8 : i64 → 4 : i64")
	p.click("#passes .tool", "Close the comparison")
	p.expect(currentStep, "tile")

	other := open(t, "#example=cse")
	other.drop(saved)
	other.expectTheSizes("8 : i64 → 4 : i64")
	other.expect(".pair.names", "A bad.log B good.log")
}

func TestAnotherRunIsPicked(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "now.log"), tiledLog(8, "first", "tile")))
	p.expect("#bar", "now.log")
	// A browser without a picker of handles has only the input element.
	eval[bool](p, `() => (window.showOpenFilePicker = undefined, all("#file-picker")[0].click = () => {}, true)`)
	p.click("#bar button", "File")
	p.click(".menu button", "Compare with another run")
	p.click("dialog button", "Choose files")
	then := writeFile(t, filepath.Join(t.TempDir(), "then.log"), tiledLog(4, "first", "tile"))
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#file-picker"), []string{then}))
	p.expectTheSizes("4 : i64 → 8 : i64")
	p.press("z", chromedp.ModifierCtrl)
	p.expect(currentStep, "tile")
}

func TestAKeptRunIsComparedWithAChangedPipeline(t *testing.T) {
	t.Parallel()
	p := openText(t, strings.Replace(program, `"tf.Cos"(%0)`, `"tf.Sin"(%y)`, 1), "symbol-dce,cse")
	p.command("Keep this run")
	p.expect(".verdict", "The runs agree")
	p.click(pair, "cse")
	p.click(inspector+" button", "Switch off")
	p.expect(".divergence", "step 2, cse")
	p.expect("#dock", "tf.Sin 1 added")
}

func serve(t *testing.T, path string, routes ...site.Route) string {
	server := httptest.NewServer(site.Handler(os.DirFS(siteDir), path, routes...))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func TestTwoPathsAreServed(t *testing.T) {
	t.Parallel()
	a := writeFile(t, filepath.Join(t.TempDir(), "passes.log"), tiledLog(4, "first", "tile"))
	b := writeFile(t, filepath.Join(t.TempDir(), "passes.log"), tiledLog(8, "first", "tile"))
	changes, err := site.Watch(t.Context(), b, a)
	if err != nil {
		t.Fatal(err)
	}
	url := serve(t, b, site.Compared(a), changes)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(url + site.Fragment(a, b))
	p.expectTheSizes("4 : i64 → 8 : i64")
	writeFile(t, a, tiledLog(2, "first", "tile"))
	p.expectTheSizes("2 : i64 → 8 : i64")
	p.click("#steps", "")
	p.press(kb.Home)
	p.expect(".banner", "have the same IR")
}
