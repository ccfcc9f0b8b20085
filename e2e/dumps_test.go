package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/passlens/passlens/web/site"
)

var (
	module   = "module {\n  " + strings.ReplaceAll(strings.TrimSpace(program), "\n", "\n  ") + "\n}\n"
	placed   = strings.Replace(module, `"tf.Sin"(%y)`, `"tf.Sin"(%y) {device = "gpu"}`, 1)
	replaced = strings.Replace(placed, `"gpu"`, `"tpu"`, 1)
)

func banner(when, class, flag string) string {
	return "// -----// IR Dump " + when + " " + class + " (" + flag + ") ('builtin.module' operation) //----- //\n"
}

func dumpFolder(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "tree")
	writeFile(t, filepath.Join(folder, "builtin_module_no-symbol-name", "0_my-placer.mlir"), banner("After", "Placer", "my-placer")+placed)
	writeFile(t, filepath.Join(folder, "builtin_module_no-symbol-name", "1_my-mover.mlir"), banner("After", "Mover", "my-mover")+replaced)
	writeFile(t, filepath.Join(folder, "weights.bin"), "\x00\x01")
	return folder
}

func (p *page) expectTheMove() {
	p.Helper()
	p.click(step, "my-mover")
	p.expect("#dock", "device changed on 1 op")
	p.click("#dock .member", "tf.Sin")
	p.expect(inspector+" [data-attr=device]", `"gpu" → "tpu"`)
}

func TestDropALogAndAFolder(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "build.log"), "compiling\n"+banner("Before", "Placer", "my-placer")+module+
		banner("After", "Placer", "my-placer")+placed+banner("After", "CSE", "cse")+replaced))
	p.click(step, "my-placer")
	p.click("#dock .member", "tf.Sin")
	p.expect(inspector+" [data-attr=device] ins", `"gpu"`)
	p.click(inspector+" button", "Deselect")

	p.click(step, "cse")
	p.click(inspector+" button", "Compare with our pass")
	p.expect(".banner", "from the result of our pass")
	p.click(inspector+" button", "Go on from here")
	p.press("a")
	p.write("tf-simple-device-assignment")
	p.press("\r")
	p.expect("#dock", "device added to 3 ops")

	p.drop(dumpFolder(t))
	p.expectTheMove()
}

func TestServeAFolder(t *testing.T) {
	t.Parallel()
	folder := dumpFolder(t)
	server := httptest.NewServer(site.Handler(os.DirFS(siteDir), folder))
	t.Cleanup(server.Close)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(server.URL + "/" + site.Fragment(folder))
	p.expectTheMove()
}

func TestPasteAndPickFiles(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=none")
	p.expect("#overlay", "Drop a .mlir file")
	eval[bool](p, `(text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		return document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
	}`, program)
	p.expect("#bar", "pasted.mlir")
	p.expect("#dock", "tf.Cos 1")

	folder := t.TempDir()
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#file-picker"), []string{writeFile(t, filepath.Join(folder, "1.mlir"), placed), writeFile(t, filepath.Join(folder, "2.mlir"), replaced)}))
	p.expect(passes, "~1")
	p.press("]")
	p.expect("#dock", `"gpu" → "tpu"`)
}

func TestAModuleIsChosenAndKept(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "jits")
	named := func(name, text string) string { return strings.Replace(text, "module", "module @"+name, 1) }
	writeFile(t, filepath.Join(folder, "0.mlir"), named("small", module))
	writeFile(t, filepath.Join(folder, "1.mlir"), named("large", module))
	writeFile(t, filepath.Join(folder, "2.mlir"), named("large", placed))
	writeFile(t, filepath.Join(folder, "weights.bin"), "\x00")
	p := open(t, "#example=cse")
	p.drop(folder)
	p.expect("#steps", "2.mlir")
	p.click(".sources button", "1 file passed over")
	p.expect("dialog", "weights.bin")
	p.click("dialog .tool", "")
	p.click(step, "2.mlir")
	eval[bool](p, `() => {
		const picker = document.querySelector(".sources select");
		picker.value = "small";
		return picker.dispatchEvent(new Event("input", {bubbles: true}));
	}`)
	showsSmall := func() bool {
		chosen := eval[string](p, `() => document.querySelector(".sources select")?.value ?? ""`)
		return chosen == "small" && p.count(step) == 1
	}
	p.until("the small module", showsSmall)
	p.settle()
	p.do(chromedp.Reload())
	p.until("the small module after a reload", showsSmall)
	p.press("z", chromedp.ModifierCtrl)
	p.expect("#steps", "2.mlir")
}

func TestAnOpOfANewerCompilerIsANote(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	newer := strings.Replace(placed, `"tf.Sin"`, `"arith.sine"`, 1)
	log := banner("After", "Placer", "my-placer") + placed + banner("After", "Lowerer", "my-lowerer") + newer
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "newer.log"), log))
	p.expect(step, "my-placer")
	p.click("#dock button", "Problems")
	p.expect("#dock .problem-row", "my-lowerer: 'arith.sine' op is not in the arith dialect")
	p.click("#dock .problem-row button", "Show")
	p.expect(inspector, "arith.sine")
	if faults := p.count(".problem"); faults != 0 {
		t.Errorf("the page shows %d faults", faults)
	}
	p.keepScreenshot("stranger")
}
