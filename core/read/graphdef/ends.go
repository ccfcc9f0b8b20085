package graphdef

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// entryAttr has the names of the tensors that a function takes and gives, and of the nodes that it only runs.
const entryAttr = "tf.entry_function"

// ends are the arguments and results of a function.
type ends struct {
	feeds   ir.Set[output]
	fetches []output
	// targets are run, but give no result.
	targets ir.Set[*node]
}

func (e *ends) fetch(o output) {
	if o.index == noIndex {
		e.targets.Add(o.node)
	} else {
		e.fetches = append(e.fetches, o)
	}
}

// standsIn reports whether a feed takes the place of a node, even for those that only wait for it.
func (e *ends) standsIn(n *node) bool {
	return (n.isPlaceholder() || n.is("PlaceholderWithDefault")) && e.feeds.Has(output{n, 0})
}

// live returns the nodes that must run.
func (e *ends) live() *ir.Set[*node] {
	var live ir.Set[*node]
	need := func(tensors []output, nodes []*node) {
		for _, o := range tensors {
			if !e.feeds.Has(o) {
				live.Add(o.node)
			}
		}
		for _, n := range nodes {
			if !e.standsIn(n) {
				live.Add(n)
			}
		}
	}
	need(e.fetches, e.targets.Items())
	for i := 0; i < live.Len(); i++ {
		need(live.Items()[i].inputs, live.Items()[i].controls.Items())
	}
	return &live
}

// unused returns the nodes that no other uses, less those in a branch or a loop, which cannot be fetched.
func (b *body) unused() []*node {
	depths := map[*node]int{}
	for _, n := range inOrder(b.nodes) {
		needs, depth := n.needs(), 0
		for _, needed := range needs {
			depth = max(depth, depths[needed])
		}
		switch {
		case n.is("Switch", "_SwitchN", "Enter"):
			depth++
		case n.is("Merge") && !slices.ContainsFunc(needs, isBackEdge):
			depth--
		case n.is("Exit"):
			depth -= 2 // for its Enter and its Switch
		}
		depths[n] = max(depth, 0)
	}
	isNoEnd := func(n *node) bool { return len(n.users) > 0 || depths[n] > 0 || n.isPlaceholder() }
	return slices.DeleteFunc(slices.Clone(b.nodes), isNoEnd)
}

func (b *body) choices() []read.Node {
	var unused ir.Set[*node]
	unused.AddAll(b.unused()...)
	return ir.Map(b.nodes, func(n *node) read.Node {
		return read.Node{Name: n.name, Op: n.op, Fed: n.isPlaceholder(), Fetched: unused.Has(n)}
	})
}

// EndError tells of a feed or a fetch that the graph cannot have.
type EndError string

func (e EndError) Error() string { return string(e) }

func failEnd(format string, arguments ...any) {
	proto.Fail(EndError(fmt.Sprintf(format, arguments...)))
}

// IsTensor reports whether a fetch gives a result.
func (g *Graph) IsTensor(fetch string) bool { return g.main.end("fetch", fetch).index != noIndex }

// end finds the tensor that the user names. ^NODE, and a node that has no tensors, mean the node itself.
func (b *body) end(verb, text string) output {
	tensor, isControl := strings.CutPrefix(text, "^")
	name, index := splitIndex(tensor)
	n := b.byName[name]
	if n == nil {
		failEnd("cannot %s %q: the graph has no such node%s", verb, text, b.suggest(name))
	}
	isTarget := isControl || index == noIndex && len(n.outputs) == 0 && n.def != nil
	if isTarget && verb == "fetch" {
		return output{n, noIndex}
	}
	if count := b.reach(n, max(index, 0)); isTarget || index >= count {
		failEnd("cannot %s %q: the node has %d outputs", verb, text, count)
	}
	return output{n, max(index, 0)}
}

func (b *body) endsOf(chosen read.Ends) *ends {
	e := &ends{}
	for _, text := range chosen.Feeds {
		if !e.feeds.Add(b.end("feed", text)) {
			failEnd("cannot feed %q twice", text)
		}
	}
	for _, text := range chosen.Fetches {
		e.fetch(b.end("fetch", text))
	}
	return e
}

// main imports the graph as @main, with the ends that the user has chosen and the usual ones for the rest.
func (im *Importer) main(chosen read.Ends) {
	b := im.graph.main
	e := b.endsOf(chosen)
	if len(chosen.Fetches) == 0 {
		for _, n := range b.unused() {
			if len(n.outputs) == 0 {
				e.targets.Add(n)
			}
			for i := range n.outputs {
				e.fetch(output{n, i})
			}
		}
	}
	live := e.live()
	isWhole := len(chosen.Feeds)+len(chosen.Fetches) == 0
	if isWhole {
		live.AddAll(b.nodes...)
	}
	for _, n := range b.nodes {
		if len(chosen.Feeds) == 0 && n.isPlaceholder() && live.Has(n) {
			e.feeds.Add(output{n, 0})
		}
	}
	if !isWhole {
		live = e.live()
	}
	im.entry("main", e, live)
}

// Entry imports a public function with the nodes that some fetches need, given just these feeds.
func (im *Importer) Entry(name string, chosen read.Ends) *ir.Op {
	e := im.graph.main.endsOf(chosen)
	return im.entry(name, e, e.live())
}

func (im *Importer) entry(name string, e *ends, live *ir.Set[*node]) *ir.Op {
	fn := funcs.New(ir.AtEnd(im.Module.Body()), im.Symbol(name), nil, nil)
	im.build(fn, im.graph.main, e, live, nil)
	list := func(names []string) *ir.Attr { return ir.String(strings.Join(names, ",")) }
	fn.SetAttr(entryAttr, ir.Dict(
		ir.Named("control_outputs", list(ir.Map(e.targets.Items(), func(n *node) string { return n.name }))),
		ir.Named("inputs", list(ir.Map(e.feeds.Items(), output.String))),
		ir.Named("outputs", list(ir.Map(e.fetches, output.String))),
	))
	for i, feed := range e.feeds.Items() {
		fn.Body().Arg(i).SetLoc(ir.Location(ir.NamedLocation, feed.String()))
	}
	return fn
}
