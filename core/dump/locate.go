package dump

import "slices"

// markInnerModules finds the records of modules that lie inside another, and so are no whole programs.
func markInnerModules(records []*record) {
	// MLIR ends the outermost op with a line break of its own, so two empty lines follow it and one follows any other.
	spaced := slices.ContainsFunc(records, func(r *record) bool { return r.whole && r.anchor == "" && r.blanks == 2 })
	var outer *record
	visit := func(r *record) {
		if !r.whole || r.cutOff {
			return
		}
		mayBeInner := r.anchor == "" && outer != nil && (!spaced || r.blanks < 2) && !r.hasAliases
		if mayBeInner && outer.holdsModule(r, spaced && r.blanks == 1) {
			r.whole, r.on = false, r.symbol
		} else if outer == nil || r.symbol == "" || outer.symbol != "" || spaced && r.blanks == 2 {
			outer = r
		}
	}
	for _, r := range records {
		visit(r)
	}
	// Inner modules may be printed before the program is.
	for _, r := range slices.Backward(records) {
		if r.symbol != "" || spaced || r.whole && outer == nil {
			visit(r)
		} else if r.whole {
			outer = r
		}
	}
}

// holdsModule reports whether a module is a print of one inside r. One without a name must be more like that than like
// r, unless there is other evidence.
func (r *record) holdsModule(module *record, looksInner bool) bool {
	if module.symbol != "" && module.symbol == r.symbol && !looksInner {
		return false
	}
	held := false
	r.outline().walk(nil, func(inner *part, _ address) {
		if held || inner.label != labelOf(module.op, module.symbol) {
			return
		}
		printed := module.outline()
		held = looksInner || module.symbol != r.symbol || likeness(inner, printed) > likeness(r.outline(), printed)
	})
	return held
}

// locate gives each record the address of the op that its pass ran on.
func locate(records []*record) {
	l := &locator{}
	l.foresee(records)
	for i, r := range records {
		if r.whole {
			l.program, l.top, l.next = r, nil, firstWhole(records[i+1:])
			r.locateAnchor()
		} else {
			l.place(r)
		}
	}
}

func firstWhole(records []*record) *record {
	if at := slices.IndexFunc(records, func(r *record) bool { return r.whole }); at >= 0 {
		return records[at]
	}
	return nil
}

// locateAnchor finds the op that a banner in module scope names. If several fit, the pass counts as one on the program,
// which is no loss: such a log has the whole program each time.
func (r *record) locateAnchor() {
	if isModule(r.anchor) && r.on == r.symbol {
		r.on = ""
		return
	}
	if r.anchor == "" {
		return
	}
	found := 0
	r.outline().walk(nil, func(p *part, at address) {
		if p.label == labelOf(r.anchor, r.on) {
			r.address, r.anchored = slices.Clone(at), p
			found++
		}
	})
	if found > 1 {
		r.address = nil
	}
	r.root = nil // each function has a print of the whole program, so their outlines would grow with the square
}

// locator follows a log in its own order, to know what each op looked like when it was last printed.
type locator struct {
	// program is the latest print of the whole program, and next the one to come. Either may be nil.
	program, next *record
	// top and byLabel are made when an op is printed alone.
	top     *place
	byLabel map[label][]*place
	made    int
}

// place is an op of the program.
type place struct {
	address address
	rank    int
	// first is its text when the op around it was printed, and latest its text now.
	first, latest *part
	inner         []*place
	gone          bool
	// begun holds the passes whose "before" it has had; prints counts each text that a pass printed for it.
	begun  map[passKey]bool
	ran    map[passKey]bool
	prints map[printing]int
}

type printing struct {
	passKey
	after  bool
	digest uint64
}

// foresee looks ahead for where the ops lie that are printed before anything around them.
func (l *locator) foresee(records []*record) {
	if first := slices.IndexFunc(records, func(r *record) bool { return r.whole }); first >= 0 {
		l.program, l.next, records = records[first], records[first], records[:first]
	}
	holders := slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return len(r.outline().inner) == 0 })
	slices.SortStableFunc(holders, func(a, b *record) int { return b.outline().height() - a.outline().height() })
	for _, r := range holders {
		if len(l.candidates(r)) == 0 {
			l.add(r)
		}
	}
}

func (p *part) height() (height int) {
	for _, inner := range p.inner {
		height = max(height, 1+inner.height())
	}
	return height
}

func (l *locator) candidates(r *record) []*place {
	if l.top == nil {
		l.top, l.byLabel = &place{}, map[label][]*place{}
		if l.program != nil {
			l.update(l.top, l.program.outline())
		}
	}
	name := r.outline().label
	l.byLabel[name] = slices.DeleteFunc(l.byLabel[name], func(p *place) bool { return p.gone })
	return l.byLabel[name]
}

// add makes a place at the end of the program.
func (l *locator) add(r *record) *place {
	k := key{label: r.outline().label}
	for _, other := range l.byLabel[k.label] {
		if len(other.address) == 1 {
			k.nth++
		}
	}
	return l.enter(l.top, k, r.outline())
}

func (l *locator) enter(parent *place, k key, text *part) *place {
	l.made++
	p := &place{address: append(slices.Clip(parent.address), k), rank: l.made, first: text}
	parent.inner = append(parent.inner, p)
	l.byLabel[k.label] = append(l.byLabel[k.label], p)
	l.update(p, text)
	return p
}

func (l *locator) update(p *place, text *part) {
	p.forgetInner()
	p.latest = text
	for _, inner := range text.inner {
		l.enter(p, inner.key, inner)
	}
}

func (p *place) forgetInner() {
	for _, inner := range p.inner {
		inner.gone = true
		inner.forgetInner()
	}
	p.inner = nil
}

func (l *locator) place(r *record) {
	p := l.choose(r, l.candidates(r))
	if p == nil {
		p = l.add(r)
	}
	if p.begun == nil {
		p.begun, p.ran = map[passKey]bool{}, map[passKey]bool{}
	}
	p.begun[r.pass()], p.ran[r.pass()] = !r.after, true
	r.address, r.rank = p.address, p.rank
	if !r.cutOff {
		l.update(p, r.outline())
	}
}

// choose returns the place whose text is most like the record's, or nil if the op is a new one.
func (l *locator) choose(r *record, candidates []*place) *place {
	if r.after {
		begun := slices.DeleteFunc(slices.Clone(candidates), func(p *place) bool { return !p.begun[r.pass()] })
		if len(begun) == 1 {
			return begun[0]
		}
		if len(begun) > 1 {
			candidates = begun
		}
	}
	// Without a print of the program, nothing says how many ops without a symbol it has.
	mayBeNew := l.program == nil && r.symbol == ""
	switch {
	case len(candidates) == 0:
		return nil
	case len(candidates) == 1 && !mayBeNew:
		return candidates[0]
	}
	var best *place
	score := -1.0
	for _, p := range candidates {
		switch like := l.fit(p, r.outline()); {
		case like > score:
			best, score, r.guessed = p, like, false
		case like == score && like < 1 && !p.first.same(best.first):
			r.guessed = true
		}
	}
	if mayBeNew && score < 0.6 && best.ran[r.pass()] {
		r.guessed = false
		return nil
	}
	return nextTwin(r, best, candidates)
}

// fit is 1 for a text that the place has now. Otherwise what it will have in the next print of the program counts too.
func (l *locator) fit(p *place, text *part) float64 {
	now := p.likeness(text)
	if now == 1 || l.next == nil {
		return now
	}
	if later := l.next.outline().find(p.address); later != nil {
		return (now + likeness(later, text)) / 2
	}
	return now
}

// nextTwin deals prints out among ops that began with the same text, since passes print the same for each of them.
func nextTwin(r *record, best *place, candidates []*place) *place {
	text := printing{r.pass(), r.after, r.outline().digest(false)}
	chosen := best
	for _, p := range candidates {
		if p.prints[text] < chosen.prints[text] && p.first.same(best.first) {
			chosen = p
		}
	}
	if chosen.prints == nil {
		chosen.prints = map[printing]int{}
	}
	chosen.prints[text]++
	return chosen
}
