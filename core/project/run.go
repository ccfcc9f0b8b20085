package project

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Run carries out entries, each as exactly one step.
type Run struct {
	*history.Timeline
	// Unplaced has an element for each entry that has run, which is nil unless that is an edit that was left out.
	Unplaced []*Unplaced
}

// Start begins a run with a program, which it takes over.
func Start(program *ir.Program) *Run { return &Run{Timeline: history.Start(program)} }

// handOver returns the IR of a dump's step as the input of a run. Its IDs are in the order of its text, since those of
// the dump depend on the order in which its steps were opened.
func handOver(snapshot *ir.Snapshot) *ir.Program {
	program := ir.NewProgram(snapshot.Thaw().Root().Clone(ir.Mapping{}))
	program.Trailer = snapshot.TrailerFor(program.Freeze().Root)
	return program
}

// Count returns the number of entries that have run.
func (r *Run) Count() int { return len(r.Unplaced) }

// Keep drops all but the first entries.
func (r *Run) Keep(count int) {
	if count < r.Count() {
		r.Timeline, r.Unplaced = r.Branch(1+count), r.Unplaced[:count:count]
	}
}

// CanGoOn says whether the next of some entries can run. After a failed step only an edit can, which may mend it.
func (r *Run) CanGoOn(entries []Entry) bool {
	return r.Count() < len(entries) && (r.Last().Err == nil || entries[r.Count()].Pass == "")
}

// Finish runs the rest of some entries, as far as they can.
func (r *Run) Finish(entries []Entry) {
	for r.CanGoOn(entries) {
		r.Add(entries[r.Count()])
	}
}

// Add runs an entry. One that is off or unplaced gives a step that changes nothing.
func (r *Run) Add(entry Entry) {
	last, count := r.Last(), len(r.Steps)
	err := last.Err
	switch {
	case entry.Off:
	case entry.Pass == "":
		err = RunEdit(r.Timeline, entry.Edit)
	default:
		var step pass.Step
		if step, err = entry.Step(); err == nil {
			r.Run(step)
		}
	}
	unplaced, isUnplaced := errors.AsType[*Unplaced](err)
	if isUnplaced {
		err = last.Err
	}
	r.Unplaced = append(r.Unplaced, unplaced)
	if len(r.Steps) == count {
		idle := history.NewStep(entry.Title(), last.After, last.After)
		idle.Err = err
		r.Steps = append(r.Steps, idle)
	}
}

// Step returns the pass that an entry runs.
func (e Entry) Step() (pass.Step, error) {
	step, err := OnePass(e.Pass, Scripts([]Entry{e})...)
	step.Samples = e.Samples
	return step, err
}

// Scripts returns the passes that the user wrote, among some entries.
func Scripts(entries []Entry) (scripts []*pass.Pass) {
	for _, entry := range entries {
		if entry.Script != "" {
			scripts = append(scripts, catalog.Script(entry.Title(), entry.Script))
		}
	}
	return scripts
}

// OnePass reads the pipeline text of an entry.
func OnePass(text string, scripts ...*pass.Pass) (pass.Step, error) {
	pipeline, err := pass.Parse(text, scripts...)
	if err != nil {
		return pass.Step{}, err
	}
	if len(pipeline) != 1 {
		return pass.Step{}, fmt.Errorf("expected one pass, found %q", text)
	}
	return pipeline[0], nil
}

// Entries returns an entry for each pass of a pipeline.
func Entries(pipeline pass.Pipeline) []Entry {
	return ir.Map(pipeline, entryOf)
}

func entryOf(step pass.Step) Entry {
	return Entry{Pass: step.String(), Script: step.Pass.Script, Samples: step.Samples}
}
