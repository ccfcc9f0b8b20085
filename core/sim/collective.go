package sim

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// meetingKey names a place at which some parties meet again and again.
type meetingKey struct {
	op      *ir.Op
	parties string
}

// meeting is one occasion on which each party brings tensors and takes others away.
type meeting struct {
	brought, taken [][]*tensor.Tensor
	present        []bool
	now            float64
	over           bool
}

// meet waits until all parties have come. The last to come works out what each takes away, on its own clock.
func (t thread) meet(at *ir.Op, key meetingKey, names []string, seat int, tensors []*tensor.Tensor,
	settle func(brought [][]*tensor.Tensor) ([][]*tensor.Tensor, error),
) ([]*tensor.Tensor, error) {
	open := slices.IndexFunc(t.meetings[key], func(m *meeting) bool { return !m.present[seat] })
	if open < 0 {
		open = len(t.meetings[key])
		t.meetings[key] = append(t.meetings[key], &meeting{brought: make([][]*tensor.Tensor, len(names)), present: make([]bool, len(names))})
	}
	m := t.meetings[key][open]
	m.brought[seat], m.present[seat], m.now = tensors, true, max(m.now, t.now)
	if !slices.Contains(m.present, false) {
		t.meetings[key], t.now = slices.Delete(t.meetings[key], open, open+1), m.now
		taken, err := settle(m.brought)
		if err != nil {
			return nil, err
		}
		m.taken, m.now, m.over = taken, t.now, true
	}
	if err := t.block(at, func() bool { return m.over }, func() string { return names[slices.Index(m.present, false)] }); err != nil {
		return nil, err
	}
	t.now = m.now
	return m.taken[seat], nil
}

// exchange gives what each member of a group gets from what each has.
type exchange func(op *ir.Op, parts []*tensor.Tensor, inputs []*tensor.Tensor) ([]*tensor.Tensor, error)

func init() {
	handleBlocking(collective(allReduce), "tf.CrossReplicaSum", "tf.XlaAllReduce")
	handleBlocking(collective(allToAll), "tf.AllToAll")
	handleBlocking(collective(permute), "tf.CollectivePermute")
}

func collective(deal exchange) handler {
	return func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		group, err := t.groupOf(op, inputs[1])
		if err != nil {
			return nil, err
		}
		names := ir.Map(group, func(replica int64) string { return fmt.Sprint("replica ", replica) })
		seat := slices.Index(group, int64(max(t.replica, 0)))
		return t.meet(op, meetingKey{op, fmt.Sprint(group)}, names, seat, inputs[:1], func(brought [][]*tensor.Tensor) ([][]*tensor.Tensor, error) {
			results, err := deal(op, slices.Concat(brought...), inputs)
			if err != nil {
				return nil, t.fault(op, "%v", err)
			}
			t.spendTogether(op, group, inputs[0])
			return slices.Collect(slices.Chunk(results, 1)), nil
		})
	}
}

// groupOf returns the replicas with which the thread's own meets at op.
func (t thread) groupOf(op *ir.Op, groups *tensor.Tensor) ([]int64, error) {
	own := int64(max(t.replica, 0))
	if len(groups.Ints()) == 0 || op.Is("tf.CollectivePermute") {
		all := make([]int64, max(t.replicaCount(), int(own)+1))
		for i := range all {
			all[i] = int64(i)
		}
		return all, nil
	}
	for group := range slices.Chunk(groups.Ints(), int(ir.Product(groups.Shape[min(1, len(groups.Shape)):]))) {
		if slices.Contains(group, own) {
			return group, nil
		}
	}
	return nil, t.fault(op, "has no group for replica %d in %s", own, groups.Attr().Bare())
}

func allReduce(op *ir.Op, parts, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	how := "Add"
	if op.HasAttr("reduce_op") {
		how = op.Attr("reduce_op").Str()
	}
	total, err := tensor.Try(func() *tensor.Tensor { return combine(how, parts) })
	return slices.Repeat([]*tensor.Tensor{total}, len(parts)), err
}

// combine folds tensors of one shape, element by element.
func combine(how string, parts []*tensor.Tensor) *tensor.Tensor {
	var m tensor.Math
	all := m.Stack(parts, 0)
	if how == "Mean" {
		return m.Mean(all, 0).Drop(0)
	}
	reduction, known := reductions[how]
	if !known {
		tensor.Unsupportedf("has no kernel for the reduction %q", how)
	}
	return m.Reduce(reduction, all, 0).Drop(0)
}

var reductions = map[string]tensor.Reduction{
	"Add": tensor.Sum, "Mul": tensor.Product, "Min": tensor.Least, "Max": tensor.Greatest,
}

// gridAlong returns the grid that cuts a tensor into count tiles along one axis.
func gridAlong(t *tensor.Tensor, axis, count int64) ([]int64, error) {
	rank := int64(len(t.Shape))
	if axis < -rank || axis >= rank {
		return nil, fmt.Errorf("has axis %d, but the rank is %d", axis, rank)
	}
	grid := slices.Repeat([]int64{1}, int(rank))
	grid[(axis+rank)%rank] = count
	return grid, nil
}

// untileEvenly puts tiles together that have no padding.
func untileEvenly(tiles []*tensor.Tensor, grid []int64) (*tensor.Tensor, error) {
	shape := slices.Clone(tiles[0].Shape)
	for axis := range min(len(shape), len(grid)) {
		shape[axis] *= grid[axis]
	}
	return tensor.Untile(tiles, grid, shape)
}

func allToAll(op *ir.Op, parts, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	cut, err := gridAlong(parts[0], op.Attr("split_dimension").Int(), int64(len(parts)))
	if err != nil {
		return nil, err
	}
	join, err := gridAlong(parts[0], op.Attr("concat_dimension").Int(), int64(len(parts)))
	if err != nil {
		return nil, err
	}
	received, results := make([][]*tensor.Tensor, len(parts)), make([]*tensor.Tensor, len(parts))
	for _, part := range parts {
		tiles, err := tensor.Tiles(part, cut)
		if err != nil {
			return nil, err
		}
		for i, tile := range tiles {
			received[i] = append(received[i], tile)
		}
	}
	for i := range results {
		if results[i], err = untileEvenly(received[i], join); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func permute(_ *ir.Op, parts, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results := slices.Repeat([]*tensor.Tensor{tensor.Zeros(parts[0].Elem, parts[0].Shape...)}, len(parts))
	for pair := range slices.Chunk(inputs[1].Ints(), 2) {
		if len(pair) != 2 || slices.Min(pair) < 0 || slices.Max(pair) >= int64(len(parts)) {
			return nil, fmt.Errorf("sends between replicas %v, but there are %d", pair, len(parts))
		}
		results[pair[1]] = parts[pair[0]]
	}
	return results, nil
}
