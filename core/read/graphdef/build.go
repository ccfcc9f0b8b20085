package graphdef

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/passes/shape"
	"github.com/passlens/passlens/core/syntax"
)

// outputNamesAttr keeps the names by which a function refers to the outputs of a custom op.
const outputNamesAttr = "passlens.output_names"

// flowOps has the ops of the nodes that need no island.
var flowOps = map[string]string{
	"Switch": executor.Switch, "_SwitchN": executor.SwitchN, "Merge": executor.Merge, "Enter": executor.Enter,
	"Exit": executor.Exit, "LoopCond": executor.LoopCond, "ControlTrigger": executor.ControlTrigger,
	"NextIteration": executor.Sink,
}

// builder makes the ops of one function. They first use each other directly, so that rules for shapes can see what
// an operand is made of, and get their islands at the end.
type builder struct {
	*Importer
	body   *body
	ends   *ends
	block  *ir.Block
	shapes shape.Stepwise
	// made has the op of each node, and sources the other half of each NextIteration.
	made, sources map[*node]*ir.Op
	values        map[output]*ir.Value
	arguments     []*ir.Value
}

// build gives a function a graph of some nodes. Without types, an argument has that of the tensor that it replaces.
func (im *Importer) build(fn *ir.Op, from *body, e *ends, live *ir.Set[*node], types []*ir.Type) {
	entry := fn.Region(0).AddBlock()
	graph := ir.AtEnd(entry).Op(executor.Graph, nil, nil)
	b := &builder{
		Importer: im, body: from, ends: e, block: graph.AddRegion().AddBlock(), shapes: shape.NewStepwise(),
		made: map[*node]*ir.Op{}, sources: map[*node]*ir.Op{}, values: map[output]*ir.Value{},
	}
	// The nodes before a feed are built only to learn its type.
	var before ends
	for i, feed := range e.feeds.Items() {
		b.arguments = append(b.arguments, entry.AddArg(ir.Unknown))
		b.values[feed] = b.arguments[i]
		if types != nil {
			b.arguments[i].SetType(types[i])
		} else {
			before.targets.Add(feed.node)
		}
	}
	all := before.live()
	all.AddAll(live.Items()...)
	nodes := inOrder(all.Items())
	b.addNodes(nodes)
	for _, n := range slices.Backward(nodes) {
		if !live.Has(n) {
			b.drop(n)
		}
	}
	fetch := b.add(executor.Fetch, ir.Loc{}, ir.Map(e.fetches, b.value), nil, nil)
	for _, t := range fetch.OperandTypes() {
		graph.AddResult(t)
	}
	b.addIslands(inOrder(live.Items()), fetch)
	ir.AtEnd(entry).Op(funcs.Return, graph.Results(), nil)
	funcs.SyncType(fn)
}

func (b *builder) value(o output) *ir.Value { return b.values[o] }

func (b *builder) add(name string, at ir.Loc, operands []*ir.Value, types []*ir.Type, attrs ir.Attrs) *ir.Op {
	op := ir.NewOp(ir.State{Def: ir.Lookup(name), Loc: at, Operands: operands, Types: types, Attrs: attrs})
	b.block.Append(op)
	return op
}

// NodeLoc returns the location that TensorFlow gives to a node.
func NodeLoc(op, name string) ir.Loc {
	parts := []*ir.Attr{ir.Location(ir.NamedLocation, op+":"), ir.Location(ir.NamedLocation, name)}
	return ir.Loc{Attr: ir.Location(ir.FusedLocation, "", parts...)}
}

func (b *builder) locOf(n *node) ir.Loc {
	if b.body.function != "" {
		return NodeLoc(n.op, n.name+"@"+b.body.function)
	}
	return NodeLoc(n.op, n.name)
}

func (b *builder) addNodes(nodes []*node) {
	for _, n := range slices.Backward(nodes) {
		if isBackEdge(n) {
			types := append(n.plainTypes(), executor.TokenType, executor.ControlType)
			b.sources[n] = b.add(executor.Source, b.locOf(n), nil, types, b.attrsOf(n))
			b.publish(n, b.sources[n])
		}
	}
	for _, n := range nodes {
		const opsPerIsland = 3
		b.ops += opsPerIsland
		if b.ops > syntax.MaxOps {
			n.failf("takes the program beyond %d ops, which is the limit", syntax.MaxOps)
		}
		b.graph.Spend(n.message, 1+len(n.inputs)+len(n.outputs)+len(n.attrs)+n.controls.Len())
		b.made[n] = b.addNode(n)
	}
}

func (b *builder) addNode(n *node) (op *ir.Op) {
	operands, flowOp := ir.Map(n.inputs, b.value), flowOps[strings.TrimPrefix(n.op, "Ref")]
	switch {
	case isBackEdge(n):
		source := b.sources[n]
		source.Result(0).SetType(operands[0].Type())
		return b.add(flowOp, b.locOf(n), ir.Values(source.Result(1), operands[0]), nil, source.Attrs())
	case flowOp != "" && n.isBuiltIn:
		types := append(n.flowTypes(ir.TypesOf(operands)), executor.ControlType)
		op = b.add(flowOp, b.locOf(n), operands, types, b.attrsOf(n))
	default:
		op = b.add(opName(n), b.locOf(n), operands, n.plainTypes(), b.attrsOf(n))
		b.complete(n, op)
		b.refine(n, op)
	}
	b.publish(n, op)
	return op
}

// publish makes an op's results the outputs of its node, but for those that are fed.
func (b *builder) publish(n *node, op *ir.Op) {
	for i := range n.outputs {
		if at := b.ends.feeds.Index(output{n, i}); at >= 0 {
			b.arguments[at].SetType(tf.DropRef(op.Result(i).Type()))
		} else {
			b.values[output{n, i}] = op.Result(i)
		}
	}
}

func (n *node) isFunctionalFlow() bool {
	return n.is("If", "Case", "While", "StatelessIf", "StatelessCase", "StatelessWhile")
}

func opName(n *node) string {
	switch {
	case n.isCall:
		return "tf.LegacyCall"
	case n.isFunctionalFlow():
		return "tf." + strings.TrimPrefix(n.op, "Stateless")
	}
	return "tf." + n.op
}

func (b *builder) attrsOf(n *node) ir.Attrs {
	device := ir.Named(tf.DeviceAttr, ir.String(n.message.Text("device")))
	return ir.MakeAttrs(append(b.convertAll("", n.attrs), device)...)
}

// complete adds the attributes that only the op has, and takes away those that its types imply.
func (b *builder) complete(n *node, op *ir.Op) {
	switch {
	case n.isCall:
		op.SetAttr("f", funcs.Ref(b.instance(n.op, n.attrs)))
		op.SetAttr("_disable_call_shape_inference", ir.Bool(op.Attr("_disable_call_shape_inference").Bool()))
	case n.isFunctionalFlow():
		op.SetAttr("is_stateless", ir.Bool(strings.HasPrefix(n.op, "Stateless")))
		if op.Is("tf.While") && op.Attr("output_shapes").Len() > 0 {
			op.SetAttr("shape_invariant", ir.Unit)
		}
	case n.outputNames.Len() > 0:
		op.SetAttr(outputNamesAttr, ir.StringArray(n.outputNames.Items()...))
	default:
		op.RemoveAttr(opspec.Of(op).Derived...)
	}
	for _, declared := range opspec.Of(op).Attrs {
		// A node's integers have 64 bits, and a few ops want 32.
		value := op.Attr(declared.Name)
		if value.Kind() == ir.IntAttr && !declared.Allows(value) && ir.Int32(value.Int()).Int() == value.Int() {
			op.SetAttr(declared.Name, ir.Int32(value.Int()))
		}
	}
	if op.Has(ir.OperandSegments) {
		op.SetAttr(ir.OperandSegmentsAttr, ir.Segments(n.inputSizes...))
	}
	if op.Has(ir.ResultSegments) {
		op.SetAttr(ir.ResultSegmentsAttr, ir.Segments(n.outputSizes...))
	}
}

func (b *builder) drop(n *node) {
	b.made[n].Erase()
	delete(b.made, n)
	if source := b.sources[n]; source != nil {
		source.Erase()
		delete(b.sources, n)
	}
}

// addIslands puts each of TensorFlow's ops into one, and adds the control edges.
func (b *builder) addIslands(nodes []*node, fetch *ir.Op) {
	controls := map[*node]*ir.Value{}
	for n, source := range b.sources {
		controls[n] = executor.Control(source)
	}
	await := func(op *ir.Op, awaited []*node) {
		for _, n := range awaited {
			if controls[n] != nil { // an argument has none
				op.AddOperands(controls[n])
			}
		}
	}
	for _, n := range nodes {
		op := b.made[n]
		if tf.Owns(op) {
			op = executor.Wrap(op)
		}
		await(op, n.controls.Items())
		if !isBackEdge(n) {
			controls[n] = executor.Control(op)
		}
	}
	await(fetch, b.ends.targets.Items())
}
