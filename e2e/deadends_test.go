package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestKeysThatNeedOptionOrAltGr(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "tf-simple-device-assignment")
	const press = `(init) => document.body.dispatchEvent(new KeyboardEvent("keydown", { ...init, bubbles: true }))`
	eval[bool](p, press, object{"key": "]", "altKey": true})
	p.expect(currentStep, "tf-simple-device-assignment")
	eval[bool](p, press, object{"key": "[", "altKey": true, "ctrlKey": true, "modifierAltGraph": true})
	p.expect(currentStep, "input")
}

func TestKeysInTheDiffTab(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "tf-simple-device-assignment")
	p.press("d") // the graph stays that of the input
	p.press("]")
	p.click(editor+" span", `"tf.Sin"`)
	p.press("[")
	p.expect(currentStep, "input")
	p.press("]")
	p.expect(currentStep, "tf-simple-device-assignment")
	for _, next := range []string{"tf.Cos", "tf.AddV2", "tf.Abs"} {
		p.press("n")
		p.expect(inspector+" h2", next)
	}
}

// failingHost serves the site until it is given a status to answer with.
func failingHost(t *testing.T) (url string, status *atomic.Int32) {
	status = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if code := status.Load(); code != 0 {
			w.WriteHeader(int(code))
			return
		}
		http.FileServer(http.Dir(siteDir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/", status
}

func (p *page) awaitOfflineCopy() {
	p.Helper()
	p.until("the offline copy", func() bool { return eval[bool](p, `() => navigator.serviceWorker.controller !== null`) })
}

func TestTheCopyStandsInForAHostThatAnswers503(t *testing.T) {
	t.Parallel()
	url, status := failingHost(t)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(url + "#example=cse")
	p.awaitOfflineCopy()
	status.Store(http.StatusServiceUnavailable)
	p.load(url + "#example=branch&step=0&tab=text")
	p.expect(editor, "func.func @main")
}

func TestATabKeepsItsEditorAcrossARelease(t *testing.T) {
	t.Parallel()
	url, status := failingHost(t)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(url + "#example=cse")
	p.awaitOfflineCopy()
	// A release removes the old scripts from the host, and its service worker the old copy.
	status.Store(http.StatusNotFound)
	eval[[]bool](p, `async () => Promise.all((await caches.keys()).map((name) => caches.delete(name)))`)
	p.press("t")
	p.expect(editor, "func.func")
}

// expectApart fails if two of the visible elements of a selector overlap, or one is outside the window or its bar.
func (p *page) expectApart(selector string) {
	p.Helper()
	p.settle()
	for _, finding := range eval[[]string](p, `(selector) => {
		const boxes = all(selector).map((e) => [e, e.getBoundingClientRect()]).filter(([, r]) => r.width && r.height);
		const name = (e) => e.outerHTML.slice(0, 60);
		const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
		return boxes.flatMap(([e, r], i) => [
			...(r.right > innerWidth + 1 || r.bottom > innerHeight + 1 ? [name(e) + " is out of the window"] : []),
			...boxes.slice(i + 1).filter(([, other]) => meet(r, other)).map(([other]) => name(e) + " covers " + name(other)),
		]);
	}`, selector) {
		p.Error(finding)
	}
}

// keepScreenshot writes one if PASSLENS_SCREENSHOTS names a folder.
func (p *page) keepScreenshot(name string) {
	if folder := os.Getenv("PASSLENS_SCREENSHOTS"); folder != "" {
		p.screenshot(filepath.Join(folder, name+".png"))
	}
}

func TestTheBannerAndTheLegendCoverNothing(t *testing.T) {
	t.Parallel()
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.do(chromedp.EmulateViewport(1280, 720))
	p.load(siteURL + "#example=mlp_train")
	p.click(step, "tf-tpu-rewrite")
	p.click("#stage-bar button", "View")
	p.click(".menu button", "Device")
	p.press(kb.Escape)
	p.press("i")
	p.expect(".banner", "matched")
	p.expectApart("#graph, .banner, .legend, .marks")
	if eval[bool](p, `() => all(".legend .clip").some((e) => e.scrollWidth > e.clientWidth)`) {
		t.Error("a device's name is cut off in the legend")
	}
	p.keepScreenshot("banner")
}

func TestANarrowEmbedHasRoomForItsControls(t *testing.T) {
	t.Parallel()
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.do(chromedp.EmulateViewport(760, 560))
	p.prefer("prefers-color-scheme", "dark")
	p.load(siteURL + "#example=mlp_train&step=10&embed=1")
	p.selectOp("tf.MatMul")
	p.expectApart("#bar > *, #stage-bar > *, .transport > *, .zoom, .marks, #inspector")
	p.keepScreenshot("embed")
}

// The console's errors fail a test, and editing makes Chromium try inline styles, which the policy forbids.
func TestEditingBreaksNoPolicy(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.press("t")
	p.click(editor+" span", `"tf.Sin"`)
	for _, keys := range []string{kb.Home, kb.Home, kb.Backspace, "x", kb.End, kb.Delete, kb.Enter} {
		p.do(chromedp.KeyEvent(keys))
	}
	at := p.find(editor+" span", `"tf.Cos"`)
	p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)), chromedp.KeyEvent("Exp"))
	p.press(kb.ArrowUp, chromedp.ModifierShift)
	p.do(chromedp.KeyEvent("joined"))
	p.press("f", chromedp.ModifierCtrl)
	p.do(chromedp.KeyEvent("tf"))
	p.expect(".banner", "Line")
	if text := p.text(editor); !strings.Contains(text, "joined") {
		t.Errorf("the editor holds %s", text)
	}
}
