package trail

import (
	"cmp"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// Makers returns, for each op after a step in the order of the text, the step that made it; 0 for an op of the input.
// An op that appeared between two steps of a log counts as made by the later. It reads one step at a time.
func Makers(run history.Run, last int) []int {
	here := run.Alone(0).After
	var makers ir.Table // each step from 1
	// advance keeps the makers of the ops that are still there, so that memory does not grow with the run.
	advance := func(matched, there *ir.Snapshot, step int) {
		var ids []ir.ID
		for node := range there.Root.Walk() {
			ids = append(ids, node.ID)
		}
		var next ir.Table
		for node := range matched.Root.Walk() {
			next.Set(ids[0], cmp.Or(makers.Get(node.ID), step+1))
			ids = ids[1:]
		}
		makers, here = next, there
	}
	advance(here, here, 0)
	for i := 1; i <= last; i++ {
		if heading := run.Heading(i); !heading.Changed && heading.Note == "" {
			continue
		}
		step := run.Alone(i)
		if step.Before.Root != here.Root {
			advance(match.Renumber(here, step.Before), step.Before, i)
		}
		advance(step.After, step.After, i)
	}
	var inOrder []int
	for node := range here.Root.Walk() {
		inOrder = append(inOrder, makers.Get(node.ID)-1)
	}
	return inOrder
}
