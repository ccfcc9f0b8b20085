package layout

// sift takes out each bar in turn and puts it back where it causes the fewest crossings (Bachmaier, Brandenburg,
// Brunner and Hübner, 2010). A round is quadratic, so a large graph gets none.
func (d *diagram) sift(o ordering, peers peerage, effort int) {
	rounds := min(effort/len(d.bars)/len(d.bars), 12)
	if rounds == 0 {
		return
	}
	s := sifter{diagram: d, ordering: o, peers: peers, steps: make([]int32, len(d.bars)+1), passing: make([][]int32, d.rows)}
	for b := int32(len(d.Nodes)); int(b) < len(d.bars); b++ {
		for gap := d.bars[b].top; gap < d.bars[b].bottom; gap++ {
			s.passing[gap] = append(s.passing[gap], b)
		}
	}
	for idle := 0; rounds > 0 && idle < 2; rounds-- {
		gain := int32(0)
		for b := range int32(len(d.bars)) {
			gain += s.move(d.starting.items[b], rounds%2 == 0)
		}
		if idle++; gain > 0 {
			idle = 0
		}
	}
}

type sifter struct {
	*diagram
	ordering ordering
	peers    peerage
	passing  [][]int32 // trunks by gap
	// steps[p] is what the bar being moved gains in crossings when it goes from the left of position p to its right.
	steps []int32
}

// move returns the crossings saved. Among equally good places it takes the leftmost or the rightmost, which lets
// chains of bars creep past others over several rounds.
func (s *sifter) move(b int32, leftmost bool) int32 {
	s.weigh(b)
	position, bars := s.ordering.position, s.ordering.bars
	from, low, high := position[b], int32(0), int32(len(bars)-1)
	if peer := s.peers.left[b]; peer >= 0 {
		low = position[peer] + 1
	}
	if peer := s.peers.right[b]; peer >= 0 {
		high = position[peer] - 1
	}
	to, fewest := from, int32(0)
	for p, cost := from-1, int32(0); p >= low; p-- {
		if cost -= s.steps[p]; cost < fewest || cost == fewest && leftmost && s.steps[p] != 0 {
			to, fewest = p, cost
		}
	}
	for p, cost := from+1, int32(0); p <= high; p++ {
		if cost += s.steps[p]; cost < fewest || cost == fewest && !leftmost && s.steps[p] != 0 {
			to, fewest = p, cost
		}
	}
	clear(s.steps)
	for p := from; p > to; p-- {
		bars[p] = bars[p-1]
		position[bars[p]] = p
	}
	for p := from; p < to; p++ {
		bars[p] = bars[p+1]
		position[bars[p]] = p
	}
	bars[to], position[b] = b, to
	return -fewest
}

func (s *sifter) weigh(b int32) {
	position := s.ordering.position
	// Passing another link's near end adds a crossing if that link's far end is to the right of ours.
	pass := func(near int32, far, ours int64) {
		if far > ours {
			s.steps[position[near]]++
		} else if far < ours {
			s.steps[position[near]]--
		}
	}
	passTrunks := func(gap int32, ours int32) {
		for _, trunk := range s.passing[gap] {
			pass(trunk, int64(position[trunk]), int64(position[ours]))
		}
	}
	for _, i := range s.above.of(b) {
		l := &s.links[i]
		passTrunks(l.gap, l.upper)
		for _, j := range s.inGap.of(l.gap) {
			m := &s.links[j]
			pass(m.lower, portKey(position[m.upper], m.upperPort), portKey(position[l.upper], l.upperPort))
		}
	}
	for _, i := range s.below.of(b) {
		l := &s.links[i]
		passTrunks(l.gap, l.lower)
		for _, j := range s.inGap.of(l.gap) {
			m := &s.links[j]
			pass(m.upper, portKey(position[m.lower], m.lowerPort), portKey(position[l.lower], l.lowerPort))
		}
	}
	for _, j := range s.inGap.between(s.bars[b].top, s.bars[b].bottom) {
		if m := &s.links[j]; m.upper != b {
			p, q := position[m.upper], position[m.lower]
			s.steps[min(p, q)]++
			s.steps[max(p, q)]--
		}
	}
}
