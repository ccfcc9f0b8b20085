package scene

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/web/scene/display"
)

const partitioned = `HloModule m, num_partitions=2
sum {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT c = f32[] add(a, b)
}
fused {
  p = f32[4] parameter(0)
  ROOT n = f32[4] negate(p)
}
ENTRY main_spmd {
  x = f32[4] parameter(0), sharding={devices=[2]<=[2]}
  f = f32[4] fusion(x), kind=kLoop, calls=fused, metadata={op_name="jit(f)/layer/neg"}
  zero = f32[] constant(0)
  total = f32[] reduce(f, zero), dimensions={0}, to_apply=sum, metadata={op_name="jit(f)/layer/reduce_sum"}
  ROOT out = f32[] sine(total), metadata={op_name="jit(f)/sin"}
}`

func TestHLOIsDrawnInItsOwnTerms(t *testing.T) {
	snapshot := load(t, partitioned).Freeze()
	p := new(Builder).Build(snapshot, Change{}, Options{Shardings: true})
	for _, text := range []string{
		"ENTRY", "loop fusion", "%f", "reduce (add)", "Reducers", "f32[4]\na tile of [÷2]", "f32[]\nper device",
	} {
		if !slices.Contains(p.Texts, text) {
			t.Errorf("%q is not among %q", text, p.Texts)
		}
	}
	if slices.Contains(p.Texts, "%sum") {
		t.Error("the reducer is drawn")
	}
	p = new(Builder).Build(snapshot, Change{}, Options{Scopes: true})
	if scope := boxOf(p, "layer"); scope.Kind != display.Folded || p.Texts[scope.Subtitle] != "3 ops" {
		t.Errorf("the scope is %+v", scope)
	}
}
