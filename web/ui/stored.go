package ui

import (
	"slices"

	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// storedState is what is still to do for a plan and a view that come from a file or an address.
type storedState struct {
	// oldView says that the selected op has the ID that version 1 gave it.
	oldView bool
	// selection is the op to select once its step has run.
	selection match.Anchor
	// upgradingIn is the generation of the engine that is at an upgrade, or 0.
	upgradingIn int
}

func (a *App) takeSelection(fromAddress bool) {
	a.stored.oldView = a.view.Op != 0 && choose(fromAddress, a.oldAddress, a.document.Version == 1)
	if !fromAddress {
		a.stored.selection = a.document.Selection
	}
}

// upgradeFirst says whether the plan has to wait for the engine to anchor what version 1 stored. It is then followed.
func (a *App) upgradeFirst() bool {
	if a.stored.upgradingIn == a.generation {
		return true
	}
	if !a.stored.oldView && !a.plan.NeedsUpgrade() {
		return false
	}
	old := protocol.Stored{Plan: a.plan}
	if a.stored.oldView {
		old.View = project.View{Step: a.view.Step, Rewrite: a.view.Rewrite, Op: a.view.Op}
	}
	a.stored.oldView, a.stored.upgradingIn = false, a.generation
	exchange(a, protocol.Upgrade, old, nil, func(r result[protocol.Stored]) {
		a.stored.upgradingIn, a.stored.selection = 0, r.value.View.At
		if r.fault == nil {
			a.plan.Entries = withUpgraded(a.plan.Entries, old.Plan.Entries, r.value.Plan.Entries)
		}
		a.goOn(a.sent)
	})
	return true
}

// withUpgraded replaces each old edit by its new form, wherever the user may have moved it meanwhile.
func withUpgraded(entries, old, upgraded []project.Entry) []project.Entry {
	entries, old = slices.Clone(entries), slices.Clone(old)
	for i, entry := range entries {
		at := slices.IndexFunc(old, func(other project.Entry) bool { return other.Edit == entry.Edit })
		if entry.Pass == "" && at >= 0 {
			entries[i].Edit, old[at] = upgraded[at].Edit, project.Entry{}
		}
	}
	return entries
}

func (a *App) findSelection() {
	sought, stale := protocol.Sought{At: a.view.At, Anchor: a.stored.selection}, a.view.Op
	a.stored.selection = match.Anchor{}
	if sought.Anchor.Name == "" {
		return
	}
	ask(a, protocol.Locate, sought, func(op protocol.ID) {
		if a.view.Op == stale && op != stale {
			a.selectOp(0)
			a.goTo(protocol.Place{At: a.view.At, Op: op})
		}
	})
}
