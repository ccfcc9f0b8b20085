package layout

import (
	"cmp"
	"slices"
)

// bar is a node, which lies in one row, or a trunk, which passes one or more.
type bar struct {
	top, bottom int32
	width       float64
}

// link joins a bar in the row above a gap to one in the row below. Gap g lies under row g.
type link struct {
	upper, lower, gap    int32
	upperPort, lowerPort float32
}

// diagram is a graph whose edges have been cut into trunks and links. Its first bars are the graph's nodes.
type diagram struct {
	Graph
	bars  []bar
	links []link
	rows  int32
	// trunkOf gives each edge's trunk, or -1 if it joins neighbouring rows.
	trunkOf []int32
	// Bars by their top and their bottom row; links by their lower bar, upper bar and gap.
	starting, ending, above, below, inGap groups
}

func newDiagram(g Graph, rows []int32) *diagram {
	d := &diagram{Graph: g, rows: slices.Max(rows) + 1, trunkOf: make([]int32, len(g.Edges))}
	d.bars, d.links = make([]bar, len(g.Nodes), len(g.Nodes)+len(g.Edges)/2), make([]link, 0, len(g.Edges)*3/2)
	for i, node := range g.Nodes {
		d.bars[i] = bar{rows[i], rows[i], node.Width}
	}
	out := g.outgoing()
	for node := range int32(len(g.Nodes)) {
		edges := out.of(node)
		slices.SortStableFunc(edges, func(a, b int32) int {
			p, q := &g.Edges[a], &g.Edges[b]
			return cmp.Or(cmp.Compare(p.FromPort, q.FromPort), cmp.Compare(rows[p.To], rows[q.To]), p.To-q.To)
		})
		trunk := int32(-1)
		for i, edge := range edges {
			e := &g.Edges[edge]
			if i > 0 && e.FromPort != g.Edges[edges[i-1]].FromPort {
				trunk = -1
			}
			last := link{node, int32(e.To), rows[e.To] - 1, float32(e.FromPort), float32(e.ToPort)}
			if last.gap > rows[node] {
				if trunk < 0 {
					trunk = int32(len(d.bars))
					d.bars = append(d.bars, bar{top: rows[node] + 1})
					d.links = append(d.links, link{node, trunk, rows[node], last.upperPort, 0})
				}
				d.bars[trunk].bottom, last.upper, last.upperPort = last.gap, trunk, 0
			}
			if d.trunkOf[edge] = trunk; len(d.links) == 0 || d.links[len(d.links)-1] != last {
				d.links = append(d.links, last)
			}
		}
	}
	d.starting = groupBy(int(d.rows), len(d.bars), func(i int) int32 { return d.bars[i].top })
	d.ending = groupBy(int(d.rows), len(d.bars), func(i int) int32 { return d.bars[i].bottom })
	d.above = groupBy(len(d.bars), len(d.links), func(i int) int32 { return d.links[i].lower })
	d.below = groupBy(len(d.bars), len(d.links), func(i int) int32 { return d.links[i].upper })
	d.inGap = groupBy(int(d.rows), len(d.links), func(i int) int32 { return d.links[i].gap })
	return d
}

func (d *diagram) isTrunk(b int32) bool { return int(b) >= len(d.Nodes) }

// ordering is a left-to-right order of all bars.
type ordering struct {
	bars     []int32
	position []int32 // by bar
}

func newOrdering(bars []int32) ordering {
	o := ordering{bars, make([]int32, len(bars))}
	for i, b := range bars {
		o.position[b] = int32(i)
	}
	return o
}

// fenwick counts the marked positions below a given one in logarithmic time.
type fenwick []int32

func (f fenwick) add(position, amount int32) {
	for i := int(position) + 1; i <= len(f); i += i & -i {
		f[i-1] += amount
	}
}

func (f fenwick) before(position int32) (sum int32) {
	for i := position; i > 0; i &= i - 1 {
		sum += f[i-1]
	}
	return sum
}

// find returns the marked position that has count marked ones before it.
func (f fenwick) find(count int32) int32 {
	position := 0
	for step := 1 << 30; step > 0; step >>= 1 {
		if position+step <= len(f) && f[position+step-1] <= count {
			position += step
			count -= f[position-1]
		}
	}
	return int32(position)
}

// crossings counts, gap by gap, the trunks that each link passes and the pairs of links that cross.
func (d *diagram) crossings(o ordering) (count int) {
	type end struct{ upper, lower int64 }
	passing := make(fenwick, len(d.bars))
	var ends []end
	var lowers []int64
	for gap := range d.rows {
		for _, b := range d.starting.of(gap) {
			if d.bars[b].bottom > gap {
				passing.add(o.position[b], 1)
			}
		}
		for _, b := range d.ending.of(gap) {
			if d.bars[b].top < gap {
				passing.add(o.position[b], -1)
			}
		}
		ends, lowers = ends[:0], lowers[:0]
		for _, i := range d.inGap.of(gap) {
			l := &d.links[i]
			p, q := o.position[l.upper], o.position[l.lower]
			count += int(passing.before(max(p, q)) - passing.before(min(p, q)+1))
			ends = append(ends, end{portKey(p, l.upperPort), portKey(q, l.lowerPort)})
		}
		slices.SortFunc(ends, func(a, b end) int { return cmp.Or(cmp.Compare(a.upper, b.upper), cmp.Compare(a.lower, b.lower)) })
		for _, e := range ends {
			at, _ := slices.BinarySearch(lowers, e.lower+1)
			count += len(lowers) - at
			lowers = slices.Insert(lowers, at, e.lower)
		}
	}
	return count
}

// portKey orders the ports of a row.
func portKey(position int32, port float32) int64 { return int64(position)<<32 + int64(port) }
