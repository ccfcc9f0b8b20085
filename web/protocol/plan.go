package protocol

import (
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/project"
)

// Document is what the opened files hold.
type Document struct {
	Name string
	Kind
	// Plan and View are those of a saved project.
	Plan project.Plan
	View Place
	// Version is that of the project, or 0. Selection, unless it is zero, says which op View means.
	Version   int
	Selection match.Anchor `json:",omitzero"`
	// Modules are the unrelated programs in the files, if there are several. Largest names the one that opens first.
	Modules []Module
	Largest string
	// PassedOver names the files that are no part of any.
	PassedOver []string
	// Sets has the documents that comparisons have brought in, by the names that plans know them by.
	Sets map[string]Document `json:",omitempty"`
}

// Module is one of several programs in a document.
type Module struct {
	Name string
	Kind
	// Entries are the pipeline that it brings, if it is a reproducer.
	Entries []project.Entry
}

// Stored is a plan with a view of it.
type Stored struct {
	Plan project.Plan
	View project.View
}

// Sought is an op to look for at a moment.
type Sought struct {
	At     At
	Anchor match.Anchor
	// Nth, if it is not 0, is that of [Op], and stands in for the anchor.
	Nth int
}

// Trial is an edit to try after a step.
type Trial struct {
	Step int
	Edit project.Edit
	// TypedOver is the text that an edit of the text began from, which the step may no longer have.
	TypedOver string
	// Near is the box by which an edit goes that names no op. InPlace asks for a new input in place of a step.
	Near    Handle `json:",omitzero"`
	InPlace bool   `json:",omitempty"`
}

// Timeline lists the steps of a plan, also those that have not run.
type Timeline struct {
	Steps []Step
	// Ready is the number of steps that can be shown, and Done says that no more will be.
	Ready int
	Done  bool
	// Unread marks a large dump whose steps are parsed as they are shown, so that ops have no history yet.
	Unread bool
	// Uncounted is the number of its steps that have no counts yet. Huge says that it cannot be read as a whole.
	Uncounted int  `json:",omitempty"`
	Huge      bool `json:",omitempty"`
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
	// Dialects counts the ops of each. It is missing when Counts are.
	Dialects map[string]int `json:",omitzero"`
	// Remarks counts all findings, of which some may be Warnings and Errors.
	Remarks          int    `json:",omitempty"`
	Warnings, Errors int    `json:",omitempty"`
	Fault            *Fault `json:",omitempty"`
	// Unplaced is why an edit was left out. It has an Op if only the value that the edit gives that op is in doubt.
	Unplaced *Fault `json:",omitempty"`
	// Strangers tell of the ops of a dump that Passlens does not know in their dialect. They are no faults.
	Strangers []Fault `json:",omitempty"`

	// The rest is for dumps. Function is the one that the pass ran on, and Nested says that it ran inside another.
	Function string `json:",omitempty"`
	Nested   bool   `json:",omitempty"`
	// Group is the pipeline that the pass is of, and InnerGroup says that this ran inside another.
	Group      string `json:",omitempty"`
	InnerGroup bool   `json:",omitempty"`
	// Note says what the dump leaves unknown about it.
	Note string `json:",omitempty"`
	// Timed and Counted are its rows in the log's reports. Actions says that the log lists the patterns that it tried.
	Timed, Counted *Measure `json:",omitempty"`
	Actions        bool     `json:",omitempty"`
	// Ours says that it can be compared with a pass of ours.
	Ours bool `json:",omitempty"`
}

// Counts are numbers of ops.
type Counts struct{ Added, Removed, Modified, Moved int }

// OldDrafts are pairs of a step's text and what was typed over it, with the step in view.
type OldDrafts struct {
	Drafts [][2]string
	Step   int
}

// PlacedDraft has the Step 0 if none is free for it.
type PlacedDraft struct {
	Step  int
	Draft project.Draft
}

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
	IsScript           bool `json:",omitempty"`
}

// Option is a setting of a pass.
type Option struct {
	Name, Default, Help string
	Bool                bool
}

// Pipeline is a named pipeline.
type Pipeline struct{ Name, Summary string }

// Example is an entry of the site's examples/index.json.
type Example struct {
	Name, Title, Summary string
	// Source is the file that its locations point into, if the site has that.
	Source string `json:",omitempty"`
}

// Configuration is the text of one pass, and all the options that it is to have.
type Configuration struct {
	Pass    string
	Options map[string]string
}
