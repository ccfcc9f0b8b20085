package sim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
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
	// Summaries fills in Report.Values and Report.FirstNaN.
	Summaries bool
	// MaxElements is the memory budget: the most elements alive at once. Each takes 8 bytes.
	MaxElements int64
	// MaxIterations is the most that one replica may spend in one loop, over the whole run.
	MaxIterations int
	// Progress is called often, with the number of ops that have run. An error from it ends the run.
	Progress func(ops int) error

	// Function names the function to run. The default is @main, or else the only public one.
	Function string
	// Unrounded runs a quantized program in real numbers.
	Unrounded bool
	Jitter    tensor.Jitter
	// Stored gives the first value of a variable that the program refers to by name. It may return nil.
	Stored func(name string, t *ir.Type) *tensor.Tensor
	// Observe is told of each op that has run or failed, except those that only run other ops.
	Observe func(Execution)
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

// The limits that apply where Options give none.
const (
	DefaultMaxElements   = 1 << 27
	DefaultMaxIterations = 100_000
)

// machine is the state that all tasks of a run share.
type machine struct {
	Options
	scheduler
	*ledger
	ctx      context.Context
	snapshot *ir.Snapshot
	main     *module
	memory   memory
	ops      int

	plans      map[*ir.Block]*plan
	blocking   map[*ir.Op]bool
	clusters   map[clusterKey]*cluster
	programs   []*program
	meetings   map[meetingKey][]*meeting
	channels   map[channelKey][]message
	variables  map[string]*tensor.Variable
	mirrors    map[mirrorKey]*tensor.Variable
	iterations map[loopKey]int
	draws      map[string]uint64
}

// module is the program that is run, or one that it compiles.
type module struct {
	*analysis.Symbols
	// holder is the op from whose attribute the module was parsed, or nil.
	holder *ir.Op
}

// foreign says that the module's IDs and positions mean nothing to the user.
func (m *module) foreign() bool { return m.holder != nil }

// Run executes a function. A resource argument is given as the value of its variable, and quantized arguments
// and results are real numbers. With an error that arose in an op, the report still tells what ran until then.
func Run(ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options) (*Report, error) {
	root := snapshot.Thaw().Root()
	m := newMachine(ctx, snapshot, root, options)
	m.report.Reached = make([]bool, snapshot.MaxOpID()+1)
	main, err := function(root, options.Function)
	if err != nil {
		return nil, err
	}
	inputs, err := bindArguments(main, arguments, options.Unrounded)
	if err != nil {
		return nil, err
	}
	err = m.schedule(func(task *task) (err error) {
		t := thread{machine: m, task: task, module: m.main, replica: unknown, lane: unknown}
		if !usesTPU(root) {
			t.cluster, t.onCore = singleCore, true
		}
		m.report.Results, err = t.call(main, main, inputs)
		m.report.Results = ir.Map(m.report.Results, (*tensor.Tensor).Real)
		return err
	})
	m.report.Variables = map[int]*tensor.Tensor{}
	for i, input := range inputs {
		if input.Variable != nil {
			m.report.Variables[i] = input.Variable.Value
		}
	}
	m.report.Named = map[string]*tensor.Tensor{}
	for name, variable := range m.variables {
		if variable.Value != nil {
			m.report.Named[name] = variable.Value
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(m.channels), func(a, b channelKey) int { return a.party - b.party }) {
		for _, message := range m.channels[key] {
			if key.name == outfeed {
				m.report.Outfeed = append(m.report.Outfeed, message.tensors...)
			}
		}
	}
	return m.close(root), err
}

func newMachine(ctx context.Context, snapshot *ir.Snapshot, root *ir.Op, options Options) *machine {
	options.MaxElements = cmp.Or(options.MaxElements, DefaultMaxElements)
	options.MaxIterations = cmp.Or(options.MaxIterations, DefaultMaxIterations)
	return &machine{
		Options: options, ledger: newLedger(options.Chip), ctx: ctx, snapshot: snapshot, main: &module{Symbols: analysis.SymbolsOf(root)},
		memory: memory{held: map[*tensor.Tensor]*holding{}},
		plans:  map[*ir.Block]*plan{}, blocking: map[*ir.Op]bool{}, clusters: map[clusterKey]*cluster{},
		meetings: map[meetingKey][]*meeting{}, channels: map[channelKey][]message{},
		variables: map[string]*tensor.Variable{}, mirrors: map[mirrorKey]*tensor.Variable{},
		iterations: map[loopKey]int{}, draws: map[string]uint64{},
	}
}

// poll ends the run if its caller wants that.
func (m *machine) poll() error {
	if err := m.ctx.Err(); err != nil || m.Progress == nil {
		return err
	}
	return m.Progress(m.ops)
}

// function returns the function of a name, or for "" the entry function.
func function(root *ir.Op, name string) (*ir.Op, error) {
	if name == "" {
		return entryFunction(root)
	}
	for _, fn := range funcs.In(root) {
		if funcs.Name(fn) == name && fn.Body() != nil {
			return fn, nil
		}
	}
	return nil, root.Errorf("has no function @%s to run", name)
}

// EntryName returns the name of the function that Run executes unless it is told another, or "".
func EntryName(root *ir.Op) string {
	main, err := entryFunction(root)
	if err != nil {
		return ""
	}
	return funcs.Name(main)
}

// entryFunction returns @main, or else the only public function.
func entryFunction(root *ir.Op) (*ir.Op, error) {
	var public []*ir.Op
	for _, fn := range funcs.In(root) {
		switch {
		case fn.Body() == nil:
		case funcs.Name(fn) == "main":
			return fn, nil
		case fn.Attr("sym_visibility").Str() != "private":
			public = append(public, fn)
		}
	}
	if len(public) != 1 {
		return nil, root.Errorf("has no function @main to run")
	}
	return public[0], nil
}

// ErrArguments is the cause of the error for arguments that do not fit the function.
var ErrArguments = errors.New("the arguments do not fit")

// bindArguments checks the arguments against the function's types, puts those of resources into new variables, and
// quantizes those that need it.
func bindArguments(main *ir.Op, arguments []*tensor.Tensor, unrounded bool) ([]*tensor.Tensor, error) {
	parameters := main.Body().Args()
	if len(arguments) != len(parameters) {
		return nil, &causedError{main.Errorf("takes %d arguments, but got %d", len(parameters), len(arguments)), ErrArguments}
	}
	inputs := slices.Clone(arguments)
	for i, parameter := range parameters {
		if want := contentType(parameter); !tf.CastCompatible(want, inputs[i].Type()) {
			return nil, &causedError{main.Errorf("takes %s as argument %d, but got %s", want, i, inputs[i].Type()), ErrArguments}
		}
		if tf.IsResource(parameter.Type()) {
			inputs[i] = tf.Handle(&tensor.Variable{Value: inputs[i]})
		} else if tensor.Step(parameter.Type()) > 0 && !unrounded {
			inputs[i] = tensor.Quantize(inputs[i], parameter.Type().Elem())
		}
	}
	return inputs, nil
}

// contentType returns the type of the numbers that stand for an argument.
func contentType(parameter *ir.Value) *ir.Type {
	t := parameter.Type()
	if tensor.Step(t) > 0 {
		return t.WithElem(t.Quant().Expressed)
	}
	if !tf.IsResource(t) {
		return t
	}
	if subtypes := tf.Subtypes(t); len(subtypes) == 1 {
		return subtypes[0]
	}
	for _, user := range parameter.Users() {
		if user.Is("tf.ReadVariableOp") {
			return user.Result(0).Type()
		}
	}
	return ir.Unranked(ir.F32)
}
