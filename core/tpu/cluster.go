package tpu

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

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
	return cmp.Or(op.Attr(tf.LegacyReplicationAttr).Str(), op.Attr(tf.ReplicationAttr).Str())
}

func isForTPU(op *ir.Op) bool {
	return clusterName(op) != "" || op.Attr(tf.CompileDeviceAttr).Str() == "TPU"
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
	for id := range strings.SplitSeq(op.Attr(tf.ParallelIDsAttr).Str(), ",") {
		if group, branch, _ := strings.Cut(id, ":"); strings.HasPrefix(group, "r") {
			if replica, err := strconv.Atoi(branch); err == nil && replica >= 0 {
				return replica
			}
		}
	}
	return unknown
}

func (t thread) replicaCount() int {
	if t.cluster != nil {
		return max(t.replicas, t.cluster.replicas)
	}
	return max(t.replicas, 1)
}
