package layout

import (
	"cmp"
	"slices"
)

// sweep goes through the rows, downwards or upwards, and puts each bar that begins at the mean position of its
// neighbours in the row just left. Trunks that pass keep their order, and cost nothing.
// The bars that are aside stay out of the rows, and at the ends of the order.
func (d *diagram) sweep(old ordering, downwards bool, aside margins) ordering {
	type arrival struct {
		bar int32
		at  float64
	}
	begin, end, links := d.starting, d.ending, d.above
	if !downwards {
		begin, end, links = d.ending, d.starting, d.below
	}
	row := newLiveRow(len(d.bars))
	var arrivals []arrival
	var leaving []int32
	for step := range d.rows {
		r := step
		if !downwards {
			r = d.rows - 1 - step
		}
		arrivals = arrivals[:0]
		for _, b := range begin.of(r) {
			if aside.side[b] != 0 {
				continue
			}
			sum, count := 0.0, 0
			for _, i := range links.of(b) {
				l := &d.links[i]
				other, port := l.upper, l.upperPort
				if !downwards {
					other, port = l.lower, l.lowerPort
				}
				if (downwards || l.gap == r) && aside.side[other] == 0 {
					sum, count = sum+float64(row.index(other))+0.5+float64(port)/(d.bars[other].width+1), count+1
				}
			}
			if count == 0 {
				sum, count = float64(row.countBefore(b, old.position)), 1
			}
			arrivals = append(arrivals, arrival{b, sum / float64(count)})
		}
		slices.SortFunc(arrivals, func(a, b arrival) int {
			return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(old.position[a.bar], old.position[b.bar]))
		})
		// From the right, so that the indices of those still to come stay true.
		for i := range slices.Backward(arrivals) {
			a := arrivals[i]
			at := int(a.at + 0.5)
			if whole := int(a.at); a.at == float64(whole)+0.5 && old.position[a.bar] < old.position[row.at(whole)] {
				at = whole
			}
			row.insert(at, a.bar)
		}
		for _, b := range leaving {
			if aside.side[b] == 0 {
				row.remove(b)
			}
		}
		leaving = end.of(r)
	}
	return newOrdering(slices.Concat(aside.left, row.history(), aside.right))
}

// margins are long trunks that run to the left and to the right of everything else.
type margins struct {
	left, right []int32
	side        []int8 // by bar: -1, 0 or 1
}

// marginsOf sets aside the trunks that pass more than limit rows, the longest outermost. A training graph uses its
// saved activations last in, first out, so those nest without crossing; a sweep would scatter the ops among them.
// Trunks that come in from outside, or run to the last rows, don't nest with those, and go to the other side.
func (d *diagram) marginsOf(limit int32) margins {
	m := margins{side: make([]int8, len(d.bars))}
	entered := slices.ContainsFunc(d.Nodes, func(n Node) bool { return n.Pin == Top })
	for b := int32(len(d.Nodes)); int(b) < len(d.bars); b++ {
		switch trunk := d.bars[b]; {
		case trunk.bottom-trunk.top < limit:
		case entered && trunk.top < 6 || trunk.bottom >= d.rows-6:
			m.right, m.side[b] = append(m.right, b), 1
		default:
			m.left, m.side[b] = append(m.left, b), -1
		}
	}
	shorter := func(a, b int32) int { return int(d.bars[a].bottom - d.bars[a].top - d.bars[b].bottom + d.bars[b].top) }
	slices.SortStableFunc(m.left, shorter)
	slices.SortStableFunc(m.right, shorter)
	slices.Reverse(m.left)
	return m
}

// liveRow is the row that a sweep is in: a list in chunks, for quick insertion and lookup of indices. It also chains
// every bar that it ever held into one order that agrees with all its states.
type liveRow struct {
	chunks  []*chunk
	chunkOf []*chunk
	next    []int32 // by bar; the last entry is the chain's head
}

type chunk struct {
	bars   []int32
	offset int
}

const chunkLimit = 128

func newLiveRow(bars int) *liveRow {
	r := &liveRow{chunks: []*chunk{{}}, chunkOf: make([]*chunk, bars), next: make([]int32, bars+1)}
	r.next[bars] = -1
	return r
}

func (r *liveRow) index(b int32) int { return r.chunkOf[b].offset + slices.Index(r.chunkOf[b].bars, b) }

// chunkAt returns the number of the last chunk that starts at or before an index.
func (r *liveRow) chunkAt(index int) int {
	n, _ := slices.BinarySearchFunc(r.chunks, index+1, func(c *chunk, limit int) int { return c.offset - limit })
	return n - 1
}

func (r *liveRow) at(index int) int32 {
	c := r.chunks[r.chunkAt(index)]
	return c.bars[index-c.offset]
}

// countBefore finds a place for a bar without neighbours that agrees with an older order, as far as the row still does.
func (r *liveRow) countBefore(b int32, position []int32) int {
	last := r.chunks[len(r.chunks)-1]
	low, high := 0, last.offset+len(last.bars)
	for low < high {
		if middle := (low + high) / 2; position[r.at(middle)] < position[b] {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (r *liveRow) insert(index int, b int32) {
	left := int32(len(r.next) - 1)
	if index > 0 {
		left = r.at(index - 1)
	}
	r.next[b], r.next[left] = r.next[left], b
	n := r.chunkAt(index)
	c := r.chunks[n]
	c.bars, r.chunkOf[b] = slices.Insert(c.bars, index-c.offset, b), c
	for _, later := range r.chunks[n+1:] {
		later.offset++
	}
	if len(c.bars) > chunkLimit {
		half := &chunk{slices.Clone(c.bars[chunkLimit/2:]), c.offset + chunkLimit/2}
		c.bars, r.chunks = c.bars[:chunkLimit/2], slices.Insert(r.chunks, n+1, half)
		for _, moved := range half.bars {
			r.chunkOf[moved] = half
		}
	}
}

func (r *liveRow) remove(b int32) {
	c := r.chunkOf[b]
	n, at := r.chunkAt(c.offset), slices.Index(c.bars, b)
	c.bars = slices.Delete(c.bars, at, at+1)
	for _, later := range r.chunks[n+1:] {
		later.offset--
	}
	if len(c.bars) == 0 && len(r.chunks) > 1 {
		r.chunks = slices.Delete(r.chunks, n, n+1)
	}
}

func (r *liveRow) history() []int32 {
	bars := make([]int32, 0, len(r.chunkOf))
	for b := r.next[len(r.chunkOf)]; b >= 0; b = r.next[b] {
		bars = append(bars, b)
	}
	return bars
}
