package compare

import (
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// aligner pairs the items of two sequences, in order, for a high sum of scores. Its time is close to linear: it pairs
// what is plain to see first, and weighs all choices only for the stretches in between.
type aligner struct {
	// score is 0 for two items that must not be paired.
	score func(i, j int) int32
	// keys has the kinds of evidence, the surest first, each with a key for every item of both sequences. A key that
	// both have once pairs its items, if they have a score. Equal first keys also do at either end of a stretch.
	keys  [][2][]hash
	pairs []pair
}

// pair is an index into each of two sequences.
type pair [2]int

// window is the longest stretch that is weighed at once.
const window = 512

func align(lengths pair, score func(i, j int) int32, keys ...[2][]hash) []pair {
	a := &aligner{score: score, keys: keys}
	a.stretch(pair{}, lengths, 0)
	return a.pairs
}

func (a *aligner) plain(i, j int) bool {
	return len(a.keys) > 0 && a.keys[0][0][i] == a.keys[0][1][j] && a.score(i, j) > 0
}

// skipPlain pairs the items with which a stretch begins alike, and returns where the rest starts.
func (a *aligner) skipPlain(from, to pair) pair {
	for from[0] < to[0] && from[1] < to[1] && a.plain(from[0], from[1]) {
		a.pairs = append(a.pairs, from)
		from = pair{from[0] + 1, from[1] + 1}
	}
	return from
}

// stretch aligns the items from one pair up to another, with the evidence from a kind on.
func (a *aligner) stretch(from, to pair, kind int) {
	from = a.skipPlain(from, to)
	end := to
	for from[0] < end[0] && from[1] < end[1] && a.plain(end[0]-1, end[1]-1) {
		end = pair{end[0] - 1, end[1] - 1}
	}
	if kind < len(a.keys) && max(end[0]-from[0], end[1]-from[1]) > window {
		for _, anchor := range a.anchors(from, end, a.keys[kind]) {
			a.stretch(from, anchor, kind+1)
			a.pairs = append(a.pairs, anchor)
			from = pair{anchor[0] + 1, anchor[1] + 1}
		}
		a.stretch(from, end, kind+1)
	} else {
		a.weighInWindows(from, end)
	}
	a.skipPlain(end, to)
}

// anchors returns the longest chain of items whose keys occur once on each side.
func (a *aligner) anchors(from, to pair, keys [2][]hash) []pair {
	type sighting struct{ count, at pair }
	sightings := map[hash]sighting{}
	for side := range keys {
		for i := from[side]; i < to[side]; i++ {
			s := sightings[keys[side][i]]
			s.count[side], s.at[side] = s.count[side]+1, i
			sightings[keys[side][i]] = s
		}
	}
	var unique []pair
	for _, key := range keys[0][from[0]:to[0]] {
		if s := sightings[key]; s.count == (pair{1, 1}) && a.score(s.at[0], s.at[1]) > 0 {
			unique = append(unique, s.at)
		}
	}
	return longestChain(unique)
}

// longestChain takes pairs in the order of their first index, and returns the most whose second rises too.
func longestChain(pairs []pair) []pair {
	var chain []pair
	for i, rises := range history.LongestRise(ir.Map(pairs, func(p pair) int { return p[1] })) {
		if rises {
			chain = append(chain, pairs[i])
		}
	}
	return chain
}

// weighInWindows trusts only the first half of a window, since it does not see what follows.
func (a *aligner) weighInWindows(from, to pair) {
	for from[0] < to[0] && from[1] < to[1] {
		end := pair{min(to[0], from[0]+window), min(to[1], from[1]+window)}
		best := a.weigh(from, end)
		if end == to {
			a.pairs = append(a.pairs, best...)
			return
		}
		start := from
		for _, p := range best {
			if from != start && max(p[0]-start[0], p[1]-start[1]) > window/2 {
				break
			}
			a.pairs = append(a.pairs, p)
			from = pair{p[0] + 1, p[1] + 1}
		}
		if from == start && to[0]-from[0] >= to[1]-from[1] {
			from[0] = end[0]
		} else if from == start {
			from[1] = end[1]
		}
		from = a.skipPlain(from, to)
	}
}

// weigh returns the best pairs of a stretch. Of equally good ones it takes the earliest.
func (a *aligner) weigh(from, to pair) (pairs []pair) {
	rows, columns := to[0]-from[0], to[1]-from[1]
	width := columns + 1
	// best[i*width+j] is the highest sum for the items from i and j on.
	best := make([]int32, (rows+1)*width)
	for i := rows - 1; i >= 0; i-- {
		for j := columns - 1; j >= 0; j-- {
			at := i*width + j
			best[at] = max(best[at+width], best[at+1], best[at+width+1]+a.score(from[0]+i, from[1]+j))
		}
	}
	for i, j := 0, 0; i < rows && j < columns; {
		at, score := i*width+j, a.score(from[0]+i, from[1]+j)
		switch {
		case score > 0 && best[at] == best[at+width+1]+score:
			pairs = append(pairs, pair{from[0] + i, from[1] + j})
			i, j = i+1, j+1
		case best[at+width] > best[at+1] || best[at+width] == best[at+1] && rows-i >= columns-j:
			i++
		default:
			j++
		}
	}
	return pairs
}
