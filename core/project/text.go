package project

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

// Base is the step that an edit's text was typed over. The edit is the difference between the two texts.
type Base struct {
	// Text is empty if the step's own text does not read back. The edit then fits only the very same Program.
	Text    string `json:"text,omitempty"`
	Program string `json:"program"`
	// Anchors are those of the ops that the difference touches, by their number in Text.
	Anchors map[int]match.Anchor `json:"anchors,omitempty"`
}

func parse(text string) (*ir.Snapshot, error) {
	program, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return program.Freeze(), nil
}

func pinText(now *match.Index, text string) (Edit, error) {
	typed, err := ParseOver(now.Snapshot, text)
	if err != nil {
		return Edit{}, err
	}
	edit := Edit{Kind: SetText, Text: text, Base: &Base{Program: now.Fingerprint()}}
	baseText := history.List(now.Snapshot, syntax.Options{AsRead: true}).Text
	ops := slices.Collect(now.Root.Walk())
	base := readBack(now.Snapshot, baseText, ops)
	if base == nil {
		return edit, nil
	}
	edit.Base.Text, edit.Base.Anchors = baseText, map[int]match.Anchor{}
	record := func(op *ir.Node) (*ir.Node, error) {
		ordinal := base.Ordinal(op)
		edit.Base.Anchors[ordinal] = now.Anchor(ops[ordinal])
		return ops[ordinal], nil
	}
	_, err = mergeChange(base, typed, now, record, true)
	return edit, err
}

// readBack returns nil unless a text parses into the ops that it was printed from.
func readBack(step *ir.Snapshot, text string, ops []*ir.Node) *match.Index {
	base, err := ParseOver(step, text)
	alike := func(a, b *ir.Node) bool { return a.Name() == b.Name() && len(match.Values(a)) == len(match.Values(b)) }
	if err != nil || !slices.EqualFunc(slices.Collect(base.Root.Walk()), ops, alike) {
		return nil
	}
	return match.NewIndex(base)
}

func runText(timeline *history.Timeline, now *match.Index, edit Edit) error {
	after, err := applyText(now, edit)
	if err == nil && now.Trailer != nil && now.Trailer.Model {
		err = checkWeights(after)
	}
	if err != nil {
		return err
	}
	step := history.NewStep(edit.title(), now.Snapshot, after)
	step.Err = verify.Program(after.Thaw())
	*timeline = history.Timeline{Steps: append(timeline.Steps, step)}
	return nil
}

func applyText(now *match.Index, edit Edit) (*ir.Snapshot, error) {
	typed, err := ParseOver(now.Snapshot, edit.Text)
	if err != nil {
		return nil, err
	}
	if edit.Base == nil {
		return nil, &Unplaced{Reason: "the text that it was typed over is not known"}
	}
	unchanged := edit.Base.Program == now.Fingerprint()
	if edit.Base.Text == "" && unchanged {
		return match.Renumber(now.Snapshot, typed), nil
	}
	parsed, err := ParseOver(now.Snapshot, edit.Base.Text)
	if edit.Base.Text == "" || err != nil {
		return nil, &Unplaced{Reason: "the IR before it has changed, and it can only replace the whole text"}
	}
	base := match.NewIndex(parsed)
	find := func(op *ir.Node) (*ir.Node, error) {
		anchor, stored := edit.Base.Anchors[base.Ordinal(op)]
		if !stored || anchor.Name != op.Name() {
			anchor = base.Anchor(op)
		}
		found, err := now.Find(anchor)
		if err != nil {
			return nil, &Unplaced{Reason: fmt.Sprintf("it needs %s, and %v", describe(anchor), err)}
		}
		return found, nil
	}
	return mergeChange(base, typed, now, find, unchanged)
}
