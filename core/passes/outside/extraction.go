package outside

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ExtractOutsideCompilation = pass.Pass{
	Name: "tf-extract-outside-compilation", Class: "ExtractOutsideCompilationPass",
	On: pass.Module, Run: extract,
	Summary: "Move the host ops in the middle of a cluster to a launch beside it",
	Doc: `The cluster and a launch on its host become the regions of a parallel_execute. Where a marked op stood, the
		device sends its operands and waits for its results; the host receives, computes and sends back. A loop or branch
		around a marked op is mirrored on the host, which is told each condition.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf_device.cluster"() ({
    %before = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %host = "tf.Log"(%before) {_xla_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    %after = "tf.Tanh"(%host) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %after : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

// host is the launch that serves one logical core.
type host struct {
	core   int
	launch *ir.Op
	// key names the compiled program. The core is given by ordinal in a replicate, and otherwise by fixedOrdinal.
	key, ordinal *ir.Value
	fixedOrdinal int
	// copies has this host's own version of each value that mapped ops use on the first host.
	copies ir.Mapping
}

// extraction moves the marked ops of one cluster to its hosts.
type extraction struct {
	*pass.Context
	cluster *ir.Op
	hosts   []host
	// channels counts the transfers, whose keys must differ.
	channels int
	// mapped says whether each host takes its own core's shard. It is nil until the first marked op is seen.
	mapped *bool
}

func extract(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "move to the host", "it is not in a cluster and marked for the host")
	for op := range module.Walk() {
		if isMarked(op) && isBoundForHost(op.Parent()) {
			return op.Errorf("is marked with %s, and so is an op around it", tf.OutsideAttr)
		}
	}
	for _, cluster := range module.Find(device.Cluster) {
		if holdsMarked(cluster) {
			if err := (&extraction{Context: c, cluster: cluster}).run(); err != nil {
				return err
			}
		}
		if at := slices.IndexFunc(cluster.ResultTypes(), func(t *ir.Type) bool { return !canTravel(t) }); at >= 0 {
			return cluster.Errorf("returns %s, which XLA cannot hold", cluster.Result(at).Type())
		}
	}
	for op := range module.Walk() {
		if isMarked(op) && op.Enclosing(device.Cluster) == nil {
			op.RemoveAttr(tf.OutsideAttr)
		}
	}
	return nil
}

func holdsMarked(op *ir.Op) bool {
	for inner := range op.Walk() {
		if inner != op && isMarked(inner) {
			return true
		}
	}
	return false
}

func (e *extraction) run() error {
	if err := device.CheckReturn(e.cluster); err != nil {
		return err
	}
	e.Rewrite("open a launch on each host", e.cluster)
	if err := e.openHosts(); err != nil {
		return err
	}
	for _, op := range slices.Collect(e.cluster.Region(0).WalkPost()) {
		if op.Is(tf.IfRegion, tf.WhileRegion) && holdsMarked(op) {
			if err := e.mirror(op); err != nil {
				return err
			}
		}
	}
	if err := e.moveMarked(e.cluster.Body(), e.hosts[0].launch.Body().Last()); err != nil {
		return err
	}
	e.Rewrite("run hosts and cluster side by side", e.cluster)
	e.joinInParallel()
	return nil
}

func (e *extraction) openHosts() error {
	for core := range int(e.cluster.Attr("num_cores_per_replica").IntOr(1)) {
		name, err := tpu.HostOf(e.cluster, core)
		if err != nil {
			return err
		}
		h := host{core: core, launch: device.NewLaunch(ir.Before(e.cluster), name, nil), copies: ir.Mapping{}}
		b := ir.Before(device.EndWith(h.launch.Body()))
		h.key = b.Value("tf._XlaCompileMlirPlaceholderProgramKey", nil, ir.Tensor(tf.String, 3))
		if replicated := e.cluster.Enclosing(device.Replicate) != nil; replicated && !tpu.HasTPUs(e.cluster) {
			h.ordinal = tf.Const(b, ir.Dense(ir.Tensor(ir.I64), 0))
		} else if replicated {
			h.ordinal = b.Value("tf._TPUDeviceOrdinalPlaceholder", nil, ir.Tensor(ir.I64), ir.Named("logical_core", ir.Int64(core)))
		} else if assignment, err := tpu.Assign(e.cluster, 1); err == nil {
			h.fixedOrdinal = assignment.Cores[0][core].ID
		}
		e.hosts = append(e.hosts, h)
	}
	if len(e.hosts) == 0 {
		return e.cluster.Errorf("needs at least one core in num_cores_per_replica")
	}
	return nil
}

// mirror puts a marked copy of a branch or loop before it, and moves the marked ops of its regions into that copy.
func (e *extraction) mirror(op *ir.Op) error {
	e.Rewrite("mirror control flow on the host", op)
	attrs, operands := ir.MakeAttrs(ir.Named("parallel_iterations", ir.Int64(op.Attr("parallel_iterations").IntOr(10)))), ir.Values()
	if op.Is(tf.IfRegion) {
		operands = op.Operands()
		attrs = op.Def().PropertiesIn(op.Attrs())
	}
	twin := ir.Before(op).Op(op.Name(), operands, nil, attrs.With("is_stateless", ir.Bool(false))...)
	twin.SetAttr(tf.OutsideAttr, ir.String("mirror"))
	for i, region := range op.Regions() {
		anchor := ir.AtEnd(twin.AddRegion().AddBlock()).From(op).Op(tf.Yield, nil, nil)
		if end := region.Entry().Last(); op.Is(tf.WhileRegion) && i == 0 {
			key := fmt.Sprint("while_condition_channel_", e.nextChannel())
			ir.Before(end).Op("tf.XlaSendToHost", end.Operands()[:1], nil, ir.Named("key", ir.String(key)))
			condition := e.receive(ir.Before(anchor), e.hosts[0], key, end.OperandTypes()[:1])
			anchor.SetOperands(condition.Result(0))
			anchor = condition
		}
		if err := e.moveMarked(region.Entry(), anchor); err != nil {
			return err
		}
	}
	op.SetAttr("is_stateless", ir.Bool(false))
	return nil
}

func (e *extraction) nextChannel() int {
	e.channels++
	return e.channels - 1
}

// joinInParallel wraps the launches and the cluster. What the cluster returned of the host's now comes from the host.
func (e *extraction) joinInParallel() {
	first, returned := e.hosts[0].launch, e.cluster.Body().Last().Operands()
	fromHost := func(i int) bool { return returned[i].Block() == first.Body() }
	for op := range first.Body().Ops() {
		for i, value := range returned {
			if value.Def() == op {
				first.Body().Last().AddOperands(value)
				e.cluster.Result(i).ReplaceUses(first.AddResult(value.Type()))
			}
		}
	}
	dropResults(e.cluster, fromHost)
	var members []*ir.Op
	for _, h := range e.hosts {
		// An idle host keeps its placeholders while another has transfers: an empty launch could not become an island.
		for _, placeholder := range ir.Values(h.key, h.ordinal) {
			if placeholder != nil && e.channels == 0 {
				placeholder.Def().Erase()
			}
		}
		members = append(members, h.launch)
	}
	parallel := ir.Before(e.cluster).Op(device.ParallelExecute, nil, nil)
	for _, member := range append(members, e.cluster) {
		for _, result := range member.Results() {
			result.ReplaceUses(parallel.AddResult(result.Type()))
		}
		block := parallel.AddRegion().AddBlock()
		block.Append(member)
		device.EndWith(block, member.Results()...)
	}
}
