package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// In StableHLO, each partition of each replica is a process. A process has the core of its own number.

func processHandlers(h handlers) {
	add := func(names string, kind Exchange) {
		h.add(names, handler{
			run: exchangeInGroup, exchange: kind, waits: true, exchanges: true, applies: true, isLocal: true,
		})
	}
	add("all_reduce cross-replica-sum cross_replica_sum", AllReduce)
	add("all_gather", AllGather)
	add("reduce_scatter", ReduceScatter)
	add("all_to_all ragged_all_to_all", AllToAll)
	add("collective_permute", Permute)
	add("collective_broadcast", Broadcast)
	h.add("replica_id", handler{run: replicaNumber(ir.UnsignedType(32))})
	h.add("partition_id", handler{run: partitionNumber, isLocal: true})
}

func partitionNumber(t thread, _ *call) ([]*tensor.Tensor, error) {
	return []*tensor.Tensor{tensor.Scalar(ir.UnsignedType(32), max(t.partition, 0))}, nil
}

func (t thread) process() int64 {
	return int64(max(t.replica, 0))*t.grid.Partitions + int64(max(t.partition, 0))
}

// party is some processes that meet at an op.
type party struct {
	processes []int64
	names     []string
	// pairs say who sends to whom in a permute, as places in processes.
	pairs [][]int64
}

// seating says with whom each process meets at an op.
type seating struct {
	parties []*party
	seats   map[int64]seat
}

type seat struct{ party, place int }

func newSeating(groups [][]int64) *seating {
	s := &seating{seats: map[int64]seat{}}
	for i, group := range groups {
		names := ir.Map(group, func(process int64) string { return fmt.Sprint("core ", process) })
		s.parties = append(s.parties, &party{processes: group, names: names})
		for place, process := range group {
			s.seats[process] = seat{i, place}
		}
	}
	return s
}

// seatingOf returns that of a collective.
func (r *role) seatingOf(grid xla.Grid) (*seating, error) {
	if r.seating != nil {
		return r.seating, nil
	}
	if r.exchange != Permute {
		groups, err := r.in.ProcessGroups(grid)
		if err == nil {
			r.seating = newSeating(groups)
		}
		return r.seating, err
	}
	pairs, err := r.in.ProcessPairs(grid)
	if err != nil {
		return nil, err
	}
	r.seating = newSeating(linkedBy(pairs, grid.Size()))
	for _, pair := range pairs {
		from, to := r.seating.seats[pair[0]], r.seating.seats[pair[1]]
		linked := r.seating.parties[from.party]
		linked.pairs = append(linked.pairs, []int64{int64(from.place), int64(to.place)})
	}
	return r.seating, nil
}

// linkedBy sorts processes into the groups that some pairs connect.
func linkedBy(pairs [][]int64, processes int64) [][]int64 {
	leaders := tensor.Count(processes)
	leaderOf := func(process int64) int64 {
		for leaders[process] != process {
			leaders[process] = leaders[leaders[process]]
			process = leaders[process]
		}
		return process
	}
	for _, pair := range pairs {
		leaders[leaderOf(pair[0])] = leaderOf(pair[1])
	}
	groups := make([][]int64, processes)
	for process := range processes {
		groups[leaderOf(process)] = append(groups[leaderOf(process)], process)
	}
	return slices.DeleteFunc(groups, func(group []int64) bool { return group == nil })
}

// exchangeInGroup runs one process's part in a collective of XLA.
func exchangeInGroup(t thread, c *call) ([]*tensor.Tensor, error) {
	s, err := c.seatingOf(t.grid)
	if err != nil {
		return nil, err
	}
	own, isSeated := s.seats[t.process()]
	operands := flat(c.operands...)
	switch {
	case len(operands) == 0:
		return nil, nil
	case !isSeated && c.exchange == Broadcast:
		return ir.Map(operands, func(x *tensor.Tensor) *tensor.Tensor { return tensor.Zeros(x.Elem, x.Shape...) }), nil
	case !isSeated:
		return nil, fmt.Errorf("has no group for %s", t.who())
	}
	group := s.parties[own.party]
	settle := func(brought [][]*tensor.Tensor) (taken [][]*tensor.Tensor, err error) {
		var deal opspec.Evaluator = func(inner *opspec.Call) (err error) {
			taken, err = c.in.Deal(inner, brought, group.pairs)
			return err
		}
		if err := t.applying(c.op).Evaluate(c.frame, &opspec.Call{Op: c.op, Keep: &deal}); err != nil {
			return nil, err
		}
		bytes := c.bytesMoved(operands, taken[own.place]) / int64(t.sharing())
		event := Event{Exchange: c.exchange, Bytes: bytes, Pairs: group.pairs}
		t.spendTogether(c.op, t.coresFor(group.processes), len(group.processes), event)
		return taken, nil
	}
	results, err := t.meet(c.op, meetingKey{op: c.op, party: group}, group.names, own.place, operands, settle)
	if err != nil {
		return nil, err
	}
	for i, declared := range c.in.Results[:min(len(results), len(c.in.Results))] {
		if !hasShape(declared, results[i].Shape) {
			return nil, fmt.Errorf(shapeMismatch, i, declared, results[i].Type())
		}
	}
	return results, nil
}

// bytesMoved measures a collective by the operands and the results of one member.
func (r *role) bytesMoved(operands, results []*tensor.Tensor) int64 {
	if r.in.Name == "ragged_all_to_all" {
		operands = operands[:min(1, len(operands))]
	}
	return max(totalBytes(operands, plainBytes), totalBytes(results, plainBytes))
}

func (t thread) coresFor(processes []int64) []*Device {
	return ir.Map(processes, func(process int64) *Device {
		return t.coreOf(t.cluster, int(process/t.grid.Partitions), int(process%t.grid.Partitions))
	})
}
