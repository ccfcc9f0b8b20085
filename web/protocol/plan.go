package protocol

// Document is what the opened files hold.
type Document struct {
	Name string
	// Dump says that the files are what a compiler wrote about its passes.
	Dump bool
	// Plan and View are those of a saved project.
	Plan Plan
	View Place
	// Modules are the unrelated programs in the files, if there are several. Largest names the one that opens first.
	Modules []Module
	Largest string
	// PassedOver names the files that are no part of any.
	PassedOver []string
}

// Module is one of several programs in a document.
type Module struct {
	Name string
	Dump bool
	// Entries are the pipeline that it brings, if it is a reproducer.
	Entries []Entry
}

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
	Op   ID       `json:"op,omitempty"`
	// OpName guards against an ID that means another op after a change to earlier entries.
	OpName string `json:"opName,omitempty"`
	Name   string `json:"name,omitempty"`
	Index  int    `json:"index,omitempty"`
	Value  ID     `json:"value,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Trial is an edit to try after a step.
type Trial struct {
	Step int
	Edit Edit
}

// Timeline lists the steps of a plan, also those that have not run.
type Timeline struct {
	Steps []Step
	// Ready is the number of steps that can be shown, and Done says that no more will be.
	Ready int
	Done  bool
	// Unread marks a large dump whose steps are parsed as they are shown, so that ops have no history yet.
	Unread bool
	// Caveats say what a dump as a whole cannot prove.
	Caveats []string `json:",omitempty"`
}

// Step is a row of the pass list.
type Step struct {
	Name string
	// Entry is the step's index in the plan, or -1.
	Entry   int
	Changed bool `json:",omitempty"`
	// Counts are missing for a step of a dump that has not been read yet.
	Counts   Counts `json:",omitzero"`
	Rewrites int    `json:",omitempty"`
	Remarks  int    `json:",omitempty"`
	Fault    *Fault `json:",omitempty"`

	// The rest is for dumps. Function is the one that the pass ran on, and Nested says that it ran inside another.
	Function string `json:",omitempty"`
	Nested   bool   `json:",omitempty"`
	// Note says what the dump leaves unknown about it.
	Note string `json:",omitempty"`
	// Ours says that it can be compared with a pass of ours.
	Ours bool `json:",omitempty"`
}

// Counts are numbers of ops.
type Counts struct{ Added, Removed, Modified, Moved int }

// Catalog is what the engine knows.
type Catalog struct {
	Passes    []Pass
	Pipelines []Pipeline
}

// Words are the names of all known ops and of their attributes.
type Words struct{ Ops, Attrs []string }

// Pass describes a pass of the registry.
type Pass struct {
	Name, Summary, Doc string
	Options            []Option
}

// Option is a setting of a pass.
type Option struct {
	Name, Default, Help string
	Bool                bool
}

// Pipeline is a named pipeline.
type Pipeline struct{ Name, Summary string }

// Example is an entry of the site's examples/index.json.
type Example struct{ Name, Title, Summary string }

// Configuration is the text of one pass, and all the options that it is to have.
type Configuration struct {
	Pass    string
	Options map[string]string
}
