package dump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/pass"
)

// What a dump can leave unknown about a pass.
const (
	noteBlind    = "the log has no IR from before this pass"
	noteRevealed = "the log has no IR from before this pass for some ops, which appear as added"
	noteGap      = "the IR changed before this pass began, by work that the log does not show"
	noteOuter    = "the pass that this one runs inside changed the IR before this one began"
	noteNoAfter  = "the log has no IR from after this pass"
	notePartly   = "the log has only some of the IR from after this pass"
	noteEarlier  = "other passes may have run unprinted before this one, and a change may be theirs"
	noteLater    = "other passes may have run unprinted after this one, and a change may be theirs"
	noteInInline = "this pass may have run inside the inliner, and the log does not tell their work apart"
	noteInliner  = "the log does not tell the inliner's work from that of the canonicalize steps before it"
	noteGuessed  = "an op printed alone fits several places in the program, and was put in the first"
)

// follow works out the program before and after each pass. If chosen is set, only some passes may have been printed.
func (d *Dump) follow(records []*record, chosen bool) {
	locate(records)
	hasBefore := slices.ContainsFunc(records, func(r *record) bool { return !r.after })
	hasAfter := slices.ContainsFunc(records, func(r *record) bool { return r.after && !r.failed })
	if hasBefore && !hasAfter {
		d.followBackward(records)
	} else {
		d.followForward(gather(pair(records), 0))
	}
	if hasBefore && hasAfter {
		return
	}
	otherPass := func(r *record) bool { return r.pass() != records[0].pass() }
	chosen = chosen || !slices.ContainsFunc(records, otherPass)
	note, side := noteLater, "before"
	if !hasBefore {
		note, side = noteEarlier, "after"
		d.doubtInliners()
	}
	d.caveat = "the log has IR only from " + side + " passes; unless it was printed with --mlir-print-ir-" + side +
		"-all, a step includes the work of passes that ran unprinted"
	for i := range d.Passes {
		if chosen {
			d.Passes[i].doubt(note)
		}
	}
}

// doubt notes that a pass's change may be that of others.
func (p *Pass) doubt(note string) {
	p.Unprinted, p.inexact = true, true
	p.note(note)
}

func (p *Pass) note(note string) {
	if p.Note != "" {
		p.Note += "; "
	}
	p.Note += note
}

func (r *run) describe() Pass {
	p := Pass{Name: passName(r.banner), Options: r.options, Function: r.on, Depth: len(r.outer)}
	p.onOps = len(r.address) > 0 || r.on != ""
	p.records = slices.Concat(r.before, r.after)
	if slices.ContainsFunc(p.records, func(r *record) bool { return r.guessed }) {
		p.note(noteGuessed)
	}
	if r.failed {
		p.Problem, p.failed = failure(r), true
	}
	return p
}

// followForward takes a pass without an "after" to have changed nothing, unless the next print says otherwise.
func (d *Dump) followForward(runs []*run) {
	lacksAfter := func(r *run) bool { return len(r.after) == 0 && !r.entry }
	alwaysAfter := !slices.ContainsFunc(runs[:len(runs)-1], lacksAfter)
	var now *state
	var unconfirmed []int // passes without an "after", since the whole program was last printed
	gap := false
	for i, r := range runs {
		p := r.describe()
		p.before = now.with(r.before)
		differs, _ := now.compare(p.before)
		if r.wraps {
			// What the passes inside it did has been shown, but it counts as its doing.
			p.before, p.Changed, p.inexact, differs = now, differs, true, false
		}
		gap = gap || differs && p.before.cutOff == nil
		if gap && p.Depth == 0 {
			for _, earlier := range unconfirmed {
				d.Passes[earlier].note(noteNoAfter)
				d.Passes[earlier].inexact = true
			}
		}
		if gap || slices.ContainsFunc(r.before, func(r *record) bool { return r.whole }) {
			unconfirmed = nil
		}
		now = p.before.or(now)
		if r.entry {
			continue
		}
		if gap {
			p.Unprinted, gap = true, false
			p.note(gapNote(p.Depth))
		}
		p.finish(now.with(r.after))
		if lacksAfter(r) {
			unconfirmed = append(unconfirmed, len(d.Passes))
		}
		if lacksAfter(r) && i == len(runs)-1 && alwaysAfter {
			d.endsIn(&p)
		}
		d.Passes = append(d.Passes, p)
		now = p.after.or(now)
	}
}

// endsIn is for the only pass that has no "after". It did not finish, unless only changes were printed.
func (d *Dump) endsIn(last *Pass) {
	last.inexact = true
	if slices.ContainsFunc(d.Passes, func(p Pass) bool { return !p.Changed }) {
		last.Problem = cmp.Or(last.Problem, "the dump ends before this pass does")
	} else {
		last.note(noteNoAfter)
	}
}

func gapNote(depth int) string {
	if depth > 0 {
		return noteOuter
	}
	return noteGap
}

// or returns s, unless it is cut off and so nothing to build on.
func (s *state) or(earlier *state) *state {
	if s != nil && s.cutOff != nil {
		return earlier
	}
	return s
}

// finish gives a pass its result.
func (p *Pass) finish(after *state) {
	p.after = cmp.Or(after, p.before)
	if p.before != nil && p.before.cutOff != nil {
		p.after = p.before
	}
	differs, reveals := p.before.compare(p.after)
	p.Changed = p.Changed || differs || reveals
	switch {
	case p.before == nil:
		p.before, p.Blind, p.inexact = p.after, true, true
		p.note(noteBlind)
	case reveals:
		p.inexact = true
		p.note(noteRevealed)
	}
	if r := p.after.cutOff; r != nil {
		p.Problem = cmp.Or(p.Problem, r.whyCutOff())
	}
}

// The inliner canonicalizes each function as it goes, and those runs are printed like any others.
func isInliner(name string) bool { return name == "inline" }

func mayRunInInliner(name string) bool { return name == "canonicalize" }

// doubtInliners is for a log of "after" banners, in which the inliner's work shows first in the passes inside it.
func (d *Dump) doubtInliners() {
	for i := range d.Passes {
		if !isInliner(d.Passes[i].Name) {
			continue
		}
		shared := false
		for j := i - 1; j >= 0 && mayRunInInliner(d.Passes[j].Name) && d.Passes[j].onOps; j-- {
			if d.Passes[j].Changed {
				d.Passes[j].doubt(noteInInline)
				shared = true
			}
		}
		if shared {
			d.Passes[i].note(noteInliner)
			d.Passes[i].inexact = true
		}
	}
}

func failure(r *run) string {
	var messages []string
	for _, record := range r.after {
		if record.failed {
			messages = append(messages, record.diagnostics...)
		}
	}
	return cmp.Or(strings.Join(messages, "\n"), "the pass failed")
}

// passName prefers the flag. Old banners give only the class, from which we know it if we have the pass.
func passName(b banner) string {
	if b.name != "" {
		return b.name
	}
	for _, p := range pass.All() {
		if p.Class == b.class || p.Class+"Pass" == b.class {
			return p.Name
		}
	}
	return b.class
}
