package graph

import (
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ToFunctionalConversion = pass.Pass{
	Name: "tf-executor-to-functional-conversion", Class: "ExecutorDialectToFunctionalPass",
	On: funcs.Func, Run: toFunctional,
	Roots:   []string{"tf_executor.graph"},
	Summary: "Turn a graph into straight-line code",
	Doc: `Lifts the ops out of their islands and drops the graph with its control edges. The order of the text now
		keeps side effects in order, which is the form that the rest of the bridge works on.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %y, %c0 = tf_executor.island wraps "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    %z, %c1 = tf_executor.island(%c0) wraps "tf.Neg"(%y) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %z : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

var FunctionalToExecutorConversion = pass.Pass{
	Name: "tf-functional-to-executor-conversion", Class: "FunctionalToExecutorDialectConversionPass",
	On: funcs.Func, Run: toExecutor,
	Roots:   []string{"func.func"},
	Summary: "Wrap a function's body in a graph of one island",
	Doc: `The first step back to a GraphDef, which is what the runtime executes. Later passes split the island into a
		node for each op.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

func toFunctional(c *pass.Context, fn *ir.Op) error {
	for _, graph := range fn.Find(executor.Graph) {
		nodes := graph.Body().WithoutTerminator()
		for _, node := range nodes {
			if !node.Is(executor.Island) {
				return node.Errorf("is TensorFlow 1 control flow, which has no straight-line form")
			}
		}
		c.Rewrite("dissolve graph", graph)
		for _, island := range nodes {
			executor.DissolveIsland(island, graph)
		}
		graph.Replace(executor.DataOperands(graph.Body().Last())...)
	}
	return nil
}

func toExecutor(c *pass.Context, fn *ir.Op) error {
	const name = "wrap in graph"
	body := fn.Body()
	switch {
	case fn.Region(0).Branches() || !body.Last().Is(funcs.Return):
		c.Decline(fn, name, "the function is not one block that ends in a return")
	case body.Len() == 2 && body.First().Is(executor.Graph):
		c.Decline(fn, name, "the function is a graph already")
	default:
		c.Rewrite(name, fn)
		ops, end := body.WithoutTerminator(), body.Last()
		graph := ir.Before(end).From(fn).Op(executor.Graph, nil, funcs.Type(fn).Results())
		nodes := ir.AtEnd(graph.AddRegion().AddBlock())
		island := executor.NewIsland(nodes, graph.ResultTypes(), nil)
		for _, op := range ops {
			island.Body().Append(op)
		}
		ir.AtEnd(island.Body()).Op(executor.Yield, end.Operands(), nil)
		nodes.Op(executor.Fetch, island.Results()[:max(1, graph.NumResults())], nil)
		end.SetOperands(graph.Results()...)
	}
	return nil
}
