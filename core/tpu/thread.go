package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// unknown is the replica, or the lane, of a thread that has none.
const unknown = -1

// thread is a task together with where it runs. It is the interpreter's host, and is passed by value, so a change lasts
// for what is called with it.
type thread struct {
	*machine
	*task
	// code is the interpreter's own place, without its host.
	code interp.Thread
	// holder is the op from whose attribute the running module was parsed, or nil.
	holder  *ir.Op
	cluster *cluster
	onCore  bool
	replica int
	// replicas is the n of the enclosing replicate.
	replicas int
	// lane picks the tensor of values that have one for each replica.
	lane int
	// partition is the only core of its replica on which the thread runs. Where a manual computation leaves some axes to
	// the compiler, sharers cores compute the same, and each is charged its share.
	partition, sharers int
	// isFused says that the op around the running one is charged in its place.
	isFused bool
}

func (t thread) in(task *task) thread {
	t.task = task
	return t
}

// interpreter returns one that runs ops where the thread is.
func (t thread) interpreter() interp.Thread {
	code := t.code
	code.Host, code.Party, code.Settings = t, max(t.replica, 0), t.onHost
	if t.onCore {
		code.Settings = t.onCores
	}
	return code
}

// Execute runs an op on each device and replica that it is meant for.
func (t thread) Execute(code interp.Thread, f *interp.Frame, c *opspec.Call) error {
	t.code = code
	t.code.Host = nil
	if t.replica == unknown {
		t.replica = replicaOf(c.Op)
	}
	if err := t.dispatch(f, c); err != nil {
		return err
	}
	if t.memory.elementsWith(c.Out) > t.code.MaxElements {
		message := fmt.Sprintf("takes the tensors that are alive beyond the memory budget of %d elements", t.code.MaxElements)
		return t.code.Fault(c.Op, tensor.Unsupported(message))
	}
	return nil
}

func (t thread) dispatch(f *interp.Frame, c *opspec.Call) error {
	switch c.Op.Name() {
	case executor.Graph:
		fetched, err := t.runGraph(f, c.Op)
		copy(c.Out, fetched)
		return err
	case executor.Island:
		yielded, err := t.interpreter().Region(f, c.Op.Region(0), nil)
		copy(c.Out, yielded)
		return err
	case "tf.TPUReplicatedInput":
		c.Out[0] = joinLanes(c.In)
		return nil
	case "tf.TPUReplicatedOutput":
		for replica := range c.Out {
			c.Out[replica] = inLane(c.In[0], replica)
		}
		return nil
	}
	if t.isXLA {
		return t.inPartitions(f, c)
	}
	return t.inLockstep(f, c)
}

// PassesOn is true of islands, graphs, plain calls and fusions.
func (t thread) PassesOn(op *ir.Op) bool {
	if op.Is(executor.Island, executor.Graph) {
		return true
	}
	r := t.roleOf(op)
	return r.run == nil && (r.fuses || op.Has(ir.Call) && !op.Has(ir.Loop|ir.Chooses))
}

// region runs one of an op's regions on tensors.
func (t thread) region(c *call, i int, arguments []*tensor.Tensor) ([]*tensor.Tensor, error) {
	region := c.op.Region(i)
	results, err := t.interpreter().Region(c.frame, region, valuesOf(arguments))
	if err != nil {
		return nil, err
	}
	return t.ownTensors(region.Entry().Last(), results)
}

// function runs a function on tensors, for an op that calls it.
func (t thread) function(caller, fn *ir.Op, arguments []*tensor.Tensor) ([]*tensor.Tensor, error) {
	values := make([]interp.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = interp.ValueOf(fn.Body().Arg(i).Type(), argument)
	}
	results, err := t.interpreter().Call(caller, fn, values)
	if err != nil {
		return nil, err
	}
	return t.ownTensors(ReturnOf(fn), results)
}

// ReturnOf returns a terminator that leaves a function which has just returned. All have operands of the same types.
func ReturnOf(fn *ir.Op) *ir.Op {
	leaves := func(block *ir.Block) bool {
		return len(block.Last().Successors()) == 0 && !block.Last().Is("llvm.unreachable")
	}
	blocks := fn.Region(0).Blocks()
	return blocks[max(0, slices.IndexFunc(blocks, leaves))].Last()
}

// ownTensors returns the thread's share of the operands of a terminator.
func (t thread) ownTensors(terminator *ir.Op, values []interp.Value) ([]*tensor.Tensor, error) {
	values = ir.Map(values, t.Own)
	if slices.ContainsFunc(values, isMissing) {
		return nil, t.code.Faultf(terminator.Parent(), "needs a value that was never computed")
	}
	return tensorsOf(terminator.Operands(), values), nil
}

// block waits at op for another device, and says for what if that never comes.
func (t thread) block(op *ir.Op, ready func() bool, what func() string) error {
	return t.await(ready, &wait{
		describe: func() string { return fmt.Sprintf("%s waits at '%s' for %s", t.who(), op.Name(), what()) },
		fault:    func(message string) error { return t.code.Faultf(op, "%s", message) },
	})
}

func (t thread) who() string {
	if t.partition != unknown {
		return t.devices()[0].Name
	}
	if t.onCore {
		return fmt.Sprintf("replica %d", max(t.replica, 0))
	}
	return "the host"
}
