package graph

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var UpdateControlDependencies = pass.Pass{
	Name: "tf-executor-update-control-dependencies", Class: "ExecutorUpdateControlDependenciesPass",
	On: pass.Module, Run: updateControls,
	Summary: "Add the control edges that side effects need",
	Doc: `The runtime runs a graph's nodes in any order that the edges allow. This pass replaces all control edges by
		those that keep reads, writes and other effects in the order of the text. Different replicas, and different
		branches of a parallel_execute, get no edges between them, so that they run side by side.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %c0 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    %y, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

var VerifyForExport = pass.Pass{
	Name: "tf-verify-for-export", Class: "VerifySuitableForExportPass", On: pass.Module,
	Run:     verifyForExport,
	Summary: "Check that each function can become a GraphDef",
	Doc:     `The last pass of the bridge. Each function must be one graph, and each island must wrap exactly one op.`,
	Example: `func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }`,
}

func checkExportable(module *ir.Op) error {
	for _, fn := range funcs.In(module) {
		if len(fn.Region(0).Blocks()) != 1 || fn.Body().Len() != 2 || !fn.Body().First().Is(executor.Graph) {
			return fn.Errorf("cannot be exported: it must be one block with nothing but a tf_executor.graph")
		}
		for node := range fn.Body().First().Body().Ops() {
			if node.Is(executor.Island) && executor.Wrapped(node) == nil {
				return node.Errorf("cannot be exported: it must hold one op, and yield that op's results")
			}
		}
	}
	return nil
}

var laneSyntax = regexp.MustCompile(`^[pr]\d+:\d+$`)

func lanesOf(op *ir.Op) (lanes []effects.Lane, err error) {
	if !op.HasAttr(tf.ParallelIDsAttr) {
		return nil, nil
	}
	for id := range strings.SplitSeq(op.Attr(tf.ParallelIDsAttr).Str(), ",") {
		if !laneSyntax.MatchString(id) {
			return nil, op.Errorf("has %q in %s, where an entry like r0:1 or p2:0 belongs", id, tf.ParallelIDsAttr)
		}
		group, branch, _ := strings.Cut(id, ":")
		lanes = append(lanes, effects.Lane{Group: group, Branch: branch})
	}
	// Replicas enclose parallel branches, in whichever order the attribute lists them.
	slices.SortStableFunc(lanes, func(a, b effects.Lane) int { return cmp.Compare(b.Group[0], a.Group[0]) })
	return lanes, nil
}

func updateControls(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "set control edges", "it is no island and no fetch")
	if err := checkExportable(module); err != nil {
		return err
	}
	symbols := analysis.SymbolsOf(module)
	for _, fn := range funcs.In(module) {
		nodes, lanes := fn.Body().First().Body().OpList(), map[*ir.Op][]effects.Lane{}
		for _, node := range nodes {
			if op := executor.Wrapped(node); op != nil {
				var err error
				if lanes[node], err = lanesOf(op); err != nil {
					return err
				}
			}
		}
		order := effects.OrderInLanes(fn, symbols, func(op *ir.Op) []effects.Lane { return lanes[op] })
		for _, node := range nodes {
			if node.Is(executor.Island, executor.Fetch) {
				c.Otherwise(node, "set control edges", "its node has the control edges that its side effects need")
				c.Rewrite("set control edges", node)
				if operands := append(executor.DataOperands(node), controlsOf(order.Before(node))...); !slices.Equal(operands, node.Operands()) {
					node.SetOperands(operands...)
				}
			}
		}
		remarkOnLostEffects(c, nodes, order)
	}
	return nil
}

// remarkOnLostEffects points out the side effects that TensorFlow's ordering leaves without a path to the fetch.
func remarkOnLostEffects(c *pass.Context, nodes []*ir.Op, order *effects.Order) {
	for _, node := range nodes {
		if node.Is(executor.Island) && node.Unused() && len(order.Accesses(node)) > 0 {
			c.Remark(executor.Wrapped(node), "as in TensorFlow, this op gets no control edge to the fetch, because a "+
				"transfer between host and device follows it; pruning will remove it despite its side effects")
		}
	}
}

func controlsOf(nodes []*ir.Op) (controls []*ir.Value) {
	for _, node := range nodes {
		if node.NumResults() > 0 {
			controls = append(controls, executor.Control(node))
		}
	}
	return controls
}

func verifyForExport(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "verify", "this pass only checks, and changes nothing")
	return checkExportable(module)
}
