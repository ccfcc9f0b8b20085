package dump

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// words are the hashes of what a text mentions, sorted, for telling which of several ops it is a later print of.
type words struct{ symbols, others []uint64 }

func (p *part) vocabulary() *words {
	if p.words != nil {
		return p.words
	}
	separates := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("@%#_.$", c)
	}
	symbols, others := map[uint64]bool{}, map[uint64]bool{}
	for word := range strings.FieldsFuncSeq(p.String(), separates) {
		switch word[0] {
		case '%', '#':
		case '@':
			symbols[maphash.String(seed, word[1:])] = true
		default:
			others[maphash.String(seed, strings.TrimPrefix(word, "builtin."))] = true
		}
	}
	// The generic form writes a symbol as a string.
	p.walk(nil, func(inner *part, _ address) {
		if inner.defines != "" {
			symbols[maphash.String(seed, inner.defines)] = true
		}
	})
	p.words = &words{slices.Sorted(maps.Keys(symbols)), slices.Sorted(maps.Keys(others))}
	return p.words
}

// likeness is higher the more two ops have in common. Symbols count most, since passes seldom change them.
func likeness(a, b *part) float64 {
	if a.same(b) {
		return 1
	}
	p, q := a.vocabulary(), b.vocabulary()
	score := 0.4*overlap(p.symbols, q.symbols) + 0.3*overlap(p.others, q.others)
	if a.signature() == b.signature() {
		score += 0.2
	}
	return score
}

// signature returns an op's first line, up to any location, which a module prints as an alias.
func (p *part) signature() string {
	for line := range strings.Lines(p.String()) {
		if !isAlias(line) {
			line, _, _ = strings.Cut(line, " loc(")
			return plain(line, nil)
		}
	}
	return ""
}

// likeness goes by the ops inside a place as they were last printed, since its own text may be older.
func (p *place) likeness(text *part) float64 {
	if len(text.inner) == 0 {
		return likeness(p.latest, text)
	}
	byLabel := map[label][]*place{}
	for _, inner := range p.inner {
		byLabel[inner.latest.label] = append(byLabel[inner.latest.label], inner)
	}
	sum := 0.0
	for _, inner := range text.inner {
		best := 0.0
		for _, earlier := range byLabel[inner.label] {
			best = max(best, earlier.likeness(inner))
		}
		sum += best
	}
	return 0.95*sum/float64(len(text.inner)) + 0.05*likeness(p.latest, text)
}

// overlap returns the share that two sorted sets have in common, from 0 to 1.
func overlap(a, b []uint64) float64 {
	total, common := len(a)+len(b), 0
	if total == 0 {
		return 1
	}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+1
		}
	}
	return float64(common) / float64(total-common)
}
