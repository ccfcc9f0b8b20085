package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/web/site"
)

const (
	modelSource = "def layer(x):\n    return sin(x) * 2  # <b>secret sauce</b>\n\ndef model(x):\n    return layer(x)\n"
	tracedModel = `func.func @main(%x: f32) -> f32 {
  %0 = math.sin %x : f32 loc("jit/sin"(callsite(#layer at #model)))
  %1 = arith.addf %0, %0 : f32 loc(fused["/ci/lib/util.py":1:1, "/ci/proj/model.py":40:1])
  return %1 : f32
}
#layer = loc("layer"("/ci/proj/model.py":2:11 to :17))
#model = loc("model"("/ci/proj/model.py":5:11 to :19))
`
)

func openTraced(t *testing.T) *page { return openFile(t, "traced.mlir", tracedModel) }

func TestALocationReadsAsACallStackWithItsLines(t *testing.T) {
	t.Parallel()
	p, folder := openTraced(t), filepath.Join(t.TempDir(), "proj")
	p.search("op:math.sin", "math.sin")
	p.expect(inspector, "jit/sin", "layer /ci/proj/model.py:2:11", "called from model /ci/proj/model.py:5:11")

	p.drop(writeFile(t, filepath.Join(t.TempDir(), "other.py"), "pass\n"))
	p.expect("#notice", "No location in traced.mlir names other.py")

	writeFile(t, filepath.Join(folder, "model.py"), modelSource)
	writeFile(t, filepath.Join(folder, "a/util.py"), "first = 1\n")
	writeFile(t, filepath.Join(folder, "b/util.py"), "second = 2\n")
	p.drop(folder)
	p.expect(".source-beside", "return sin(x) * 2 # <b>secret sauce</b>")
	p.expect(".source-beside mark", "sin(x)")
	p.search("op:arith.addf", "arith.addf")
	p.expect(inspector, "2 files fit this path", "Line 40 is past the end of proj/model.py, which has 5 lines")
	eval[bool](p, `() => {
		const [choice] = all("#inspector .source-choice select");
		choice.value = "proj/b/util.py";
		return choice.dispatchEvent(new Event("input", { bubbles: true }));
	}`)
	p.expect(inspector, "second = 2")
	p.loadAxe()
	p.audit("sources")

	p.load(p.address())
	p.expect(inspector, "second = 2")
	link := p.shareLink()
	p.load(link)
	p.search("op:math.sin", "math.sin")
	p.expect(inspector, "Drop the source files")
}

func TestAClickOnALineMarksItsOpsAtEveryStep(t *testing.T) {
	t.Parallel()
	p := openLog(t, scaleLog(t))
	source, err := filepath.Abs("testdata/scale.mlir")
	p.check(err)
	p.drop(source)
	p.click("dialog button", "Use as source")
	p.expect("#bar", "build.log")
	p.click(".source-line", "%z = arith.muli")
	p.expect("#dock", "Line 6: 1 op at this step")
	p.expect(inspector+" h2", "arith.muli")
	p.press(kb.ArrowUp)
	p.expect("#dock", "Line 5: 1 op at this step")
	p.press(kb.End)
	p.expect("#dock", "2 ops at this step")
	p.press(kb.Enter)
	p.expect(inspector+" h2", "llvm.")

	p.load(p.address())
	p.expect(".source-line[aria-selected=true]", "%y = arith.addi %x, %three")
	p.loadAxe()
	p.audit("a marked line")

	p.drop(source)
	p.click("dialog button", "Open in its place")
	p.expect("#bar", "scale.mlir")
}

func TestSourcesThatComeWithTheDocumentAreKept(t *testing.T) {
	t.Parallel()
	p, folder := open(t, "#example=cse"), t.TempDir()
	p.drop(writeFile(t, filepath.Join(folder, "traced.mlir"), tracedModel), writeFile(t, filepath.Join(folder, "model.py"), modelSource))
	p.expect("#bar", "traced.mlir")
	p.press("u")
	p.expect("#dock", "secret sauce")
}

func TestServeGivesThePageItsSources(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "model.py"), modelSource)
	served := writeFile(t, filepath.Join(t.TempDir(), "traced.mlir"), tracedModel)
	files, err := site.WithSources(os.DirFS(siteDir), folder, []string{served})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(site.Handler(files, served))
	defer server.Close()
	p := open(t, "#example=cse")
	p.load(server.URL + "/" + site.Fragment(served))
	p.search("op:math.sin", "math.sin")
	p.expect(inspector, "return sin(x) * 2", "return layer(x)")
	p.click(inspector+" .frame button", "model.py:5")
	p.expect("#dock", "Line 5: 1 op at this step")
	if !strings.Contains(p.address(), "line=5") {
		t.Errorf("the address is %s", p.address())
	}
}
