package tpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/tensor"
)

// Each partition runs a manual computation for itself: it cuts its part out of each operand, and in the end meets its
// peers to put the results together. That takes no time, since the parts stay where they are on real cores.

func manualHandlers(h handlers) {
	h.add(sdy.ManualComputation, handler{run: manualComputation, isLocal: true, joins: true, waits: true})
	h.add("@xla.sdy.GlobalToLocalShape @SPMDFullToShardShape", handler{run: enterManual, isLocal: true})
	leaving := handler{run: leaveManual, isLocal: true, joins: true, waits: true}
	h.add("@xla.sdy.LocalToGlobalShape @SPMDShardToFullShape", leaving)
}

// boundary is the way into a manual computation, out of it, or both.
type boundary struct {
	// in and out are the shardings of the whole values.
	in, out *shardings.Sharding
	// peers has the partitions that put a result together.
	peers *seating
	// ways is the product of the manual axes, or 0 if the op does not name them.
	ways int
}

// boundaryOf reads that of an op, which may be nil.
func (s spmd) boundaryOf(op *ir.Op) (*boundary, error) {
	if op == nil {
		return nil, errors.New("has no shardings")
	}
	texts := ir.Map([]string{"in_shardings", "out_shardings", "manual_axes"}, func(name string) string {
		if op.Is(sdy.ManualComputation) {
			return op.Attr(name).Str()
		}
		return sdy.Frontend(op.Attrs(), "xla.sdy."+name)
	})
	if texts[2] == "" {
		return s.boundaryInXLA(op), nil
	}
	axes, err := shardings.ParseAxes(texts[2])
	if err != nil {
		return nil, fmt.Errorf("has manual axes that cannot be read: %w", err)
	}
	b, meshes := &boundary{in: &shardings.Sharding{}, out: &shardings.Sharding{}}, sdy.MeshesAround(op)
	for i, side := range []**shardings.Sharding{&b.in, &b.out} {
		if texts[i] == "" {
			continue
		}
		if *side, err = shardings.Parse(texts[i], meshes); err != nil {
			return nil, fmt.Errorf("has shardings that cannot be read: %w", err)
		}
	}
	groups := [][]int64{tensor.Count(s.grid.Partitions)}
	for _, stated := range slices.Concat(b.in.Elements, b.out.Elements) {
		if mesh := stated.Mesh; mesh != nil && mesh.Size() == s.grid.Partitions && mesh.Check(axes) == nil {
			groups = mesh.Groups(axes)
			break
		}
	}
	b.peers, b.ways = newSeating(groups), len(groups[0])
	return b, nil
}

// boundaryInXLA reads the form that has one value, with XLA's shardings on the op and on its operand.
func (s spmd) boundaryInXLA(op *ir.Op) *boundary {
	b := &boundary{out: xlaShardingOf(op.Attrs())}
	if op.NumOperands() > 0 {
		b.in = xlaShardingFor(op.Operand(0))
	}
	groups := [][]int64{tensor.Count(s.grid.Partitions)}
	if out := b.out; out != nil && out.Mesh != nil && out.Manual != nil {
		// The computation lies in another, whose partitions stay apart.
		groups = (&shardings.Sharding{Mesh: out.Mesh, Dims: []shardings.Dim{{Axes: out.Manual}}}).Holders()
	}
	b.peers = newSeating(groups)
	return b
}

func xlaShardingFor(v *ir.Value) *shardings.Sharding {
	if v.IsArg() {
		return xlaShardingOf(v.Block().Parent().Attr("arg_attrs").At(v.Index()).Entries())
	}
	stated := xlaShardingOf(v.Def().Attrs())
	if v.Def().NumResults() > 1 {
		return stated.Element(v.Index())
	}
	return stated
}

// boundaryNear returns the op that has the shardings of a manual computation, or of the call of its body, or nil.
func boundaryNear(op *ir.Op) *ir.Op {
	if op.Is(sdy.ManualComputation) {
		return op
	}
	const reach = 2 // A tuple may lie between them.
	before, after := op, op
	for range reach {
		if before != nil && before.NumOperands() > 0 {
			before = before.Operand(0).Def()
		}
		if users := after.Users(); len(users) > 0 {
			after = users[0]
		}
		for _, near := range []*ir.Op{before, after} {
			if near != nil && sdy.Frontend(near.Attrs(), "xla.sdy.manual_axes") != "" {
				return near
			}
		}
	}
	return nil
}

func (t thread) boundaryAt(c *call) (_ *boundary, err error) {
	if c.boundary == nil {
		c.boundary, err = t.boundaryOf(c.op)
	}
	return c.boundary, err
}

func manualComputation(t thread, c *call) ([]*tensor.Tensor, error) {
	if len(c.op.Regions()) != 1 || c.op.Body() == nil {
		return nil, errors.New("has no body to run")
	}
	parts, err := t.cutUp(c, ir.TypesOf(c.op.Body().Args()))
	if err != nil {
		return nil, err
	}
	parts, err = t.region(c, 0, parts)
	if err != nil {
		return nil, err
	}
	return t.putTogether(c, parts)
}

func enterManual(t thread, c *call) ([]*tensor.Tensor, error) { return t.cutUp(c, c.op.ResultTypes()) }

func leaveManual(t thread, c *call) ([]*tensor.Tensor, error) { return t.putTogether(c, c.operands) }

// across turns each tensor among some values into one of the shape that is declared at its place. Tokens stay.
func across(
	values []*tensor.Tensor, declared []*ir.Type, turn func(i int, x *tensor.Tensor, shape []int64) *tensor.Tensor,
) (_ []*tensor.Tensor, err error) {
	defer tensor.Recover(&err)
	leaves, types := tensor.Leaves(values...), leafTypes(declared...)
	if len(leaves) != len(types) {
		return nil, fmt.Errorf("turns %d values into %d", len(leaves), len(types))
	}
	var turned []*tensor.Tensor
	for i, leaf := range leaves {
		if !isToken(types[i]) {
			turned = append(turned, turn(i, leaf, types[i].Shape()))
		}
	}
	results, _ := nest(declared, turned)
	return results, nil
}

// cutUp returns the thread's parts of an op's operands.
func (t thread) cutUp(c *call, local []*ir.Type) ([]*tensor.Tensor, error) {
	b, err := t.boundaryAt(c)
	if err != nil {
		return nil, err
	}
	return across(c.operands, local, func(i int, whole *tensor.Tensor, shape []int64) *tensor.Tensor {
		return tensor.Must(tilingBetween(b.in.Element(i), whole.Shape, shape)).part(whole, int64(max(t.partition, 0)))
	})
}

// putTogether returns an op's results, of which the thread has some parts.
func (t thread) putTogether(c *call, parts []*tensor.Tensor) ([]*tensor.Tensor, error) {
	b, err := t.boundaryAt(c)
	if err != nil {
		return nil, err
	}
	own, isSeated := b.peers.seats[int64(max(t.partition, 0))]
	if !isSeated {
		return nil, fmt.Errorf("has a sharding that leaves out %s", t.who())
	}
	peers := b.peers.parties[own.party]
	settle := func(brought [][]*tensor.Tensor) ([][]*tensor.Tensor, error) {
		join := func(i int, part *tensor.Tensor, shape []int64) *tensor.Tensor {
			tiles := tensor.Must(tilingBetween(b.out.Element(i), shape, part.Shape))
			all := ir.Map(brought, func(leaves []*tensor.Tensor) *tensor.Tensor { return leaves[i] })
			return tensor.Must(tiles.joined(all, peers.processes, shape))
		}
		results, err := across(parts, c.op.ResultTypes(), join)
		return slices.Repeat([][]*tensor.Tensor{results}, len(brought)), err
	}
	key := meetingKey{c.op, fmt.Sprint(t.replica), peers}
	return t.meet(c.op, key, peers.names, own.place, tensor.Leaves(parts...), settle)
}
