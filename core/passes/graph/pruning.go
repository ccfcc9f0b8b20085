// Package graph has the passes on tf_executor graphs, the form in which programs enter and leave the bridge.
package graph

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

func init() {
	pass.Register(pass.Pass{
		Name: "tf-executor-graph-pruning", Class: "ExecutorGraphPruningPass", On: pass.Func, Run: prune,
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
	})
}

func prune(c *pass.Context, fn *ir.Op) error {
	if funcs.Name(fn) == "main" && !fn.HasAttr("tf.entry_function") {
		c.Decline(fn, "prune node", "@main has no tf.entry_function, so any of its nodes may be fetched later")
		return nil
	}
	preserved := c.List("ops-to-preserve")
	for _, graph := range fn.Find(executor.Graph) {
		var live ir.Set[*ir.Op]
		for node := range graph.Body().Ops() {
			if node.Is(executor.Fetch) || node.Is(executor.Island) && mustStay(node, preserved) {
				live.Add(node)
			}
		}
		for i := 0; i < live.Len(); i++ {
			node := live.Items()[i]
			for _, input := range move.Inputs(node) {
				if input.Def() != nil && input.Def().Parent() == graph {
					live.Add(input.Def())
				}
			}
			if node.Is(executor.Source) {
				live.AddAll(node.Result(1).Users()...)
			}
		}
		for _, node := range slices.Backward(graph.Body().OpList()) {
			if live.Has(node) {
				c.Decline(node, "prune node", "a fetch depends on it, or it must be kept")
				continue
			}
			c.Rewrite("prune node", node)
			node.Erase()
		}
	}
	return nil
}

func mustStay(island *ir.Op, preserved []string) bool {
	for op := range island.Body().Ops() {
		if op.Is(preserved...) || slices.Contains(op.Def().Effects, "MustExecute") {
			return true
		}
	}
	return false
}
