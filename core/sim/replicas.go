package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

const parallelIDsAttr = "_parallel_execution_ids"

// maxCores is the most cores that a run may use.
const maxCores = 4096

// cluster says on which cores a computation runs.
type cluster struct {
	replicas, cores int
	// ids has the ID of each core of each replica in turn. Without it, cores are numbered in that order.
	ids []int
}

var singleCore = &cluster{replicas: 1, cores: 1}

func (c *cluster) id(replica, core int) int {
	if at := replica*c.cores + core; at >= len(c.ids) {
		return at
	}
	return c.ids[replica*c.cores+core]
}

// replicaOn returns the replica to which a core belongs.
func (c *cluster) replicaOn(id int) int {
	if at := slices.Index(c.ids, id); at >= 0 {
		return at / c.cores
	}
	return id / c.cores
}

// clusterKey is the op that describes a cluster, or a function and the name that its ops carry.
type clusterKey struct {
	op   *ir.Op
	name string
}

func clusterName(op *ir.Op) string {
	return cmp.Or(op.Attr("_tpu_replicate").Str(), op.Attr("_replication_info").Str())
}

func isForTPU(op *ir.Op) bool {
	return clusterName(op) != "" || op.Attr("_xla_compile_device_type").Str() == "TPU"
}

func usesTPU(root *ir.Op) bool {
	for op := range root.Walk() {
		if isForTPU(op) || op.Is("tf._TPUCompileMlir", device.Cluster, device.ClusterFunc) {
			return true
		}
	}
	return false
}

// describedBy reads a cluster from the attributes of a TPUReplicateMetadata or of a cluster op.
func (t thread) describedBy(op *ir.Op, replicas int) *cluster {
	key := clusterKey{op: op}
	if t.clusters[key] == nil {
		c := &cluster{replicas: max(replicas, 1), cores: int(min(max(op.Attr("num_cores_per_replica").Int(), 1), maxCores))}
		if mesh, known := meshOf(op.Attr("topology").Str()); known {
			t.report.Mesh = mesh
			for at := range slices.Chunk(op.Attr("device_assignment").Ints(), len(mesh)) {
				c.ids = append(c.ids, coreID(mesh, at))
			}
		}
		t.clusters[key] = c
	}
	return t.clusters[key]
}

// namedBy returns the cluster whose name op carries.
func (t thread) namedBy(op *ir.Op) *cluster {
	key := clusterKey{op.Enclosing(funcs.Func), clusterName(op)}
	if t.clusters[key] == nil {
		t.clusters[key] = singleCore
		for _, metadata := range key.op.Find("tf.TPUReplicateMetadata") {
			if clusterName(metadata) == key.name {
				t.clusters[key] = t.describedBy(metadata, int(metadata.Attr("num_replicas").Int()))
			}
		}
	}
	return t.clusters[key]
}

// replicaOf reads the replica from an attribute like "r0:1,p0:0", which is left where a replicate was.
func replicaOf(op *ir.Op) int {
	for id := range strings.SplitSeq(op.Attr(parallelIDsAttr).Str(), ",") {
		if group, branch, _ := strings.Cut(id, ":"); strings.HasPrefix(group, "r") {
			if replica, err := strconv.Atoi(branch); err == nil && replica >= 0 {
				return replica
			}
		}
	}
	return unknown
}

// regroup executes the ops that lead into and out of lockstep.
func (t thread) regroup(op *ir.Op, inputs []value) (results []value, done bool) {
	switch op.Name() {
	case "tf.TPUReplicatedInput":
		return []value{slices.Concat(inputs...)}, true
	case "tf.TPUReplicatedOutput":
		for replica := range op.NumResults() {
			results = append(results, value{inputs[0].in(replica)})
		}
		return results, len(inputs[0]) > 0
	}
	return nil, false
}

// inLockstep runs op once for each replica if it carries a cluster's name or has replicated operands, and otherwise once.
func (t thread) inLockstep(f *frame, op *ir.Op, inputs []value) ([]value, error) {
	width := 1
	if !t.onCore && t.cluster == nil && isForTPU(op) && tf.Owns(op) && !op.Has(ir.ConstantLike) {
		t.cluster, t.onCore = t.namedBy(op), true
		width = t.cluster.replicas
	}
	t.onCore = t.onCore && !op.HasAttr("_xla_outside_compilation")
	for _, input := range inputs {
		width = max(width, len(input))
	}
	if width > maxCores {
		return nil, t.fault(op, "runs on more than %d replicas", maxCores)
	}
	if width == 1 || t.replica != unknown {
		results, err := t.execute(f, op, inputs)
		return single(results), err
	}
	results := make([]value, op.NumResults())
	for i := range results {
		results[i] = make(value, width)
	}
	runLane := func(t thread, lane int) error {
		t.lane, t.replica = lane, lane
		tensors, err := t.execute(f, op, t.mirrored(inputs))
		for i, result := range tensors {
			results[i][lane] = result
		}
		return err
	}
	if t.canBlock(op) {
		return results, t.fork(width, runLane)
	}
	start, end := t.now, t.now
	for lane := range width {
		t.now = start
		if err := runLane(t, lane); err != nil {
			return nil, err
		}
		end = max(end, t.now)
	}
	t.now = end
	return results, nil
}

type mirrorKey struct {
	original *tensor.Variable
	replica  int
}

// mirrored gives the thread's replica its own copy of each variable for which all replicas have one handle.
func (t thread) mirrored(inputs []value) []value {
	return ir.Map(inputs, func(v value) value {
		if len(v) != 1 || v[0].Variable == nil {
			return v
		}
		return value{t.mirror(v[0])}
	})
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

func (t thread) replicaCount() int {
	if t.cluster != nil {
		return max(t.replicas, t.cluster.replicas)
	}
	return max(t.replicas, 1)
}

func init() {
	handle(replicate, device.Replicate)
	handle(parallelExecute, device.ParallelExecute)
	handle(func(t thread, f *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.placedBy(op).runRegion(f, op.Region(0), nil)
	}, device.Launch, device.Cluster)
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.placedBy(op).callSymbol(op, op.Attr("func"), inputs)
	}, device.LaunchFunc, device.ClusterFunc)
	handle(func(t thread, _ *frame, _ *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{scalar(ir.I32, max(t.replica, 0))}, nil
	}, "tf.XlaReplicaId")
}

// placedBy returns the thread on which the inside of a cluster or a launch runs.
func (t thread) placedBy(op *ir.Op) thread {
	if op.Is(device.Cluster, device.ClusterFunc) {
		t.cluster, t.onCore = t.describedBy(op, t.replicas), true
	} else if isHost(tf.Device(op)) {
		t.onCore = false
	}
	return t
}

func isHost(device string) bool {
	return strings.Contains(device, "CPU") || strings.Contains(device, "HOST")
}

func replicate(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n := device.Replicas(op)
	if n > maxCores {
		return nil, t.fault(op, "runs on more than %d replicas", maxCores)
	}
	results := make([]*tensor.Tensor, op.NumResults())
	return results, t.fork(n, func(t thread, replica int) error {
		t.replica, t.replicas = replica, n
		arguments := make([]*tensor.Tensor, len(op.Body().Args()))
		for i := range arguments {
			if arguments[i] = inputs[device.OperandIndex(op, i, replica)]; i >= device.NumReplicated(op) && arguments[i].Variable != nil {
				arguments[i] = t.mirror(arguments[i])
			}
		}
		own, err := t.runRegion(f, op.Region(0), arguments)
		for i, result := range own {
			results[i*n+replica] = result
		}
		return err
	})
}

func parallelExecute(t thread, f *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results := make([][]*tensor.Tensor, len(op.Regions()))
	err := t.fork(len(results), func(t thread, i int) (err error) {
		results[i], err = t.runRegion(f, op.Region(i), nil)
		return err
	})
	return slices.Concat(results...), err
}
