package e2e

import "testing"

const shardedLog = `// -----// IR Dump Before Partition (partition) //----- //
module {
  sdy.mesh @mesh = <["data"=2, "model"=4]>
  func.func @main(%x: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>}) -> tensor<8x16xf32> {
    %0 = stablehlo.tanh %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {}]>]>} : tensor<8x16xf32>
    return %0 : tensor<8x16xf32>
  }
}
// -----// IR Dump After Partition (partition) //----- //
module {
  sdy.mesh @mesh = <["data"=2, "model"=4]>
  func.func @main(%x: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>}) -> tensor<8x16xf32> {
    %0 = stablehlo.tanh %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {"model"}]>]>} : tensor<8x16xf32>
    %1 = sdy.all_gather [{}, {"model"}] %0 out_sharding=<@mesh, [{"data"}, {}]> : tensor<8x16xf32> loc("net.py":7:1)
    return %1 : tensor<8x16xf32>
  }
}
`

func TestShardingsAreDrawnAndCollectivesTraced(t *testing.T) {
	t.Parallel()
	p := openText(t, shardedLog, "")
	p.loadAxe()
	p.click(step, "partition")
	p.selectOp("stablehlo.tanh")
	p.expect(inspector+" .tiling", "[data, model]", "tensor<4x4xf32>", "dim 1 by model")
	if tiles := p.count(inspector + " .tiles [data-hue]"); tiles != 8 {
		t.Errorf("%d tiles are drawn, want 8", tiles)
	}
	p.command("Colour by sharding")
	p.expect(".legend", "[data, –]", "[data, model]")
	p.click("#dock [role=tab]", "Collectives")
	p.click("#dock .transfer", "all-gather")
	p.expect("#dock .origin", "partition", "net.py:7", "{0–3} {4–7}")
	p.expect(inspector+" h2", "sdy.all_gather")
	p.audit("a collective")
}
