package graphdef

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// body is the nodes of a graph or a function, with their edges.
type body struct {
	*Graph
	// function is its name, or "" for the graph.
	function string
	// nodes are in the order of the file.
	nodes  []*node
	byName map[string]*node
}

func (g *Graph) newBody(function string, arguments []*node, nodeDefs []*proto.Message, bound attrs) *body {
	b := &body{Graph: g, function: function, nodes: slices.Clone(arguments), byName: map[string]*node{}}
	for _, m := range nodeDefs {
		b.nodes = append(b.nodes, g.newNode(m, bound))
	}
	for _, n := range b.nodes {
		if b.byName[n.name] != nil {
			n.failf("is not the first of its name")
		}
		b.byName[n.name] = n
	}
	for _, n := range b.nodes[len(arguments):] {
		b.connect(n)
	}
	b.rankNodes()
	return b
}

func (b *body) suggest(name string) string {
	return spelling.Suggest(name, slices.Sorted(maps.Keys(b.byName)))
}

func (b *body) connect(n *node) {
	for _, input := range n.message.Texts("input") {
		if name, isControl := strings.CutPrefix(input, "^"); isControl {
			n.controls.Add(b.source(n, name))
		} else {
			n.inputs = append(n.inputs, b.resolve(n, input)...)
		}
	}
	for _, needed := range n.needs() {
		needed.users = append(needed.users, n)
	}
	if n.def == nil {
		return
	}
	var wanted []int64
	wanted, n.inputSizes = b.flatten(n, n.def.inputs)
	if len(wanted) != len(n.inputs) {
		n.failf("has %d inputs, but %s takes %d", len(n.inputs), n.op, len(wanted))
	}
	for i, input := range n.inputs {
		input.expect(n, wanted[i])
	}
}

// expect checks that an output has the DataType that a user takes. That of a custom op is learned so.
func (o output) expect(user *node, want int64) {
	have := o.outputs[o.index]
	switch {
	case have == 0 || o.def == nil && !o.isArgument && have+refOffset == want:
		o.outputs[o.index] = want
	case have != want && have != want+refOffset:
		user.failf("takes %s, but its input %q is %s", elemOf(user.message, want), o, elemOf(o.message, have))
	}
}

func (b *body) source(user *node, name string) *node {
	if b.byName[name] == nil {
		user.failf("has the input %q, but there is no such node%s", name, b.suggest(name))
	}
	return b.byName[name]
}

// resolve returns the tensors that an input means. In a graph it is NODE[:INDEX], and in a function ARGUMENT[:INDEX] or
// NODE:OUTPUT[:INDEX].
func (b *body) resolve(user *node, input string) (tensors []output) {
	name, index := splitIndex(input)
	name, outputName, isNamed := strings.Cut(name, ":")
	n := b.source(user, name)
	first, count := 0, len(n.outputs)
	switch {
	case !isNamed && !n.isArgument:
		index = max(index, 0)
		count = b.reach(n, index)
	case isNamed && n.def != nil:
		first, count = n.run(outputName)
	case isNamed && !n.isArgument:
		// The order of the outputs of a custom op is not known, so they take that of their first uses.
		full := outputName + ":" + strconv.Itoa(max(index, 0))
		n.outputNames.Add(full)
		index = n.outputNames.Index(full)
		count = b.reach(n, index)
	}
	if index >= count {
		user.failf("has the input %q, but %q has no such output", input, name)
	}
	if index != noIndex {
		first, count = first+index, 1
	}
	b.Spend(user.message, count)
	for i := range count {
		tensors = append(tensors, output{n, first + i})
	}
	return tensors
}

// reach gives a custom op the outputs up to one that is used, and returns how many the node has.
func (b *body) reach(n *node, index int) int {
	if more := index + 1 - len(n.outputs); n.def == nil && more > 0 && index < maxOutputs {
		b.Spend(n.message, more)
		n.outputs = append(n.outputs, make([]int64, more)...)
	}
	return len(n.outputs)
}

// splitIndex takes the number off the name of a tensor. Without one it is noIndex.
func splitIndex(tensor string) (name string, index int) {
	at := strings.LastIndexByte(tensor, ':')
	number, err := strconv.ParseUint(tensor[at+1:], 10, 30)
	if at < 0 || err != nil {
		return tensor, noIndex
	}
	return tensor[:at], int(number)
}

func isBackEdge(from *node) bool { return from.is("NextIteration") }

// rankNodes orders them as TensorFlow's importer does: by a depth-first search that goes by names, in reverse.
func (b *body) rankNodes() {
	type visit struct {
		*node
		isLeaving bool
	}
	var stack []visit
	seen := map[*node]bool{}
	push := func(nodes []*node) {
		slices.SortFunc(nodes, func(a, b *node) int { return strings.Compare(a.name, b.name) })
		for _, n := range nodes {
			stack = append(stack, visit{node: n})
		}
	}
	waits := func(n *node) bool { return len(slices.DeleteFunc(n.needs(), isBackEdge)) > 0 }
	push(slices.DeleteFunc(slices.Clone(b.nodes), waits))
	for rank := len(b.nodes); len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case v.isLeaving:
			v.rank = rank
			rank--
		case !seen[v.node]:
			seen[v.node] = true
			stack = append(stack, visit{v.node, true})
			if !isBackEdge(v.node) {
				push(v.users)
			}
		}
	}
	for _, n := range b.nodes {
		comesLater := func(needed *node) bool { return !isBackEdge(needed) && needed.rank >= n.rank }
		if slices.ContainsFunc(n.needs(), comesLater) {
			n.failf("is on or behind a cycle that has no NextIteration")
		}
	}
}

func inOrder(nodes []*node) []*node {
	return slices.SortedFunc(slices.Values(nodes), func(a, b *node) int { return a.rank - b.rank })
}
