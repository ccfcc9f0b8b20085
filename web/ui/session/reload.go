package session

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// retryReloads is for those that an engine was at when it stopped.
func (s *Session) retryReloads() {
	for _, watch := range s.watches {
		watch.due = watch.Pending
	}
}

func (s *Session) syncWatches() {
	isStopped := s.timeline.Ready == 0 && s.inputFault == nil
	if s.activity != "" || isStopped || s.simulating || s.tryingIn == s.generation {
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
		watch.Pending = watch.due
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
