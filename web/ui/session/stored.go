package session

import (
	"slices"

	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// stored is what is still to do for a plan and a view that come from a file, an autosave or an address.
type stored struct {
	// oldView says that the selected op has the ID that version 1 gave it.
	oldView bool
	// selection is the op to select once its step has run.
	selection match.Anchor
	// wandering says that the IDs of ops depend on the order in which the steps of a large dump were opened.
	wandering bool
	// upgradingIn is the generation of the engine that is at an upgrade, or 0.
	upgradingIn int
	// drafts are as in [host.Work]. draftsTried is the plan, counted by sent, in which they last sought their steps.
	drafts      [][2]string
	draftsTried int
}

func (s *Session) takeSelection(fromAddress bool) {
	old := s.Mode.OldAddress
	if !fromAddress {
		old = s.document.Version == 1
		s.stored.selection = s.document.Selection
	}
	s.stored.oldView = old && s.view.Op != 0
}

// upgradeFirst says whether the plan has to wait for the engine to anchor what version 1 stored. It is then followed.
func (s *Session) upgradeFirst() bool {
	if s.stored.upgradingIn == s.generation {
		return true
	}
	if !s.stored.oldView && !s.plan.NeedsUpgrade() {
		return false
	}
	old := protocol.Stored{Plan: s.plan}
	if s.stored.oldView {
		old.View = project.View{Step: s.view.Step, Rewrite: s.view.Rewrite, Op: s.view.Op}
	}
	s.stored.oldView, s.stored.upgradingIn = false, s.generation
	Exchange(s, protocol.Upgrade, old, nil, func(r Result[protocol.Stored]) {
		s.stored.upgradingIn, s.stored.selection = 0, r.Value.View.At
		if r.Fault == nil && s.plan.Module == "" && s.plan.From == old.Plan.From {
			s.plan.Module, s.plan.From = r.Value.Plan.Module, r.Value.Plan.From
		}
		if r.Fault == nil {
			s.plan.Entries = withUpgraded(s.plan.Entries, old.Plan.Entries, r.Value.Plan.Entries)
		}
		s.goOn(s.sent)
	})
	return true
}

// withUpgraded replaces each old edit by its new form, wherever the user may have moved it meanwhile.
func withUpgraded(entries, old, upgraded []project.Entry) []project.Entry {
	entries, old = slices.Clone(entries), slices.Clone(old)
	for i, entry := range entries {
		at := slices.IndexFunc(old, func(other project.Entry) bool { return other.Edit.Equal(entry.Edit) })
		if entry.Pass == "" && at >= 0 {
			entries[i].Edit, old[at] = upgraded[at].Edit, project.Entry{}
		}
	}
	return entries
}

// Nth says how an address names the selected op if its ID would mean another after a reload: by its place in the step.
// That is 0 while it is not known.
func (s *Session) Nth() (nth int, isNeeded bool) {
	if !s.stored.wandering {
		return 0, false
	}
	if op := s.Inspect(); op.Fresh {
		return op.Value.Nth, true
	}
	return s.soughtNth, true
}

// SeekNth selects the op that Nth has named, once its step can be shown.
func (s *Session) SeekNth(nth int) { s.soughtNth = nth }

// syncNth is for an address that leads to another place in the open document.
func (s *Session) syncNth() {
	if s.soughtNth > 0 && s.activity == "" && s.awaited == nil && s.Reached() {
		s.findSelection()
	}
}

func (s *Session) findSelection() {
	sought := protocol.Sought{At: s.view.At, Anchor: s.stored.selection, Nth: s.soughtNth}
	s.stored.selection, s.soughtNth = match.Anchor{}, 0
	if sought.Anchor.Name == "" && sought.Nth == 0 {
		return
	}
	stale := s.view.Op
	Ask(s, protocol.Locate, sought, func(op protocol.ID) {
		if s.view.Op == stale && op != stale {
			s.Select(0)
			s.GoTo(protocol.Place{At: s.view.At, Op: op})
		}
	})
}

// syncOldDrafts finds the steps for the drafts of an autosave of version 1. Any that finds none stays in the autosave.
func (s *Session) syncOldDrafts() {
	sent := s.sent
	if len(s.stored.drafts) == 0 || s.activity != "" || !s.timeline.Done || s.stored.draftsTried == sent {
		return
	}
	s.stored.draftsTried = sent
	old := protocol.OldDrafts{Drafts: s.stored.drafts, Step: s.view.Step}
	Ask(s, protocol.PlaceDrafts, old, func(all []protocol.PlacedDraft) {
		if sent == s.sent {
			s.takeOldDrafts(all)
		}
	})
}

func (s *Session) takeOldDrafts(all []protocol.PlacedDraft) {
	var left [][2]string
	for i, placed := range all {
		if placed.Step == 0 || s.entryBefore(placed.Step).HasDraft() {
			left = append(left, s.stored.drafts[i])
		} else {
			s.setDraft(placed.Step, placed.Draft)
		}
	}
	s.stored.drafts = left
	s.shareDrafts()
	if !s.typing {
		s.dropText()
	}
}
