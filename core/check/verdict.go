package check

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// Outcome is a verdict in one word.
type Outcome string

// The outcomes. Same needs every changed step to have run, and real numbers to have been compared.
const (
	Same         Outcome = "same"
	Different    Outcome = "different"
	Inconclusive Outcome = "inconclusive"
)

// NoLongerRuns is the reason for a step that fails where the one before ran. The fault says how.
const NoLongerRuns = "it does not run any more"

// Verdict is what a check found.
type Verdict struct {
	Outcome Outcome
	// Reason says which output differs and how, or why the check is inconclusive.
	Reason string
	// Step is the first step that was seen to differ, or 0.
	Step int
	// Suspects are the steps that changed the IR since the last one that agreed. The last of them is Step.
	Suspects []int
	// Unprinted says that passes which a dump does not show may have run since that step too.
	Unprinted bool
	// Rewrite counts from 1, and is the one of a script with which the difference begins, or 0.
	Rewrite     int
	RewriteName string
	// Fault is placed on the op of Step that is likeliest to have brought the difference.
	Fault   *ir.Error
	Witness *Witness

	// Ran counts the steps that were run, the input among them, and Inputs the most sets of inputs that a function got.
	Ran, Inputs int
	Skipped     []SkippedStep
	Unexecuted  []UnexecutedOps
}

// Witness is a pair of runs that differ.
type Witness struct {
	Arguments     []*tensor.Tensor
	Function      string
	IsEntry       bool
	Before, After Side
}

// Side is a step, with the options that repeat its run.
type Side struct {
	*ir.Snapshot
	Options tpu.Options
}

// SkippedStep is a step that could not be judged, as for an op without a kernel or a pass that failed.
type SkippedStep struct {
	Step int
	Err  error
}

// UnexecutedOps are ops that a step added or changed, and that no input reached.
type UnexecutedOps struct {
	Step int
	Ops  []*ir.Node
	// Dropped says that the one op ran until this step, whose pass remarked that it will be lost.
	Dropped bool
}

func (u UnexecutedOps) String() string {
	if u.Dropped {
		return fmt.Sprintf("a '%s' is dropped, as in TensorFlow; what it writes was not compared after that", u.Ops[0].Name())
	}
	if len(u.Ops) == 1 {
		return fmt.Sprintf("a changed '%s' was never executed", u.Ops[0].Name())
	}
	return fmt.Sprintf("%d changed ops were never executed, the first a '%s'", len(u.Ops), u.Ops[0].Name())
}

func (c *checker) noteReached(step int, report *tpu.Report) {
	if c.reached[step] == nil {
		c.reached[step] = map[ir.ID]bool{}
	}
	for id, reached := range report.Reached {
		if reached {
			c.reached[step][ir.ID(id)] = true
		}
	}
}

func (c *checker) unexecuted() (list []UnexecutedOps) {
	for i, step := range c.timeline.Steps {
		reached := c.reached[i]
		if i == 0 || reached == nil || i == c.verdict.Step {
			continue
		}
		missed := slices.DeleteFunc(changedOps(step.Diff()), func(node *ir.Node) bool {
			return reached[node.ID] || isContainer(node)
		})
		if len(missed) > 0 {
			dead := openProgram(step.After).deadOps()
			missed = slices.DeleteFunc(missed, func(node *ir.Node) bool { return dead[node.ID] })
		}
		if len(missed) > 0 {
			list = append(list, UnexecutedOps{Step: i, Ops: missed})
		}
	}
	return list
}

// isContainer reports whether an op is never executed as such.
func isContainer(node *ir.Node) bool {
	return node.Attrs.Get("sym_name") != nil && len(node.Results) == 0 || node.Def.Has(ir.SymbolTable)
}
