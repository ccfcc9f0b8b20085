package sim

import (
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// unknown is the replica, or the lane, of a thread that has none.
const unknown = -1

// thread is a task together with where it runs. It is passed by value, so a change lasts for what is called with it.
type thread struct {
	*machine
	*task
	module *module
	// site is the op that executes a foreign module, and stands for the ops inside it.
	site    *ir.Op
	cluster *cluster
	onCore  bool
	replica int
	// replicas is the n of the enclosing replicate.
	replicas int
	// lane picks the tensor of values that have one for each replica.
	lane  int
	depth int
}

func (t thread) in(task *task) thread {
	t.task = task
	return t
}

// handler executes an op that has no kernel, because it has regions or deals with other devices.
type handler func(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error)

var handlers = map[string]handler{}

func handle(h handler, names ...string) {
	for _, name := range names {
		handlers[name] = h
	}
}

// runBlock executes a block, and returns the operands of its terminator.
func (t thread) runBlock(parent *frame, block *ir.Block, arguments []value) ([]value, error) {
	f := t.enter(parent, block, arguments)
	last := len(f.ops) - 1
	if last < 0 || len(f.ops[last].Successors()) > 0 {
		return nil, t.unsupported(block.Parent(), "can only be simulated with single blocks")
	}
	if len(arguments) != len(block.Args()) {
		return nil, t.fault(block.Parent(), "has a block of %d arguments that gets %d", len(block.Args()), len(arguments))
	}
	for i := range last {
		if err := t.step(f, i); err != nil {
			return nil, err
		}
	}
	return t.leave(f), nil
}

func (t thread) leave(f *frame) []value {
	last := len(f.ops) - 1
	defer t.retire(f, last)
	return ir.Map(executor.DataOperands(f.ops[last]), f.lookup)
}

// runRegion is runBlock for a thread that is in one lane.
func (t thread) runRegion(parent *frame, region *ir.Region, arguments []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if region.Entry() == nil {
		return nil, t.fault(region.Parent(), "has no body to run")
	}
	values, err := t.runBlock(parent, region.Entry(), single(arguments))
	if err != nil {
		return nil, err
	}
	return t.tensors(region.Parent(), values)
}

func (t thread) tensors(user *ir.Op, values []value) ([]*tensor.Tensor, error) {
	tensors := make([]*tensor.Tensor, len(values))
	for i, v := range values {
		if tensors[i] = v.in(t.lane); tensors[i] == nil {
			return nil, t.fault(user, "needs a value that was never computed")
		}
	}
	return tensors, nil
}

// step executes op number i of a frame.
func (t thread) step(f *frame, i int) error {
	op := f.ops[i]
	if t.ops++; t.ops%256 == 0 {
		if err := t.poll(); err != nil {
			return err
		}
	}
	results, err := t.evaluate(f, op)
	if err != nil {
		return err
	}
	t.define(f, op.Results(), results)
	t.retire(f, i)
	if t.memory.elements > t.MaxElements {
		return t.unsupported(op, fmt.Sprintf("takes the tensors that are alive beyond the memory budget of %d elements", t.MaxElements))
	}
	return nil
}

func (t thread) evaluate(f *frame, op *ir.Op) ([]value, error) {
	if t.replica == unknown {
		t.replica = replicaOf(op)
	}
	switch op.Name() {
	case executor.Graph:
		return t.runGraph(f, op)
	case executor.Island:
		return t.runBlock(f, op.Body(), nil)
	}
	inputs := ir.Map(op.Operands(), f.lookup)
	if results, done := t.regroup(op, inputs); done {
		return results, nil
	}
	return t.inLockstep(f, op, inputs)
}

// execute runs an op for one replica.
func (t thread) execute(f *frame, op *ir.Op, values []value) ([]*tensor.Tensor, error) {
	inputs, err := t.tensors(op, values)
	if err != nil {
		return nil, err
	}
	run := handlers[op.Name()]
	if run == nil {
		run = compute
	}
	observed := t.Observe != nil && !t.runsOthers(op)
	var before []*tensor.Tensor
	if observed {
		before = ir.Map(inputs, (*tensor.Tensor).Content)
	}
	results, err := run(t, f, op, inputs)
	if err == nil && len(results) != op.NumResults() {
		results, err = nil, t.fault(op, "has %d results, but computed %d", op.NumResults(), len(results))
	}
	if observed {
		t.Observe(Execution{op, t.module.holder, inputs, results, before, err})
	}
	return results, err
}

func (t thread) runsOthers(op *ir.Op) bool {
	if handlers[op.Name()] == nil {
		return false
	}
	return len(op.Regions()) > 0 || op.Is(executeOps...) || len(t.module.Referenced(op)) > 0
}

// compute runs an op's kernel.
func compute(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	evaluate := opspec.Of(op).Eval
	if evaluate == nil {
		return nil, t.unsupported(op, "has no kernel in the simulator")
	}
	math := tensor.Math{MaxElements: t.MaxElements, BF16: t.onCore && !t.F32, Jitter: t.Jitter, Poll: t.pollKernel}
	call := opspec.Call{
		Op:       op,
		In:       ir.Map(inputs, func(input *tensor.Tensor) opspec.Value { return opspec.Value{Object: input} }),
		Out:      make([]opspec.Value, op.NumResults()),
		Settings: &opspec.Settings{Math: math, Unrounded: t.Unrounded},
		Machine:  seeder{draw: t.draw},
	}
	err := evaluate(&call)
	if stop, stopped := errors.AsType[interruption](err); stopped {
		return nil, stop.error
	} else if err != nil {
		return nil, &causedError{t.fault(op, "%v", err), err}
	}
	results := ir.Map(call.Out, func(result opspec.Value) *tensor.Tensor { return result.Object.(*tensor.Tensor) })
	for i, result := range results {
		if declared := op.Result(i).Type(); tensor.Holds(declared.Elem()) && !hasShape(declared, result.Shape) {
			return nil, t.fault(op, "has a shape mismatch: result #%d is declared as %s, but is %s", i, declared, result.Type())
		}
	}
	if len(call.Rescales) > 0 && !t.module.foreign() {
		t.report.Rescales[op.ID()] = call.Rescales
	}
	t.spend(op, inputs, results)
	return results, nil
}

// seeder is what the ops that have no handler ask of the machine.
type seeder struct {
	opspec.Machine
	draw func(what string) uint64
}

func (s seeder) Seed(what string) uint64 { return s.draw(what) }

func hasShape(declared *ir.Type, shape []int64) bool {
	if declared.Rank() != len(shape) {
		return !declared.HasRank()
	}
	for axis, size := range declared.Shape() {
		if size != ir.Dynamic && size != shape[axis] {
			return false
		}
	}
	return true
}

// interruption is an error of the run's caller, which is no fault of the op that was running.
type interruption struct{ error }

func (m *machine) pollKernel() error {
	if err := m.poll(); err != nil {
		return interruption{err}
	}
	return nil
}

// causedError is an error on an op that still tells errors.Is its cause.
type causedError struct {
	error
	cause error
}

func (e *causedError) Unwrap() []error { return []error{e.error, e.cause} }

// draw returns a new seed. It depends on what is drawn and by whom, and not on the op, so every step draws alike.
func (t thread) draw(what string) uint64 {
	what = fmt.Sprint(what, max(t.replica, 0))
	t.draws[what]++
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, what, t.draws[what], t.Seed)
	return hash.Sum64()
}

// blame returns the op that the user knows as op.
func (t thread) blame(op *ir.Op) *ir.Op {
	if t.module.foreign() {
		return t.site
	}
	return op
}

func (t thread) fault(op *ir.Op, format string, arguments ...any) error {
	if t.module.foreign() {
		return t.site.Errorf("runs a program in which '%s' op %s", op.Name(), fmt.Sprintf(format, arguments...))
	}
	return op.Errorf(format, arguments...)
}

// unsupported is the fault of the simulator, and not of the program.
func (t thread) unsupported(op *ir.Op, message string) error {
	return &causedError{t.fault(op, "%s", message), tensor.Unsupported(message)}
}

// block waits at op for another device, and says for what if that never comes.
func (t thread) block(op *ir.Op, ready func() bool, what func() string) error {
	return t.await(ready, &wait{
		describe: func() string { return fmt.Sprintf("%s waits at '%s' for %s", t.who(), op.Name(), what()) },
		fault:    func(message string) error { return t.fault(op, "%s", message) },
	})
}

func (t thread) who() string {
	if t.onCore {
		return fmt.Sprintf("replica %d", max(t.replica, 0))
	}
	return "the host"
}
