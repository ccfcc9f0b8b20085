package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// graphRun is one execution of a graph.
type graphRun struct {
	frame *interp.Frame
	nodes []interp.Step
	*edges
	waiting []int
	startAt []float64
	ready   readyNodes
	left    int
	endAt   float64
	// turns counts the values that each Sink has handed on.
	turns map[*ir.Op]int
}

// runGraph starts each node when all that it depends on have ended. A node that can block gets a task of its own.
func (t thread) runGraph(parent *interp.Frame, graph *ir.Op) ([]interp.Value, error) {
	g := t.startGraph(parent, graph)
	if g.framing != nil {
		g.frame.KeepValues()
		g.turns = map[*ir.Op]int{}
		if err := g.runFrame(t, g.framing.outer); err != nil {
			return nil, err
		}
		return g.fetch(t)
	}
	for g.left > 0 {
		if err := t.await(func() bool { return len(g.ready) > 0 || g.left == 0 }, nil); err != nil {
			return nil, err
		}
		if len(g.ready) == 0 {
			continue
		}
		i := g.ready.pop()
		if t.canBlock(g.nodes[i].Op) {
			t.spawn(0, func(child *task) error { return g.run(t.in(child), i) })
		} else if err := g.run(t, i); err != nil {
			return nil, err
		}
	}
	t.now = g.endAt
	return g.fetch(t)
}

func (g *graphRun) fetch(t thread) ([]interp.Value, error) {
	end := &g.nodes[len(g.nodes)-1]
	fetched, err := t.interpreter().Leave(g.frame, end)
	if err != nil {
		return nil, err
	}
	return fetched, t.dereference(end.Op, fetched)
}

func (t thread) startGraph(parent *interp.Frame, graph *ir.Op) *graphRun {
	frame := t.interpreter().Enter(parent, graph.Region(0), nil)
	nodes := frame.Steps()
	if t.edges[graph] == nil {
		t.edges[graph] = edgesOf(nodes)
	}
	g := &graphRun{frame: frame, nodes: nodes, edges: t.edges[graph], left: len(nodes) - 1, endAt: t.now}
	g.waiting = slices.Clone(g.awaited)
	g.startAt = slices.Repeat([]float64{t.now}, len(nodes))
	for i := range g.left {
		if g.waiting[i] == 0 {
			g.ready.push(i)
		}
	}
	return g
}

func (g *graphRun) run(t thread, i int) error {
	t.now = g.startAt[i]
	if err := g.runNode(t, &g.nodes[i]); err != nil {
		return err
	}
	g.left--
	g.endAt = max(g.endAt, t.now)
	fetch := len(g.nodes) - 1
	for _, follower := range g.followers[i] {
		g.startAt[follower] = max(g.startAt[follower], t.now)
		g.waiting[follower]--
		if g.waiting[follower] == 0 && follower != fetch {
			g.ready.push(follower)
		}
	}
	return nil
}

func (g *graphRun) runNode(t thread, node *interp.Step) error {
	isDead := false
	for i := range node.Reads {
		isDead = isDead || isMissing(g.frame.Read(node, i))
	}
	code := t.interpreter()
	if node.Op.Is(executor.Island) && !isDead {
		return code.Step(g.frame, node)
	}
	operands, err := code.Operands(g.frame, node, nil)
	if err == nil && !isDead {
		err = t.dereference(node.Op, operands)
	}
	if err == nil {
		code.Finish(g.frame, node, t.route(node.Op, operands[:len(executor.DataOperands(node.Op))], isDead))
	}
	return err
}

// route returns the results of a node that only passes values on, or that has a missing operand. The last is its control.
func (t thread) route(node *ir.Op, data []interp.Value, isDead bool) []interp.Value {
	results := slices.Repeat([]interp.Value{{Object: missing{}}}, node.NumResults())
	outputs := results[:len(results)-1]
	taken := slices.IndexFunc(data, func(v interp.Value) bool { return !isMissing(v) })
	switch {
	case node.Is(executor.Merge) && taken >= 0:
		outputs[0], outputs[1] = data[taken], interp.Value{Object: tensor.Scalar(ir.I32, taken)}
	case node.Is(executor.ControlTrigger):
	case isDead:
		return results
	case node.Is(executor.Switch, executor.SwitchN):
		outputs[tensorop.BranchIndex(t.Own(data[1]), len(outputs))] = data[0]
	default:
		copy(outputs, data)
	}
	results[len(outputs)] = interp.Value{}
	return results
}
