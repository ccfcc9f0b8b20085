package tpu

import (
	"cmp"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
)

// edges say which nodes of a graph, by their index, must end before which.
type edges struct {
	followers [][]int
	awaited   []int
	// framing is nil for a graph without loops.
	framing *framing
}

// access is a node's use of a resource, as one of the branches that run side by side, or as none.
type access struct {
	node   int
	branch string
}

// edgesOf finds the edges of a graph. Besides its data and control edges, nodes that use one resource keep the order of
// the text, since the bridge drops control edges for some steps before it works them out anew.
func edgesOf(nodes []interp.Step) *edges {
	e := &edges{followers: make([][]int, len(nodes)), awaited: make([]int, len(nodes))}
	index := map[*ir.Op]int{}
	roots := map[*ir.Value][]*ir.Value{}
	latest := map[*ir.Value][]access{}
	for i, node := range nodes {
		index[node.Op] = i
		if node.Op.Is(executor.Enter, executor.Source) && e.framing == nil {
			e.framing = framingOf(nodes[:len(nodes)-1])
		}
		for _, name := range node.Reads {
			e.link(index[name.Def()], i)
		}
		resources, branch := resourcesOf(node.Op, roots)
		for _, resource := range resources {
			latest[resource] = e.follow(latest[resource], access{i, branch})
		}
		for _, result := range node.Op.Results() {
			if tf.IsResource(result.Type()) {
				roots[result] = resources
			}
		}
	}
	return e
}

func (e *edges) link(from, to int) {
	e.followers[from] = append(e.followers[from], to)
	e.awaited[to]++
}

// follow orders an access after the earlier ones that do not run beside it, and returns those that later ones follow.
func (e *edges) follow(earlier []access, next access) (open []access) {
	for _, a := range earlier {
		isCovered := strings.HasPrefix(a.branch, next.branch)
		if isCovered || strings.HasPrefix(next.branch, a.branch) {
			e.link(a.node, next.node)
		}
		if !isCovered {
			open = append(open, a)
		}
	}
	return append(open, next)
}

// resourcesOf returns those that a node uses, and the branch that it runs in. A handle that a node gave stands for its
// roots.
func resourcesOf(node *ir.Op, roots map[*ir.Value][]*ir.Value) (_ []*ir.Value, branch string) {
	var resources ir.Set[*ir.Value]
	for inner := range node.Walk() {
		branch = cmp.Or(branch, inner.Attr(tf.ParallelIDsAttr).Str())
		for _, operand := range inner.Operands() {
			if aliased := roots[operand]; aliased != nil {
				resources.AddAll(aliased...)
			} else if tf.IsResource(operand.Type()) && !node.Contains(operand.Block().Parent()) {
				resources.Add(operand)
			}
		}
	}
	return resources.Items(), branch
}
