// Package protocol has the requests that the page sends to the engine, and their replies. Both cross as JSON; bulk data,
// such as geometry and files, goes beside it as bytes.
package protocol

import "github.com/passlens/passlens/core/project"

// Method names a request of type Request whose reply is a Reply.
type Method[Request, Reply any] string

// None is a request or a reply that says nothing.
type None struct{}

// ID is that of an op or of a value, as in core/ir. 0 is none.
type ID = uint32

// The requests on the document as a whole.
const (
	// Open reads the files that come with the request. It runs no pass.
	Open Method[None, Document] = "open"
	// Follow makes a plan the document's, keeping the steps that it shares with the last one, and works on it for a
	// short while. Send it again until the timeline is Done.
	Follow Method[project.Plan, Timeline] = "follow"
	// ReadDump parses every step of a dump.
	ReadDump Method[None, None] = "readDump"
	// ReadPipeline turns pipeline text into entries.
	ReadPipeline Method[string, []project.Entry] = "readPipeline"
	// Configure replies with the text of a pass that has other options.
	Configure Method[Configuration, string] = "configure"
	// Save replies with the bytes of a project file.
	Save Method[Place, None] = "save"
	// Upgrade gives anchors to the edits and the selection that version 1 stored.
	Upgrade Method[Stored, Stored] = "upgrade"
	// ListCatalog lists what can be put into a plan.
	ListCatalog Method[None, Catalog] = "catalog"
	// PlaceDrafts finds the steps for the drafts of an autosave of version 1.
	PlaceDrafts Method[OldDrafts, []PlacedDraft] = "placeDrafts"
	// ListWords lists the names that the editor completes.
	ListWords Method[None, Words] = "words"
)

// The requests on one moment of the timeline.
const (
	Describe    Method[At, StepDetail]      = "describe"
	ListMembers Method[MemberPage, Members] = "members"
	Inspect     Method[Place, Op]           = "inspect"
	Print       Method[PrintRequest, Text]  = "print"
	// Export replies with the bytes of the IR's text.
	Export        Method[At, None]            = "export"
	ListRewrites  Method[Page, []Rewrite]     = "rewrites"
	CountRewrites Method[int, []RewriteCount] = "countRewrites"
	Search        Method[Query, Matches]      = "search"
	// ListChanged replies with the ops that a step changed, in the order of its diff.
	ListChanged Method[At, []ID] = "changed"
	// Draw replies with the bytes of a display.Picture.
	Draw Method[Drawing, None] = "draw"
	// FindSetter narrows the step that set an attribute down to the rewrite.
	FindSetter Method[AttrPlace, Place] = "findSetter"
	// WhyNot asks a pass why it leaves an op alone.
	WhyNot Method[Question, Answer] = "whyNot"
	// Applicable tries passes of the catalog on a step, from one on, for a short while.
	Applicable Method[Page, Tried] = "applicable"
	// RunUntil finds the next rewrite or step at which a breakpoint holds.
	RunUntil Method[Breakpoint, Place] = "runUntil"
	// Reduce shrinks the IR before a failed step and replies with a lit test.
	Reduce Method[At, string] = "reduce"
	// Try replies with an edit as it is stored, with its anchors, or fails with why it cannot be made.
	Try Method[Trial, project.Edit] = "try"
	// AttrText replies with the whole text of an attribute.
	AttrText Method[AttrPlace, string] = "attrText"
	// Locate replies with the op of an anchor, or 0.
	Locate Method[Sought, ID] = "locate"
	// Candidates lists the values that an operand of the op could be set to.
	Candidates Method[Place, []Value] = "candidates"
)

// At is a moment of the timeline, and the earlier one that it is compared with.
type At struct {
	Step int `json:"step"`
	// Rewrite, counted from 1, is one rewrite inside the step. 0 is the whole step.
	Rewrite int `json:"rewrite,omitempty"`
	// Against, if not 0, is one more than the step to compare with, in place of the moment before.
	Against int `json:"against,omitempty"`
	// Ours compares a dump's step with what our pass makes of the same input.
	Ours bool `json:"ours,omitempty"`
	// Other, if not 0, is one more than the step of the plan's other run to compare with.
	Other int `json:"other,omitempty"`
}

// Place is an op at a moment.
type Place struct {
	At
	Op ID `json:"op,omitempty"`
}

// AttrPlace is an attribute at a moment.
type AttrPlace struct {
	Place
	Name string
}

// Page asks for a part of a step's list.
type Page struct{ Step, From, Count int }

// Fault is an error with its place. It is what a request that fails replies with.
type Fault struct {
	Message string `json:"message"`
	// Line and Column count from 1 in the text that was read; they are 0 if there is no place.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	Op     ID  `json:"op,omitempty"`
	// Script is nil unless the fault is in the text of one.
	Script *ScriptFault `json:"script,omitempty"`
}

func (f *Fault) Error() string { return f.Message }
