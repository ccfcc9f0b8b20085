package compare

import "cmp"

const (
	doubtUnprinted = "passes that a log does not show may have run here"
	doubtEnded     = "one log ends early, and may have been cut off"
	doubtCutOff    = "the files of one run are cut off before this pass"
)

// stateIn returns what a run has in a row, where it is at a step.
func (t *Trace) stateIn(step int, hasPass bool) state {
	now := t.state(step)
	isLast := step == t.Run.Len()-1
	switch {
	case hasPass || now.failed:
	case isLast && t.CutOff:
		return state{sight: unreadable, doubt: cmp.Or(now.doubt, doubtCutOff)}
	case step+2 == t.Run.Len() && t.state(step+1).sight == unreadable:
		return t.state(step + 1) // it may be this very pass
	case !isLast && t.state(step+1).unprinted, isLast && now.unprinted:
		return state{sight: notPrinted, doubt: doubtUnprinted}
	}
	return now
}

// Judge compares a step of each run, however far their traces have been read.
func Judge(a, b *Trace, steps [2]int) Verdict {
	var row Row
	row.judge(a.peek(steps[0]), b.peek(steps[1]))
	return row.Verdict
}

func (r *Row) judge(x, y state) {
	r.Failed = [2]bool{x.failed, y.failed}
	switch {
	case x.sight == notReadYet || y.sight == notReadYet:
	case x.failed && y.wentOn(), y.failed && x.wentOn():
		r.Verdict = Different
	case x.sight != seen || y.sight != seen:
		r.Verdict, r.Doubt = Unknown, x.doubt
		if y.sight > x.sight {
			r.Doubt = y.doubt
		}
		r.unprinted = max(x.sight, y.sight) == notPrinted
		r.inNeither = x.sight == notPrinted && y.sight == notPrinted
	default:
		r.Verdict, r.Doubt = x.against(y.fingerprint)
		r.unprinted = r.Doubt == doubtScope
	}
	if r.Verdict == Different && (x.unprinted || y.unprinted) {
		r.Doubt = doubtUnprinted + ", and the difference may be theirs"
	}
}

// wentOn reports whether a step is known not to have failed.
func (s state) wentOn() bool { return !s.failed && s.sight != unreadable }

// stopsShort reports whether a dump ends before a row, or in one after which the other goes on,
// with no failure to explain it.
func (t *Trace) stopsShort(row *Row, side int, goesOn bool) bool {
	hasEnded := t.Run.Size() > 0 && row.Steps[side] == t.Run.Len()-1
	return hasEnded && !row.Failed[side] && (goesOn || !row.Has[side])
}
