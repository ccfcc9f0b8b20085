package analysis

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Cycles returns the strongly connected components of a graph of ops, by Tarjan's algorithm. Each comes after all that
// it leads to, so in a graph of calls the callees come first.
func Cycles(nodes []*ir.Op, next func(*ir.Op) []*ir.Op) (cycles [][]*ir.Op) {
	const finished = math.MaxInt
	var stack []*ir.Op
	place := map[*ir.Op]int{}
	var visit func(node *ir.Op) (lowest int)
	visit = func(node *ir.Op) int {
		if at, isSeen := place[node]; isSeen {
			return at
		}
		own := len(stack)
		place[node], stack = own, append(stack, node)
		lowest := own
		for _, other := range next(node) {
			lowest = min(lowest, visit(other))
		}
		if lowest < own {
			return lowest
		}
		cycle := slices.Clone(stack[own:])
		slices.Reverse(cycle)
		for _, member := range cycle {
			place[member] = finished
		}
		cycles, stack = append(cycles, cycle), stack[:own]
		return finished
	}
	for _, node := range nodes {
		visit(node)
	}
	return cycles
}
