package tpu

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

// chain has three elementwise ops and a sum, on their own or in a fusion.
func chain(fused bool) string {
	const ops = `x = f32[64,128] parameter(0)
  a = f32[64,128] negate(x)
  b = f32[64,128] multiply(a, x)
  zero = f32[] constant(0)
  ROOT c = f32[64] reduce(b, zero), dimensions={1}, to_apply=sum`
	const start = "HloModule m\nsum {\n p = f32[] parameter(0)\n q = f32[] parameter(1)\n ROOT r = f32[] add(p, q)\n}\n"
	if !fused {
		return start + "ENTRY main {\n" + ops + "\n}"
	}
	return start + "fused {\n" + ops + `
}
ENTRY main {
  y = f32[64,128] parameter(0)
  ROOT f = f32[64] fusion(y), kind=kLoop, calls=fused
}`
}

func runAndEstimate(t *testing.T, text string) (ran, estimated *Report) {
	t.Helper()
	snapshot := load(text).Freeze()
	ran = must(Run(t.Context(), snapshot, must(RandomArguments(snapshot, "", 0)), Options{Summaries: true}))
	estimated = must(Estimate(snapshot, Options{}))
	if math.Abs(ran.Microseconds-estimated.Microseconds) > 1e-4*ran.Microseconds {
		t.Errorf("the run takes %v µs, and the estimate is %v", ran.Microseconds, estimated.Microseconds)
	}
	return ran, estimated
}

func eventNames(r *Report) []string { return ir.Map(r.Events, func(e Event) string { return e.Name }) }

func TestAFusionIsChargedOnce(t *testing.T) {
	apart, _ := runAndEstimate(t, chain(false))
	fused, _ := runAndEstimate(t, chain(true))
	if got := eventNames(apart); !slices.Equal(got, []string{"hlo.negate", "hlo.multiply", "hlo.reduce"}) {
		t.Errorf("without the fusion, the events are %v", got)
	}
	if got := eventNames(fused); !slices.Equal(got, []string{"hlo.fusion"}) || fused.Microseconds > apart.Microseconds/5 {
		t.Errorf("the events %v take %v µs, against %v without the fusion", got, fused.Microseconds, apart.Microseconds)
	}
	root := load(chain(true)).Root()
	inside, reducer := root.Find("hlo.multiply")[0], root.Find("hlo.add")[0]
	if fused.Values[inside.Result(0).ID()] == nil || fused.Values[reducer.Result(0).ID()] != nil {
		t.Error("want values inside the fusion, and none inside the reducer")
	}
}

func TestAnEstimateSaysThatItCannotSeeIntoACustomCall(t *testing.T) {
	for target, isOpaque := range map[string]bool{"tpu_custom_call": true, "Sharding": false} {
		text := `ENTRY e { x = f32[8] parameter(0) y = f32[8] custom-call(x), custom_call_target="` + target + `" }`
		caveats := must(Estimate(load(text).Freeze(), Options{})).Caveats
		if (len(caveats) == 1) != isOpaque {
			t.Errorf("%s: the caveats are %q", target, caveats)
		}
	}
}

func TestAFusionReadsOnlyWhatItSlices(t *testing.T) {
	const text = `HloModule m
fused {
  x = f32[%d,128] parameter(0)
  a = f32[8,128] slice(x), slice={[0:8], [0:128]}
  ROOT b = f32[8,128] negate(a)
}
ENTRY main {
  y = f32[%[1]d,128] parameter(0)
  ROOT f = f32[8,128] fusion(y), kind=kLoop, calls=fused
}`
	small, _ := runAndEstimate(t, fmt.Sprintf(text, 16))
	if large, _ := runAndEstimate(t, fmt.Sprintf(text, 512)); large.Microseconds != small.Microseconds {
		t.Errorf("a slice of 512 rows takes %v µs, and one of 16 %v", large.Microseconds, small.Microseconds)
	}
}

func TestALoopOfCollectivesIsEstimatedAsItRuns(t *testing.T) {
	ran, estimated := runAndEstimate(t, `sdy.mesh @mesh = <["a"=4]>
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a"}]>] out_shardings=[<@mesh, [{"a"}]>] manual_axes={"a"} (%y: tensor<2xf32>) {
    %zero = stablehlo.constant dense<0> : I
    %end:2 = stablehlo.while(%i = %zero, %v = %y) : I, tensor<2xf32> cond {
      %five = stablehlo.constant dense<5> : I
      %more = stablehlo.compare LT, %i, %five : (I, I) -> B
      stablehlo.return %more : B
    } do {
      %two = stablehlo.constant dense<2> : I
      %next = stablehlo.add %i, %two : I
      %w = "stablehlo.collective_permute"(%v) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        source_target_pairs = dense<[[0, 1], [1, 2], [2, 3], [3, 0]]> : tensor<4x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
      stablehlo.return %next, %w : I, tensor<2xf32>
    }
    sdy.return %end#1 : tensor<2xf32>
  } : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}`)
	permutes := slices.DeleteFunc(ran.Events, func(e Event) bool { return e.Exchange != Permute })
	if len(permutes) != 3*4 || len(permutes[0].Pairs) != 4 || len(estimated.Caveats) != 1 {
		t.Errorf("want three permutes on each of four cores, got %+v, with the caveats %q", permutes, estimated.Caveats)
	}
}

func TestCoresThatHaveTheSameShareASummary(t *testing.T) {
	const text = `HloModule m, num_partitions=4
ENTRY main_spmd {
  x = f32[1] parameter(0), sharding={devices=[4]<=[4]}
  y = f32[2] all-gather(x), channel_id=1, replica_groups={{0,1},{2,3}}, use_global_device_ids=true, dimensions={0}
  ROOT z = f32[4] all-gather(y), channel_id=2, replica_groups={{0,2},{1,3}}, use_global_device_ids=true, dimensions={0}
}`
	ran, _ := runAndEstimate(t, text)
	var holders []string
	for _, gather := range load(text).Root().Find("hlo.all-gather") {
		holders = append(holders, ir.Map(ran.Values[gather.Result(0).ID()], func(s Summary) string { return s.Holder })...)
	}
	if want := []string{"cores 0–1", "cores 2–3", "all cores"}; !slices.Equal(holders, want) {
		t.Errorf("got %q, want %q", holders, want)
	}
}

func TestEachCollectiveHasItsOwnTime(t *testing.T) {
	// On a 4 × 4 torus, 90 MB take 2 ms over one link of a v5e.
	times := map[Exchange]float64{AllReduce: 1000, AllGather: 500, ReduceScatter: 500, AllToAll: 1000, Permute: 2000}
	for kind, want := range times {
		if got := ChipNamed("v5e").CollectiveTime(kind, 90e6, 16); got != want {
			t.Errorf("an %s takes %v µs, want %v", kind, got, want)
		}
	}
}
