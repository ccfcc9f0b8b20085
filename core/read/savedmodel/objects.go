package savedmodel

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

const objectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH"

// objects is the tree of Python objects that TensorFlow 2 has saved.
type objects struct {
	*loader
	nodes []*proto.Message
	// captures has the objects that each concrete function takes after its arguments.
	captures map[string]*proto.Message
	// saved has the checkpoint's own account of each node.
	saved []*proto.Message
	// constants has the functions that give the value of some nodes of the graph.
	constants map[string]*ir.Op
}

// withoutSignatures exports each tf.function of a model under its path, such as "encoder.call".
func (l *loader) withoutSignatures() {
	graph := l.meta.Message("object_graph_def")
	o := &objects{
		loader: l, nodes: graph.Messages("nodes"),
		captures: map[string]*proto.Message{}, constants: map[string]*ir.Op{},
	}
	for _, entry := range graph.Messages("concrete_functions") {
		o.captures[entry.Text("key")] = entry.Inner("value")
	}
	if l.checkpoint.has(objectGraphKey) {
		text := l.checkpoint.value(objectGraphKey).At(0).Str()
		o.saved = inRecord(l.checkpoint, objectGraphKey, "BundleEntryProto", func(*proto.Message) []*proto.Message {
			return proto.Decode("TrackableObjectGraph", read.Section(text)).Messages("nodes")
		})
	}
	const maxPath = 1000
	prefixes, exported := map[int64]string{0: ""}, 0
	for queue := []int64{0}; len(queue) > 0 && len(o.nodes) > 0; queue = queue[1:] {
		for _, child := range o.nodes[queue[0]].Messages("children") {
			id, name := child.Int("node_id"), prefixes[queue[0]]+child.Text("local_name")
			if _, isSeen := prefixes[id]; isSeen || o.node(child, id).Has("resource") || len(name) > maxPath {
				continue
			}
			prefixes[id], queue = name+".", append(queue, id)
			for _, concrete := range concreteFunctions(o.nodes[id]) {
				o.export(cmp.Or(name, "call"), concrete)
				exported++
			}
		}
	}
	if exported == 0 {
		l.meta.Failf("the SavedModel has no signature and no traced function, so there is no program in it")
	}
}

func (o *objects) node(at *proto.Message, id int64) *proto.Message {
	if id < 0 || id >= int64(len(o.nodes)) {
		at.Failf("there is no object %d, but only %d objects", id, len(o.nodes))
	}
	return o.nodes[id]
}

func concreteFunctions(node *proto.Message) []string {
	if bare := node.Message("bare_concrete_function"); bare != nil {
		return []string{bare.Text("concrete_function_name")}
	}
	return node.Message("function").Texts("concrete_functions")
}

func (o *objects) callee(at *proto.Message, concrete string) *ir.Op {
	fn := o.Function(concrete)
	if fn == nil {
		at.Failf("the library has no function %q", concrete)
	}
	return fn
}

// export makes a public function that calls a concrete one with what that has captured.
func (o *objects) export(name, concrete string) {
	at := cmp.Or(o.captures[concrete], o.meta)
	callee := o.callee(at, concrete)
	captured := slices.Collect(o.captures[concrete].Ints("bound_inputs"))
	takes := funcs.Type(callee).Inputs()
	if len(captured) > len(takes) {
		at.Failf("the function %q captures %d objects, but has %d arguments", concrete, len(captured), len(takes))
	}
	o.graph.Spend(at, 8*(1+len(takes)+len(funcs.Type(callee).Results())))
	fn := funcs.New(ir.AtEnd(o.Module.Body()), o.Symbol(name), nil, nil)
	body, binder := fn.Region(0).AddBlock(takes[:len(takes)-len(captured)]...), newBinder(fn)
	var inputs, outputs []end
	for i := range body.Args() {
		given := funcs.ArgAttrs(callee, i).Get("tf._user_specified_name").Str()
		inputs = append(inputs, end{key: cmp.Or(given, strconv.Itoa(i))})
	}
	operands := slices.Clone(body.Args())
	for _, id := range captured {
		operands = append(operands, o.capture(binder, o.node(at, id), id))
	}
	results := call(body, callee, operands)
	for i := range results {
		outputs = append(outputs, end{key: strconv.Itoa(i)})
	}
	ir.AtEnd(body).Op(funcs.Return, results, nil)
	binder.finish()
	export(fn, funcs.Name(fn), inputs, outputs)
}

func call(block *ir.Block, callee *ir.Op, operands []*ir.Value) []*ir.Value {
	none := ir.String("")
	return ir.AtEnd(block).Op("tf.StatefulPartitionedCall", operands, funcs.Type(callee).Results(),
		ir.Named("f", funcs.Ref(callee)),
		ir.Named("config", none), ir.Named("config_proto", none), ir.Named("executor_type", none)).Results()
}

// capture returns the value of an object in the binder's function.
func (o *objects) capture(b *binder, node *proto.Message, id int64) *ir.Value {
	var maker *ir.Op
	switch assets, index := o.meta.Messages("asset_file_def"), node.Message("asset").Int("asset_file_def_index"); {
	case node.Has("variable"):
		return b.bind(o.variable(node.Message("variable"), id))
	case node.Has("asset") && index >= 0 && index < int64(len(assets)):
		return b.bind(o.asset(assetPath(assets[index])))
	case node.Has("constant"):
		maker = o.constant(node, node.Message("constant").Text("operation"))
	}
	for _, child := range node.Messages("children") {
		if child.Text("local_name") == "_create_resource" {
			for _, concrete := range concreteFunctions(o.node(child, child.Int("node_id"))) {
				maker = o.callee(child, concrete)
			}
		}
	}
	if maker == nil || len(funcs.Type(maker).Inputs()) > 0 || len(funcs.Type(maker).Results()) != 1 {
		node.Failf("a function captures object %d, which is no variable, constant, asset or table", id)
	}
	return call(b.fn.Body(), maker, nil)[0]
}

func (o *objects) constant(at *proto.Message, node string) *ir.Op {
	if o.constants[node] == nil {
		o.constants[node] = o.entry(at, cmp.Or(node, "constant"), read.Ends{Fetches: []string{node}})
		ir.SetPrivate(o.constants[node])
	}
	return o.constants[node]
}

func (o *objects) variable(variable *proto.Message, id int64) *ir.Op {
	name := "variable " + strconv.FormatInt(id, 10)
	key := name
	if id < int64(len(o.saved)) {
		for _, attribute := range o.saved[id].Messages("attributes") {
			key = attribute.Text("checkpoint_key")
		}
	}
	return o.global(cmp.Or(variable.Text("name"), name), key, graphdef.DeclaredType(variable))
}
