package controlflow

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var MergeControlFlow = pass.Pass{
	Name: "tf-merge-control-flow", Class: "MergeControlFlowPass", On: pass.Module, Run: mergeBranches,
	Roots:   []string{"tf.IfRegion"},
	Summary: "Merge branches on the same condition",
	Doc: `In a cluster, tf.IfRegions with one predicate become one, unless an op between them depends on the first
		and is needed by a later one. With outside compilation each branch costs a transfer to the host, so fewer are better.`,
	Example: `
func.func @main(%p: tensor<i1>) {
  "tf_device.cluster"() ({
    "tf.IfRegion"(%p) ({ "tf.First"() : () -> ()  "tf.Yield"() : () -> () }, { "tf.Yield"() : () -> () }) {is_stateless = false} : (tensor<i1>) -> ()
    "tf.IfRegion"(%p) ({ "tf.Second"() : () -> ()  "tf.Yield"() : () -> () }, { "tf.Yield"() : () -> () }) {is_stateless = false} : (tensor<i1>) -> ()
    tf_device.return
  }) : () -> ()
  return
}`,
}

const mergeName = "merge branches"

func mergeBranches(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, mergeName, "it is in no cluster, or no later branch on its condition can join it")
	symbols := analysis.SymbolsOf(module)
	for _, cluster := range module.Find(device.Cluster) {
		var predicates ir.Set[*ir.Value]
		for _, branch := range cluster.Find(tf.IfRegion) {
			predicates.Add(branch.Input("cond"))
		}
		for _, predicate := range predicates.Items() {
			rest := slices.DeleteFunc(cluster.Find(tf.IfRegion), func(op *ir.Op) bool { return op.Input("cond") != predicate })
			for len(rest) > 1 {
				order, n := effects.OrderIn(cluster.Enclosing(funcs.Func), symbols), 1
				for n < len(rest) && canJoin(c, rest[:n], rest[n], order) {
					n++
				}
				if n > 1 {
					c.Rewrite(mergeName, rest[:n]...)
					merge(rest[:n], dependentsBetween(rest[:n], order))
				}
				rest = rest[n:]
			}
		}
	}
	return nil
}

func dependsOn(op *ir.Op, others []*ir.Op, order *effects.Order) bool {
	producers := append(ir.Map(move.Inputs(op), (*ir.Value).Def), order.Before(op)...)
	return slices.ContainsFunc(producers, func(producer *ir.Op) bool { return slices.Contains(others, producer) })
}

// dependentsBetween returns the other ops between the branches that must follow one of them.
func dependentsBetween(branches []*ir.Op, order *effects.Order) []*ir.Op {
	known := slices.Clone(branches)
	for op := branches[0]; op != branches[len(branches)-1]; op = op.Next() {
		if !slices.Contains(branches, op) && dependsOn(op, known, order) {
			known = append(known, op)
		}
	}
	return known[len(branches):]
}

func canJoin(c *pass.Context, run []*ir.Op, next *ir.Op, order *effects.Order) bool {
	if next.Block() != run[0].Block() {
		return c.Decline(next, mergeName, "the previous branch on this condition is in another block")
	}
	if dependsOn(next, dependentsBetween(append(slices.Clip(run), next), order), order) {
		return c.Decline(next, mergeName, "it needs an op that has to follow the previous branch on this condition")
	}
	return true
}

func merge(branches, dependents []*ir.Op) {
	last := branches[len(branches)-1]
	stateless := !slices.ContainsFunc(branches, func(op *ir.Op) bool { return !op.Attr("is_stateless").Bool() })
	merged := ir.Before(last).From(branches[0]).Op(tf.IfRegion, last.Operands(), nil,
		branches[0].Def().PropertiesIn(branches[0].Attrs()).With("is_stateless", ir.Bool(stateless))...)
	yields := []*ir.Op{ir.AtEnd(merged.AddRegion().AddBlock()).Op(tf.Yield, nil, nil), ir.AtEnd(merged.AddRegion().AddBlock()).Op(tf.Yield, nil, nil)}
	for k, branch := range branches {
		for side, yield := range yields {
			block := branch.Region(side).Entry()
			for _, op := range block.WithoutTerminator() {
				op.MoveBefore(yield)
			}
			for _, later := range branches[k+1:] {
				for i, result := range branch.Results() {
					result.ReplaceUsesIn(later.Region(side), block.Last().Operand(i))
				}
			}
		}
		for i, result := range branch.Results() {
			if !result.Unused() {
				result.ReplaceUses(merged.AddResult(result.Type()))
				for side, yield := range yields {
					yield.AddOperands(branch.Region(side).Entry().Last().Operand(i))
				}
			}
		}
		branch.Erase()
	}
	for _, op := range slices.Backward(dependents) {
		op.MoveAfter(merged)
	}
}
