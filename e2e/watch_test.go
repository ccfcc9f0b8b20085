package e2e

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/passlens/passlens/web/site"
)

// followRebuilds takes a page that shows the log at path, with the size 4.
func (p *page) followRebuilds(path string) {
	p.Helper()
	p.expect("#watches", "Watching build.log")
	p.click(step, "tile")
	p.selectOp("tf.Sin")
	p.watchCanvas()
	p.press("+")
	was := p.caption("tf.Sin")
	expectSize := func(size string) {
		p.Helper()
		p.expect(inspector+" [data-attr=size]", size+" : i64")
		if now := p.caption("tf.Sin"); math.Hypot(now.X-was.X, now.Y-was.Y) > 1 || now.Size != was.Size {
			p.Errorf("the op has moved from %v to %v", was, now)
		}
	}

	// A new pass comes ahead of the one in view, and a new op ahead of the selection.
	second := tiledLog(8, "first", "pad", "tile", "last")
	p.check(os.Rename(writeFile(p, path+".new", second), path))
	expectSize("8")
	p.expect(currentStep, "3 tile")

	third := tiledLog(16, "first", "pad", "tile", "last")
	for text, why := range map[string]string{
		"":                      "it is empty",
		third[:len(third)-40]:   "cut off",
		tiledLog(16, "first"):   "it ends after 1 of 4 passes",
		"error: no such flag\n": "it has no IR from passes",
	} {
		writeFile(p, path, text)
		p.expect("#watches", why, "Show it anyway")
		expectSize("8")
	}
	// The start of a log is shown, but is not the run before its own end.
	writeFile(p, path, tiledLog(16, "first", "pad", "tile"))
	expectSize("16")
	writeFile(p, path, third)
	p.expect(step, "last")
	p.click("#watches button", "Compare with the run before")
	p.expect("#dock", "8 : i64 → 16 : i64")
	writeFile(p, path, tiledLog(32, "first", "pad", "tile", "last"))
	p.expect("#dock", "16 : i64 → 32 : i64")
	p.expect(".pair.names", "the run before")
}

func TestAServedLogReloads(t *testing.T) {
	t.Parallel()
	path := writeFile(t, filepath.Join(t.TempDir(), "build.log"), tiledLog(4, "first", "tile", "last"))
	changes, err := site.Watch(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	url := serve(t, path, changes)
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(url + site.Fragment(path))
	p.followRebuilds(path)

	p.click("#passes .tool", "Close the comparison")
	p.click(inspector+" button", "Deselect")
	p.click(inspector+" button", "Go on from here")
	p.press("a")
	p.write("tf-simple-device-assignment")
	p.press("\r")
	p.do(chromedp.Reload())
	p.expect("#watches", "Watching build.log")
	writeFile(t, path, tiledLog(64, "first", "tile"))
	p.expect("#watches", "Reloaded")
	p.expect(currentStep, "tf-simple-device-assignment")
	p.selectOp("tf.Sin")
	p.expect(inspector+" [data-attr=size]", "64 : i64")
	if works := p.recentWork(); works != 1 {
		t.Errorf("the reloads left %d autosaves, want 1", works)
	}
}

func TestADroppedLogReloads(t *testing.T) {
	t.Parallel()
	path := writeFile(t, filepath.Join(t.TempDir(), "build.log"), tiledLog(4, "first", "tile", "last"))
	p := open(t, "#example=cse")
	p.drop(path)
	p.followRebuilds(path)
	if works := p.recentWork(); works != 1 {
		t.Errorf("the reloads left %d autosaves, want 1", works)
	}
}

func TestADroppedFolderReloads(t *testing.T) {
	t.Parallel()
	folder := dumpFolder(t)
	p := open(t, "#example=cse")
	p.drop(folder)
	p.expectTheMove()
	p.expect("#watches", "Watching tree")
	added := filepath.Join(folder, "builtin_module_no-symbol-name", "2_my-restorer.mlir")
	writeFile(t, added, banner("After", "Restorer", "my-restorer")+placed)
	p.expect(step, "my-restorer")
	p.expect(inspector+" [data-attr=device]", `"gpu" → "tpu"`)
}
