package project

import "testing"

func TestADraftGoesToTheSameRunOfItsPass(t *testing.T) {
	mine, other := Draft{Base: "a", Text: "mine"}, Draft{Base: "a", Text: "other"}
	old := []Entry{{Pass: "cse"}, {Pass: "inline", Draft: other}, {Pass: "cse", Draft: mine}}
	entries := []Entry{{Pass: "sccp"}, {Pass: "cse"}, {Pass: "cse{option=1}"}}
	lost := CarryDrafts(old, entries)
	if lost != 1 || entries[1].HasDraft() || entries[2].Draft != mine {
		t.Errorf("%d are lost, and the entries are %v", lost, entries)
	}
}
