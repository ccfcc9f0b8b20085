package protocol

import (
	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/project"
)

// The requests on two runs.
const (
	// CompareRuns works for a short while on comparing the plan's run with its other. Send it again until it is Done.
	// It takes whether the page has the rows that it was last sent.
	CompareRuns Method[bool, Comparison] = "compareRuns"
	// Reopen is Open for files that take the place of the document's, while the work on it goes on. If it fails, all
	// stays as it was.
	Reopen Method[Reopening, Reopened] = "reopen"
)

// The sides of a comparison. Marks lead from the first to the second.
const (
	OtherSide = iota
	OwnSide
)

// SetMark parts the name of a set of files from that of a file, as in "2::build.log". The files of the first set
// have neither.
const SetMark = "::"

// The sets that the page names by itself. Further ones are numbered.
const (
	SecondSet = "2"
	// EarlierSet has the files that a rewrite has replaced.
	EarlierSet = "0"
)

// Comparison is two runs side by side, as far as they have been read.
type Comparison struct {
	// Rows stand between so many of the first and the last of those that the page has.
	Rows []Row
	Kept [2]int
	// HasRows is false if there is too little news to align them again. The Outcome then stays, too.
	HasRows bool
	Outcome compare.Outcome
	// Read counts the steps of both runs that have been, of a Total.
	Read, Total int
	Done        bool
}

// Row is a row of a comparison, with the passes of the sides that have it.
type Row struct {
	compare.Row
	Names   [2]string
	Changed [2]bool
}

// Reopening is the work that is to go on with other files.
type Reopening struct {
	Plan project.Plan
	View Place
	// Added names a new set, which the plan is to be compared with, or is empty.
	Added string
	// Rewritten names the sets that were. Unless Anyway, they are refused if they look broken or half written.
	Rewritten []string
	Anyway    bool
}

// Reopened is that work in the terms of the new files.
type Reopened struct {
	Document Document
	Plan     project.Plan
	View     Place
	// Partners has, by the ID that an op had in the step in view, the one that it has now, or 0.
	Partners []ID
	// Gone names the pass that was in view, if the run no longer has it.
	Gone string
	// Shorter says that a rewritten run ends before the old one did, and Longer that it is the old one with more steps.
	Shorter, Longer    bool
	Steps, FormerSteps int
}
