package layout

import (
	"cmp"
	"math"
	"slices"
)

// The room between two nodes, a node and a trunk, and two trunks.
const nodeSpace, mixedSpace, trunkSpace = 20, 14, 8

const placeEffort = 150_000 // bars moved

// spacing says that one bar's middle must lie at least room to the left of another's.
type spacing struct {
	left, right int32
	room        float64
}

type placer struct {
	*diagram
	order           []int32
	spacings        []spacing
	onLeft, onRight groups // spacings by their right and by their left bar
	x               []float64
	pulls           []pull
}

type pull struct{ x, weight float64 }

// place gives each bar the x of its middle, so that links are short and, where they can be, vertical.
func (d *diagram) place(o ordering) []float64 {
	p := &placer{diagram: d, order: o.bars, spacings: d.spacings(o), x: make([]float64, len(d.bars))}
	p.onLeft = groupBy(len(d.bars), len(p.spacings), func(i int) int32 { return p.spacings[i].right })
	p.onRight = groupBy(len(d.bars), len(p.spacings), func(i int) int32 { return p.spacings[i].left })
	scratch := make([]float64, len(d.bars))
	p.separate(scratch)
	rounds := min(max(placeEffort/len(d.bars), 8), 40)
	for round := range rounds {
		p.eachBar(round, func(b int32) { p.x[b] = (p.x[b] + p.wish(b)) / 2 })
		p.separate(scratch)
	}
	for round := range rounds/4 + 2 {
		p.eachBar(round, func(b int32) {
			low, high := p.freedom(b)
			p.x[b] = min(max(p.wish(b), low), high)
		})
	}
	return p.x
}

// eachBar goes through the bars downwards in even rounds, and upwards in odd ones.
func (p *placer) eachBar(round int, visit func(b int32)) {
	if round%2 == 0 {
		for _, b := range p.starting.items {
			visit(b)
		}
		return
	}
	for _, b := range slices.Backward(p.ending.items) {
		visit(b)
	}
}

// spacings finds the pairs of bars that are neighbours in some row.
func (d *diagram) spacings(o ordering) []spacing {
	spacings := make([]spacing, 0, 2*len(d.bars))
	live, count := make(fenwick, len(d.bars)), int32(0)
	add := func(left, right int32) {
		room := float64(mixedSpace)
		if a, b := d.bars[left].width, d.bars[right].width; a > 0 && b > 0 {
			room = nodeSpace
		} else if a == 0 && b == 0 {
			room = trunkSpace
		}
		spacings = append(spacings, spacing{left, right, room + (d.bars[left].width+d.bars[right].width)/2})
	}
	for row := range d.rows {
		for _, b := range d.starting.of(row) {
			live.add(o.position[b], 1)
			count++
		}
		// Trunks that become neighbours later are held apart by what stood between them.
		for _, b := range d.starting.of(row) {
			index := live.before(o.position[b])
			if index > 0 {
				add(o.bars[live.find(index-1)], b)
			}
			if index+1 < count {
				if right := o.bars[live.find(index+1)]; d.bars[right].top < row {
					add(b, right)
				}
			}
		}
		for _, b := range d.ending.of(row) {
			live.add(o.position[b], -1)
			count--
		}
	}
	return spacings
}

// separate removes overlaps. Pushing to the right does, and so does pushing to the left; so the mean of both does too.
func (p *placer) separate(pushed []float64) {
	for _, b := range p.order {
		pushed[b] = p.x[b]
		for _, i := range p.onLeft.of(b) {
			pushed[b] = max(pushed[b], pushed[p.spacings[i].left]+p.spacings[i].room)
		}
	}
	for _, b := range slices.Backward(p.order) {
		_, high := p.freedom(b)
		p.x[b] = min(p.x[b], high)
	}
	for b := range p.x {
		p.x[b] = (p.x[b] + pushed[b]) / 2
	}
}

// freedom returns how far a bar can move without pushing another.
func (p *placer) freedom(b int32) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for _, i := range p.onLeft.of(b) {
		low = max(low, p.x[p.spacings[i].left]+p.spacings[i].room)
	}
	for _, i := range p.onRight.of(b) {
		high = min(high, p.x[p.spacings[i].right]-p.spacings[i].room)
	}
	return low, high
}

// wish returns the weighted median of the places at which one of a bar's links would be vertical.
func (p *placer) wish(b int32) float64 {
	pulls, total := p.pulls[:0], 0.0
	add := func(other int32, x float64) {
		weight := 1.0
		if p.isTrunk(other) {
			weight = 0.6
		}
		pulls, total = append(pulls, pull{x, weight}), total+weight
	}
	for _, i := range p.above.of(b) {
		l := &p.links[i]
		add(l.upper, p.x[l.upper]+float64(l.upperPort-l.lowerPort))
	}
	for _, i := range p.below.of(b) {
		l := &p.links[i]
		add(l.lower, p.x[l.lower]+float64(l.lowerPort-l.upperPort))
	}
	p.pulls = pulls
	slices.SortFunc(pulls, func(a, b pull) int { return cmp.Compare(a.x, b.x) })
	for i, sum := 0, 0.0; i < len(pulls); i++ {
		if sum += pulls[i].weight; sum >= total/2 {
			return pulls[i].x
		}
	}
	return p.x[b]
}
