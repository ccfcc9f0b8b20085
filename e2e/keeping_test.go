package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// edited opens a program with a pipeline, and makes an edit.
func edited(t *testing.T) *page {
	p := openText(t, program, "tf-simple-device-assignment")
	p.press("]")
	p.selectOp("tf.Sin")
	p.setDevice("mine")
	return p
}

func (p *page) setDevice(device string) {
	p.Helper()
	p.editAttr("device", `"`+device+`"`)
	p.expectDevice(device)
}

func (p *page) editAttr(name, value string) {
	p.Helper()
	p.click(inspector+" button", "Edit "+name)
	p.fill("#row-form input[name=value]", value)
	p.press(kb.Enter)
}

func (p *page) expectDevice(device string) {
	p.Helper()
	p.expect(currentStep, "set device on tf.Sin")
	p.expect(inspector+" [data-attr=device] ins", device)
}

func (p *page) address() string { return eval[string](p, `() => location.href`) }

func TestReloadAndTwoTabs(t *testing.T) {
	t.Parallel()
	first := edited(t)
	first.load(first.address())
	first.expect("#bar", "mine.mlir")
	first.expectDevice("mine")
	first.click("#bar button", "Undo")
	first.expect(currentStep, "tf-simple-device-assignment")
	first.click("#bar button", "Redo")

	second := newTab(t, browser, chromedp.WithExistingBrowserContext(chromedp.FromContext(first.ctx).BrowserContextID))
	second.load(first.address())
	second.setDevice("second")
	first.setDevice("first")
	for device, p := range map[string]*page{"first": first, "second": second} {
		p.load(p.address())
		p.expectDevice(device)
	}
}

func TestShareLinkAndProjectFile(t *testing.T) {
	t.Parallel()
	p := edited(t)
	file := p.download("mine.passlens", func() { p.press("s", chromedp.ModifierCtrl) })
	p.click("#bar button", "Share")
	link := eval[string](p, `() => all("dialog input")[0].value`)

	fresh := open(t, strings.TrimPrefix(link, siteURL))
	fresh.expectDevice("mine")
	fresh.load(siteURL + "#example=cse")
	fresh.drop(file)
	fresh.expectDevice("mine")
}

func TestALinkOfVersion1Opens(t *testing.T) {
	t.Parallel()
	fragment, err := os.ReadFile("testdata/version1.link")
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, strings.TrimSpace(string(fragment)))
	p.expect(inspector+" [data-attr=device] ins", `"cpu"`)
	p.load(siteURL + string(fragment[:len(fragment)/2]))
	p.expect("#notice", "Could not open")
}

func TestAFullStoreWarns(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	_, err := chromedp.Call(p.ctx, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: strings.TrimSuffix(siteURL, "/"), QuotaSize: new(1.0)})
	p.check(err)
	p.click(inspector+" button", "Switch off")
	p.expect("#notice", "did not store your work")
	p.expect(currentStep, "switched off")
}

func TestTheWorkerRestartsAfterACrash(t *testing.T) {
	t.Parallel()
	p := edited(t)
	_, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
		Source: `window.Worker = class extends Worker { constructor(...all) { super(...all); window.lastWorker = this } }`})
	p.check(err)
	p.load(p.address())
	eval[bool](p, `() => (lastWorker.terminate(), lastWorker.dispatchEvent(new ErrorEvent("error")))`)
	p.expect("#notice", "was restarted")
	p.settle()
	p.expectDevice("mine")
	p.setDevice("after")
}

func TestOneHTMLFileOpensFromTheDisk(t *testing.T) {
	t.Parallel()
	p := edited(t)
	file := p.download("mine.html", func() {
		p.click("#bar button", "Export")
		p.click(".menu button", "HTML")
	})
	fresh := newTab(t, browser, chromedp.WithNewBrowserContext())
	fresh.load("file://" + file)
	fresh.expectDevice("mine")
	fresh.setDevice("offline")
	fresh.selectOp("tf.Abs")
	fresh.expect(inspector, markup)
	fresh.click("[role=tab]", "Text")
	fresh.expect(editor, "offline")
}

func TestAViewEmbedsInAnotherPage(t *testing.T) {
	t.Parallel()
	p := edited(t)
	p.click("#bar button", "Share")
	frame := eval[string](p, `() => all("dialog input[name=frame]")[0].value`)
	// The test can look into the frame only from the same origin.
	writeFile(t, filepath.Join(siteDir, "host.html"), "<!doctype html>"+frame)
	p.do(chromedp.Navigate(siteURL + "host.html"))
	p.until("the view in the frame", func() bool {
		text := eval[string](p, `() => frames[0]?.document.body?.innerText ?? ""`)
		return strings.Contains(text, "Open in Passlens") && strings.Contains(text, `"mine"`) && !strings.Contains(text, "Examples")
	})
}

func TestWorkThatIsTooLargeForALinkIsOfferedAsAFile(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 40_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	p := openText(t, fmt.Sprintf("// %x\n%s oops", noise, program), "")
	p.click("#bar button", "Share")
	p.expect("dialog", "too large for a link")
	saved, err := os.ReadFile(p.download("mine.passlens", func() { p.click("dialog button", "Save project") }))
	if err != nil || !strings.Contains(string(saved), "oops") {
		t.Errorf("the file lacks the text, which does not parse (%v)", err)
	}
}
