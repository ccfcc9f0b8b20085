package project

import (
	"slices"
	"strings"
)

// Draft is text that the user typed over the result of an entry, and has not applied.
type Draft struct {
	// Base is the step's text when the typing began.
	Base string `json:"base"`
	Text string `json:"text"`
}

// HasDraft reports whether text waits to be applied after the entry.
func (e Entry) HasDraft() bool { return e.Draft != Draft{} }

// CarryDrafts gives the drafts of old passes to the entries that have taken their place: the n-th run of a pass stays
// the n-th, whatever its options. It returns how many have no such entry.
func CarryDrafts(old, entries []Entry) (lost int) {
	for i, entry := range old {
		kept := slices.ContainsFunc(entries, func(other Entry) bool { return other.Draft == entry.Draft })
		if !entry.HasDraft() || kept {
			continue
		}
		runs := runsOf(entry, entries)
		if len(runs) == 0 {
			lost++
			continue
		}
		earlier := len(runsOf(entry, old[:i]))
		heir := &entries[runs[min(earlier, len(runs)-1)]]
		if heir.HasDraft() {
			lost++
			continue
		}
		heir.Draft = entry.Draft
	}
	return lost
}

// runsOf returns the indices of the entries that run the same pass as one.
func runsOf(entry Entry, entries []Entry) (indices []int) {
	name, _, _ := strings.Cut(entry.Pass, "{")
	for i, other := range entries {
		otherName, _, _ := strings.Cut(other.Pass, "{")
		if name != "" && strings.TrimRight(otherName, ")") == strings.TrimRight(name, ")") {
			indices = append(indices, i)
		}
	}
	return indices
}
