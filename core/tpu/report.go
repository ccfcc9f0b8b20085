package tpu

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Report is what a run found. All times are estimates, in microseconds.
type Report struct {
	Chip *Chip
	// Results have tuples flattened, and no tokens. Sharded ones are whole.
	Results []*tensor.Tensor
	// Unjoined, if not nil, says why some result of a partitioned program is not whole.
	Unjoined error
	// Variables holds the final value of each resource argument, by the argument's index.
	Variables map[int]*tensor.Tensor
	// MemRefs holds what the function has left in each memref argument, by its index. One that it has freed is nil.
	MemRefs map[int]*tensor.Tensor
	// Named holds the final value of each variable that the program refers to by name.
	Named map[string]*tensor.Tensor
	// Records are in the order in which they were simulated.
	Records []interp.Record
	// Reached tells by their IDs which ops have run.
	Reached []bool
	// Outfeed holds what the cores sent out and no op received, core by core.
	Outfeed []*tensor.Tensor

	Microseconds float64
	// Devices starts with the host.
	Devices []*Device
	// Mesh is the number of chips along x, y and z, and the number of cores on each.
	Mesh [4]int
	// Events are in the order in which they were simulated. Those after the first MaxEvents are only counted.
	Events        []Event
	DroppedEvents int
	// Costs holds the totals of each op that ran, by the op's ID.
	Costs map[ir.ID]*OpCost
	// MXUUse is the share of the cores' peak rate that the matrix units delivered over the whole run.
	MXUUse float64
	// PaddingWaste is the share of the bytes on the cores that only pads tensors to whole tiles.
	PaddingWaste float64
	// PeakBytes is the most that was alive on any one core.
	PeakBytes int64
	// Caveats say what the times do not account for.
	Caveats []string

	// Values holds a summary of each value, by the value's ID, with an entry for each replica or core that computed
	// it. Inside a loop it is that of the last iteration.
	Values map[ir.ID][]Summary
	// FirstNaN is the first op that made a NaN, or 0. Like Values, it needs Options.Summaries.
	FirstNaN ir.ID
	// Rescales holds the fixed-point multipliers of each op that ran in integers, by the op's ID.
	Rescales map[ir.ID][]tensor.Rescale

	// Memory describes the first allocations that are alive, and Allocations counts them all. They need Options.Summaries.
	Memory      []Allocation
	Allocations int

	// Sequential says that the program has no devices and no graphs, so that its records have one right order.
	Sequential bool
	// Turns counts the blocks, and what matrix products would need as loops.
	Turns int
	// Stopped is where the run has paused or failed, or nil.
	Stopped *Position

	// These are those of the interpreter's run.
	unwritten []ir.ID
	junkReads int
	path      uint64
}

// HasEstimate is false for a program that gives the TPU's cost model nothing to work on, as one of loops over memory.
func (r *Report) HasEstimate() bool { return !r.Sequential || r.Microseconds > 0 }

// MaxEvents is the most events that a report keeps.
const MaxEvents = 200_000

// Device is the host or one core.
type Device struct {
	// Name is "host", or like "core 3".
	Name string
	// ID numbers a core on its mesh. It is -1 for the host.
	ID int
	// Replica and Logical say which core of which replica it ran as.
	Replica, Logical int
	// Coordinates are its x, y and z on the mesh, and its index on its chip.
	Coordinates [4]int
	PeakBytes   int64

	index     int
	freeAt    float64
	liveBytes int64
}

// EventKind says what a device spent time on.
type EventKind string

// The kinds of event.
const (
	Compute    EventKind = "compute"
	Transfer   EventKind = "transfer"
	Collective EventKind = "collective"
)

// Event is one stretch of work on one device.
type Event struct {
	Kind EventKind
	// Op is the op that did the work. In a compiled program that came as text, it is the op that executed the program.
	Op   ir.ID
	Name string
	// Device is an index into Report.Devices.
	Device          int
	Start, Duration float64
	Bytes           int64
	// Matmul is set for work of the matrix units, of which the device does the share of one among Sharers.
	Matmul  opspec.Matmul
	Sharers int
	// Exchange is the kind of a collective, and Group lists the devices that take part, in their order.
	Exchange Exchange
	Group    []int
	// Pairs are the sources and targets of a permute, as places in Group.
	Pairs [][]int64
}

// OpCost is what one op cost on the device on which it cost most, over all the times that it ran.
type OpCost struct {
	Microseconds float64
	// Bytes is the size of its results, with padding.
	Bytes  int64
	Matmul opspec.Matmul

	byDevice map[int]float64
}
