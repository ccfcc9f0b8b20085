package executor

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

var canonical = []rewrite.Pattern{
	rewrite.On("drop empty graph", dropEmptyGraph, Graph),
	rewrite.On("dissolve graph of one island", dissolveSingleIslandGraph, Graph),
	rewrite.On("drop empty island", dropEmptyIsland, Island),
	rewrite.On("drop trigger without inputs", dropEmptyTrigger, ControlTrigger),
}

func dropEmptyGraph(r *rewrite.Rewriter, graph *ir.Op) bool {
	if graph.Body().Len() != 1 {
		return r.Decline("the graph has nodes")
	}
	return r.Replace(DataOperands(graph.Body().Last())...)
}

func dissolveSingleIslandGraph(r *rewrite.Rewriter, graph *ir.Op) bool {
	island := graph.Body().First()
	if graph.Body().Len() != 2 || !island.Is(Island) {
		return r.Decline("the graph is not one island")
	}
	DissolveIsland(island, graph)
	return r.Replace(DataOperands(graph.Body().Last())...)
}

func dropEmptyIsland(r *rewrite.Rewriter, island *ir.Op) bool {
	yield, control := island.Body().Last(), Control(island)
	switch {
	case island.Body().Len() != 1:
		return r.Decline("the island has ops")
	case island.NumOperands() == 1 && yield.NumOperands() == 0:
		return r.Replace(island.Operand(0))
	case island.NumOperands() > 0:
		return r.Decline("the island joins control edges")
	case yield.NumOperands() == 0:
		DropControlUses(control)
		return r.Erase()
	case yield.NumOperands() == 1 && control.Unused():
		island.Result(0).ReplaceUses(yield.Operand(0))
		return r.Erase()
	}
	return r.Decline("the island joins data edges, or turns one into a control edge")
}

func dropEmptyTrigger(r *rewrite.Rewriter, trigger *ir.Op) bool {
	if trigger.NumOperands() > 0 {
		return r.Decline("the trigger has inputs")
	}
	DropControlUses(trigger.Result(0))
	return r.Erase()
}
