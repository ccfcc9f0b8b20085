package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestATableActsAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var table Table
	model := map[ID]int{}
	for range 20_000 {
		id := ID(random.IntN(1 << random.IntN(16)))
		if got := table.Get(id); got != model[id] {
			t.Fatalf("got %d for %d, want %d", got, id, model[id])
		}
		model[id] = random.IntN(5) - 1
		table.Set(id, model[id])
	}
}

func TestASetKeepsItsOrderAsItOutgrowsASearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var set Set[int]
	var model []int
	for range 200 {
		item := random.IntN(4 * fewItems)
		want := slices.Index(model, item)
		if set.Index(item) != want || set.Add(item) != (want < 0) {
			t.Fatalf("%d is not at %d in %v", item, want, model)
		}
		if want < 0 {
			model = append(model, item)
		}
	}
	if !slices.Equal(set.Items(), model) {
		t.Errorf("got %v, want %v", set.Items(), model)
	}
}
