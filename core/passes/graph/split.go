package graph

import (
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var SplitIntoIslandPerOp = pass.Pass{
	Name: "tf-executor-split-into-island-per-op", Class: "SplitIntoIslandPerOpPass",
	On: funcs.Func, Run: splitOnlyIsland,
	Roots:   []string{"tf_executor.island"},
	Summary: "Give each op an island of its own",
	Doc: `A node of a GraphDef is one op. The islands get no control edges yet:
		tf-executor-update-control-dependencies adds those once replicas and parallel branches are spelled out.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %out, %c = tf_executor.island {
      %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
      %z = "tf.Neg"(%y) : (tensor<f32>) -> tensor<f32>
      tf_executor.yield %z : tensor<f32>
    }
    tf_executor.fetch %out : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

func splitOnlyIsland(c *pass.Context, fn *ir.Op) error {
	graph := fn.Body().First()
	if !graph.Is(executor.Graph) || fn.Body().Len() != 2 {
		return fn.Errorf("must hold nothing but one tf_executor.graph")
	}
	island := graph.Body().First()
	if !island.Is(executor.Island) || graph.Body().Len() != 2 {
		return graph.Errorf("must hold nothing but one island")
	}
	c.Otherwise(island, "split island", "the island holds one op already")
	c.Rewrite("split island", island)
	executor.DropControlUses(executor.Control(island))
	split(island)
	return nil
}

// split makes an island for each op of one. They wait for what it waited for, and who waited for it waits for all.
func split(island *ir.Op) {
	if executor.Wrapped(island) != nil {
		return
	}
	if yield := island.Body().Last(); island.Body().Len() == 1 {
		name := [...]string{"tf.NoOp", "tf.Identity", "tf.IdentityN"}[min(2, yield.NumOperands())]
		yield.SetOperands(ir.Before(yield).Op(name, yield.Operands(), yield.OperandTypes()).Results()...)
		return
	}
	var controls []*ir.Value
	for _, op := range island.Body().WithoutTerminator() {
		own := executor.NewIsland(ir.Before(island).From(op), op.ResultTypes(), island.Operands())
		op.ReplaceUses(executor.Outputs(own)...)
		own.Body().Append(op)
		ir.AtEnd(own.Body()).Op(executor.Yield, op.Results(), nil)
		controls = append(controls, executor.Control(own))
	}
	for _, user := range executor.Control(island).Users() {
		user.AddOperands(controls...)
	}
	executor.DropControlUses(executor.Control(island))
	for i, output := range executor.Outputs(island) {
		output.ReplaceUses(island.Body().Last().Operand(i))
	}
	island.Erase()
}

// splitAll splits each island of a function that does not wrap one op.
func splitAll(c *pass.Context, fn *ir.Op) {
	for _, island := range fn.Find(executor.Island) {
		if executor.Wrapped(island) == nil {
			c.Rewrite("split island", island)
			split(island)
		}
	}
}
