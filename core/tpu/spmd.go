package tpu

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// spmd says how a program of XLA's lies on the cores. Each replica runs it for itself. Before it is partitioned, it
// runs once for all partitions of a replica, except for the ops that are local, whose values have a lane for each.
type spmd struct {
	isXLA bool
	grid  xla.Grid
	// isPartitioned says that all its shapes are those of one partition.
	isPartitioned bool
}

const unpartitionedCaveat = "sharded work is costed as even shares, without the collectives that XLA will add"

func isOfXLA(op *ir.Op) bool { return xla.Owns(op) || op.Dialect() == "sdy" }

// IsXLA reports whether a module is one of StableHLO, HLO or their kin.
func IsXLA(root *ir.Op) bool {
	s, err := spmdOf(root)
	return s.isXLA || err != nil
}

// gridOf reads the counts from the attributes of a module. They are at least 1.
func gridOf(attrs ir.Attrs) xla.Grid {
	count := func(inMLIR, inHLO string) int64 {
		written, _ := strconv.ParseInt(attrs.Get(inHLO).Str(), 10, 64)
		return max(attrs.Get(inMLIR).Int(), written, 1)
	}
	return xla.Grid{
		Replicas:   count("mhlo.num_replicas", "replica_count"),
		Partitions: count("mhlo.num_partitions", "num_partitions"),
	}
}

// spmdOf looks at a module. One with ops of TensorFlow is placed by those, and one that is lowered has one core.
func spmdOf(root *ir.Op) (spmd, error) {
	other := spmd{grid: xla.Grid{Replicas: 1, Partitions: 1}}
	s, onlyPassesOn := spmd{grid: gridOf(root.Attrs())}, true
	for op := range root.Walk() {
		if strings.HasPrefix(op.Dialect(), "tf") {
			return other, nil
		}
		s.isXLA = s.isXLA || isOfXLA(op)
		onlyPassesOn = onlyPassesOn && (op == root || op.Dialect() == "func")
	}
	s.isXLA = s.isXLA || onlyPassesOn && s != other
	if !s.isXLA {
		return other, nil
	}
	for _, mesh := range sdy.MeshesAround(root) {
		s.grid.Partitions = max(s.grid.Partitions, mesh.Size())
	}
	if s.grid.Replicas > maxCores || s.grid.Partitions > maxCores || s.grid.Size() > maxCores {
		return other, root.Errorf("runs on more than %d cores", maxCores)
	}
	s.isPartitioned = s.grid.Partitions > 1 && isPartitioned(root)
	return s, nil
}

// isPartitioned goes by the marks that the partitioner leaves, or else by an op that tells partitions apart in a
// program which has no manual computation.
func isPartitioned(root *ir.Op) bool {
	if strings.Contains(EntryName(root), "_spmd") || root.HasAttr(outputShardingAttr) {
		return true
	}
	found := root.Attr("is_scheduled").Str() == "true"
	roles := newRoles()
	for op := range root.Walk() {
		switch r := roles.roleOf(op); {
		case r.joins || isManual(op):
			return false
		case r.in != nil && (r.in.Name == "partition_id" || r.exchange != "" && r.in.CrossesPartitions()):
			found = true
		}
	}
	return found
}

func (s spmd) cluster() *cluster {
	return &cluster{replicas: int(s.grid.Replicas), cores: int(s.grid.Partitions)}
}

// inPartitions runs an op once for each partition if it is local or has local operands, and otherwise once.
func (t thread) inPartitions(f *interp.Frame, c *opspec.Call) error {
	width := int(t.grid.Partitions)
	if width == 1 || t.partition != unknown {
		return t.runOnce(f, c)
	}
	r := t.roleOf(c.Op)
	isLocal := r.isLocal || slices.ContainsFunc(c.In, hasLanes) || r.runsOthers && t.runsLocalOps(c.Op)
	if !isLocal {
		return t.runOnce(f, c)
	}
	t.sharers = 1
	if r.runsOthers && r.isLocal {
		t.sharers = width
	}
	err := t.inLanes(f, c, width, func(t thread, lane int) thread {
		t.partition = lane
		return t
	})
	// The results of a manual computation that was inlined into another stay local.
	if r.joins && !hasManualSharding(c.Op) {
		copy(c.Out, ir.Map(c.Out, t.Own))
	}
	return err
}

// runsLocalOps reports whether an op holds or calls local ops whose values are not put together in it. Without Shardy,
// nothing else marks the body of a manual computation that has no operands.
func (t thread) runsLocalOps(op *ir.Op) bool {
	answer, known := t.localInside[op]
	if known {
		return answer
	}
	var hasLocal, joins bool
	for _, holder := range append(t.code.Symbols.Reachable(op), op) {
		for inner := range holder.Walk() {
			r := t.roleOf(inner)
			hasLocal, joins = hasLocal || r.isLocal, joins || r.joins
		}
	}
	t.localInside[op] = hasLocal && !joins
	return t.localInside[op]
}

// sharersAt counts the cores that share the work of a local op, where so many share that around it.
func (s spmd) sharersAt(r *role, op *ir.Op, around int) int {
	if r.ways == 0 {
		r.ways, r.isOfAll = s.waysOf(op)
	}
	if r.isOfAll {
		around = int(s.grid.Partitions)
	}
	return max(1, around/r.ways)
}

// waysOf returns the number of parts into which a local op divides the work around it, or that of its replica.
func (s spmd) waysOf(op *ir.Op) (ways int, isOfAll bool) {
	if stated := xlaShardingOf(op.Attrs()).Element(0); stated != nil && stated.Mesh != nil && stated.Manual != nil {
		return int(stated.Mesh.Count(stated.Manual)), true
	}
	if op.Is(sdy.ManualComputation) || callsManualBody(op) {
		if b, err := s.boundaryOf(boundaryNear(op)); err == nil && b.ways > 0 {
			return b.ways, false
		}
	}
	if isManual(op) {
		return int(s.grid.Partitions), true
	}
	return 1, false
}

// isManual reports whether an op is a manual computation, or is marked as part of one.
func isManual(op *ir.Op) bool {
	return op.Is(sdy.ManualComputation) || callsManualBody(op) || hasManualSharding(op)
}

func hasManualSharding(op *ir.Op) bool {
	return strings.Contains(xlaShardingText(op.Attrs()), "manual")
}

func callsManualBody(op *ir.Op) bool {
	isBody := func(attr string) bool { return strings.Contains(op.Attr(attr).Str(), "manual_computation_body") }
	return op.Is(funcs.Call, "hlo.call") && (isBody("callee") || isBody("to_apply"))
}
