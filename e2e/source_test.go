package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestThePageMatchesTheLogBesideIt(t *testing.T) {
	t.Parallel()
	const before = "module {\n  my.func @f(%cell: !my.cell) {\n    %7 = my.load %cell fast : !my.cell\n  }\n}\n"
	log := strings.Repeat("compiling\n", 100) + banner("Before", "Exact", "my-exact") + before +
		banner("After", "Exact", "my-exact") + strings.Replace(before, "fast", "exact", 1)
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "build.log"), log))
	p.click(step, "my-exact")
	p.expect("#dock", "text changed on 1 op")
	p.click("#dock .member", "my.load")
	p.expect(inspector, "%7", "%cell", "unknown type", "line 110 of build.log")
	p.expect(inspector+" ins", "exact")
	for _, tab := range []string{"Text", "Diff"} {
		p.click("[role=tab]", tab)
		p.expect(editor, "%7 = my.load %cell")
		p.expect(".cm-lineNumbers", "108", "110")
	}
}

func TestADraftOfVersion1ComesBack(t *testing.T) {
	t.Parallel()
	const renumbered = "module {\n  func.func @f(%arg0: f32) {\n    return\n  }\n}\n"
	p := openText(t, "func.func @f(%x: f32) { return }", "cse")
	p.click(step, "input")
	p.press("a")
	p.write("symbol-dce")
	p.press("\r")
	p.until("an autosave", func() bool { return strings.Contains(p.address(), "work=") })
	address := p.address()
	p.do(chromedp.Navigate(siteURL + "icon.svg"))
	eval[bool](p, `(text) => {
		indexedDB.open("passlens").onsuccess = ({ target }) => {
			const works = target.result.transaction("works", "readwrite").objectStore("works");
			works.getAll().onsuccess = ({ target }) => {
				for (const work of target.result) works.put({ ...work, drafts: [[text, "// my draft"]] });
			};
			works.transaction.oncomplete = () => (window.stored = true);
		};
		return true;
	}`, renumbered)
	p.until("the draft to be stored", func() bool { return eval[bool](p, `() => window.stored === true`) })
	p.load(address)
	p.click("[role=tab]", "Text")
	p.expect(editor, "// my draft")
}
