package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// edges say which nodes of a graph, by their index, must end before which.
type edges struct {
	followers [][]int
	awaited   []int
}

// access is a node's use of a resource, as one of the branches that run side by side, or as none.
type access struct {
	node   int
	branch string
}

// edgesOf finds the edges of a graph. Besides its data and control edges, nodes that use one resource keep the order of
// the text, since the bridge drops control edges for some steps before it works them out anew.
func edgesOf(p *plan) *edges {
	e := &edges{make([][]int, len(p.ops)), make([]int, len(p.ops))}
	link := func(from, to int) { e.followers[from], e.awaited[to] = append(e.followers[from], to), e.awaited[to]+1 }
	index, roots, latest := map[*ir.Op]int{}, map[*ir.Value][]*ir.Value{}, map[*ir.Value][]access{}
	for i, node := range p.ops {
		index[node] = i
		for _, name := range p.reads[i] {
			link(index[name.Def()], i)
		}
		var resources ir.Set[*ir.Value]
		var branch string
		for inner := range node.Walk() {
			branch = cmp.Or(branch, inner.Attr(parallelIDsAttr).Str())
			for _, operand := range inner.Operands() {
				if aliased := roots[operand]; aliased != nil {
					resources.AddAll(aliased...)
				} else if tf.IsResource(operand.Type()) && !node.Contains(operand.Block().Parent()) {
					resources.Add(operand)
				}
			}
		}
		for _, resource := range resources.Items() {
			latest[resource] = append(slices.DeleteFunc(latest[resource], func(earlier access) bool {
				if strings.HasPrefix(branch, earlier.branch) || strings.HasPrefix(earlier.branch, branch) {
					link(earlier.node, i)
				}
				return strings.HasPrefix(earlier.branch, branch)
			}), access{i, branch})
		}
		for _, result := range node.Results() {
			if tf.IsResource(result.Type()) {
				roots[result] = resources.Items()
			}
		}
	}
	return e
}

// graphRun is one execution of a graph.
type graphRun struct {
	*frame
	awaited []int
	startAt []float64
	// dead holds the control results of nodes on the side of a Switch that was not taken.
	dead map[*ir.Value]bool
	// ready holds the nodes that can start, the first in the text last.
	ready []int
	left  int
	endAt float64
}

// runGraph starts each node when all that it depends on have ended. A node that can block gets a task of its own.
func (t thread) runGraph(parent *frame, graph *ir.Op) ([]value, error) {
	if loops := graph.Find(executor.Enter, executor.Source); len(loops) > 0 {
		return nil, t.unsupported(loops[0], "belongs to a TensorFlow 1 loop, which the simulator cannot run")
	}
	f := t.enter(parent, graph.Body(), nil)
	if f.edges == nil {
		f.edges = edgesOf(f.plan)
	}
	nodes := len(f.ops) - 1
	g := &graphRun{
		frame: f, awaited: slices.Clone(f.edges.awaited), startAt: slices.Repeat([]float64{t.now}, len(f.ops)),
		dead: map[*ir.Value]bool{}, left: nodes, endAt: t.now,
	}
	for i := nodes - 1; i >= 0; i-- {
		if g.awaited[i] == 0 {
			g.ready = append(g.ready, i)
		}
	}
	for g.left > 0 {
		if len(g.ready) == 0 {
			if err := t.await(func() bool { return len(g.ready) > 0 || g.left == 0 }, nil); err != nil {
				return nil, err
			}
			continue
		}
		i := g.ready[len(g.ready)-1]
		g.ready = g.ready[:len(g.ready)-1]
		if t.canBlock(f.ops[i]) {
			t.spawn(0, func(child *task) error { return g.run(t.in(child), i) })
		} else if err := g.run(t, i); err != nil {
			return nil, err
		}
	}
	t.now = g.endAt
	return t.leave(f), nil
}

func (g *graphRun) run(t thread, i int) error {
	t.now = g.startAt[i]
	if err := g.runNode(t, i); err != nil {
		return err
	}
	g.left, g.endAt = g.left-1, max(g.endAt, t.now)
	for _, follower := range g.edges.followers[i] {
		g.startAt[follower] = max(g.startAt[follower], t.now)
		if g.awaited[follower]--; g.awaited[follower] == 0 && follower < len(g.ops)-1 {
			at, _ := slices.BinarySearchFunc(g.ready, follower, func(a, b int) int { return b - a })
			g.ready = slices.Insert(g.ready, at, follower)
		}
	}
	return nil
}

func (g *graphRun) isDead(name *ir.Value) bool {
	return g.dead[name] || name.Type() != executor.ControlType && len(g.lookup(name)) == 0
}

func (g *graphRun) runNode(t thread, i int) error {
	node, dead := g.ops[i], slices.ContainsFunc(g.reads[i], g.isDead)
	if node.Is(executor.Island) && !dead {
		return t.step(g.frame, i)
	}
	inputs, results := ir.Map(executor.DataOperands(node), g.lookup), make([]value, node.NumResults()-1)
	switch {
	case node.Is(executor.Merge):
		taken := slices.IndexFunc(inputs, func(v value) bool { return len(v) > 0 })
		if dead = taken < 0; !dead {
			results = []value{inputs[taken], {scalar(ir.I32, taken)}}
		}
	case node.Is(executor.ControlTrigger):
		dead = false
	case dead:
	case node.Is(executor.Switch, executor.SwitchN):
		results[branchIndex(inputs[1].in(t.lane), len(results))] = inputs[0]
	default:
		copy(results, inputs)
	}
	if dead {
		g.dead[executor.Control(node)] = true
	}
	t.define(g.frame, node.Results(), results)
	t.retire(g.frame, i)
	return nil
}

// blockers are the ops that can wait for another device.
var blockers = map[string]bool{}

func handleBlocking(h handler, names ...string) {
	handle(h, names...)
	for _, name := range names {
		blockers[name] = true
	}
}

// canBlock reports whether op, or anything that it holds or calls, can wait for another device.
func (t thread) canBlock(op *ir.Op) bool {
	answer, known := t.blocking[op]
	if known {
		return answer
	}
	t.blocking[op] = false // A function may call itself.
	for inner := range op.Walk() {
		answer = answer || blockers[inner.Name()]
	}
	t.blocking[op] = answer || slices.ContainsFunc(t.module.Referenced(op), t.canBlock)
	return t.blocking[op]
}
