package session

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// watching is the state of a document's watches.
type watching struct {
	watches map[string]*Watch
	// server is the mark of the paths that the server watches for it, or empty.
	server string
	// wantsEarlier says that the comparison with the run before is to begin once the engine is free.
	wantsEarlier bool
	partners     []protocol.ID
}

// Watch is what has become of the files of a set that the browser watches.
type Watch struct {
	Set, Name string
	// When is the time of the last rewrite, or empty. Same says that it left the same bytes.
	When string
	Same bool
	// Held is why that rewrite is not shown, or empty.
	Held string
	// Gone names the pass that was in view, if the rewrite took it away.
	Gone string
	// HasEarlier says that the run before is still there. WasInPlace says that no copy had been made of what the
	// rewrite has replaced.
	HasEarlier, WasInPlace bool
	// Broken says that changes are no longer seen.
	Broken bool

	// due says that the rewrite is still to be tried, and short that the run in view may be a part of one.
	due, short bool
	// earlierSteps is the length of the run before.
	earlierSteps int
}

// Watches returns those of the runs that are shown.
func (s *Session) Watches() (watches []Watch) {
	for _, set := range slices.Sorted(maps.Keys(s.watches)) {
		if plan := s.planOf(set); plan != nil {
			watch := *s.watches[set]
			watch.Name = s.documentOf(*plan).Name
			if other := s.plan.Other; other != nil && other.Set != plan.Set && baseOf(other.Set) == set {
				watch.Name = s.documentOf(*other).Name + " and " + watch.Name // they were brought together
			}
			watches = append(watches, watch)
		}
	}
	return watches
}

// planOf returns the plan or its other, whichever is about a set, or nil.
func (s *Session) planOf(set string) *project.Plan {
	for _, plan := range []*project.Plan{&s.plan, s.plan.Other} {
		if plan != nil && baseOf(plan.Set) == set {
			return plan
		}
	}
	return nil
}

// Watching is told that the browser watches a set, through a server of some mark if that is not empty, or that it
// has lost sight of it.
func (s *Session) Watching(set, server string, broken bool) {
	if s.watches == nil {
		s.watches = map[string]*Watch{}
	}
	if s.watches[set] == nil {
		s.watches[set] = &Watch{Set: set}
	}
	s.watches[set].Broken = broken
	if server != "" {
		s.server = server
	}
}

// Rewritten is told that the browser has new files for a set, or the same ones again.
func (s *Session) Rewritten(set, when string, same, inPlace bool) {
	if watch := s.watches[set]; watch != nil {
		watch.When, watch.Same, watch.due = when, same, !same
		watch.Held, watch.Gone, watch.WasInPlace = "", "", inPlace
	}
}

func (s *Session) syncWatches() {
	if s.activity != "" || s.simulating || s.tryingIn == s.generation {
		return
	}
	if s.wantsEarlier {
		s.wantsEarlier = false
		s.CompareWithEarlier()
		return
	}
	for _, watch := range s.Watches() {
		if watch.due {
			s.reload(watch.Set, false)
			return
		}
	}
}

// ShowHeld takes a rewrite that looks broken or half written.
func (s *Session) ShowHeld(set string) { s.reload(set, true) }

// reload moves the work to a set's new files. A comparison with the run before moves on with it.
func (s *Session) reload(set string, anyway bool) {
	watch := s.watches[set]
	watch.due = false
	fresh := []host.FileSet{{Name: set, From: host.FromRewritten, Of: set}}
	rolls := watch.HasEarlier && s.planOf(protocol.EarlierSet) != nil
	if rolls && !watch.short {
		fresh = append(fresh, host.FileSet{Name: protocol.EarlierSet, From: host.FromOpen, Of: set})
	}
	request := protocol.Reopening{Plan: s.plan, Rewritten: []string{set}, Anyway: anyway}
	s.reopenWith(request, fresh, func(r Result[protocol.Reopened]) {
		if r.Fault != nil {
			watch.Held = r.Fault.Message
			return
		}
		wasShort := watch.short
		// A log that was shown before its end had been written is not the run before its own.
		isSameRun := wasShort && r.Value.Longer
		if !isSameRun {
			watch.earlierSteps = r.Value.FormerSteps
		}
		watch.short = (r.Value.Shorter || isSameRun) && r.Value.Steps < watch.earlierSteps
		watch.Held, watch.Gone = "", r.Value.Gone
		s.goOnWith(r.Value)
		if s.origin.Key == WorkKey || s.origin == (Origin{}) {
			s.autosave()
		}
		if !isSameRun {
			s.keepEarlier(watch, rolls && wasShort)
		}
	})
}

// keepEarlier has the browser set aside the files that a rewrite has replaced.
func (s *Session) keepEarlier(watch *Watch, thenCompare bool) {
	Ask(s, host.KeepEarlier, watch.Set, func(kept bool) {
		for _, other := range s.watches {
			other.HasEarlier = false
		}
		watch.HasEarlier = kept
		s.wantsEarlier = kept && thenCompare
	})
}

// ComparesWithEarlier says whether the other run is the one before the last rewrite.
func (s *Session) ComparesWithEarlier() bool { return s.planOf(protocol.EarlierSet) != nil }

// CompareWithEarlier compares a rewritten run with the one before it, under the same plan.
func (s *Session) CompareWithEarlier() {
	watches := s.Watches()
	at := slices.IndexFunc(watches, func(watch Watch) bool { return watch.HasEarlier })
	if at < 0 {
		s.Inform("There is no run before this one: no watched file has been rewritten, or it was too large to keep.")
		return
	}
	set := watches[at].Set
	if s.planOf(set) != &s.plan {
		s.Swap()
		s.wantsEarlier = true
		return
	}
	earlier := s.plan.Alone()
	earlier.Set = protocol.EarlierSet + s.plan.Set[len(set):]
	s.compareWith(&earlier, host.FileSet{Name: protocol.EarlierSet, From: host.FromEarlier})
}
