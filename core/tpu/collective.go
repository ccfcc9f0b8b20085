package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// exchange gives what each member of a group gets from what each has.
type exchange func(c *call, parts []*tensor.Tensor) []*tensor.Tensor

func collectiveHandlers(h handlers) {
	h.add("tf.CrossReplicaSum tf.XlaAllReduce", collective(AllReduce, allReduce, "group_assignment"))
	h.add("tf.AllToAll", collective(AllToAll, allToAll, "group_assignment"))
	h.add("tf.CollectivePermute", collective(Permute, permute, ""))
}

// collective is the handler of an op that replicas run together: all, or the groups that an operand lists.
func collective(kind Exchange, deal exchange, groupsOperand string) handler {
	run := func(t thread, c *call) ([]*tensor.Tensor, error) {
		groups := tensor.Vector(ir.I32)
		if groupsOperand != "" {
			groups = c.input(groupsOperand)
		}
		group, err := t.groupIn(groups)
		if err != nil {
			return nil, err
		}
		settle := func(brought [][]*tensor.Tensor) ([][]*tensor.Tensor, error) {
			results, err := tensor.Try(func() []*tensor.Tensor { return deal(c, slices.Concat(brought...)) })
			if err == nil {
				t.spendAmongReplicas(c, kind, group)
			}
			return slices.Collect(slices.Chunk(results, 1)), err
		}
		names := ir.Map(group, func(replica int64) string { return fmt.Sprint("replica ", replica) })
		seat := slices.Index(group, int64(max(t.replica, 0)))
		return t.meet(c.op, meetingKey{op: c.op, parties: fmt.Sprint(group)}, names, seat, c.inputs("input"), settle)
	}
	return handler{run: run, waits: true, exchanges: true}
}

// spendAmongReplicas charges a collective to all cores of a group of replicas.
func (t thread) spendAmongReplicas(c *call, kind Exchange, group []int64) {
	var devices []*Device
	cluster := cmp.Or(t.cluster, singleCore)
	for _, replica := range group {
		devices = append(devices, t.coresOf(cluster, int(replica))...)
	}
	event := Event{Exchange: kind, Bytes: plainBytes(c.input("input")) / int64(cluster.cores)}
	if kind == Permute {
		for _, pair := range pairsOf(c) {
			for core := range int64(cluster.cores) {
				place := func(replica int64) int64 { return replica*int64(cluster.cores) + core }
				event.Pairs = append(event.Pairs, ir.Map(pair, place))
			}
		}
	}
	t.spendTogether(c.op, devices, len(group), event)
}

// groupIn returns the row of some groups that has the thread's replica. Without groups, all replicas are one.
func (t thread) groupIn(groups *tensor.Tensor) ([]int64, error) {
	own := int64(max(t.replica, 0))
	if len(groups.Ints()) == 0 {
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
	return nil, fmt.Errorf("has no group for replica %d in %s", own, groups.Attr().Bare())
}

func allReduce(c *call, parts []*tensor.Tensor) []*tensor.Tensor {
	total := combine(cmp.Or(c.op.Attr("reduce_op").Str(), "Add"), parts)
	return slices.Repeat([]*tensor.Tensor{total}, len(parts))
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

func allToAll(c *call, parts []*tensor.Tensor) []*tensor.Tensor {
	return xla.AllToAll(&tensor.Math{}, parts, c.op.Attr("split_dimension").Int(), c.op.Attr("concat_dimension").Int())
}

func permute(c *call, parts []*tensor.Tensor) []*tensor.Tensor { return xla.Permute(parts, pairsOf(c)) }

func pairsOf(c *call) [][]int64 {
	return slices.Collect(slices.Chunk(c.input("source_target_pairs").Ints(), 2))
}
