// Package graph has the passes on tf_executor graphs, the form in which programs enter and leave the bridge.
package graph

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
)

var GraphPruning = pass.Pass{
	Name: "tf-executor-graph-pruning", Class: "ExecutorGraphPruningPass", On: funcs.Func, Run: prune,
	Summary: "Remove the nodes that no fetch depends on",
	Doc: `TensorFlow runs only the nodes of a graph that lead to a fetch, by data or control edges. The others must
		go before the graph becomes straight-line code, in which everything would run.`,
	Options: []pass.Option{{Name: "ops-to-preserve", Kind: pass.ListOption, Help: "Ops that stay even if nothing depends on them"}},
	Example: `
func.func @step(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %used, %c0 = tf_executor.island wraps "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    %unused, %c1 = tf_executor.island wraps "tf.Log"(%x) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %used : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

func prune(c *pass.Context, fn *ir.Op) error {
	if funcs.Name(fn) == "main" && !fn.HasAttr("tf.entry_function") {
		c.Otherwise(fn, "prune node", "@main has no tf.entry_function, so any of its nodes may be fetched later")
		return nil
	}
	c.Otherwise(fn, "prune node", "it is not inside a tf_executor.graph")
	preserved := c.List("ops-to-preserve")
	for _, graph := range fn.Find(executor.Graph) {
		reasons := whyLive(graph, preserved)
		for _, node := range slices.Backward(graph.Body().OpList()) {
			if reason := reasons[node]; reason != "" {
				c.Otherwise(node, "prune node", reason)
				continue
			}
			c.Rewrite("prune node", node)
			node.Erase()
		}
	}
	return nil
}

// whyLive gives the reason for which each node stays, and none for a node that may go.
func whyLive(graph *ir.Op, preserved []string) map[*ir.Op]string {
	reasons := make(map[*ir.Op]string, graph.Body().Len())
	var needed []*ir.Op
	keep := func(start *ir.Op, own, inherited string) {
		reasons[start] = own
		for needed = appendNeeds(needed, start); len(needed) > 0; {
			node := needed[len(needed)-1]
			needed = needed[:len(needed)-1]
			if node != nil && node.Block() == graph.Body() && reasons[node] == "" {
				reasons[node] = inherited
				needed = appendNeeds(needed, node)
			}
		}
	}
	keep(graph.Body().Last(), "it is the graph's fetch", "the graph's fetch depends on it, by data or control edges")
	for node := range graph.Body().Ops() {
		if reason := whyPinned(node, preserved); reason != "" && reasons[node] == "" {
			keep(node, reason, "a node that must stay depends on it")
		}
	}
	return reasons
}

// needs returns the ops without which a node cannot run. It has nil for a block argument.
// appendNeeds also appends the ops inside the node that others there use.
func appendNeeds(needed []*ir.Op, node *ir.Op) []*ir.Op {
	for op := range node.Walk() {
		for i := range op.NumOperands() {
			needed = append(needed, op.Operand(i).Def())
		}
	}
	if node.Is(executor.Source) {
		needed = append(needed, node.Result(1).Users()...)
	}
	return needed
}

func whyPinned(node *ir.Op, preserved []string) string {
	if !node.Is(executor.Island) {
		return ""
	}
	for op := range node.Body().Ops() {
		if op.Is(preserved...) {
			return op.Name() + " is in ops-to-preserve"
		}
		if slices.Contains(opspec.Of(op).Effects, tf.MustExecute) {
			return op.Name() + " must always be executed"
		}
	}
	return ""
}
