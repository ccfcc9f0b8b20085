package engine

import (
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// placeDrafts gives each draft the step whose text it was typed over, or else the one that is most like it. Among
// equals it takes the step in view.
func (e *Engine) placeDrafts(old protocol.OldDrafts) ([]protocol.PlacedDraft, error) {
	placed := make([]protocol.PlacedDraft, len(old.Drafts))
	taken := map[int]bool{}
	for i, pair := range old.Drafts {
		draft, least := project.Draft{Base: pair[0], Text: pair[1]}, 0
		for step := 1; step < min(e.run().Len(), 1+len(e.run().Entries())); step++ {
			if taken[step] || e.run().Plan.Entries[step-1].HasDraft() {
				continue
			}
			snapshot := e.step(step).After
			shown := history.List(snapshot, syntax.Options{AsRead: true}).Text
			renumbered := history.List(snapshot, syntax.Options{}).Text
			apart := min(linesApart(shown, draft.Base), linesApart(renumbered, draft.Base))
			if placed[i].Step != 0 && (apart > least || apart == least && step != old.Step) {
				continue
			}
			placed[i], least = protocol.PlacedDraft{Step: step, Draft: draft}, apart
			if renumbered == draft.Base {
				placed[i].Draft.Base = shown
			}
		}
		taken[placed[i].Step] = true
	}
	return placed, nil
}

// typedOver returns the program that a draft began from, so that applying it does not take back what has changed in
// its step since.
func typedOver(now *ir.Snapshot, base string) *ir.Snapshot {
	if base == "" || base == history.List(now, syntax.Options{AsRead: true}).Text {
		return now
	}
	then, err := project.ParseOver(now, base)
	if err != nil {
		return now // no change can be told from it, and the draft stands for the whole text
	}
	return then
}

// linesApart counts the lines that only one of two texts has.
func linesApart(a, b string) (count int) {
	surplus := map[string]int{}
	for line := range strings.Lines(a) {
		surplus[line]++
	}
	for line := range strings.Lines(b) {
		surplus[line]--
	}
	for _, n := range surplus {
		count += max(n, -n)
	}
	return count
}
