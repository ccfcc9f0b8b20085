package session

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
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
	// Pending says that it is still being read.
	Pending bool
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
		watch.When, watch.Same, watch.Pending, watch.due = when, same, !same, !same
		watch.Held, watch.Gone, watch.WasInPlace = "", "", inPlace
	}
}
