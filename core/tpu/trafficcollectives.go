package tpu

import (
	"cmp"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	shardings "github.com/passlens/passlens/core/sharding"
)

// tfExchanges has TensorFlow's collectives, also those that the simulator does not run.
var tfExchanges = map[string]Exchange{
	"tf.CrossReplicaSum": AllReduce, "tf.XlaAllReduce": AllReduce, "tf.NcclAllReduce": AllReduce,
	"tf.CollectiveReduce": AllReduce, "tf.CollectiveReduceV2": AllReduce,
	"tf.CollectiveGather": AllGather, "tf.CollectiveGatherV2": AllGather,
	"tf.XlaReduceScatter": ReduceScatter, "tf.CollectiveReduceScatterV2": ReduceScatter,
	"tf.AllToAll": AllToAll, "tf.CollectiveAllToAllV2": AllToAll,
	"tf.CollectivePermute": Permute, "tf.CollectiveBcastSend": Broadcast,
}

func (l *trafficLister) collective(op *ir.Op) (t Transit, isCollective bool) {
	if kind := tfExchanges[op.Name()]; kind != "" && op.NumOperands() > 0 {
		return l.ofTensorFlow(op, kind), true
	}
	if !isOfXLA(op) || op.NumOperands() == 0 || op.NumResults() == 0 {
		return t, false
	}
	switch r := l.roleOf(op); {
	case r.exchange == "":
		return t, false
	case r.in != nil:
		return l.ofXLA(r.in, r.exchange), true
	default:
		return l.ofShardy(op, r.exchange), true
	}
}

// among notes the groups of a collective, or the pairs of a permute.
func (t *Transit) among(groups [][]int64) {
	t.Groups = groups
	for _, group := range groups {
		t.Devices = max(t.Devices, len(group))
	}
}

func larger(a, b int64) int64 {
	if a < 0 || b < 0 {
		return -1
	}
	return max(a, b)
}

func (l *trafficLister) ofXLA(in *xla.Instruction, kind Exchange) Transit {
	op, operands := in.Op, in.Op.Operands()
	if in.Name == "ragged_all_to_all" {
		operands = operands[:1]
	}
	results := l.localBytes(op.Results())
	if strings.HasSuffix(op.Name(), "-start") {
		results = bytesOfTypes(in.Results) // Those of a start have its buffers too.
	}
	t := l.partyOf(in, kind)
	t.Bytes = larger(l.localBytes(operands), results)
	return t
}

// partyKey is all that says which devices meet at a collective of XLA.
type partyKey struct {
	kind                     Exchange
	listed, hasGlobalNumbers *ir.Attr
	crossesPartitions        bool
}

func (l *trafficLister) partyOf(in *xla.Instruction, kind Exchange) Transit {
	listed, onGrid := "replica_groups", in.ProcessGroups
	if kind == Permute {
		listed, onGrid = "source_target_pairs", in.ProcessPairs
	}
	key := partyKey{kind, in.Attrs.Get(listed), in.Attrs.Get("use_global_device_ids"), in.CrossesPartitions()}
	if known, isKnown := l.parties[key]; isKnown {
		return known
	}
	t := Transit{Kind: kind}
	t.among(sdy.GroupsIn(in.Attrs.Get(listed)))
	// The numbers may be those of replicas or of partitions, which only a module that counts both can resolve.
	if size := min(l.grid.Replicas, 1<<31) * min(l.grid.Partitions, 1<<31); size > 1 && size <= shardings.MaxDevices {
		if groups, err := onGrid(l.grid); err == nil {
			t.among(groups)
		}
	}
	if kind == Permute {
		t.Axes = l.survey.Meshes().AxesCrossed(t.Groups)
	} else {
		t.Axes = l.survey.Meshes().AxesOf(t.Groups)
	}
	l.parties[key] = t
	return t
}

func (l *trafficLister) ofShardy(op *ir.Op, kind Exchange) Transit {
	t := Transit{Kind: kind, Bytes: -1}
	t.Axes, _ = sdy.AxesIn(op.Attrs()) // The verifier tells of a fault.
	event, groups, _ := shardExchange(op, kind, shapeOf(op.Operand(0)))
	if t.among(groups); groups != nil && op.Operand(0).Type().IsStatic() {
		t.Bytes = event.Bytes
	}
	if kind == Permute {
		t.Groups = nil // It names no pairs.
	}
	return t
}

func (l *trafficLister) ofTensorFlow(op *ir.Op, kind Exchange) Transit {
	t := Transit{Kind: kind, Bytes: l.localBytes(op.Operands()[:1])}
	if kind == AllGather {
		t.Bytes = larger(t.Bytes, l.localBytes(op.Results()))
	}
	var second *ir.Attr
	if op.NumOperands() > 1 {
		second = constantBehind(op.Operand(1))
	}
	switch {
	case second.Kind() != ir.DenseAttr:
		t.Devices = int(cmp.Or(op.Attr("group_size"), op.Attr("num_devices")).Int())
	case second.Len() == 0:
		t.Devices = l.replicas
	case second.Type().Rank() == 0:
		t.Devices = int(second.IntAt(0))
	default:
		t.among(sdy.GroupsIn(second))
	}
	t.Devices = min(max(t.Devices, 0), shardings.MaxDevices)
	return t
}

// constantBehind looks into the island that a value may come out of.
func constantBehind(v *ir.Value) *ir.Attr {
	if island := v.Def(); island.Is(executor.Island) && v.Index() < island.Body().Last().NumOperands() {
		v = island.Body().Last().Operand(v.Index())
	}
	return opspec.Constant(v)
}

// replicasIn returns the number of replicas that a TensorFlow program states, or 0.
func replicasIn(module *ir.Op) int {
	for op := range module.Walk() {
		if op.Is("tf.TPUReplicateMetadata", "tf_device.replicate") {
			return int(cmp.Or(op.Attr("num_replicas"), op.Attr("n")).Int())
		}
	}
	return 0
}
