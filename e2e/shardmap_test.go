package e2e

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestAShardMapShowsItsCollectives(t *testing.T) {
	p := open(t, "")
	path, err := filepath.Abs("testdata/shard_map.mlir")
	p.check(err)
	p.expect("body", "mlp_train")
	p.drop(path)
	p.expect("body", "shard_map.mlir")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock button", "Run")
	p.expect("#dock .stats", "4 × v5e")
	p.click("#dock [role=tab]", "Timeline")
	p.expect(".lanes", "core 0", "core 3")
	if got := p.count(".lane .collective"); got != 8 {
		t.Errorf("the timeline has %d bars of collectives, want two on each of four cores", got)
	}
	p.click(".lane .collective", "all_reduce")
	p.expect(".lane-legend output", "stablehlo.all_reduce on core 0")
	p.expect(inspector, "%sum cores 0–1", "%sum cores 2–3")
	p.press(kb.ArrowRight)
	p.expect(inspector+" h2", "stablehlo.all_gather")
	p.click("#dock [role=tab]", "Chip")
	p.expectInChip("stablehlo.all_gather on 4 of the 4 cores")
	p.expectInChip("the shares go round")
}
