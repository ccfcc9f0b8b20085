package protocol

import (
	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tpu"
)

// The requests to the simulator.
const (
	Simulate Method[RunRequest, Run] = "simulate"
	// CheckSteps runs every step, to find the first that changes the numbers.
	CheckSteps Method[RunRequest, Verdict] = "check"
	ListInputs Method[RunRequest, Inputs]  = "inputs"
	// ReadTensor turns JSON or a .npy file into the text of an argument, and {"arguments": [...]} into that of all.
	ReadTensor Method[TensorFile, map[int]string] = "readTensor"
	// ListValues replies with what the last run computed for an op, and ShowValue for one value, on each replica.
	ListValues Method[ValuesRequest, Values] = "values"
	ShowValue  Method[ID, []Tensor]          = "value"
	// ListElements replies with a page of a tensor, and ExportTensor with the bytes of all of it as JSON.
	ListElements Method[TensorPage, Elements] = "elements"
	ExportTensor Method[TensorPage, None]     = "exportTensor"
	// ExportTrace replies with the bytes of the last run's Chrome trace.
	ExportTrace Method[None, None] = "trace"
)

// RunRequest says how to run a step.
type RunRequest struct {
	At
	// Function is empty for the entry function.
	Function string `json:",omitempty"`
	Chip     string
	F32      bool
	// Estimate costs the program from its shapes, without computing it.
	Estimate bool
	// Pause, if set, ends the run before an op.
	Pause *tpu.Pause `json:",omitempty"`
	project.Choice
}

// Inputs is what a run can be given.
type Inputs struct {
	Chips []string
	// Functions are those that have a body. Entry is the one that runs unless the user picks another, or empty.
	Functions []string
	Entry     string
	// Own says that the arguments which the user has not given are the document's own, and not random.
	Own bool
	// Quantized says that the step rounds some value to a quantized type.
	Quantized bool
	// Fault is why the arguments cannot be made.
	Fault     *Fault
	Arguments []Tensor
}

// ElementsPerPage is the most elements in one reply.
const ElementsPerPage = 512

// TensorPage names the elements from one on: of an argument of a request if Input is set, and otherwise of an output of
// the last run.
type TensorPage struct {
	RunRequest
	Input bool
	Index int
	From  int64
}

// Elements is a page of a tensor. Each line starts with the index of its first element.
type Elements struct {
	Text        string
	From, Count int64
}

// ValuesRequest asks for the first few values around an op, or for All.
type ValuesRequest struct {
	Place
	All bool
}

// TensorFile is the content for one argument, or for all.
type TensorFile struct {
	At
	Function string
	Index    int
	Data     []byte
}

// Run is the outcome of a run. Times are estimates, in microseconds.
type Run struct {
	Chip                 string
	Microseconds         float64
	MXUUse, PaddingWaste float64
	PeakBytes            int64
	// Outputs are the results and the final variables.
	Outputs []Tensor
	// Rounding is the largest relative difference of an output from that of a run in f32, or "" if there was none.
	Rounding string
	Lanes    []Lane
	// Costliest are the ops that took longest, each with all its time on one device.
	Costliest []Bar
	Caveats   []string
	FirstNaN  ID
	// HasEstimate is false if the cost model has found nothing to work on.
	HasEstimate bool
	// Fault ended the run early.
	Fault *Fault
	// Stop is where the run has paused or failed. Memory then has the first of the Allocations that are alive.
	Stop        *Stop
	Memory      []Allocation
	Allocations int
}

// Stop is the place of a run before an op, or at one that has failed.
type Stop struct {
	Ref
	// Number counts the ops that have started, this one included.
	Number int
	// Callers are the ops whose callees are running, the innermost first.
	Callers           []Ref
	Operands, InScope []Tensor
}

// Allocation is a piece of memory. Its Origin is empty for an argument.
type Allocation struct {
	Tensor
	Origin Ref
	// Cells are its first elements, in rows of Columns.
	Cells []string
}

// Hole stands for an element that was never written.
const Hole = "·"

// Tensor describes a value. Numbers are text, since JSON has no NaN.
type Tensor struct {
	Name, Type string
	// Text is the start of its elements, as JSON; Cut says that there are more.
	Text string
	Cut  bool `json:",omitempty"`
	// Range is like "-1.5 … 2, mean 0.25".
	Range string
	// Invalid tells of NaNs and infinities.
	Invalid string `json:",omitempty"`
	// Histogram has the height of each bar, from 0 to 100.
	Histogram []int `json:",omitempty"`
	// Heat has cells from -100 to 100, row by row.
	Heat    []int `json:",omitempty"`
	Columns int   `json:",omitempty"`
}

// Values are the tensors around an op in the last run.
type Values struct {
	Results, Operands []Tensor
	// Before are the results in the last step that was right, after a check that found a difference.
	Before []Tensor
	// More counts the tensors that are left out.
	More int
	// Quantization has the error against the float model, and each multiplier and shift, as rows with fields.
	Quantization []Attr
}

// Lane is the time of the host or of one core.
type Lane struct {
	Name string
	Bars []Bar
}

// Bar is a stretch of work. Events too short to see are joined to their neighbours.
type Bar struct {
	Kind, Name      string
	Op              ID
	Start, Duration float64
}

// Verdict is what running every step has found. Its Step is 0 if none differs.
type Verdict struct {
	Place
	Outcome check.Outcome
	// Findings are a line on the outputs and one on the op, or the reason why the check is inconclusive.
	Findings []string
	// RewriteName is that of the place's rewrite: the one of a script with which the difference begins.
	RewriteName string
	// Example is the call that shows the difference, if a check of one step has found it and it is short.
	Example string
	// Suspects are the steps that may be to blame. Unprinted says that so may passes which a dump does not show.
	Suspects  []int
	Unprinted bool
	// MadeUp says that the difference was seen on other arguments than the user's. Arguments has those, as JSON by their
	// index, if they are for @main and few enough to keep.
	MadeUp    bool
	Arguments map[int]string
	// Ran counts the steps that were run, and Inputs the sets of inputs.
	Ran, Inputs         int
	Skipped, Unexecuted []Doubt
}

// Doubt is something in a step that a check has not covered.
type Doubt struct {
	Place
	Text string
}
