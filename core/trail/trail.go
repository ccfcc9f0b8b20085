// Package trail follows an op through a run: forwards to all that it becomes, and back to all that it came from.
package trail

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// A moment is the IR that a step left, at twice its number, or that which it was given, at one less. The two between a
// pair of steps differ if a log leaves out passes.
type moment int

func after(step int) moment { return moment(2 * step) }
func (m moment) step() int  { return int(m+1) / 2 }

func (m moment) in(step *history.Step) *ir.Snapshot {
	if m%2 == 0 {
		return step.After
	}
	return step.Before
}

// Trail remembers an op's kin at the moments that it has passed. It holds no IR.
type Trail struct {
	// Budget, if not 0, is how many ops one call may read of a run that is not at hand. Beyond that the trail leaps: it
	// matches the IR that it has come to with that of its goal, whatever lies between.
	Budget int

	run   history.Run
	start moment
	// byPosition says that the run is not at hand. IDs do not last there, so kin have positions in the text instead.
	byPosition bool
	kin        map[moment]Kin
	turns      map[int]Turn
}

// Follow starts a trail at an op that a step has, or has just removed. It returns nil if there is no such op.
func Follow(run history.Run, step int, op ir.ID) *Trail {
	t := &Trail{run: run, byPosition: run.AtHand() == nil, kin: map[moment]Kin{}, turns: map[int]Turn{}}
	read := run.Step(step)
	for _, start := range []moment{after(step), max(after(step)-1, 0)} {
		if len(Nodes(start.in(read), op)) > 0 {
			t.start = start
			t.keep(start, start.in(read), Kin{Ops: []ir.ID{op}, Lead: op})
			return t
		}
	}
	return nil
}

// Start returns the op that the trail began at, with the ID that [history.Run.Step] now gives it.
func (t *Trail) Start() ir.ID { return t.recall(t.start, t.start.in(t.run.Step(t.start.step()))).Lead }

// At returns the kin after a step, with the IDs that [history.Run.Step] gives them.
func (t *Trail) At(step int) Kin { return t.at(after(step)) }

// Before returns the kin that a step was given.
func (t *Trail) Before(step int) Kin { return t.at(max(after(step)-1, 0)) }

// Turns returns, in order, what the steps that the trail has crossed did to the kin.
func (t *Trail) Turns() []Turn {
	return slices.SortedFunc(maps.Values(t.turns), func(a, b Turn) int { return a.Step - b.Step })
}

// Cross is At for one who only wants the turns on the way.
func (t *Trail) Cross(step int) { t.reach(after(step)) }

func (t *Trail) at(goal moment) Kin {
	t.reach(goal)
	return t.recall(goal, goal.in(t.run.Step(goal.step())))
}

func (t *Trail) reach(goal moment) {
	by := moment(1)
	if goal < t.start {
		by = -1
	}
	from := goal
	for ; ; from -= by {
		if _, known := t.kin[from]; known {
			break
		}
	}
	read, spent := t.reader(from, goal), 0
	for from != goal {
		to := from + by
		switch {
		case len(t.kin[from].Ops) == 0 || t.isIdle(max(from, to)):
			t.kin[to] = t.kin[from]
		case t.Budget > 0 && spent > t.Budget:
			to = goal
			t.bridge(read, from, to)
		case from.step() == to.step():
			spent += t.cross(read(to.step()), from, to)
		default:
			t.bridge(read, from, to)
		}
		from = to
	}
}

// isIdle reports whether a moment is surely like the one before it.
func (t *Trail) isIdle(m moment) bool {
	if !t.byPosition {
		return false
	}
	heading := t.run.Heading(m.step())
	return !heading.Changed && heading.Note == ""
}

// reader shares the steps next to the one in view with the viewer, and does not crowd them out on a longer way.
func (t *Trail) reader(from, goal moment) func(int) *history.Step {
	const near = 4
	busy := 0
	for m := min(from, goal) + 1; m <= max(from, goal) && busy <= near; m++ {
		if !t.isIdle(m) {
			busy++
		}
	}
	if busy <= near {
		return t.run.Step
	}
	return t.run.Alone
}

// cross takes the kin over a step, and returns the number of ops that had to be read.
func (t *Trail) cross(step *history.Step, from, to moment) int {
	kin := t.recall(from, from.in(step))
	next, turn := kin.across(step, to > from)
	if turn.Step = to.step(); len(turn.Lost)+len(turn.Gained) > 0 {
		t.turns[turn.Step] = turn
	}
	return t.keep(to, to.in(step), next)
}

// bridge takes the kin between two moments that no step of the run joins.
func (t *Trail) bridge(read func(int) *history.Step, from, to moment) {
	here := from.in(read(from.step()))
	there := to.in(read(to.step()))
	if here.Root == there.Root {
		t.kin[to] = t.kin[from]
		return
	}
	if t.byPosition {
		there = new(match.Numberer).Renumber(here, there)
	}
	step := match.NewStep("", here, there)
	if to < from {
		step = match.NewStep("", there, here)
	}
	next, _ := t.recall(from, here).across(step, to > from)
	next.Leapt = next.Leapt || max(to-from, from-to) > 1
	t.keep(to, there, next)
}

// keep returns the number of ops that it had to look at.
func (t *Trail) keep(m moment, snapshot *ir.Snapshot, kin Kin) int {
	if !t.byPosition {
		t.kin[m] = kin
		return 0
	}
	positions := map[ir.ID]ir.ID{}
	for node := range snapshot.Root.Walk() {
		positions[node.ID] = ir.ID(len(positions) + 1)
	}
	t.kin[m] = kin.renamed(func(op ir.ID) ir.ID { return positions[op] })
	return len(positions)
}

func (t *Trail) recall(m moment, snapshot *ir.Snapshot) Kin {
	if !t.byPosition {
		return t.kin[m]
	}
	ids := []ir.ID{0}
	for node := range snapshot.Root.Walk() {
		ids = append(ids, node.ID)
	}
	return t.kin[m].renamed(func(position ir.ID) ir.ID {
		if int(position) >= len(ids) {
			return 0
		}
		return ids[position]
	})
}
