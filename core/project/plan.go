package project

// Plan is all that the user has done to a document. Since every pass is deterministic, it gives the whole timeline.
type Plan struct {
	// Module names one of the document's modules, or is empty for the largest.
	Module string `json:"module,omitempty"`
	// Input, unless it is empty, takes the place of the document's text.
	Input string `json:"input,omitempty"`
	// HandOver makes the step From of a dump the input of the entries. Without it, a dump shows its own steps.
	HandOver bool `json:"handOver,omitempty"`
	From     int  `json:"from,omitempty"`
	// Entries become one step each.
	Entries []Entry `json:"entries"`
	Inputs  Choice  `json:"inputs,omitzero"`
}

// Entry is a pass or an edit.
type Entry struct {
	// Pass is pipeline text for one pass, with its options.
	Pass string `json:"pass,omitempty"`
	Edit Edit   `json:"edit,omitzero"`
	Off  bool   `json:"off,omitempty"`
}

// EditKind says what an edit does.
type EditKind string

// The kinds of edit, with the fields that each reads besides Op.
const (
	SetAttr    EditKind = "set-attribute"    // Name, Text
	RemoveAttr EditKind = "remove-attribute" // Name
	SetType    EditKind = "set-type"         // Index of the result, Text
	SetOperand EditKind = "set-operand"      // Index of the operand, Value
	InsertOp   EditKind = "insert"           // Name of an op to put after result Index, and before its users
	DeleteOp   EditKind = "delete"
	BypassOp   EditKind = "bypass"
	SetText    EditKind = "set-text" // Text of the whole module; no Op
)

// Edit is one change by the user.
type Edit struct {
	Kind EditKind `json:"kind"`
	Op   uint32   `json:"op,omitempty"`
	// OpName guards against an uint32 that means another op after a change to earlier entries.
	OpName string `json:"opName,omitempty"`
	Name   string `json:"name,omitempty"`
	Index  int    `json:"index,omitempty"`
	Value  uint32 `json:"value,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Choice is the user's choice of arguments.
type Choice struct {
	// Seed picks random ones. With 0, those that came with the document are taken, if it has some.
	Seed uint64 `json:"seed,omitempty"`
	// Given holds JSON for those that the user has typed or loaded, by their index.
	Given map[int]string `json:"given,omitempty"`
}
