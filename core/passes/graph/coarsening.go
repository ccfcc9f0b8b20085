package graph

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var IslandCoarsening = pass.Pass{
	Name: "tf-executor-island-coarsening", Class: "ExecutorIslandCoarseningPass", On: funcs.Func, Run: coarsen,
	Roots:   []string{"tf_executor.graph", "tf_executor.island"},
	Summary: "Merge islands into as few as possible",
	Doc: `An island joins the last node that it depends on, or the first that depends on it, if that is an island
		too. Large islands are straight-line code that ordinary optimizations can work on.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %y, %c0 = tf_executor.island wraps "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    %z, %c1 = tf_executor.island wraps "tf.Neg"(%y) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %z : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

// islandGroup is the islands that will become one, in the place of one of them.
type islandGroup struct {
	place *ir.Op
	// front has the islands that come before those in rest, the first one last, so that either end can grow.
	front, rest []*ir.Op
}

// islands returns them in order.
func (g *islandGroup) islands() []*ir.Op {
	if len(g.front) > 0 {
		slices.Reverse(g.front)
		g.front, g.rest = nil, append(g.front, g.rest...)
	}
	return g.rest
}

func coarsen(c *pass.Context, fn *ir.Op) error {
	for _, graph := range fn.Find(executor.Graph) {
		c.Otherwise(graph, "merge islands", "the nearest nodes before and after its own are no islands")
		c.Rewrite("route fetches through an island", graph)
		routeFetches(graph.Body().Last())
		for _, group := range groupIslands(graph.Body()) {
			if islands := group.islands(); len(islands) > 1 {
				c.Rewrite("merge islands", islands...)
				mergeIslands(islands, group.place)
			}
		}
	}
	return nil
}

// routeFetches gives islands that have only the fetch in common something to merge with.
func routeFetches(fetch *ir.Op) {
	data := executor.DataOperands(fetch)
	island := executor.NewIsland(ir.Before(fetch), ir.TypesOf(data), fetch.Operands()[len(data):])
	ir.AtEnd(island.Body()).Op(executor.Yield, data, nil)
	fetch.SetOperands(island.Results()[:min(island.NumResults(), fetch.NumOperands())]...)
}

func groupIslands(block *ir.Block) (groups []*islandGroup) {
	groupOf := make(map[*ir.Op]*islandGroup, block.Len())
	for node := range block.Ops() {
		if node.Is(executor.Island) {
			groupOf[node] = &islandGroup{place: node, rest: []*ir.Op{node}}
			groups = append(groups, groupOf[node])
		}
	}
	// join merges a group into its nearest neighbour, if that is an island.
	join := func(group *islandGroup, upward bool) bool {
		var nearest *ir.Op
		islands := group.islands()
		for _, island := range islands {
			var neighbours []*ir.Op
			if upward {
				neighbours = ir.Map(move.Inputs(island), (*ir.Value).Def)
			} else {
				neighbours = move.UsersIn(block, island)
			}
			for _, node := range neighbours {
				if node == nil || node.Block() != block || groupOf[node] == group {
					continue
				}
				if other := groupOf[node]; other != nil {
					node = other.place
				}
				if nearest == nil || nearest.IsBefore(node) == upward {
					nearest = node
				}
			}
		}
		into := groupOf[nearest]
		if into == nil {
			return false
		}
		for _, island := range islands {
			groupOf[island] = into
		}
		if upward {
			into.rest = append(into.rest, islands...)
		} else {
			slices.Reverse(islands)
			into.front = append(into.front, islands...)
		}
		group.rest = nil
		return true
	}
	for changed := true; changed; {
		changed = false
		for _, group := range slices.Backward(groups) {
			changed = join(group, false) || changed
		}
		for _, group := range groups {
			changed = join(group, true) || changed
		}
	}
	return groups
}

func mergeIslands(islands []*ir.Op, place *ir.Op) {
	var members ir.Set[*ir.Op]
	var controls ir.Set[*ir.Value]
	members.AddAll(islands...)
	merged := executor.NewIsland(ir.Before(place), nil, nil)
	// The control comes last among the results, and so is added again once the outputs are known.
	controlType := executor.Control(merged).Type()
	merged.EraseResults(func(int) bool { return true })
	yield := ir.AtEnd(merged.Body()).Op(executor.Yield, nil, nil)
	isInside := func(use ir.Use) bool {
		node := merged.Block().Ancestor(use.Op)
		return node == merged || members.Has(node)
	}
	for _, island := range islands {
		controls.AddAll(slices.DeleteFunc(island.Operands(), func(control *ir.Value) bool { return members.Has(control.Def()) })...)
		for _, op := range island.Body().WithoutTerminator() {
			op.MoveBefore(yield)
		}
		for i, output := range executor.Outputs(island) {
			inner := island.Body().Last().Operand(i)
			if output.ReplaceUsesIf(inner, isInside); !output.Unused() {
				output.ReplaceUses(merged.AddResult(output.Type()))
				yield.AddOperands(inner)
			}
		}
	}
	merged.AddResult(controlType)
	merged.SetOperands(controls.Items()...)
	for _, island := range islands {
		executor.Control(island).ReplaceUses(executor.Control(merged))
	}
	for _, island := range islands {
		island.Erase()
	}
}
