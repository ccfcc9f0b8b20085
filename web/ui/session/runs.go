package session

import (
	"maps"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// KeepRun makes the present run the one that later changes are compared with.
func (s *Session) KeepRun() {
	if s.lastReady == 0 {
		return
	}
	kept := s.plan.Alone()
	kept.Kept = true
	s.comparing.showsOwn = false
	base := baseOf(s.plan.Set)
	if s.watches[base] == nil {
		s.Change(func(plan *project.Plan) { plan.Kept, plan.Other = false, &kept })
		s.Inform("This run is kept as A. Change the pipeline or the input, and B shows where it differs.")
		return
	}
	// The files will be rewritten, so the kept run needs its own.
	copied := s.freeSet()
	kept.Set = copied + s.plan.Set[len(base):]
	s.compareWith(&kept, host.FileSet{Name: copied, From: host.FromOpen, Of: base})
	s.Inform("This run is kept as A. Each rebuild is compared with it.")
}

// CompareWithModule compares with another of the document's modules.
func (s *Session) CompareWithModule(module protocol.Module) {
	other := project.Plan{Set: s.plan.Set, Module: module.Name, Entries: module.Entries}
	s.Change(func(plan *project.Plan) { plan.Other = &other })
	s.seekDivergence()
}

// CompareWithPicked compares with the files that the browser has on offer.
func (s *Session) CompareWithPicked() {
	if s.document.Name == "" {
		s.OpenOffered(Opening{})
		return
	}
	s.compareWith(nil, host.FileSet{Name: s.freeSet(), From: host.FromPicked})
}

// compareWith brings in a set. Without a plan for it, the engine chooses one.
func (s *Session) compareWith(other *project.Plan, set host.FileSet) {
	request := protocol.Reopening{Plan: s.plan}
	request.Plan.Other = other
	if other == nil {
		request.Added = set.Name
	}
	s.reopenWith(request, []host.FileSet{set}, func(r Result[protocol.Reopened]) {
		if r.Fault != nil {
			s.Warn("Could not compare: " + r.Fault.Message)
			return
		}
		s.remember()
		s.goOnWith(r.Value)
		s.seekDivergence()
		s.autosave()
	})
}

func (s *Session) seekDivergence() {
	s.comparing = comparing{askingIn: s.comparing.askingIn, seekFrom: new(s.view.Step)}
}

// freeSet returns a name that no plan of the document has had.
func (s *Session) freeSet() string {
	highest := 1
	for _, set := range slices.AppendSeq(slices.Collect(maps.Keys(s.first.Sets)), maps.Keys(s.watches)) {
		number, _ := strconv.Atoi(baseOf(set)) // 0 for the first
		highest = max(highest, number)
	}
	return strconv.Itoa(highest + 1)
}

// Swap brings the other run into view.
func (s *Session) Swap() {
	if !s.Comparing() {
		return
	}
	var at protocol.At
	if row := s.Row(); row >= 0 {
		steps := s.comparing.Rows[row].Steps
		at = protocol.At{Step: steps[protocol.OtherSide], Other: steps[protocol.OwnSide] + 1}
	}
	s.leaveModule()
	s.Change(func(plan *project.Plan) {
		was := plan.Alone()
		*plan = *plan.Other
		plan.Other = &was
	})
	s.view.At = at
}

// CloseComparison goes on with the run in view. Undo brings the other back.
func (s *Session) CloseComparison() {
	if s.Comparing() {
		s.Change(func(plan *project.Plan) { plan.Kept, plan.Other = false, nil })
	}
}

// reopenWith gives the engine new files for some sets, and the open ones for the others that the plan needs. The
// view is held still meanwhile. Unless that fails, done has to call goOnWith.
func (s *Session) reopenWith(request protocol.Reopening, fresh []host.FileSet, done func(Result[protocol.Reopened])) {
	if s.activity == Loading || s.activity == Reloading {
		done(Result[protocol.Reopened]{Fault: &protocol.Fault{Message: "other files are still being read"}})
		return
	}
	needed := []string{"", baseOf(request.Plan.Set)}
	if request.Plan.Other != nil {
		needed = append(needed, baseOf(request.Plan.Other.Set))
	}
	sets := slices.Clone(fresh)
	for _, name := range needed {
		if !slices.ContainsFunc(sets, func(set host.FileSet) bool { return set.Name == name }) {
			sets = append(sets, host.FileSet{Name: name, From: host.FromOpen, Of: name})
		}
	}
	s.sent++
	s.activity, s.timeline.Ready = Reloading, 0
	sent := s.sent
	finish := func(r Result[protocol.Reopened]) {
		if sent != s.sent && r.Fault == nil {
			r.Value.Plan = s.planSince(request.Plan, r.Value.Plan)
		}
		if op := s.view.Op; op != request.View.Op && int(op) < len(r.Value.Partners) {
			r.Value.View.Op = r.Value.Partners[op] // it was selected meanwhile
		}
		done(r)
		if s.activity == Reloading {
			s.Follow()
		}
	}
	Exchange(s, host.OfferSets, sets, nil, func(offer Outcome) {
		switch {
		case offer.Fault != nil:
			finish(Result[protocol.Reopened]{Fault: offer.Fault})
		case s.activity != Loading: // or else another document is on its way
			request.View = s.view
			Exchange(s, protocol.Reopen, request, nil, finish)
		}
	})
}

// planSince keeps what the user has done to the plan while the engine was moving an older one to new files.
func (s *Session) planSince(old, moved project.Plan) project.Plan {
	if s.plan.Set == old.Set && s.plan.HandOver == old.HandOver {
		moved.Entries, moved.Input, moved.Inputs = s.plan.Entries, s.plan.Input, s.plan.Inputs
	}
	return moved
}

// goOnWith takes up the work as the engine has moved it.
func (s *Session) goOnWith(moved protocol.Reopened) {
	s.first, s.plan, s.partners = moved.Document, moved.Plan, moved.Partners
	s.undo, s.redo = s.stillOpen(s.undo), s.stillOpen(s.redo)
	s.comparing.Comparison, s.comparing.of, s.simulating = protocol.Comparison{}, 0, false
	s.emit(Reloaded)
	s.view, s.partners = moved.View, nil
	s.Select(s.view.Op)
	s.Follow()
}

// stillOpen leaves out of some plans the runs whose files have been replaced by others.
func (s *Session) stillOpen(plans []project.Plan) (left []project.Plan) {
	isOpen := func(plan project.Plan) bool {
		_, found := s.first.Sets[plan.Set]
		return found || plan.Set == ""
	}
	for _, plan := range plans {
		if plan.Other != nil && !isOpen(*plan.Other) {
			plan = plan.Alone()
		}
		if isOpen(plan) {
			left = append(left, plan)
		}
	}
	return left
}

// Partner returns, during a Reloaded event, the ID that an op has in the new files, or 0.
func (s *Session) Partner(op protocol.ID) protocol.ID {
	if int(op) >= len(s.partners) {
		return 0
	}
	return s.partners[op]
}
