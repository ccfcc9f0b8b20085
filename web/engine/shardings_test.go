package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/web/protocol"
)

const shardedProgram = `module {
  sdy.mesh @mesh = <["data"=2, "model"=SIZE]>
  func.func @main(%x: tensor<8x4096xf32>) -> tensor<8x4096xf32> {
    %0 = stablehlo.tanh %x {SHARDING} : tensor<8x4096xf32>
    %1 = sdy.manual_computation(%0) in_shardings=[<@mesh, [{"data"}, {"model"}]>]
        out_shardings=[<@mesh, [{"data"}, {"model"}]>] manual_axes={"data"} (%y: tensor<4x4096xf32>) {
      %2 = stablehlo.sine %y : tensor<4x4096xf32>
      sdy.return %2 : tensor<4x4096xf32>
    } : (tensor<8x4096xf32>) -> tensor<8x4096xf32>
    return %1 : tensor<8x4096xf32>
  }
}
`

func shardedLog(t *testing.T, size, before, after string) *Engine {
	const banner = "// -----// IR Dump After CSE (cse) //----- //\n"
	with := func(sharding string) string {
		return strings.NewReplacer("SIZE", size, "SHARDING", sharding).Replace(shardedProgram)
	}
	e := opened(t, strings.Replace(banner, "After", "Before", 1)+with(before)+banner+with(after), "")
	follow(t, e)
	return e
}

func inspectFirst(t *testing.T, e *Engine, name string) protocol.Op {
	return must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: find(t, e, 1, name)[0]})
}

func TestAShardingReadsByAxesAndDiffsByField(t *testing.T) {
	e := shardedLog(t, "4", `mhlo.sharding = "{devices=[2,1,4]<=[8] last_tile_dim_replicate}"`,
		`mhlo.sharding = "{devices=[2,4]<=[8]}"`)
	page := protocol.MemberPage{At: at(1), Name: "mhlo.sharding", Mark: protocol.Changed}
	change := must(t, e, protocol.ListMembers, page)
	same(t, change.Members[0].Old+" → "+change.Members[0].New, "dim 1 whole → dim 1 model")

	tiling := inspectFirst(t, e, "stablehlo.tanh").Tilings[0]
	same(t, []string{tiling.Was, tiling.Sharding}, []string{"[data, –]", "[data, model]"})
	same(t, tiling.Local, "tensor<4x1024xf32>")
	same(t, tiling.Rows, []string{"0:4", "4:8"})
	same(t, tiling.Tiles[1][2].Devices, "6")

	inside := inspectFirst(t, e, "stablehlo.sine")
	same(t, inside.Operands[0].Sharding, "[–, model] manual data")
	same(t, inside.Results[0].Sharding, protocol.NotStated)
}

func TestAGridOfThousandsKeepsItsEnds(t *testing.T) {
	e := shardedLog(t, "2048", "", `sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"model"}]>]>`)
	tiling := inspectFirst(t, e, "stablehlo.tanh").Tilings[0]
	same(t, tiling.Columns, []string{"0:2", "2:4", protocol.Gap, "4094:4096"})
	same(t, tiling.Tiles[0][3].Devices, "2047, 4095")
}
