package tpu

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Shardy's collectives are on whole values, which they leave as they are. They only take time.

func shardyHandlers(h handlers) {
	add := func(name string, kind Exchange) {
		h.add(name, handler{run: exchangeShards, exchange: kind, exchanges: true})
	}
	add("sdy.all_reduce", AllReduce)
	add("sdy.all_gather", AllGather)
	add("sdy.reduce_scatter", ReduceScatter)
	add("sdy.all_to_all", AllToAll)
	add("sdy.collective_permute", Permute)
}

// shardExchange describes a collective of Shardy's on a tensor: its kind and bytes, and its groups of partitions.
func shardExchange(op *ir.Op, kind Exchange, whole *tensor.Tensor) (Event, [][]int64, error) {
	out, err := sdy.ShardingIn(op, "out_sharding")
	if err != nil || out == nil || out.Mesh == nil {
		return Event{}, nil, err
	}
	axes, err := sdy.AxesIn(op.Attrs())
	if kind == Permute {
		axes = out.Mesh.Axes
	}
	if err != nil || out.Mesh.Check(axes) != nil {
		return Event{}, nil, fmt.Errorf("has axes that the mesh %s lacks", out.Mesh)
	}
	bytes := plainBytes(&tensor.Tensor{Elem: whole.Elem, Shape: out.LocalShape(whole.Shape)})
	if kind == ReduceScatter {
		bytes *= out.Mesh.Count(axes)
	}
	return Event{Exchange: kind, Bytes: bytes}, out.Mesh.Groups(axes), nil
}

func exchangeShards(t thread, c *call) ([]*tensor.Tensor, error) {
	if len(c.operands) != 1 {
		return nil, fmt.Errorf("needs one operand, but has %d", len(c.operands))
	}
	event, groups, err := shardExchange(c.op, c.exchange, c.operands[0])
	if err != nil || groups == nil {
		return c.operands, err
	}
	if t.partition != unknown {
		// Inside a manual computation, each partition comes here for itself.
		t.occupy(t.devices(), c.op, t.collectiveAmong(len(groups[0]), event))
		return c.operands, nil
	}
	start, end := t.now, t.now
	for _, group := range groups {
		t.now = start
		first := t.process()
		processes := ir.Map(group, func(partition int64) int64 { return first + partition%t.grid.Partitions })
		t.spendTogether(c.op, t.coresFor(processes), len(group), event)
		end = max(end, t.now)
	}
	t.now = end
	return c.operands, nil
}
