package layout

import (
	"cmp"
	"slices"
)

// Effort is counted in steps of work and never in time, so that every machine gets the same picture.
const (
	siftEffort = 300_000 // steps weighed
	// A diagram of up to smallDiagram bars is worth several starts, and one of hugeDiagram only the start that suits it.
	smallDiagram, hugeDiagram = 300, 3000
	longTrunk                 = 12 // rows
)

// order finds an order with few crossings, in which nodes keep the order that they had before.
func (d *diagram) order() ordering {
	peers, tree := d.peers(), d.depthFirstOrder()
	none, long := margins{side: make([]int8, len(d.bars))}, d.marginsOf(longTrunk)
	nested := d.bestSweep(tree, long)
	peers.restore(d, nested)
	var best ordering
	if kept, ok := d.earlierOrder(); !ok {
		best = d.search(nested, tree, peers, long, siftEffort)
	} else {
		// The earlier order has had its search, so it mostly wins. A picture that holds still is worth some crossings,
		// but not a tangle.
		peers.restore(d, kept)
		d.sift(kept, peers, none, siftEffort)
		count := d.crossings(kept)
		if count <= d.crossings(nested)*3/4 {
			return kept
		}
		if best = d.search(nested, tree, peers, long, siftEffort/4); count <= d.crossings(best)*5/4+2 {
			return kept
		}
	}
	d.sift(best, peers, none, siftEffort)
	return best
}

// search improves the order with nested trunks, and tries other starts as far as the diagram's size allows.
func (d *diagram) search(nested, tree ordering, peers peerage, long margins, effort int) ordering {
	none := margins{side: make([]int8, len(d.bars))}
	d.sift(nested, peers, long, min(effort/4+100*len(d.bars), 4*siftEffort))
	starts := []ordering{nested}
	if len(d.bars) < hugeDiagram {
		// Nested trunks keep the ops together, which is worth some crossings.
		if free := d.bestSweep(tree, none); len(d.bars) <= smallDiagram || 2*d.crossings(free) < d.crossings(nested) {
			starts = append(starts, free)
		}
	}
	if len(d.bars) <= smallDiagram {
		starts = append(starts, d.sweep(tree, false, d.marginsOf(2)), d.sweep(tree, true, none), tree)
	}
	for _, o := range starts {
		if peers.restore(d, o); len(d.bars) <= smallDiagram {
			d.sift(o, peers, none, effort/len(starts))
		}
	}
	return d.bestOf(starts)
}

func (d *diagram) bestOf(orders []ordering) (best ordering) {
	fewest := 0
	for i, o := range orders {
		if count := d.crossings(o); i == 0 || count < fewest {
			best, fewest = o, count
		}
	}
	return best
}

func (d *diagram) bestSweep(o ordering, aside margins) ordering {
	sweeps := make([]ordering, 4)
	if len(d.bars) >= hugeDiagram {
		sweeps = sweeps[:2]
	}
	for i := range sweeps {
		o = d.sweep(o, i%2 == 1, aside)
		sweeps[i] = o
	}
	return d.bestOf(sweeps)
}

// depthFirstOrder lists what feeds each final node together, operand by operand, which draws a tree without crossings.
func (d *diagram) depthFirstOrder() ordering {
	bars, seen := make([]int32, 0, len(d.bars)), make([]bool, len(d.bars))
	var stack []int32
	for root := range int32(len(d.Nodes)) {
		if len(d.below.of(root)) == 0 {
			stack = append(stack, root)
		}
		for len(stack) > 0 {
			b := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; seen[b] {
				continue
			}
			seen[b], bars = true, append(bars, b)
			links := d.above.of(b)
			slices.SortStableFunc(links, func(p, q int32) int { return cmp.Compare(d.links[p].lowerPort, d.links[q].lowerPort) })
			for _, i := range slices.Backward(links) {
				stack = append(stack, d.links[i].upper)
			}
		}
	}
	return newOrdering(bars)
}

// earlierOrder sorts the nodes by where they were, and puts the other bars beside their neighbours. It fails if most
// nodes are new.
func (d *diagram) earlierOrder() (ordering, bool) {
	x, known := make([]float64, len(d.bars)), make([]bool, len(d.bars))
	var queue []int32
	for i, node := range d.Nodes {
		if node.Before != nil {
			x[i], known[i], queue = node.Before.X+node.Width/2, true, append(queue, int32(i))
		}
	}
	if 2*len(queue) < len(d.Nodes) {
		return ordering{}, false
	}
	reach := func(from, to int32, offset float32) {
		if !known[to] {
			x[to], known[to], queue = x[from]+float64(offset), true, append(queue, to)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, l := range d.below.of(queue[i]) {
			reach(queue[i], d.links[l].lower, d.links[l].upperPort)
		}
		for _, l := range d.above.of(queue[i]) {
			reach(queue[i], d.links[l].upper, d.links[l].lowerPort)
		}
	}
	bars := slices.Clone(d.starting.items)
	slices.SortStableFunc(bars, func(a, b int32) int { return cmp.Compare(x[a], x[b]) })
	return newOrdering(bars), true
}

// peerage gives each node its neighbours among those of its row that have a rank, or else that shared its row before; or -1.
type peerage struct{ left, right []int32 }

func (d *diagram) peers() peerage {
	p := peerage{slices.Repeat([]int32{-1}, len(d.bars)), slices.Repeat([]int32{-1}, len(d.bars))}
	var placed, ranked []int32
	for i, node := range d.Nodes {
		if node.Rank != 0 {
			ranked = append(ranked, int32(i))
		} else if node.Before != nil {
			placed = append(placed, int32(i))
		}
	}
	byRow := func(a, b int32) int { return cmp.Compare(d.bars[a].top, d.bars[b].top) }
	byRows := func(a, b int32) int { return cmp.Or(byRow(a, b), d.Nodes[a].Before.Row-d.Nodes[b].Before.Row) }
	p.chain(ranked, byRow, func(a, b int32) int { return d.Nodes[a].Rank - d.Nodes[b].Rank })
	p.chain(placed, byRows, func(a, b int32) int { return cmp.Compare(d.Nodes[a].Before.X, d.Nodes[b].Before.X) })
	return p
}

// chain makes peers of the nodes that are in one group, in an order.
func (p peerage) chain(nodes []int32, byGroup, within func(a, b int32) int) {
	slices.SortStableFunc(nodes, func(a, b int32) int { return cmp.Or(byGroup(a, b), within(a, b)) })
	for i := 1; i < len(nodes); i++ {
		if a, b := nodes[i-1], nodes[i]; byGroup(a, b) == 0 {
			p.right[a], p.left[b] = b, a
		}
	}
}

// restore lets peers trade places until they are in their earlier order.
func (p peerage) restore(d *diagram, o ordering) {
	var places []int32
	for first := range int32(len(d.Nodes)) {
		if p.left[first] >= 0 || p.right[first] < 0 {
			continue
		}
		places = places[:0]
		for b := first; b >= 0; b = p.right[b] {
			places = append(places, o.position[b])
		}
		slices.Sort(places)
		for b, i := first, 0; b >= 0; b, i = p.right[b], i+1 {
			o.bars[places[i]], o.position[b] = b, places[i]
		}
	}
}
