package syntax

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

// clashing holds names that a split into stem and number could confuse.
var clashing = []string{"a", "a_0", "a_1", "a_01", "a_1_1", "a1", "a_", "_1", "b_1", "b_2", "a_1500", "a_99999999999"}

func TestConflictsAreNumberedAsWithWholeNames(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, used, conflict := &namer{used: map[spelling]bool{}}, map[string]bool{}, 0
		for range 12 {
			suggestion := clashing[random.IntN(len(clashing))]
			want := suggestion
			for ; used[want]; conflict++ {
				want = suggestion + "_" + strconv.Itoa(conflict)
			}
			used[want] = true
			if got := string(valueName{spelling: n.claim(suggestion), size: 1}.append(nil)); got != "%"+want {
				t.Fatalf("seed %d: got %s for %s, want %%%s", seed, got, suggestion, want)
			}
		}
	}
}

func TestDefinitionsActAsAStackOfNames(t *testing.T) {
	names := append([]string{"0", "1", "01", "2", "1500"}, clashing...)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var defined definitions
		var stack []string
		var values []*ir.Value
		for range 40 {
			name := "%" + names[random.IntN(len(names))]
			switch at, found := slices.Index(stack, name), defined.find(name); {
			case at < 0 && found == nil:
				value := ir.Placeholder(ir.I1)
				stack, values = append(stack, name), append(values, value)
				defined.add(&definition{name, []*ir.Value{value}})
			case at < 0 || found == nil || found[0] != values[at]:
				t.Fatalf("seed %d: got %v for %s among %v", seed, found, name, stack)
			case random.IntN(3) == 0:
				stack, values = stack[:at], values[:at]
				defined.forgetAfter(at)
			}
		}
	}
}
