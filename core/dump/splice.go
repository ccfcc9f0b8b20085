package dump

import (
	"slices"
	"strings"
)

// with returns the state after some records. It returns s itself if they say nothing new.
func (s *state) with(records []*record) *state {
	if len(records) == 0 {
		return s
	}
	e := &splicer{root: &part{}, positions: map[*part]map[key]int{}}
	next := &state{}
	if s != nil {
		e.root = s.root
	}
	for _, r := range records {
		if r.cutOff {
			next.cutOff = r
		}
		e.add(r)
	}
	for p := range e.positions {
		if p.record == nil {
			slices.SortStableFunc(p.inner, func(a, b *part) int { return a.rank - b.rank })
		}
	}
	if s != nil && next.cutOff == nil && (!e.changed || s.root.same(e.root)) {
		return s
	}
	next.root = e.root
	return next
}

// splicer puts records in their places. It copies each part on the way to them once.
type splicer struct {
	root *part
	// positions indexes the inner parts of each copy.
	positions map[*part]map[key]int
	changed   bool
}

func (e *splicer) add(r *record) {
	if r.whole {
		e.root, e.changed = r.outline(), true
		return
	}
	if e.root.record == nil && r.module != nil {
		e.root, e.changed = r.module.outline(), true
	}
	e.root = e.put(e.root, r.address, r)
}

// put returns p with the record's op at an address below it.
func (e *splicer) put(p *part, at address, r *record) *part {
	if len(at) == 0 {
		if p.same(r.outline()) {
			return p
		}
		e.changed = true
		fresh := *r.outline()
		fresh.key, fresh.rank = p.key, r.rank
		return &fresh
	}
	p = e.own(p)
	i, known := e.positions[p][at[0]]
	if !known {
		i = len(p.inner)
		e.positions[p][at[0]] = i
		p.inner = append(p.inner, &part{key: at[0], rank: r.rank})
	}
	p.inner[i] = e.put(p.inner[i], at[1:], r)
	return p
}

func (e *splicer) own(p *part) *part {
	if e.positions[p] != nil {
		return p
	}
	own := *p
	own.inner, own.spliced = slices.Clone(p.inner), true
	positions := make(map[key]int, len(p.inner))
	for i, inner := range p.inner {
		positions[inner.key] = i
	}
	e.positions[&own] = positions
	return &own
}

// compare holds a later state against what is known of this one. It reports whether something known differs, and
// whether the later one has ops of which nothing was known.
func (s *state) compare(later *state) (differs, reveals bool) {
	if s == later || s == nil {
		return false, s != later
	}
	return s.root.compare(later.root)
}

func (p *part) compare(later *part) (differs, reveals bool) {
	if p.record != nil {
		return !p.same(later), false
	}
	known := map[key]*part{}
	for _, inner := range p.inner {
		known[inner.key] = inner
	}
	for _, inner := range later.inner {
		innerDiffers, innerReveals := false, true
		if earlier := known[inner.key]; earlier != nil {
			innerDiffers, innerReveals = earlier.compare(inner)
		}
		delete(known, inner.key)
		differs, reveals = differs || innerDiffers, reveals || innerReveals
	}
	return differs || len(known) > 0, reveals
}

// cutOut replaces each module by the op in it that its pass ran on, with the aliases written out.
func cutOut(records []*record) []*record {
	ops := slices.Clone(records)
	for i, r := range records {
		if !r.whole || len(r.address) == 0 {
			continue
		}
		p := r.anchored
		ops[i] = &record{
			banner: r.banner, file: r.file, line: r.line + p.breaks, diagnostics: r.diagnostics,
			printed: printed{log: r.log, fetch: p.alone},
			op:      r.anchor, symbol: p.defines, address: r.address, module: r,
		}
	}
	return ops
}

// alone returns the text of an inner part as if it had been printed by itself.
func (p *part) alone() string {
	text := p.String()
	indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
	text = strings.ReplaceAll(text[len(indent):], "\n"+indent, "\n")
	return p.definedAliases().expand(text, 0)
}
