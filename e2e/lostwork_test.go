package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// expectSaved presses Ctrl+S without waiting for anything first.
func (p *page) expectSaved(text string) {
	p.Helper()
	saved, err := os.ReadFile(p.download("mine.passlens", func() { p.press("s", chromedp.ModifierCtrl) }))
	if err != nil || !strings.Contains(string(saved), text) {
		p.Errorf("the project lacks %q (%v)", text, err)
	}
}

// typeAfter types at the end of the editor's line with some op, and does not wait for the page to take that in.
func (p *page) typeAfter(op, text string) {
	p.Helper()
	p.click(editor+" span", `"`+op+`"`)
	p.press(kb.End)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.check(err)
}

func (p *page) shareLink() string {
	p.Helper()
	p.click("#bar button", "Share")
	p.expect("dialog", "Copy link")
	link := eval[string](p, `() => all("dialog input")[0].value`)
	p.press(kb.Escape)
	return link
}

func (p *page) recentWork() int {
	p.Helper()
	p.click("#bar button", "File")
	p.click(".menu button", "Recent work")
	return p.count("dialog .item")
}

func (p *page) beforeEachLoad(script string) {
	p.Helper()
	parameters := cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script}
	_, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, parameters)
	p.check(err)
}

func TestAFileThatChangesOnTheDiskIsKeptAsItWasOpened(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	path := writeFile(t, filepath.Join(t.TempDir(), "mine.mlir"), program)
	p.drop(path)
	p.expect("#bar", "mine.mlir")
	p.settle()
	writeFile(t, path, "// the compiler has run again")
	p.expect("#watches", "it has no ops")
	p.selectOp("tf.Sin")
	p.click(inspector+" button", "Bypass")
	p.expectSaved("tf.Cos")
	p.load(p.address())
	p.expect(currentStep, "bypass")
	if notice := p.text("#notice"); notice != "" {
		t.Error(notice)
	}
}

func TestRecentWorkHasOneEntryADocumentAndDeletesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	eval[bool](p, `(text) => new Promise((resolve) => {
		const request = indexedDB.open("passlens", 1);
		request.onupgradeneeded = () => request.result.createObjectStore("works", { keyPath: "id" }).createIndex("saved", "saved");
		request.onsuccess = () => {
			const works = request.result.transaction("works", "readwrite").objectStore("works");
			for (let i = 0; i < 45; i++) {
				const name = "old" + i + ".mlir";
				works.put({ id: "v" + i, name, files: [new File([text], name)], plan: { entries: [{ pass: "cse" }] }, saved: i });
			}
			works.transaction.oncomplete = () => resolve(true);
		};
	})`, program)
	p.beforeEachLoad(`if (navigator.storage) navigator.storage.persist = async () => (window.askedToPersist = true)`)
	p.load(siteURL + "#work=v0&step=1")
	for _, button := range []string{"Switch off", "Switch on"} {
		p.click(inspector+" button", button)
		if !eval[bool](p, `() => window.askedToPersist === true`) {
			t.Error("the page did not ask for persistent storage")
		}
		p.load(p.address())
	}
	path := writeFile(t, filepath.Join(t.TempDir(), "twice.mlir"), program)
	for range 2 {
		p.load(siteURL + "#example=cse")
		p.drop(path)
		p.expect("#bar", "twice.mlir")
		p.settle()
	}
	if count := p.recentWork(); count != 46 {
		t.Errorf("there are %d entries, want the 45 old ones and the new file", count)
	}
	p.keepScreenshot("recent")
	p.click("dialog button", "Delete old7.mlir")
	p.click("dialog .actions button", "Delete")
	if count := p.count("dialog .item"); count != 45 || strings.Contains(p.text("dialog"), "old7.") {
		t.Errorf("%d entries are left: %s", count, p.text("dialog"))
	}
	p.click("dialog .item", "old1.mlir")
	p.expect("#bar .document", "old1.mlir")
}

func TestTheLastKeysAreKept(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	// The pause after typing never ends, so only a flush can pass the keys on.
	p.beforeEachLoad(`{ const real = setTimeout; window.setTimeout = (f, ms) => real(f, ms === 350 ? 1e8 : ms) }`)
	p.click("[role=tab]", "Text")
	p.load(p.address())
	p.typeAfter("tf.Sin", " // saved")
	p.expectSaved("// saved")
	p.typeAfter("tf.Cos", " // reloaded")
	p.do(chromedp.Reload())
	p.expect(editor, "// saved", "// reloaded")
	p.typeAfter("tf.AddV2", " // shared")
	p.load(p.shareLink() + "&tab=text")
	p.expect(editor, "// shared")
}

func TestUnappliedTextBelongsToItsStep(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "symbol-dce\ncse")
	p.load(strings.Replace(p.address(), "step=0", "step=2&tab=text", 1))
	p.typeAfter("tf.Sin", " // my draft")
	p.press(kb.Home)
	for range len(`%1 = "tf.Sin"(%y)`) {
		p.do(chromedp.KeyEvent(kb.ArrowRight))
	}
	p.write(` {note = "mine"}`)
	p.click(step, "unchanged")
	p.click(step, "symbol-dce")
	if text := p.text(editor); !strings.Contains(text, "tf.Sin") || strings.Contains(text, "my draft") {
		t.Errorf("another step with the same IR shows %s", text)
	}
	p.click("#bar button", "Pipeline")
	p.fill("dialog textarea", "tf-simple-device-assignment\nsymbol-dce\ncse")
	p.click("dialog button", "Run the pipeline")
	p.expectSaved("my draft")
	p.load(p.shareLink() + "&tab=text")
	p.click(step, "unapplied text")
	p.expect(currentStep, "cse")
	p.expect(editor, "my draft")
	p.expect(".banner", "has changed since you typed")
	p.keepScreenshot("draft")
	p.click(".banner button", "Apply")
	p.expect(currentStep, "edit the text")
	p.expect(editor, `note = "mine"`, `device = "cpu"`)
}

func TestOpenInPasslensTakesTheEditsOfAnEmbed(t *testing.T) {
	t.Parallel()
	p := edited(t)
	p.load(p.shareLink() + "&embed=1")
	p.setDevice("embedded")
	eval[bool](p, `() => !!(window.open = (link) => ((window.opened = link), {}))`)
	p.click("#bar .button", "Open in Passlens")
	p.load(eval[string](p, `() => window.opened`))
	p.expect("#bar", "Examples")
	p.expectDevice("embedded")
}

func TestLessonProgressOutlastsAReload(t *testing.T) {
	t.Parallel()
	p := open(t, "#lesson=1-ops")
	p.selectOp("tf.MatMul")
	p.click("#lesson .task button", "Check")
	p.expect("#lesson .task", "Right.")
	p.load(p.address())
	p.click("#lesson button", "Do it again")
	p.load(p.address())
	p.expect("#lesson .task", "Check")
}

func TestEnterTakesOnlyACompletionThatWasAskedFor(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.click("#bar button", "File")
	p.click(".menu button", "New")
	p.expect("#bar", "untitled.mlir")
	p.click("[role=tab]", "Text")
	p.click(editor+" .cm-line", "return")
	p.press("a", chromedp.ModifierCtrl)
	p.do(chromedp.KeyEvent("return"))
	p.expect(".banner", "func.return") // by now the editor would have offered a name
	p.press(kb.Enter)
	p.do(chromedp.KeyEvent("tf.MatMu"))
	p.press(" ", chromedp.ModifierCtrl)
	p.expect(".cm-tooltip-autocomplete", "tf.MatMul")
	if text := p.text(editor); text != "return tf.MatMu" {
		t.Errorf("the editor holds %q", text)
	}
}

func TestAFileDroppedWhileTheExampleLoadsStaysOpen(t *testing.T) {
	t.Parallel()
	asked, release, sent := make(chan bool), make(chan bool), make(chan bool)
	var first sync.Once
	files := http.FileServerFS(os.DirFS(siteDir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/cse.passlens") {
			first.Do(func() {
				close(asked)
				<-release
				close(sent)
			})
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.do(chromedp.Navigate(server.URL + "/#example=cse"))
	<-asked
	// A program that takes a while to open lets the example arrive first.
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "mine.mlir"), strings.Repeat(`"my.own"() : () -> ()`+"\n", 20_000)))
	p.until("the file to be read", func() bool {
		return eval[bool](p, `() => /Reading|my\.own/.test(document.body.innerText)`)
	})
	close(release)
	<-sent
	p.settle()
	p.expect("#dock", "my.own")
}
