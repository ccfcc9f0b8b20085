package protocol

// The requests on what a log says besides its IR, and on the remarks of our passes.
const (
	// ListFindings lists those of all steps, the gravest first. It reads no IR, so they have no Ops.
	ListFindings Method[None, Findings] = "findings"
	StepFindings Method[int, Findings]  = "stepFindings"
	// ListAttempts tells which patterns a log says that its pass tried on an op.
	ListAttempts Method[Place, Attempts] = "attempts"
)

// The severities of findings.
const (
	Error   = "error"
	Warning = "warning"
	Remark  = "remark"
)

// Findings are the first of a list, of which More are left out.
type Findings struct {
	First []Finding
	More  int `json:",omitempty"`
}

// Finding is a diagnostic or a remark.
type Finding struct {
	// Index tells it from the others of its Step.
	Step, Index int
	Severity    string
	Message
	Notes []Message `json:",omitempty"`
	// Line says where the log has it, and Doubt why it may be of another step.
	Line, Doubt string `json:",omitempty"`
	// IsFault says that the step's fault tells of it too.
	IsFault bool `json:",omitempty"`
	// Printed is the op as the diagnostic shows it.
	Printed string `json:",omitempty"`
	// Ops are the first of those that fit.
	Ops []Ref `json:",omitempty"`
	Fit
}

// Message has its Place as the compiler wrote it, or "".
type Message struct{ Place, Text string }

// Fit says how well a line of a log leads to an op.
type Fit struct {
	// Fitting counts the ops that it may be about. By names the evidence, which is "" for a remark of ours.
	Fitting int    `json:",omitempty"`
	By      string `json:",omitempty"`
	IsGuess bool   `json:",omitempty"`
}

// Measure is a step's row in a report of times or of statistics.
type Measure struct {
	// Wall and User are in seconds.
	Wall, User, Percent float64     `json:",omitempty"`
	Statistics          []Statistic `json:",omitempty"`
	// Steps counts those that share the row, and IsSum says that it is for all runs of the pass.
	Steps int  `json:",omitempty"`
	IsSum bool `json:",omitempty"`
	// Unclear says that several rows fit the step, which therefore has none.
	Unclear bool `json:",omitempty"`
}

// Statistic is something that a pass counted.
type Statistic struct {
	Name, Description string
	Value             int64
}

// Attempts are what a log's actions tell of one op in one step.
type Attempts struct {
	// Listed says that the log has the pass's actions, and Unclear that it has some that may or may not be this step's.
	Listed, Unclear bool
	// Partial says that some were broken or left out, and Idle that the pass tried no pattern on any op.
	Partial, Idle bool
	// Absent says that the op is in the IR neither before the step nor after it. Otherwise Mark is what the step did to
	// it, and Still says that the step is known to have changed nothing at all.
	Absent, Still bool
	Mark          Mark
	// Inexact says that the log does not have just the IR from before and after the pass, so Mark may not be its doing.
	Inexact bool
	// Turns has those that surely are the op's first. More are left out.
	Turns []Turn
	More  int
}

// Turn is the patterns that were tried on an op in one go, and how many Times that happened.
type Turn struct {
	// Printed is the op at the first of these times, and Line says where the log has that.
	Printed, Line string
	// Failed were followed by another, and so did not apply. Of the Last the log does not tell.
	Failed []string
	Last   string
	Times  int
	Fit
}
