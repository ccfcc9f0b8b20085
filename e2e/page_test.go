package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const patience = 30 * time.Second

// page is a tab. Its methods wait for what they need, and fail the test if that does not come.
type page struct {
	testing.TB
	ctx context.Context
}

// open loads the site in a fresh profile. Any error in its console fails the test.
func open(t testing.TB, fragment string) *page {
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(siteURL + fragment)
	return p
}

func newTab(t testing.TB, parent context.Context, options ...chromedp.ContextOption) *page {
	ctx, cancel := chromedp.NewContext(parent, options...)
	p, messages, done := &page{t, ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if isFault(message) {
				t.Errorf("console: %s", message.Text)
			} else {
				t.Logf("console: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-done })
	p.do(chromedp.EmulateViewport(1440, 900))
	p.prefer("prefers-reduced-motion", "reduce")
	return p
}

// isFault leaves out failed requests, which tests provoke, and the faults that they plant.
func isFault(message chromedp.ConsoleMessage) bool {
	isError := message.IsException() || message.Source == "security" || message.Type == "error" && message.Source != "network"
	return isError && !strings.Contains(message.Text, plantedFault)
}

const plantedFault = "a fault planted by the test"

func (p *page) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.check(chromedp.Do(p.ctx, actions...))
}

func (p *page) prefer(feature, value string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}})
	p.check(err)
}

func (p *page) load(url string) {
	p.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
	p.settle()
}

// eval calls a JavaScript function, in which all(selector) also looks into the editors.
func eval[T any](p *page, function string, arguments ...any) T {
	p.Helper()
	list, err := json.Marshal(append([]any{}, arguments...))
	p.check(err)
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(`{
		const all = (selector) => [document, ...[...document.querySelectorAll("#editor, #script-editor")].map((e) => e.shadowRoot)].flatMap((root) => [...root?.querySelectorAll(selector) ?? []]);
		(%s)(...%s) }`, function, list), chromedp.EvalAwaitPromise))
	p.check(err)
	return value
}

func (p *page) until(what string, holds func() bool) {
	p.Helper()
	for start := time.Now(); !holds(); time.Sleep(15 * time.Millisecond) {
		if time.Since(start) > patience {
			p.Fatalf("waited in vain for %s; the page reads:\n%s", what, strings.Join(strings.Fields(p.text("body")), " "))
		}
	}
}

// settle waits until the engine has answered everything and the graph is painted.
func (p *page) settle() {
	p.Helper()
	p.until("the page to be idle", func() bool {
		return eval[bool](p, `() => new Promise((resolve) => requestAnimationFrame(() => resolve(document.documentElement.dataset.busy === "false")))`)
	})
}

func (p *page) text(selector string) string {
	p.Helper()
	return eval[string](p, `(selector) => all(selector).map((e) => e.innerText).join("\n").replace(/\s+/g, " ")`, selector)
}

func (p *page) count(selector string) int {
	p.Helper()
	p.settle()
	return eval[int](p, `(selector) => all(selector).length`, selector)
}

// expect waits until the elements of a selector show each of some texts.
func (p *page) expect(selector string, texts ...string) {
	p.Helper()
	for _, text := range texts {
		p.until(fmt.Sprintf("%q in %s", text, selector), func() bool { return strings.Contains(p.text(selector), text) })
	}
}

type point struct{ X, Y float64 }

// find returns the middle of the element of a selector that has the shortest text or label containing some text.
func (p *page) find(selector, text string) point {
	p.Helper()
	var at *point
	p.until(fmt.Sprintf("%s with %q", selector, text), func() bool {
		p.settle()
		at = eval[*point](p, `(selector, text) => {
			const label = (e) => e.ariaLabel ?? e.textContent;
			const [found] = all(selector).filter((e) => label(e).includes(text) && !e.disabled).sort((a, b) => label(a).length - label(b).length);
			found?.scrollIntoView({ block: "nearest" });
			const r = found?.getBoundingClientRect();
			// The editor parks a tooltip far above the window until it has measured it.
			return r && r.bottom > -1000 ? { X: r.x + r.width / 2, Y: r.y + Math.min(r.height / 2, 10) } : null;
		}`, selector, text)
		return at != nil
	})
	return *at
}

func (p *page) click(selector, text string) {
	p.Helper()
	at := p.find(selector, text)
	p.do(chromedp.MouseClickXY(at.X, at.Y))
	p.settle()
}

func (p *page) press(keys string, modifiers ...chromedp.Modifier) {
	p.Helper()
	if len(keys) > 1 || keys[0] <= ' ' || len(modifiers) > 0 {
		p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
	} else {
		// chromedp would type the character even if the page has taken the key, which no keyboard does.
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: keys, Text: keys})
		p.check(err)
	}
	p.settle()
}

// write puts text at the cursor in one go.
func (p *page) write(text string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.check(err)
	p.settle()
}

func (p *page) fill(selector, text string) {
	p.Helper()
	p.click(selector, "")
	p.press("a", chromedp.ModifierCtrl)
	p.write(text)
}

// drop drags files or folders from the disk onto the page.
func (p *page) drop(paths ...string) {
	p.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, phase := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: phase, X: 700, Y: 300, Data: data})
		p.check(err)
	}
}

// download returns the path of the file that an action saves.
func (p *page) download(name string, action func()) string {
	p.Helper()
	folder := p.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID})
	p.check(err)
	action()
	path := filepath.Join(folder, name)
	p.until("the download of "+name, func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	return path
}

func (p *page) screenshot(path string) {
	p.Helper()
	p.settle()
	image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	p.check(err)
	p.check(os.WriteFile(path, image, 0o666))
}
