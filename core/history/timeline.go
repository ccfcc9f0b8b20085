// Package history runs a pipeline step by step and keeps what the debugger shows: a snapshot after each step, the diff
// between any two, and where each op came from. Single rewrites are not kept; they are reached by replay.
package history

import (
	"errors"
	"slices"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

// InputName is the name of the first step.
const InputName = "input"

// Step is the input, a pass, or an edit, with the IR that it left. It never changes, so timelines can share it.
type Step struct {
	Name string
	// Pass is nil unless the step ran one of our passes.
	Pass *pass.Step
	// Printed is nil unless another compiler ran the step. Its IR then has the text that the compiler printed.
	Printed       *Heading
	Before, After *ir.Snapshot
	// Err is why the step failed or why its IR is not valid. It is or wraps an *ir.Error.
	Err      error
	Rewrites int
	// Unprinted is set on a step of a dump if passes that the dump does not show may have run before it. Its change may
	// then be theirs.
	Unprinted bool
	// Remarks are the pass's findings that are no faults.
	Remarks []Remark
	// Findings are those remarks, or the diagnostics that a log has for the step.
	Findings func() []Finding
	// Dialects counts the ops of After by their dialect. Its result must not be changed.
	Dialects func() map[string]int
	// Diff compares Before with After, once.
	Diff func() *Diff
	// Lineage tells what the ops came from. It is worked out once, when it is first asked for.
	Lineage func() *Lineage
	apply   func(*ir.Program, rewrite.Trace) error
	lineage lineage
}

// Remark is a pass's note on an op.
type Remark struct {
	Op   ir.ID
	Text string
}

// Changed reports whether the step left other IR than it found.
func (s *Step) Changed() bool { return s.Before.Root != s.After.Root }

// Fault returns the located part of Err, or nil.
func (s *Step) Fault() *ir.Error {
	located, _ := errors.AsType[*ir.Error](s.Err)
	return located
}

// NewStep returns a step that happened elsewhere, such as one of a dump. It has no rewrites to replay.
func NewStep(name string, before, after *ir.Snapshot) *Step {
	step := &Step{Name: name, Before: before, After: after}
	step.Findings = sync.OnceValue(step.findings)
	step.Dialects = sync.OnceValue(func() map[string]int { return countDialects(after) })
	step.Diff = sync.OnceValue(func() *Diff { return Compare(before, after) })
	step.Lineage = sync.OnceValue(step.recordedLineage)
	return step
}

// Timeline is a list of steps, of which the first is the input.
type Timeline struct {
	Steps []*Step
	live  *ir.Program // as the last step left it, or nil
}

// Start begins a timeline with a program, which it takes over. If that is not valid, the first step has an error.
func Start(program *ir.Program) *Timeline {
	snapshot := program.Freeze()
	input := NewStep(InputName, snapshot, snapshot)
	input.Err = verify.Changed(program)
	return &Timeline{Steps: []*Step{input}, live: program}
}

// Last returns the newest step.
func (t *Timeline) Last() *Step { return t.Steps[len(t.Steps)-1] }

// Branch returns a timeline of the first count steps, which can go on in another way.
func (t *Timeline) Branch(count int) *Timeline {
	branch := &Timeline{Steps: slices.Clone(t.Steps[:count])}
	if count == len(t.Steps) {
		// The branch is the likelier to go on, and so is spared the thawing.
		branch.live, t.live = t.live, nil
	}
	return branch
}

// Run adds a step for each pass, until one fails. After a failed step it runs nothing.
func (t *Timeline) Run(steps ...pass.Step) {
	for _, step := range steps {
		if t.Last().Err != nil {
			return
		}
		t.add(step.Pass.Name, step.Run).Pass = &step
	}
}

// Edit adds a step that the user made. It may follow a failed step, to mend it. If edit fails, nothing is added and its
// error is returned; if it only leaves invalid IR, the step has that error. Replay calls edit again.
func (t *Timeline) Edit(name string, edit func(*ir.Program) error) error {
	var refused error
	t.add(name, func(program *ir.Program, trace rewrite.Trace) error {
		trace.Rewrite(name)
		if refused = edit(program); refused != nil {
			return refused
		}
		return verify.Changed(program)
	})
	if refused != nil {
		*t = *t.Branch(len(t.Steps) - 1)
	}
	return refused
}

func (t *Timeline) add(name string, apply func(*ir.Program, rewrite.Trace) error) *Step {
	before := t.Last().After
	if t.live == nil {
		t.live = before.Thaw()
	}
	r := &recorder{lineage: newLineage(before)}
	err := r.run(t.live, apply)
	step := NewStep(name, before, t.live.Freeze())
	step.Err, step.Rewrites, step.apply, step.lineage = err, r.count, apply, r.lineage
	step.Remarks = r.remarks
	if !step.Changed() {
		step.Dialects = t.Last().Dialects
	}
	if t.Steps = append(t.Steps, step); err != nil {
		t.live = nil // a failed pass may have left erased ops in use
	}
	return step
}

// List prints a snapshot. IR that is not valid gets the generic form, as in MLIR.
func List(snapshot *ir.Snapshot, options syntax.Options) *syntax.Listing {
	program := snapshot.Thaw()
	options.Generic = options.Generic || verify.Program(program) != nil
	options.NameWeights = options.AsRead && snapshot.Trailer != nil && snapshot.Trailer.Model
	return syntax.List(program.Root(), options)
}

// MaxNamed is the size of program beyond which naming all its values, only to show a few, takes too long.
const MaxNamed = 50_000

// Names returns a function that gives the name of a value or a block in a text printed with AsRead, or "".
func Names(snapshot *ir.Snapshot) func(ir.ID) string {
	if snapshot.AsRead() {
		return snapshot.Source().Name
	}
	names := sync.OnceValue(func() func(ir.ID) string {
		if snapshot.Root.Size() > MaxNamed {
			return snapshot.Source().Name
		}
		return syntax.Names(snapshot.Thaw().Root())
	})
	return func(id ir.ID) string { return names()(id) }
}
