package graphdef

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

const maxCallDepth = 256

// The attributes of a function that do not come from those of its FunctionDef.
const (
	statefulAttr   = "tf.signature.is_stateful"
	resourceIDAttr = "tf._resource_arg_unique_id"
)

// Importer makes a module of a graph. Of the library it takes the functions that something refers to.
type Importer struct {
	Module *ir.Op
	graph  *Graph
	// instances has the functions by their names in the file and the values for their placeholders.
	instances map[string]*ir.Op
	symbols   map[string]*ir.Op
	// taken has the next suffix to try for each name that a symbol has.
	taken      map[string]int
	ops, depth int
}

// NewImporter starts an empty module.
func (g *Graph) NewImporter() *Importer {
	g.room = g.budget
	versions := ir.Dict(
		ir.Named("bad_consumers", ir.Array(ir.Map(slices.Collect(g.versions.Ints("bad_consumers")), ir.Int32)...)),
		ir.Named("min_consumer", ir.Int32(g.versions.Int("min_consumer"))),
		ir.Named("producer", ir.Int32(g.versions.Int("producer"))),
	)
	module := ir.NewOp(ir.State{Def: ir.Lookup(ir.ModuleName), Attrs: ir.MakeAttrs(ir.Named("tf.versions", versions))})
	module.AddRegion().AddBlock()
	return &Importer{
		Module: module, graph: g, instances: map[string]*ir.Op{}, symbols: map[string]*ir.Op{}, taken: map[string]int{},
	}
}

// Symbol returns a name like this one that no symbol has yet, and notes it as taken.
func (im *Importer) Symbol(name string) string { return unique(im.taken, name) }

func unique(taken map[string]int, name string) string {
	free := name
	for taken[free] > 0 {
		free = name + "_" + strconv.Itoa(taken[name])
		taken[name]++
	}
	taken[free] = 1
	return free
}

// Finish drops the functions that are not needed after all, and returns the program.
func (im *Importer) Finish() *ir.Program {
	var live ir.Set[*ir.Op]
	for op := range im.Module.Body().Ops() {
		if ir.IsPublic(op) {
			live.Add(op)
		}
	}
	live.AddAll(analysis.SymbolsOf(im.Module).Reachable(live.Items()...)...)
	for op := range im.Module.Body().Ops() {
		if !live.Has(op) {
			op.Erase()
		}
	}
	program := ir.NewProgram(im.Module)
	program.ResetUseOrder()
	return program
}

// Function returns the private function for one of the library, or nil if there is none of that name.
func (im *Importer) Function(name string) *ir.Op { return im.instance(name, nil) }

// instance is Function for one whose signature may have attributes, to which a caller gives values.
func (im *Importer) instance(name string, given attrs) *ir.Op {
	def := im.graph.functions[name]
	if def == nil {
		return nil
	}
	bound, key := attrs{}, strconv.Quote(name)
	for _, attr := range def.Message("signature").Messages("attr") {
		value := given[attr.Text("name")]
		if value == nil {
			value = attr.Message("default_value")
		}
		if value != nil {
			bound[attr.Text("name")] = value
			key += fmt.Sprintf("%q{%s}", attr.Text("name"), value.PrintShort())
		}
	}
	im.graph.Spend(def, len(key)/8)
	if known := im.instances[key]; known != nil {
		return known
	}
	if im.depth == maxCallDepth {
		def.Failf("functions call each other more than %d deep, which is the limit", maxCallDepth)
	}
	// TensorFlow's importer numbers the functions of one name from 0.
	fn := funcs.New(ir.AtEnd(im.Module.Body()), im.Symbol(name+"0"), nil, nil)
	ir.SetPrivate(fn)
	im.instances[key], im.symbols[funcs.Name(fn)] = fn, fn
	im.depth++
	im.define(fn, name, def, bound)
	if gradient := im.instance(im.graph.gradients[name], given); gradient != nil {
		fn.SetAttr(tf.GradientAttr, funcs.Ref(gradient))
	}
	im.depth--
	return fn
}

func (im *Importer) define(fn *ir.Op, name string, def *proto.Message, bound attrs) {
	g, signature := im.graph, im.graph.defs[name]
	whole := &node{message: def, name: name, op: "its signature", attrs: bound}
	e := &ends{}
	arguments := ir.Map(signature.inputs, func(arg argDef) *node {
		n := &node{message: def, name: arg.name, isArgument: true}
		n.outputs, _ = g.flatten(whole, []argDef{arg})
		for i := range n.outputs {
			e.feeds.Add(output{n, i})
		}
		return n
	})
	b := g.newBody(name, arguments, def.Messages("node_def"), bound)
	b.findResults(e, whole, signature.outputs)
	var live ir.Set[*node]
	live.AddAll(b.nodes[len(arguments):]...)
	own, byArgument := attrsOf(def), argumentAttrs(def)
	im.build(fn, b, e, &live, argumentTypes(e.feeds.Items(), own, byArgument))

	fn.SetAttrs(ir.MakeAttrs(append(im.convertAll("tf.", own), fn.Attrs()...)...))
	if def.Message("signature").Bool("is_stateful") {
		fn.SetAttr(statefulAttr, ir.Unit)
	}
	funcs.UpdateArgAttrs(fn, func(i int, _ ir.Attrs) ir.Attrs {
		return ir.MakeAttrs(im.convertAll("tf.", byArgument[i])...).Without("tf._handle_dtypes", "tf._handle_shapes")
	})
}

// findResults adds those of a function to its ends.
func (b *body) findResults(e *ends, function *node, results []argDef) {
	def, returned := function.message, map[string]string{}
	for _, entry := range def.Messages("ret") {
		returned[entry.Text("key")] = entry.Text("value")
	}
	for _, result := range results {
		user := &node{message: def, name: result.name + "@" + b.function}
		if returned[result.name] == "" {
			def.Failf("function %q does not say what its result %q is", b.function, result.name)
		}
		tensors, types := b.resolve(user, returned[result.name]), function.typesOf(result)
		if len(tensors) != len(types) {
			user.failf("needs %d tensors, but gets %d", len(types), len(tensors))
		}
		for i, tensor := range tensors {
			tensor.expect(user, types[i])
			e.fetch(tensor)
		}
	}
	for _, entry := range def.Map("control_ret") {
		e.targets.Add(b.source(function, strings.TrimPrefix(entry.Text("value"), "^")))
	}
}

func argumentAttrs(def *proto.Message) map[int]attrs {
	all := map[int]attrs{}
	for _, entry := range def.Messages("arg_attr") {
		all[int(entry.Int("key"))] = attrsOf(entry.Message("value"))
	}
	for _, entry := range def.Messages("resource_arg_unique_id") {
		i := int(entry.Int("key"))
		if all[i] == nil {
			all[i] = attrs{}
		}
		all[i][strings.TrimPrefix(resourceIDAttr, "tf.")] = proto.New("AttrValue").AddInt("i", entry.Int("value"))
	}
	return all
}

func argumentTypes(arguments []output, own attrs, byArgument map[int]attrs) (types []*ir.Type) {
	shapes := own["_input_shapes"].Message("list").Messages("shape")
	for i, argument := range arguments {
		described := &node{message: argument.message, attrs: byArgument[i]}
		t := ir.Unranked(described.withHandleData(elemOf(argument.message, argument.outputs[argument.index])))
		if given := described.listedShapes("_output_shapes"); len(given) == 1 {
			t = shaped(t.Elem(), given[0])
		}
		if len(shapes) == len(arguments) {
			t = tf.Meet(t, shaped(t.Elem(), shapes[i]))
		}
		types = append(types, t)
	}
	return types
}
