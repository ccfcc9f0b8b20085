package project

import (
	"cmp"
	"fmt"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// Session follows the user's plans on one module. It is the run that the latest plan asks for: the module's own, or
// that of the plan's entries. Before it has adopted a plan, it has no steps.
type Session struct {
	history.Run
	Module *read.Module
	Plan   Plan
	// entries is nil unless the steps are those of the plan's entries.
	entries *Run
}

// NewSession returns a session that has no plan yet.
func NewSession(module *read.Module) *Session {
	return &Session{Run: &history.Timeline{}, Module: module}
}

func (s *Session) runsEntries(plan Plan) bool { return s.Module.Run == nil || plan.HandOver }

// Adopt drops the steps that a new plan does not share with the present one, and runs none. If its input cannot be
// read, all stays as it is.
func (s *Session) Adopt(plan Plan) error {
	switch {
	case !s.runsEntries(plan):
		s.Run, s.Plan, s.entries = s.Module.Run, plan, nil
		return nil
	case s.entries != nil && plan.Input == s.Plan.Input && plan.From == s.Plan.From && plan.Ends.Equal(s.Plan.Ends):
		s.entries.Keep(Shared(plan.Entries, s.Plan.Entries))
	default:
		program, err := s.input(plan)
		if err != nil {
			return err
		}
		s.entries = Start(program)
	}
	s.Run, s.Plan = s.entries, plan
	return nil
}

// Text returns the text that a plan starts from, or "" if it starts from a model or a step of a run.
func (s *Session) Text(plan Plan) string { return cmp.Or(plan.Input, s.Module.Text) }

func (s *Session) input(plan Plan) (*ir.Program, error) {
	if s.Module.Model != nil {
		program, err := s.Module.Model.Load(plan.Ends)
		if err == nil {
			program.Trailer.Model = true
		}
		return program, err
	}
	run := s.Module.Run
	if run == nil {
		return syntax.Parse(s.Text(plan))
	}
	if plan.Input != "" {
		return syntax.ParseDump(plan.Input) // the text began as that of a step
	}
	if plan.From < 0 || plan.From >= run.Len() {
		return nil, fmt.Errorf("the dump has no step %d", plan.From)
	}
	return handOver(run.Step(plan.From).After), nil
}

// Upgrade gives anchors to the edits and the selection that version 1 stored.
func (s *Session) Upgrade(plan Plan, view View) (Plan, View) {
	if s.runsEntries(plan) {
		input, _ := s.input(plan) // Adopt tells of its fault
		plan.Entries, view = Upgrade(input, plan.Entries, view)
	}
	return plan, view
}

// Done reports whether no more steps will come.
func (s *Session) Done() bool { return s.entries == nil || !s.entries.CanGoOn(s.Plan.Entries) }

// Advance adds a step to a session that is not done.
func (s *Session) Advance() { s.entries.Add(s.Plan.Entries[s.entries.Count()]) }

// Entries returns those of the plan that make the steps after the input, also if they have not run yet.
func (s *Session) Entries() []Entry {
	if s.entries == nil {
		return nil
	}
	return s.Plan.Entries
}

// Unplaced returns why the edit of a step was left out, or nil.
func (s *Session) Unplaced(step int) *Unplaced {
	if s.entries == nil || step == 0 {
		return nil
	}
	return s.entries.Unplaced[step-1]
}
