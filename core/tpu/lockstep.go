package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// inLockstep runs an op once for each replica if it carries a cluster's name or has replicated operands, and otherwise
// once.
func (t thread) inLockstep(f *interp.Frame, c *opspec.Call) error {
	op, width := c.Op, 1
	if !t.onCore && t.cluster == nil && isForTPU(op) && tf.Owns(op) && !op.Has(ir.ConstantLike) {
		t.cluster, t.onCore = t.namedBy(op), true
		width = t.cluster.replicas
	}
	t.onCore = t.onCore && !op.HasAttr(tf.OutsideAttr)
	for _, input := range c.In {
		if r, isReplicated := input.Object.(*replicated); isReplicated {
			width = max(width, len(r.lanes))
		}
	}
	if width > maxCores {
		return t.code.Faultf(op, "runs on more than %d replicas", maxCores)
	}
	if width == 1 || t.replica != unknown {
		return t.runOnce(f, c)
	}
	return t.inLanes(f, c, width, func(t thread, lane int) thread {
		t.replica = lane
		return t
	})
}

// inLanes runs an op on the thread that place makes for each lane.
func (t thread) inLanes(f *interp.Frame, c *opspec.Call, width int, place func(t thread, lane int) thread) error {
	op, results := c.Op, make([]*replicated, len(c.Out))
	for i := range results {
		results[i] = &replicated{make([]interp.Value, width)}
		c.Out[i] = interp.Value{Object: results[i]}
	}
	return t.inEachLane(op, width, func(t thread, lane int) error {
		t = place(t, lane)
		t.lane = lane
		own := opspec.Call{Op: op, In: ir.Map(c.In, t.mirrored), Out: slices.Clone(c.Out), Keep: c.Keep}
		err := t.runOnce(f, &own)
		for i, result := range results {
			result.lanes[lane] = own.Out[i]
		}
		return err
	})
}

// inEachLane runs the lanes of an op from one time on. They only need tasks of their own if they can wait.
func (t thread) inEachLane(op *ir.Op, width int, run func(t thread, lane int) error) error {
	if t.canBlock(op) {
		return t.fork(width, run)
	}
	start, end := t.now, t.now
	for lane := range width {
		t.now = start
		if err := run(t, lane); err != nil {
			return err
		}
		end = max(end, t.now)
	}
	t.now = end
	return nil
}

type mirrorKey struct {
	original *tensor.Variable
	replica  int
}

// mirrored gives the thread's replica its own copy of a variable for which all replicas have one handle.
func (t thread) mirrored(v interp.Value) interp.Value {
	if handle := tensorIn(v); handle != nil && handle.Variable != nil {
		return interp.Value{Object: t.mirror(handle)}
	}
	return v
}

// mirror returns the replica's copy of a shared variable. Replica 0 has the original, so the copies of all are made
// before that one runs.
func (t thread) mirror(handle *tensor.Tensor) *tensor.Tensor {
	for replica := 1; t.replica == 0 && replica < t.replicaCount(); replica++ {
		t.mirrors[mirrorKey{handle.Variable, replica}] = &tensor.Variable{Value: handle.Variable.Value}
	}
	if copied := t.mirrors[mirrorKey{handle.Variable, t.replica}]; copied != nil {
		return tf.Handle(copied)
	}
	return handle
}
