package dump

import (
	"fmt"
	"slices"
)

// sequel is how much of a pass's result is printed later on.
type sequel uint8

const (
	shown sequel = iota
	partlyShown
	notShown
	// withInliner is for a pass whose result is printed only together with that of the inliner around it.
	withInliner
)

// followBackward reads a log of "before" banners. What a pass left of an op is the next print of that op, however much
// later it comes, so the program is worked out from the end: each record takes back one pass.
func (d *Dump) followBackward(records []*record) {
	runs := pair(records)
	markSequels(runs)
	for _, r := range runs {
		r.before = cutOut(r.before)
	}
	runs = gather(nestInInliners(runs), 0)
	later := lastKnown(records)
	for _, r := range slices.Backward(runs) {
		if r.entry {
			if r.failed {
				later = later.with(r.before).or(later)
			}
			continue
		}
		p := r.describe()
		after := later.with(r.after)
		switch {
		case r.sequel == withInliner:
			p.before, p.inexact = after, true
			p.note(noteInInline)
		case r.failed && r.wraps:
			p.before = later
		default:
			p.before = after.or(later).with(r.before)
		}
		p.finish(after)
		if !r.failed && (r.sequel == partlyShown || r.sequel == notShown) {
			p.inexact = true
			p.note(r.sequel.note())
		}
		d.Passes = append(d.Passes, p)
		later = p.before.or(later)
	}
	slices.Reverse(d.Passes)
}

func (s sequel) note() string {
	if s == partlyShown {
		return notePartly
	}
	return noteNoAfter
}

// lastKnown returns the program as the end of the log has it.
func lastKnown(records []*record) *state {
	sound := slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.cutOff })
	for i, r := range slices.Backward(sound) {
		if r.whole {
			sound = sound[i:]
			break
		}
	}
	return (*state)(nil).with(sound)
}

func markSequels(runs []*run) {
	printed, around := map[string]bool{}, map[string]bool{}
	for _, r := range slices.Backward(runs) {
		r.sequel = notShown
		if around[fmt.Sprint(r.address)] {
			r.sequel = partlyShown
		}
		for length := range len(r.address) + 1 {
			if printed[fmt.Sprint(r.address[:length])] {
				r.sequel = shown
			}
		}
		for _, record := range slices.Concat(r.before, r.after) {
			if record.cutOff {
				continue
			}
			at := record.address
			if record.whole {
				at = nil
			}
			printed[fmt.Sprint(at)] = true
			for length := range len(at) {
				around[fmt.Sprint(at[:length])] = true
			}
		}
	}
}

// nestInInliners puts the runs that follow an inliner's start inside it. Between two of them the inliner works too, and
// nothing tells who did what, so all of it counts as the inliner's.
func nestInInliners(runs []*run) []*run {
	for i := 0; i < len(runs); i++ {
		inliner := runs[i]
		if !isInliner(passName(inliner.banner)) || inliner.entry || inliner.failed {
			continue
		}
		for i+1 < len(runs) && inliner.mayHaveRun(runs[i+1]) {
			inner := runs[i+1]
			inner.outer, inner.sequel = append(inner.outer, len(inliner.address)), withInliner
			runs[i], runs[i+1] = inner, inliner
			i++
		}
	}
	return runs
}

func (r *run) mayHaveRun(inner *run) bool {
	isInside := inner.on != "" && inner.on != r.on && r.address.holds(inner.address)
	return isInside && !inner.failed && mayRunInInliner(passName(inner.banner))
}
