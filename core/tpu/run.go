package tpu

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Options set up a run. The zero Options are fine.
type Options struct {
	// Chip is the TPU whose times are estimated. The default is DefaultChip.
	Chip *Chip
	// F32 turns off the rounding to bf16 in the matrix units.
	F32 bool
	// Seed picks the numbers of random ops, and those of an infeed that no op fills.
	Seed uint64
	// Untimed leaves the events and the times out of the report.
	Untimed bool
	// Summaries fills in Report.Values and Report.FirstNaN.
	Summaries bool
	// MaxElements is the memory budget: the most elements alive at once.
	MaxElements int64
	// MaxIterations is the most that one replica may spend in one loop, over the whole run.
	MaxIterations int
	// Progress is called often, with the number of ops that have run. An error from it ends the run.
	Progress func(ops int) error

	// Function names the function to run. The default is @main, or else the only public one.
	Function string
	// Convention says how that function was called in earlier steps.
	Convention Convention
	// Pause, if set, ends the run early, and without an error.
	Pause *Pause
	// Unrounded runs a quantized program in real numbers.
	Unrounded bool
	Jitter    tensor.Jitter
	// Stored gives the first value of a variable that the program refers to by name. It may return nil.
	Stored func(name string, t *ir.Type) *tensor.Tensor
	// Memo, if set, spares the ops that have run before on the same operands, also in other programs.
	Memo *interp.Memo
	// Observe is told of each op that has run or failed, except those that only run other ops.
	Observe func(Execution)
	// ObserveSmall takes its place for the ops of a sequential program that neither take nor give a tensor.
	ObserveSmall func(*opspec.Call)
}

// Execution is one run of an op on one replica.
type Execution struct {
	Op *ir.Op
	// Holder is the op in whose attribute Op stands as text, or nil.
	Holder          *ir.Op
	Inputs, Results []*tensor.Tensor
	// Before holds what each input was before the op ran: for a handle, the value of its variable.
	Before []*tensor.Tensor
	Err    error
}

// machine is the state that all tasks of a run share.
type machine struct {
	Options
	scheduler
	*ledger
	roles
	spmd
	snapshot    *ir.Snapshot
	root        *ir.Op
	memory      memory
	hasSmallOps bool
	// onHost and onCores say how ops compute there.
	onHost, onCores *opspec.Settings

	edges                 map[*ir.Op]*edges
	blocking, localInside map[*ir.Op]bool
	clusters              map[clusterKey]*cluster
	programs              []*program
	modules               map[*ir.Op]*program
	meetings              map[meetingKey][]*meeting
	channels              map[channelKey][]message
	mirrors               map[mirrorKey]*tensor.Variable
	bindings              map[*ir.Op]*binding
}

// Run executes a function. A resource argument is given as the value of its variable, and quantized arguments
// and results are real numbers. With an error that arose in an op, the report still tells what ran until then.
func Run(ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options) (*Report, error) {
	report, err := runSpoiling(ctx, snapshot, arguments, options, spoilage{})
	if errors.Is(err, errPaused) {
		return report, nil
	}
	if err == nil && len(report.unwritten) > 0 {
		err = blameUnwritten(ctx, snapshot, arguments, options, report)
	}
	return report, err
}

// runSpoiling is one run, in which some ops find glaring values in memory that was never written.
func runSpoiling(
	ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options, spoil spoilage,
) (*Report, error) {
	root := snapshot.Thaw().Root()
	main, err := function(root, options.Function)
	if err != nil {
		return nil, err
	}
	convention := options.Convention.of(main)
	inputs, err := bindArguments(main, convention, arguments, options.Unrounded)
	if err != nil {
		return nil, err
	}
	m := newMachine(snapshot, root, options)
	if m.spmd, err = spmdOf(root); err != nil {
		return nil, err
	}
	m.memory.hashesContent = m.grid.Partitions > 1
	forInterpreter := m.forInterpreter(ctx, spoil)
	if m.Observe == nil { // An observer may keep what it sees, and tell tensors apart by their addresses.
		forInterpreter.Recycler = tensor.OpenRecycler()
		defer forInterpreter.Recycler.Close()
	} else {
		m.Memo = nil
	}
	code := interp.Start(root, forInterpreter)
	m.computeAs(*code.Settings)
	err = m.schedule(func(task *task) error {
		t := thread{machine: m, task: task, code: code, replica: unknown, lane: unknown, partition: unknown}
		if !usesTPU(root) {
			t.cluster, t.onCore = singleCore, true
		}
		if m.isXLA && m.grid.Size() > 1 {
			return t.callOnGrid(main, convention, inputs)
		}
		return t.callMain(main, convention, inputs)
	})
	m.reportOutputs(code.Run, inputs)
	m.reportCourse(code.Run)
	return m.close(root), err
}

func (m *machine) forInterpreter(ctx context.Context, spoil spoilage) interp.Options {
	poll := func(ops int) error {
		if err := ctx.Err(); err != nil || m.Progress == nil {
			return err
		}
		return m.Progress(ops)
	}
	options := interp.Options{
		Seed: m.Seed, MaxElements: m.MaxElements, MaxIterations: m.MaxIterations, Poll: poll, Stored: m.Stored,
		Spoiled: spoil.ops, FirstJunk: spoil.first, OnlyTensorsHosted: m.report.Sequential, After: m.afterSmallOp,
	}
	if m.Pause != nil {
		options.WatchFrom = m.Pause.From
		options.Watch = m.Pause.watcher(func(at *Position) { m.report.Stopped = at })
	}
	return options
}

func (m *machine) computeAs(onHost opspec.Settings) {
	onHost.Jitter, onHost.Unrounded = m.Jitter, m.Unrounded
	onCores := onHost
	onCores.BF16 = !m.F32
	m.onHost, m.onCores = &onHost, &onCores
}

func newMachine(snapshot *ir.Snapshot, root *ir.Op, options Options) *machine {
	m := &machine{
		Options:     options,
		ledger:      newLedger(options.Chip),
		snapshot:    snapshot,
		root:        root,
		roles:       newRoles(),
		memory:      memory{held: map[*tensor.Tensor]*holding{}},
		edges:       map[*ir.Op]*edges{},
		blocking:    map[*ir.Op]bool{},
		localInside: map[*ir.Op]bool{},
		clusters:    map[clusterKey]*cluster{},
		modules:     map[*ir.Op]*program{},
		meetings:    map[meetingKey][]*meeting{},
		channels:    map[channelKey][]message{},
		mirrors:     map[mirrorKey]*tensor.Variable{},
		bindings:    map[*ir.Op]*binding{},
	}
	m.report.Sequential, m.isBlank = isSequential(root), options.Untimed
	return m
}

// reportCourse notes how a run went.
func (m *machine) reportCourse(run *interp.Run) {
	r := m.report
	r.Reached, r.Turns = run.Reached, run.Blocks+int(m.flops)
	r.unwritten, r.junkReads, r.path = run.Unwritten.Items(), run.JunkReads, run.Path
	if r.Stopped == nil && run.Failure.Op != nil {
		r.Stopped = positionOf(run.Failure)
	}
	if m.hasSmallOps {
		r.Caveats = append(r.Caveats, smallOpsCaveat)
	}
	if m.Summaries {
		m.reportState(run)
	}
	for id, summaries := range r.Values {
		r.Values[id] = mergeCopies(summaries, int(m.grid.Size()))
	}
}

// reportOutputs notes all that a run has left besides its results.
func (m *machine) reportOutputs(run *interp.Run, inputs []*tensor.Tensor) {
	r := m.report
	r.Records = run.Records
	r.Variables, r.Named = map[int]*tensor.Tensor{}, map[string]*tensor.Tensor{}
	for i, input := range inputs {
		if input.Variable != nil {
			r.Variables[i] = input.Variable.Value
		}
	}
	for name, global := range run.Globals {
		if handle, isTensor := global.(*tensor.Tensor); isTensor && handle.Variable != nil && handle.Variable.Value != nil {
			r.Named[name] = handle.Variable.Value
		}
	}
	m.reportBindings()
	byParty := func(a, b channelKey) int { return a.party - b.party }
	for _, key := range slices.SortedFunc(maps.Keys(m.channels), byParty) {
		for _, message := range m.channels[key] {
			if key.name == outfeed {
				r.Outfeed = append(r.Outfeed, message.tensors...)
			}
		}
	}
}
