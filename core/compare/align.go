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
	// inNeither says that neither log has it.
	inNeither bool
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
	addUpTo := func(steps [2]int, firstSide int) {
		for _, side := range []int{firstSide, 1 - firstSide} {
			for at[side]+1 < steps[side] {
				at[side]++
				rows = append(rows, Row{Steps: at, Has: [2]bool{side == 0, side == 1}})
			}
		}
	}
	for _, p := range pairPasses(a, b) {
		steps := [2]int{p[0] + 1, p[1] + 1}
		addUpTo(steps, 0)
		at = steps
		rows = append(rows, Row{Steps: at, Has: [2]bool{true, true}})
	}
	// What a run does last before it fails or ends tells more than the passes that it never came to.
	ends := [2]int{a.Run.Len(), b.Run.Len()}
	if ends[1]-at[1] < ends[0]-at[0] || b.state(ends[1]-1).failed {
		addUpTo(ends, 1)
	} else {
		addUpTo(ends, 0)
	}
	for i := range rows {
		row, goesOn := &rows[i], i < len(rows)-1
		row.judge(a.stateIn(row.Steps[0], row.Has[0]), b.stateIn(row.Steps[1], row.Has[1]))
		if row.Verdict == Different && (a.stopsShort(row, 0, goesOn) || b.stopsShort(row, 1, goesOn)) {
			row.Doubt = cmp.Or(row.Doubt, doubtEnded)
		}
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
			outcomes[side] = append(outcomes[side], pass.name.and(pass.after).and(hash(points(pass.changed, 1))))
			names[side] = append(names[side], pass.name)
		}
	}
	score := func(i, j int) int32 { return passes[0][i].likeness(passes[1][j]) }
	return align(pair{len(passes[0]), len(passes[1])}, score, outcomes, names)
}

// AreAlike reports whether two runs look like two of one pipeline, and not like two parts of one run.
func AreAlike(a, b history.Run) bool {
	x, y := &Trace{Run: a}, &Trace{Run: b}
	shorter := min(a.Len(), b.Len()) - 1
	if shorter < 2 {
		return Judge(x, y, [2]int{}) == Same
	}
	return a.Heading(1).Name == b.Heading(1).Name || 2*len(pairPasses(x, y)) > max(a.Len(), b.Len())-1
}
