package project

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/read"
)

// Plan is all that the user has done to a document. Since every pass is deterministic, it gives the whole timeline.
type Plan struct {
	// Set names the set of files that the plan is about, where comparisons have brought in more. The first is "".
	Set string `json:"set,omitempty"`
	// Module names one of the document's modules, or is empty for the largest.
	Module string `json:"module,omitempty"`
	// Input, unless it is empty, takes the place of the document's text.
	Input string `json:"input,omitempty"`
	// Ends are the user's choice of feeds and fetches for a GraphDef.
	Ends read.Ends `json:"ends,omitzero"`
	// Draft is the text that was typed over a model's input, which has no text of its own to change.
	Draft Draft `json:"draft,omitzero"`
	// HandOver makes the step From of a dump the input of the entries. Without it, a dump shows its own steps.
	HandOver bool `json:"handOver,omitempty"`
	From     int  `json:"from,omitempty"`
	// Entries become one step each.
	Entries []Entry `json:"entries"`
	Inputs  Choice  `json:"inputs,omitzero"`
	// Other is the plan of the run that this one is compared with, or nil. It has no Other of its own.
	Other *Plan `json:"other,omitempty"`
	// InPlace says that an edit in the graph of the input changes Input, and makes no step.
	InPlace bool `json:"inPlace,omitempty"`
	// Kept marks the side of a comparison that the user has set aside.
	Kept bool `json:"kept,omitempty"`
}

// Entry is a pass or an edit.
type Entry struct {
	// Pass is pipeline text for one pass, with its options.
	Pass string `json:"pass,omitempty"`
	Edit Edit   `json:"edit,omitzero"`
	Off  bool   `json:"off,omitempty"`
	// Script is the text of a pass that the user wrote, which Pass then names. It is never empty for such a pass.
	Script string `json:"script,omitempty"`
	// Samples are the file of inputs that a calibrating pass measures on.
	Samples []byte `json:"samples,omitempty"`
	// Draft goes wherever its entry goes, and has no effect on a run.
	Draft Draft `json:"draft,omitzero"`
}

// EditKind says what an edit does.
type EditKind string

// The kinds of edit, with the fields that each reads besides At.
const (
	SetAttr    EditKind = "set-attribute"    // Name, Text
	RemoveAttr EditKind = "remove-attribute" // Name
	SetType    EditKind = "set-type"         // Index of the result, Text
	SetOperand EditKind = "set-operand"      // Index of the operand; To, or Text of a number
	InsertOp   EditKind = "insert"           // Name of an op to put after result Index, and before its users
	DeleteOp   EditKind = "delete"
	BypassOp   EditKind = "bypass"
	SetText    EditKind = "set-text" // Text of the whole module, Base; no At
)

// Edit is one change by the user.
type Edit struct {
	Kind EditKind `json:"kind"`
	// At finds the op, and To the value that it is to use.
	At    match.Anchor      `json:"at,omitzero"`
	To    match.ValueAnchor `json:"to,omitzero"`
	Name  string            `json:"name,omitempty"`
	Index int               `json:"index,omitempty"`
	Text  string            `json:"text,omitempty"`
	// Follow lets the types follow the edit, and ops move to where they see their operands.
	Follow bool `json:"follow,omitempty"`
	// Inside, unless it is 0, is the block of At's op at whose end new ops go, from 1.
	Inside   int               `json:"inside,omitempty"`
	Operands []Operand         `json:"operands,omitempty"`
	Attrs    map[string]string `json:"attrs,omitempty"`
	Others   []match.Anchor    `json:"others,omitempty"`
	// Base is what the Text of a whole module was typed over.
	Base *Base `json:"base,omitempty"`

	// Op, OpName and Value say what an edit is about until [Pin] or [Upgrade] gives it anchors: they are IDs of the
	// step in view, or those that version 1 stored.
	Op     uint32 `json:"op,omitempty"`
	OpName string `json:"opName,omitempty"`
	Value  uint32 `json:"value,omitempty"`
	// Ops are likewise those of Others.
	Ops []uint32 `json:"ops,omitempty"`
}

// Equal reports whether two entries do the same.
func (e Entry) Equal(other Entry) bool {
	e.Draft = other.Draft
	return reflect.DeepEqual(e, other)
}

// Equal reports whether two edits do the same.
func (e Edit) Equal(other Edit) bool { return reflect.DeepEqual(e, other) }

// Shared counts the entries with which two lists begin alike.
func Shared(a, b []Entry) (count int) {
	for count < min(len(a), len(b)) && a[count].Equal(b[count]) {
		count++
	}
	return count
}

func hasSamples(e Entry) bool { return e.Samples != nil }

// HasSamples reports whether the plan calibrates on some.
func (p Plan) HasSamples() bool { return slices.ContainsFunc(p.Entries, hasSamples) }

// CarrySamples gives the samples of an old pass to the one of its name that has none, as after its text was edited.
func CarrySamples(old, entries []Entry) {
	at := slices.IndexFunc(old, hasSamples)
	for i, entry := range entries {
		if at >= 0 && !hasSamples(entry) && entry.Title() == old[at].Title() {
			entries[i].Samples = old[at].Samples
		}
	}
}

// Title names the step that an entry makes.
func (e Entry) Title() string {
	if e.Pass == "" {
		return e.Edit.title()
	}
	name, _, _ := strings.Cut(e.Pass, "{")
	return strings.TrimRight(name[strings.LastIndex(name, "(")+1:], ")")
}

func (e Edit) title() string {
	op := cmp.Or(e.At.Name, e.OpName)
	switch e.Kind {
	case SetAttr:
		return fmt.Sprintf("set %s on %s", e.Name, op)
	case RemoveAttr:
		return fmt.Sprintf("remove %s from %s", e.Name, op)
	case SetType:
		return "retype " + op
	case SetOperand:
		return fmt.Sprintf("rewire operand %d of %s", e.Index, op)
	case InsertOp:
		return "insert " + e.Name
	case SetText:
		return "edit the text"
	}
	return e.buildingTitle(op)
}

// Choice is the user's choice of arguments.
type Choice struct {
	// Seed picks random ones. With 0, those that came with the document are taken, if it has some.
	Seed uint64 `json:"seed,omitempty"`
	// Given holds JSON for those that the user has typed or loaded, by their index.
	Given map[int]string `json:"given,omitempty"`
}
