package compare

import (
	"cmp"

	"github.com/passlens/passlens/core/history"
)

// Verdict says how the IR of two runs compares. It is empty until both steps have been read.
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Unknown   Verdict = "unknown"
)

// Row is a pass of both runs, or of one.
type Row struct {
	// Steps has the step of each run. A run that lacks the pass stays at its step of the row before.
	Steps [2]int
	Has   [2]bool
	// Verdict is on what the runs have after those steps. A pass that fails in one run only is a difference.
	Verdict Verdict
	Failed  [2]bool
	// Doubt says why the verdict is Unknown, or why a difference may not be this pass's.
	Doubt string
	// unprinted says that the verdict is Unknown only since the logs were not asked to print this IR.
	unprinted bool
}

// Name is that of a row's pass. Where the runs call it differently, it is the second's.
func (r Row) Name(a, b history.Run) string {
	if r.Has[1] {
		return b.Heading(r.Steps[1]).Name
	}
	return a.Heading(r.Steps[0]).Name
}

// Align sets the steps of two runs side by side; the first row is their inputs. Steps that have not been read go by
// their names alone, so rows may still shift until both traces are done.
func Align(a, b *Trace) Rows {
	rows := Rows{{Has: [2]bool{true, true}}}
	var at [2]int
	addUpTo := func(steps [2]int) {
		for side := range at {
			for at[side]+1 < steps[side] {
				at[side]++
				rows = append(rows, Row{Steps: at, Has: [2]bool{side == 0, side == 1}})
			}
		}
	}
	for _, p := range pairPasses(a, b) {
		steps := [2]int{p[0] + 1, p[1] + 1}
		addUpTo(steps)
		at = steps
		rows = append(rows, Row{Steps: at, Has: [2]bool{true, true}})
	}
	addUpTo([2]int{a.Run.Len(), b.Run.Len()})
	for i := range rows {
		row := &rows[i]
		row.judge(a.stateIn(row.Steps[0], row.Has[0]), b.stateIn(row.Steps[1], row.Has[1]))
	}
	return rows
}

// evidence is what tells a pass from others. The hashes of IR are 0 where that is not known.
type evidence struct {
	name, before, after hash
	changed             bool
}

func (t *Trace) evidence() []evidence {
	passes := make([]evidence, t.Run.Len()-1)
	for i := range passes {
		heading := t.Run.Heading(i + 1)
		passes[i] = evidence{hashOf(heading.Name), t.state(i).parts, t.state(i + 1).parts, heading.Changed}
	}
	return passes
}

// likeness is 0 for two passes that are not the same. Under two names, a pass is the same if it does the same.
func (e evidence) likeness(other evidence) (score int32) {
	sameBefore := e.before != 0 && e.before == other.before
	sameAfter := e.after != 0 && e.after == other.after
	if e.name != other.name {
		return points(sameAfter && e.changed && other.changed, 5)
	}
	return 4 + points(sameAfter, 4) + points(sameBefore, 1) + points(e.changed == other.changed, 1)
}

func points(holds bool, count int32) int32 {
	if holds {
		return count
	}
	return 0
}

// pairPasses counts passes from 0.
func pairPasses(a, b *Trace) []pair {
	passes := [2][]evidence{a.evidence(), b.evidence()}
	var outcomes, names [2][]hash
	for side := range passes {
		for _, pass := range passes[side] {
			outcomes[side] = append(outcomes[side], pass.name.and(pass.after))
			names[side] = append(names[side], pass.name)
		}
	}
	score := func(i, j int) int32 { return passes[0][i].likeness(passes[1][j]) }
	return align(pair{len(passes[0]), len(passes[1])}, score, outcomes, names)
}

const (
	doubtUnprinted = "passes that a log does not show may have run here"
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

// AreAlike reports whether two runs look like two of one pipeline, and not like two parts of one run.
func AreAlike(a, b history.Run) bool {
	x, y := &Trace{Run: a}, &Trace{Run: b}
	shorter := min(a.Len(), b.Len()) - 1
	if shorter < 2 {
		return Judge(x, y, [2]int{}) == Same
	}
	return a.Heading(1).Name == b.Heading(1).Name || 2*len(pairPasses(x, y)) > max(a.Len(), b.Len())-1
}
