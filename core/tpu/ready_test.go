package tpu

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheFirstReadyNodeComesFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var ready readyNodes
	for _, node := range random.Perm(500) {
		ready.push(node)
		for len(ready) > 0 && random.IntN(3) == 0 {
			if want, got := slices.Min(ready), ready.pop(); got != want {
				t.Fatalf("got %d, want %d", got, want)
			}
		}
	}
}
