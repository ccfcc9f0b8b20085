package sharding

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var grid = Meshes{{Name: "mesh", Axes: []Axis{{Name: "data", Size: 2}, {Name: "model", Size: 4}}}}

func mustParse(t testing.TB, text string) *Sharding {
	t.Helper()
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		raw, _ := hex.DecodeString(digits)
		text = string(raw)
	}
	s, err := Parse(text, grid)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return s
}

// The spellings in a row are those that JAX 0.10.2 gives one sharding.
func TestHolders(t *testing.T) {
	for want, texts := range map[string][]string{
		"[[0 4] [1 5] [2 6] [3 7]] [2 8]": {
			`#sdy.sharding<@mesh, [{"model"}, {}]>`,
			`#sdy.sharding<mesh<["a"=2, "b"=4]>, [{"b", ?}p1, {?}], replicated={"a"}>`,
			"{devices=[4,1,2]<=[2,4]T(1,0) last_tile_dim_replicate}",
			"{devices=[4,1,2]0,4,1,5,2,6,3,7 last_tile_dims={replicated} metadata={op_name=\"}\"}}",
			"{mesh['x'=2,'y'=4], [{'y'}, {}]}",
			"0x08031a0304010230014a02020452020100",
		},
		"[[0 1] [2 3] [4 5] [6 7]] [4 4]": {
			`#sdy.sharding<@mesh, [{"data"}, {"model":(1)2}]>`,
			"{mesh['x'=2,'y'=4], [{'x'}, {'y':(1)2, ?}], replicated={'y':(2)2}}",
			"0x722c120e0a050a017810020a050a017910041a040a0010011a0a0a08080112040801100222080801120408021002",
		},
		"[[0 2 4 6] [1 3 5 7]] [4 8]": {
			"{mesh['x'=2,'y'=4], device_ids=([4,2]T(1,0)), [{'x'}, {}], unreduced={'y'}}",
			"0x722812180a050a017810020a050a017910041a080a020402120201001a040a0010011a0210012a020801",
		},
		"[[3]] [8 8]": {
			"{maximal device=3}", "{maximal_mesh[device_id=3]}", "0x72051203120103",
			"#sdy.sharding<mesh<[], device_ids=[3]>, []>",
		},
		"[[0] [1] [2]] [3 8]": {"{devices=[3,1]<=[3] shard_as 2}"},
		"[] [8 8]":            {"{replicated}", "", "{manual}", "{unreduced}", "{mesh[], replicated}"},
	} {
		for _, text := range texts {
			s := mustParse(t, text)
			if got := fmt.Sprint(s.Holders(), s.LocalShape([]int64{8, 8})); got != want {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		`#sdy.sharding<@mesh, [{"batch"}]>`:              "has no axis batch",
		`#sdy.sharding<@mesh, [{"data"}, {"data"}]>`:     "used twice",
		`#sdy.sharding<@mesh, [{"model":(3)2}]>`:         "has no axis model:(3)2",
		`#sdy.sharding<@mesh, [{"model":(1)2,"model"}]>`: "used twice",
		"{devices=[2,2]0,1,2}":                           "3 devices are listed for 4 places",
		"{devices=[2]1,1}":                               "listed twice",
		"{devices=[99999,99999]<=[99999,99999]}":         "do not fit",
		"{sideways}":                                     "expected a kind of sharding",
		strings.Repeat("{", 99):                          "nested too deeply",
	} {
		if _, err := Parse(text, grid); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestReplicaGroups(t *testing.T) {
	for _, text := range []string{
		"{{0,4},{1,5},{2,6},{3,7}}", "[4,2]<=[2,4]T(1,0)", "mesh['axis_0'=2,'axis_1'=1,'axis_2'=4] {'axis_0'}",
		"mesh['x'=4,'y'=2], device_ids=([2,4]T(1,0)) {'y'}", "mesh['x'=8] {'x':(1)2}",
	} {
		groups, err := ReplicaGroups(text)
		axes, _ := grid[0].AxesOf(groups)
		if got := fmt.Sprint(groups, axes, err); got != "[[0 4] [1 5] [2 6] [3 7]] [data] <nil>" {
			t.Errorf("%s: got %s", text, got)
		}
	}
	if axes, found := grid[0].AxesOf([][]int64{{0, 5}, {1, 4}, {2, 6}, {3, 7}}); found {
		t.Errorf("crossed groups lie along %v", axes)
	}
}

// Any sharding on a mesh, written as XLA lists it, gets axes back that put the same tiles on the same devices.
func TestAxesAreFoundAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mesh := &Mesh{Axes: []Axis{{Name: "a", Size: 3}, {Name: "b", Size: 4}, {Name: "c", Size: 2}}}
		mesh.Devices = rapid.Permutation(transposed([]int64{24}, []int64{0})).Draw(t, "devices")
		parts := rapid.Permutation([]Axis{{Name: "a"}, {"b", 1, 2}, {"b", 2, 2}, {Name: "c"}}).Draw(t, "axes")
		used := rapid.IntRange(0, 4).Draw(t, "used")
		cut := rapid.IntRange(0, used).Draw(t, "cut")
		s := &Sharding{Kind: Tiled, Mesh: mesh, Dims: []Dim{{Axes: parts[:cut]}, {Axes: parts[cut:used]}}}
		holders := s.Holders()
		text := fmt.Sprintf("{devices=[%s,%d]%s last_tile_dim_replicate}",
			join(s.Grid(2), ","), len(holders[0]), join(slices.Concat(holders...), ","))
		listed, err := Parse(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if named := listed.On(Meshes{mesh}); named.Unnamed || fmt.Sprint(named.Holders()) != fmt.Sprint(holders) {
			t.Fatalf("%s became %v", text, named.Dims)
		}
	})
}

func TestDamagedTextCausesNoPanic(t *testing.T) {
	texts := []string{
		`#sdy.sharding_per_value<[<mesh<["a"=4], device_ids=[3,2,1,0]>, [{"a":(1)2, ?}p0], unreduced={"a":(2)2}>]>`,
		"{{devices=[2,2,2]<=[2,4]T(1,0) last_tile_dims={manual}}, /*index=1*/{mesh['x'=2], device_ids=(1,0), [{'x'}]}}",
		"mesh['x'=4,'y'=2], device_ids=([2,4]T(1,0)) {'y','x':(2)2}", "[4,2]<=[2,4]T(1,0)",
	}
	for _, text := range texts {
		for i := range text {
			for _, with := range []string{"", "0", "9999999999", "}", "'"} {
				damaged := text[:i] + with + text[i+1:]
				_, _ = ReplicaGroups(damaged)
				if s, err := Parse(damaged, grid); err == nil && s.Element(0) != nil {
					s.On(grid).Element(0).Holders()
				}
			}
		}
	}
}
