package graphdef

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// writer collects the nodes of a graph or a function.
type writer struct {
	*exporter
	inFunction, hasEffects bool
	nodes                  []*draft
	ports                  map[*ir.Value]port
	// awaited has the nodes that each control stands for.
	awaited map[*ir.Value][]*draft
	// replaced has the placeholders whose nodes are made for arguments.
	replaced map[*ir.Op]*draft
	taken    map[string]int
}

// port is one tensor of a node.
type port struct {
	*draft
	index int
}

func (x *exporter) newWriter(fn *ir.Op, inFunction bool) *writer {
	if len(fn.Region(0).Blocks()) != 1 || !fn.Body().Last().Is(funcs.Return) {
		refuse(fn, "it needs a body of one block that ends in a return")
	}
	return &writer{
		exporter: x, inFunction: inFunction, ports: map[*ir.Value]port{}, awaited: map[*ir.Value][]*draft{},
		replaced: map[*ir.Op]*draft{}, taken: map[string]int{},
	}
}

func (w *writer) port(value *ir.Value) port { return w.ports[value] }

func (w *writer) add(n *draft) *draft {
	w.nodes = append(w.nodes, n)
	return n
}

func (w *writer) give(n *draft, results []*ir.Value) {
	for i, result := range results {
		w.ports[result] = port{n, i}
	}
}

func distinct(nodes []*draft) []*draft {
	var set ir.Set[*draft]
	set.AddAll(nodes...)
	return set.Items()
}

// hasEffects reports whether an op must keep its place among others of its kind.
func hasEffects(op *ir.Op) bool {
	if op.HasAttr("is_stateless") {
		return !op.Attr("is_stateless").Bool()
	}
	isHandle := op.NumOperands() == 0 && op.Is("tf.VarHandleOp", "tf.VariableV2", "tf.Variable", "tf.HashTableV2")
	return !isHandle && opspec.EffectsOf(op) != 0 || slices.ContainsFunc(op.OperandTypes(), tf.IsRef)
}

// sequence adds ops that run in the order of the text, after some nodes. It returns the last that have effects.
func (w *writer) sequence(block *ir.Block, waits []*draft) (last []*draft) {
	for _, op := range block.WithoutTerminator() {
		switch after := slices.Concat(waits, last); {
		case op.Is(executor.Graph):
			last = append(w.graphOp(op, after), last...)
		case hasEffects(op):
			last, w.hasEffects = []*draft{w.plainOp(op, after)}, true
		default:
			w.plainOp(op, waits)
		}
	}
	return last
}

func (w *writer) plainOp(op *ir.Op, waits []*draft) *draft {
	n := w.replaced[op]
	if n == nil {
		n = w.add(w.draftOf(op))
		n.inputs = ir.Map(op.Operands(), w.port)
	}
	n.controls = waits
	w.give(n, op.Results())
	return n
}

// graphOp adds the nodes of a graph, and returns those that its fetch waits for.
func (w *writer) graphOp(graph *ir.Op, before []*draft) (last []*draft) {
	for op := range graph.Body().Ops() {
		data := executor.DataOperands(op)
		var waits []*draft
		for _, control := range op.Operands()[len(data):] {
			waits = append(waits, w.awaited[control]...)
		}
		switch {
		case op.Is(executor.Fetch):
			for i, value := range data {
				w.ports[graph.Result(i)] = w.port(value)
			}
			last = waits
		case op.Is(executor.Island):
			w.island(op, append(waits, before...))
		case op.Is(executor.Sink):
			n := w.port(op.Input("token").Def().Result(0)).draft
			n.inputs, n.controls = []port{w.port(op.Input("input"))}, waits
		default:
			n := w.add(draftOfFlow(op))
			n.inputs, n.controls = ir.Map(data, w.port), waits
			w.give(n, executor.Outputs(op))
			w.awaited[executor.Control(op)] = []*draft{n}
		}
	}
	return last
}

func (w *writer) island(island *ir.Op, waits []*draft) {
	first := len(w.nodes)
	last := w.sequence(island.Body(), waits)
	for i, value := range island.Body().Last().Operands() {
		yielded := w.port(value)
		if len(waits) > 0 && value.Block() != island.Body() {
			yielded = port{w.forward(island, map[int]*ir.Value{0: value}, waits), 0}
		}
		w.ports[island.Result(i)] = yielded
	}
	made := slices.Concat(w.nodes[first:], last)
	if n := w.replaced[island.Body().First()]; n != nil {
		made = append(made, n)
	}
	if len(made) == 0 {
		made = waits
	}
	w.awaited[executor.Control(island)] = made
}

// assignNames gives each node the one that it wishes for, if it is the first to, and then new ones to the others.
func (w *writer) assignNames() {
	for _, n := range w.nodes {
		if n.name == "" && n.wish != "" && w.taken[n.wish] == 0 {
			n.name = unique(w.taken, n.wish)
		}
	}
	for _, n := range w.nodes {
		if n.name == "" {
			n.name = unique(w.taken, cmp.Or(n.wish, nodeName(n.kind, "")))
		}
	}
}

// nodeName replaces what TensorFlow allows in no name. Besides a letter or a digit, one may start with these marks.
func nodeName(text, firstMarks string) string {
	name := []byte(text)
	for i, c := range name {
		isAlphanumeric := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
		switch {
		case isAlphanumeric || c == '.':
		case i == 0 && !strings.Contains(firstMarks, text[:1]):
			name[i] = '.'
		case !strings.Contains("_-/>", text[i:i+1]):
			name[i] = '_'
		}
	}
	return string(name)
}

// spell returns the input that means a tensor.
func (w *writer) spell(p port) string {
	switch {
	case p.isArgument || !w.inFunction && p.index == 0:
		return p.name
	case !w.inFunction:
		return fmt.Sprint(p.name, ":", p.index)
	case p.index >= len(p.outputs):
		refuse(p.op, "a function refers to outputs by their names, and those of this op are not known")
	}
	return p.name + ":" + p.outputs[p.index]
}

func (w *writer) messages() []*proto.Message {
	return ir.Map(w.nodes, func(n *draft) *proto.Message {
		m := proto.New("NodeDef").AddText("name", n.name).AddText("op", n.kind)
		for _, input := range n.inputs {
			m.AddText("input", w.spell(input))
		}
		for _, awaited := range distinct(n.controls) {
			m.AddText("input", "^"+awaited.name)
		}
		if n.device != "" {
			m.AddText("device", n.device)
		}
		w.addAttrs(m, n.op, w.withNames(n))
		return m
	})
}

// withNames returns the attributes of a node, with those that depend on the names of nodes set right.
func (w *writer) withNames(n *draft) ir.Attrs {
	attrs := n.attrs
	if groups := attrs.Get("_class"); groups.Kind() == ir.ArrayAttr {
		kept := slices.DeleteFunc(slices.Clone(groups.Elems()), func(group *ir.Attr) bool {
			name, isColocation := strings.CutPrefix(group.Str(), "loc:@")
			return isColocation && w.taken[name] == 0
		})
		attrs = attrs.With("_class", ir.Array(kept...))
	}
	goesByName := n.kind == "VariableV2" || n.kind == "Variable" || attrs.Get("use_node_name_sharing").Bool()
	if goesByName && n.name != n.wish && attrs.Get("shared_name").Str() == "" {
		attrs = attrs.With("shared_name", ir.String(n.wish))
	}
	return attrs
}
