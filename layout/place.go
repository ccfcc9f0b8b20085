package layout

import (
	"cmp"
	"math"
	"slices"
)

// The room between two nodes, a node and a trunk, and two trunks.
const nodeSpace, mixedSpace, trunkSpace = 20, 14, 8

const (
	placeEffort = 8000 // bars settled
	// gravity draws neighbours together, against a link's weight of 1.
	gravity = 1.0 / 64
)

// tie pulls two bars toward the distance at which its slack is 0. Moving b to the right, or a to the left, adds slack.
type tie struct {
	a, b   int32
	slack  float64
	weight float32
	// rigid ties keep neighbours apart: their slack must not be negative.
	rigid bool
}

// place gives each bar the x of its middle, so that links are short and, where they can be, vertical.
func (d *diagram) place(o ordering) []float64 {
	ties := d.spacings(o)
	x := packed(o, ties)
	for _, l := range d.links {
		weight := float32(1)
		if !d.isTrunk(l.upper) && !d.isTrunk(l.lower) {
			weight = 1.5
		}
		ties = append(ties, tie{l.upper, l.lower, float64(l.lowerPort - l.upperPort), weight, false})
	}
	s := &settler{}
	current := make([]tie, len(ties))
	for round := range min(max(placeEffort/len(d.bars), 3), 12) {
		for i, t := range ties {
			t.slack += x[t.b] - x[t.a]
			current[i] = t
		}
		s.backwards = round%2 == 1
		for b, move := range s.settle(len(x), current) {
			x[b] += move
		}
	}
	return x
}

// spacings finds the pairs of bars that are neighbours in some row.
func (d *diagram) spacings(o ordering) []tie {
	spacings := make([]tie, 0, 2*len(d.bars)+len(d.links))
	live, count := make(fenwick, len(d.bars)), int32(0)
	add := func(left, right int32) {
		room := float64(mixedSpace)
		if a, b := d.bars[left].width, d.bars[right].width; a > 0 && b > 0 {
			room = nodeSpace
		} else if a == 0 && b == 0 {
			room = trunkSpace
		}
		spacings = append(spacings, tie{left, right, -room - (d.bars[left].width+d.bars[right].width)/2, gravity, true})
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

// packed returns the mean of the places that bars get when they are pushed to the left and to the right.
func packed(o ordering, spacings []tie) []float64 {
	byLeft := groupBy(len(o.bars), len(spacings), func(i int) int32 { return o.position[spacings[i].a] }).items
	left, right := make([]float64, len(o.bars)), make([]float64, len(o.bars))
	for _, i := range byLeft {
		t := &spacings[i]
		left[t.b] = max(left[t.b], left[t.a]-t.slack)
	}
	for _, i := range slices.Backward(byLeft) {
		t := &spacings[i]
		right[t.a] = min(right[t.a], right[t.b]+t.slack)
	}
	for b := range left {
		left[b] = math.Floor((left[b] + right[b]) / 2)
	}
	return left
}

type settler struct {
	backwards bool
	pulls     []pull
}

// pull is the move that would take the slack out of the tie to another body.
type pull struct {
	move   float64
	weight float32
	other  int32
}

// settle moves each of count bodies to its best place, joins it to the body that holds it there, and does the same
// with the joined bodies, until one is left. So a long chain or a bundle of trunks moves as a whole, which it could not
// bar by bar. It returns each body's move, and overwrites the ties.
func (s *settler) settle(count int, ties []tie) []float64 {
	moves := make([]float64, count)
	if len(ties) == 0 {
		return moves
	}
	ends := groupBy(count, 2*len(ties), func(i int) int32 {
		if i%2 == 0 {
			return ties[i/2].a
		}
		return ties[i/2].b
	})
	joined, bodies := slices.Repeat([]int32{-1}, count), int32(0)
	for i := range int32(count) {
		body := i
		if s.backwards {
			body = int32(count) - 1 - i
		}
		if joined[body] >= 0 {
			continue
		}
		best := s.bestMove(body, ties, ends.of(body), moves)
		if moves[body] = best.move; joined[best.other] < 0 {
			joined[best.other] = bodies
			bodies++
		}
		joined[body] = joined[best.other]
	}
	outer := ties[:0]
	for _, t := range ties {
		if a, b := joined[t.a], joined[t.b]; a != b {
			outer = append(outer, tie{a, b, t.slack + moves[t.b] - moves[t.a], t.weight, t.rigid})
		}
	}
	together := s.settle(int(bodies), outer)
	for body := range moves {
		moves[body] += together[joined[body]]
	}
	return moves
}

// bestMove returns the weighted median of the pulls on a body, as far as its neighbours let it go.
func (s *settler) bestMove(body int32, ties []tie, ends []int32, moves []float64) pull {
	low, high := pull{move: math.Inf(-1)}, pull{move: math.Inf(1)}
	// rightwards is the force on the body if it lay at the far left.
	pulls, rightwards := s.pulls[:0], float32(0)
	for _, end := range ends {
		t := &ties[end/2]
		p := pull{t.slack + moves[t.b], t.weight, t.b}
		if end%2 == 1 {
			p = pull{moves[t.a] - t.slack, t.weight, t.a}
		}
		switch {
		case !t.rigid:
			pulls, rightwards = append(pulls, p), rightwards+p.weight
		case end%2 == 0:
			if rightwards += p.weight; p.move < high.move {
				high = p
			}
		default:
			if rightwards -= p.weight; p.move > low.move {
				low = p
			}
		}
	}
	s.pulls = pulls
	// Only the pulls between the neighbours need sorting.
	pulls = slices.DeleteFunc(pulls, func(p pull) bool {
		if p.move < low.move {
			rightwards -= 2 * p.weight
		}
		return p.move < low.move || p.move > high.move
	})
	slices.SortFunc(pulls, func(a, b pull) int { return cmp.Compare(a.move, b.move) })
	best := low
	for _, p := range pulls {
		if rightwards <= 0 {
			break
		}
		best, rightwards = p, rightwards-2*p.weight
	}
	if rightwards > 0 {
		best = high
	}
	if math.IsInf(best.move, 0) {
		return pull{other: body}
	}
	return best
}
