package xla

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Grid is the processes that run a program: each partition of each replica. They are numbered in that order.
type Grid struct{ Replicas, Partitions int64 }

// Size counts the processes.
func (g Grid) Size() int64 { return g.Replicas * g.Partitions }

// scope says what the numbers in an instruction's groups stand for.
type scope int

const (
	crossReplica scope = iota
	crossPartition
	crossReplicaAndPartition
	flattenedIDs
)

func (in *Instruction) scope() scope {
	switch {
	case in.Attrs.Get("use_global_device_ids") != nil:
		return flattenedIDs
	case in.Attrs.Get("channel_id").Int() <= 0:
		return crossReplica
	case in.Name == "all_reduce" || in.Name == "all_gather" || in.Name == "reduce_scatter":
		return crossReplicaAndPartition
	}
	return crossPartition
}

// CrossesPartitions reports whether a collective joins the partitions of a replica.
func (in *Instruction) CrossesPartitions() bool { return in.scope() != crossReplica }

// numbered returns what the groups of a scope list, and how many of those a grid has.
func (g Grid) numbered(s scope) (noun string, count int64) {
	switch s {
	case crossPartition:
		return "partition", g.Partitions
	case flattenedIDs:
		return "device", g.Size()
	}
	return "replica", g.Replicas
}

// ProcessGroups returns the groups of processes that run a collective together.
func (in *Instruction) ProcessGroups(g Grid) ([][]int64, error) {
	rows, err := in.rowsOf("replica_groups", g)
	if err != nil {
		return nil, err
	}
	noun, count := g.numbered(in.scope())
	if len(rows) == 0 {
		rows = [][]int64{tensor.Count(count)}
	}
	listed := make([]bool, count)
	for _, id := range slices.Concat(rows...) {
		if listed[id] {
			return nil, fmt.Errorf("has %s %d twice in its groups", noun, id)
		}
		listed[id] = true
	}
	return g.processesOf(rows, in.scope()), nil
}

// ProcessPairs returns the source and the target of each message that an instruction sends.
func (in *Instruction) ProcessPairs(g Grid) ([][]int64, error) {
	rows, err := in.rowsOf("source_target_pairs", g)
	if slices.ContainsFunc(rows, func(row []int64) bool { return len(row) != 2 }) {
		return nil, fmt.Errorf("needs pairs of a source and a target, but has %v", rows)
	}
	return g.processesOf(rows, in.scope()), err
}

// rowsOf reads a matrix of IDs. A -1 pads the shorter rows.
func (in *Instruction) rowsOf(name string, g Grid) (rows [][]int64, _ error) {
	matrix := in.Attrs.Get(name)
	if matrix.Kind() == ir.OpaqueAttr {
		return nil, tensor.Unsupported(fmt.Sprintf("has %s in a form that the simulator cannot read", name))
	}
	ids := matrix.Ints()
	if len(ids) == 0 {
		return nil, nil
	}
	noun, count := g.numbered(in.scope())
	for _, id := range ids {
		if id < -1 || id >= count {
			return nil, fmt.Errorf("names %s %d, but the module is for %d", noun, id, count)
		}
	}
	width := int64(len(ids))
	if matrix.Type().Rank() == 2 {
		width = matrix.Type().Dim(1)
	}
	for row := range slices.Chunk(ids, int(width)) {
		rows = append(rows, slices.DeleteFunc(slices.Clone(row), func(id int64) bool { return id < 0 }))
	}
	return slices.DeleteFunc(rows, func(row []int64) bool { return len(row) == 0 }), nil
}

func (g Grid) processesOf(rows [][]int64, s scope) (groups [][]int64) {
	for _, row := range rows {
		switch s {
		case flattenedIDs:
			groups = append(groups, row)
		case crossPartition:
			for replica := range g.Replicas {
				process := func(partition int64) int64 { return replica*g.Partitions + partition }
				groups = append(groups, ir.Map(row, process))
			}
		case crossReplica:
			groups = append(groups, g.inEachPartition(row)...)
		case crossReplicaAndPartition:
			groups = append(groups, slices.Concat(g.inEachPartition(row)...))
		}
	}
	return groups
}

func (g Grid) inEachPartition(replicas []int64) (groups [][]int64) {
	for partition := range g.Partitions {
		groups = append(groups, ir.Map(replicas, func(replica int64) int64 { return replica*g.Partitions + partition }))
	}
	return groups
}
