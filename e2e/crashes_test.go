package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// roam is run in the page, which saves a round trip for each step. It goes through all steps, forward and back, and then
// jumps, and returns how many it has shown. Each animation gets its first frames, where boxes are furthest from their
// size, and is then cut short by the next, as it is for a user who holds the key.
const roam = `async (jumps) => {
	const frame = () => new Promise(requestAnimationFrame);
	const current = () => all("#steps [aria-selected=true]")[0].id;
	let shown = 0;
	const moves = async (action) => {
		const before = current();
		action();
		do await frame(); while (document.documentElement.dataset.busy !== "false");
		await frame();
		shown++;
		return current() !== before;
	};
	const press = (key) => () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
	await moves(press("Home"));
	while (await moves(press("]")));
	while (await moves(press("[")));
	for (const jump of jumps) {
		const rows = all("#steps .step");
		const row = typeof jump === "string" ? all(jump)[0] : rows[Math.floor(jump * rows.length)];
		await moves(() => row?.click());
	}
	return shown;
}`

func (p *page) roam(name string, jumps ...any) {
	p.Helper()
	random := rand.New(rand.NewPCG(13, uint64(len(name))))
	for range 6 {
		jumps = append(jumps, random.Float64())
	}
	p.until(name+" to open", func() bool { return strings.Contains(p.text("#bar .document"), name) })
	eval[bool](p, `async () => {
		while (document.documentElement.dataset.busy !== "false") await new Promise((go) => setTimeout(go, 100));
		return true;
	}`)
	if shown := eval[int](p, roam, jumps); shown < len(jumps)+5 {
		p.Errorf("%s: only %d steps were shown", name, shown)
	}
	if trouble := p.text("#notice"); trouble != "" {
		p.Errorf("%s: %s", name, trouble)
	}
}

func animated(t *testing.T) *page {
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.do(chromedp.EmulateViewport(1280, 720))
	p.prefer("prefers-reduced-motion", "no-preference")
	p.load(siteURL + "#example=cse")
	return p
}

func TestStepThroughEveryExample(t *testing.T) {
	index, err := os.ReadFile("../assets/examples/index.json")
	var examples []struct{ Name string }
	if err != nil || json.Unmarshal(index, &examples) != nil || len(examples) == 0 {
		t.Fatalf("the examples cannot be listed (%v)", err)
	}
	p := animated(t)
	for _, example := range examples {
		eval[string](p, `(name) => location.hash = "example=" + name`, example.Name)
		p.roam(example.Name)
	}
}

func TestStepThroughALowering(t *testing.T) {
	log, err := filepath.Abs("testdata/lowering.log.gz")
	p := animated(t)
	p.check(err)
	p.drop(log)
	p.roam("lowering", "#step-26-0", "#step-15-0")
}

func TestAFaultInDrawingOrInAPanelLeavesThePageAlive(t *testing.T) {
	t.Parallel()
	p := edited(t)
	eval[bool](p, `(message) => {
		const context = all("#graph")[0].getContext("2d");
		context.fillRect = () => { throw new Error(message) };
		return true;
	}`, plantedFault)
	p.press("[")
	p.expect("#notice", "Internal error in drawing")
	eval[bool](p, `(message) => {
		delete all("#graph")[0].getContext("2d").fillRect;
		all("#passes")[0].querySelector = () => { throw new Error(message) };
		return true;
	}`, plantedFault)
	p.press("]")
	p.expect("#notice", "Internal error in patch")
	p.setDevice("alive")
	p.expectSaved("alive")
}
