package scene

import "slices"

// repeat is a stretch of a sequence in which each element equals the one a period before it.
type repeat struct{ start, end, period int }

func (r repeat) length() int { return r.end - r.start }

// fewestRepeats is how often a period must come round to count.
const fewestRepeats = 3

// findRepeats returns stretches of at least some length that do not overlap, in their order. Longer ones go first
// where they compete.
func findRepeats(tokens []uint32, shortest int) (found []repeat) {
	candidates := candidateRepeats(tokens, shortest)
	slices.SortStableFunc(candidates, func(a, b repeat) int { return b.length() - a.length() })
	for _, r := range candidates {
		for _, taken := range found {
			if taken.start <= r.start {
				r.start = max(r.start, taken.end)
			} else {
				r.end = min(r.end, taken.start)
			}
		}
		if r.length() >= max(shortest, fewestRepeats*r.period) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b repeat) int { return a.start - b.start })
	return found
}

// candidateRepeats probes the sequence at a few places, since a stretch that is long enough must cover one of them.
func candidateRepeats(tokens []uint32, shortest int) (found []repeat) {
	for probe := 0; probe < len(tokens); probe += max(shortest/fewestRepeats, 1) {
		covers := func(r repeat) bool { return r.start <= probe && probe < r.end }
		if slices.ContainsFunc(found, covers) {
			continue
		}
		if r, exists := repeatAt(tokens, probe, shortest); exists {
			found = append(found, r)
		}
	}
	return found
}

// repeatAt returns the stretch of the shortest period that is long enough and goes on from a place.
func repeatAt(tokens []uint32, from, shortest int) (repeat, bool) {
	rest := tokens[from:]
	matched := matchesOfStart(rest)
	for period := 1; period < len(rest)/2; period++ {
		if int(matched[period]) < period {
			continue
		}
		r := repeat{from, from + period + int(matched[period]), period}
		for r.start > 0 && tokens[r.start-1] == tokens[r.start-1+period] {
			r.start--
		}
		if r.length() >= max(shortest, fewestRepeats*period) {
			return r, true
		}
	}
	return repeat{}, false
}

// matchesOfStart tells for each place how far the sequence from there equals its own start. It is the Z algorithm.
func matchesOfStart(tokens []uint32) []int32 {
	matched := make([]int32, len(tokens))
	left, right := 0, 0
	for i := 1; i < len(tokens); i++ {
		length := 0
		if i < right {
			length = min(right-i, int(matched[i-left]))
		}
		for i+length < len(tokens) && tokens[length] == tokens[i+length] {
			length++
		}
		matched[i] = int32(length)
		if i+length > right {
			left, right = i, i+length
		}
	}
	return matched
}
