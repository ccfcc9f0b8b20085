package layout

import (
	"cmp"
	"math"
	"slices"
)

// sift takes out each bar in turn and puts it back where it causes the fewest crossings (Bachmaier, Brandenburg,
// Brunner and Hübner, 2010). The trunks that are aside stay where they are, which makes a round far cheaper. It does
// as many rounds as the effort pays for.
func (d *diagram) sift(o ordering, peers peerage, aside margins, effort int) {
	rounds := min(effort/d.siftCost(aside), 10)
	if rounds == 0 {
		return
	}
	s := sifter{
		diagram: d,
		peers:   peers,
		labels:  make([]label, len(d.bars)),
		gains:   make([]int32, len(d.bars)),
		passing: make([][]int32, d.rows),
	}
	for b := int32(len(d.Nodes)); int(b) < len(d.bars); b++ {
		for gap := d.bars[b].top; gap < d.bars[b].bottom && aside.side[b] == 0; gap++ {
			s.passing[gap] = append(s.passing[gap], b)
		}
	}
	for idle := 0; rounds > 0 && idle < 2; rounds-- {
		for b, position := range o.position {
			s.labels[b] = label(position+1)*labelStep | label(b)
		}
		s.first, s.last = label(len(aside.left))*labelStep|barMask, label(len(d.bars)-len(aside.right)+1)*labelStep
		idle++
		for _, b := range d.starting.items {
			if aside.side[b] == 0 && s.move(b, rounds%2 == 0) {
				idle = 0
			}
		}
		for position, l := range slices.Sorted(slices.Values(s.labels)) {
			o.bars[position], o.position[l&barMask] = int32(l&barMask), int32(position)
		}
	}
}

// siftCost estimates the steps that one round weighs.
func (d *diagram) siftCost(aside margins) int {
	cost := 1
	for b := int32(len(d.Nodes)); int(b) < len(d.bars); b++ {
		if aside.side[b] == 0 {
			cost += 4 * len(d.inGap.between(d.bars[b].top, d.bars[b].bottom))
		}
	}
	for gap := range d.rows {
		cost += 2 * len(d.inGap.of(gap)) * len(d.inGap.of(gap))
	}
	return cost
}

// label is a position with room around it, so that a bar moves without renumbering others. Its low bits are the bar,
// which keeps labels apart.
type label int64

const (
	barMask   label = 1<<24 - 1
	labelStep label = 1 << 37
)

type sifter struct {
	*diagram
	peers       peerage
	labels      []label
	first, last label     // all that moves stays between these
	passing     [][]int32 // trunks by gap
	// The bar being moved gains gains[b] crossings when it passes b to the right. steps has the labels of those b, some
	// more than once.
	gains []int32
	steps []label
}

// move reports whether it saved crossings. Among equally good places it takes the leftmost or the rightmost, which
// lets chains of bars creep past others over several rounds.
func (s *sifter) move(b int32, leftmost bool) bool {
	low, high := s.first, s.last
	if peer := s.peers.left[b]; peer >= 0 {
		low = s.labels[peer]
	}
	if peer := s.peers.right[b]; peer >= 0 {
		high = s.labels[peer]
	}
	s.weigh(b, low, high)
	slices.Sort(s.steps)
	from := s.labels[b]
	to, fewest, cost, present := from, math.MaxInt, 0, 0
	for _, next := range append(s.steps, high) {
		if next > low {
			place, stays := (low+next)/2&^barMask|label(b), low < from && from < next
			if stays {
				place, present = from, cost
			}
			if low < place && place < next && (cost < fewest || cost == fewest && !leftmost) {
				to, fewest = place, cost
			}
			low = next
		}
		if next < high {
			cost += int(s.gains[next&barMask])
			s.gains[next&barMask] = 0
		}
	}
	s.labels[b] = to
	return fewest < present
}

// weigh collects the steps between two labels.
func (s *sifter) weigh(b int32, low, high label) {
	labels, steps := s.labels, s.steps[:0]
	// Passing another link's near end adds a crossing if that link's far end is to the right of ours.
	pass := func(near int32, side int) {
		if at := labels[near]; side != 0 && near != b && low < at && at < high {
			if s.gains[near] == 0 {
				steps = append(steps, at)
			}
			s.gains[near] += int32(side)
		}
	}
	compare := func(far, ours int32, farPort, ourPort float32) int {
		if far == ours {
			return cmp.Compare(farPort, ourPort)
		}
		return cmp.Compare(labels[far], labels[ours])
	}
	for _, i := range s.above.of(b) {
		l := &s.links[i]
		for _, trunk := range s.passing[l.gap] {
			pass(trunk, compare(trunk, l.upper, 0, 0))
		}
		for _, j := range s.inGap.of(l.gap) {
			m := &s.links[j]
			pass(m.lower, compare(m.upper, l.upper, m.upperPort, l.upperPort))
		}
	}
	for _, i := range s.below.of(b) {
		l := &s.links[i]
		for _, trunk := range s.passing[l.gap] {
			pass(trunk, compare(trunk, l.lower, 0, 0))
		}
		for _, j := range s.inGap.of(l.gap) {
			m := &s.links[j]
			pass(m.upper, compare(m.lower, l.lower, m.lowerPort, l.lowerPort))
		}
	}
	for _, j := range s.inGap.between(s.bars[b].top, s.bars[b].bottom) {
		if m := &s.links[j]; m.upper != b {
			side := compare(m.lower, m.upper, 0, 0)
			pass(m.upper, side)
			pass(m.lower, -side)
		}
	}
	s.steps = slices.DeleteFunc(steps, func(at label) bool { return s.gains[at&barMask] == 0 })
}
