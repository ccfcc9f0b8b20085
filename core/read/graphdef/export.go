package graphdef

import (
	"math"
	"strconv"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/controlflow"
	"github.com/passlens/passlens/core/read/graphdef/proto"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/tpu"
)

// currentVersion is that of the graphs of TensorFlow 2.19.
const currentVersion = 2129

// exporter makes a GraphDef of a module. It fails as package proto does, with an error on an op.
type exporter struct {
	symbols *analysis.Symbols
	// library has the functions that something refers to, and names what they are called in the file.
	library ir.Set[*ir.Op]
	names   map[*ir.Op]string
	taken   map[string]int
}

// Export returns a valid program as a GraphDef, in binary or as text. It may change the program.
func Export(program *ir.Program, asText bool) ([]byte, error) {
	root := program.Root()
	if len(root.Find(tf.IfRegion, tf.CaseRegion, tf.WhileRegion)) > 0 {
		step := pass.Step{Pass: &controlflow.RegionControlFlowToFunctional}
		if err := step.Run(program, rewrite.Trace{}); err != nil {
			return nil, err
		}
	}
	return proto.Try(func() []byte {
		x := &exporter{symbols: analysis.SymbolsOf(root), names: map[*ir.Op]string{}, taken: map[string]int{}}
		graph := x.graph(root)
		if asText {
			return graph.Print()
		}
		bytes := graph.Encode()
		if len(bytes) > math.MaxInt32 {
			refuse(root, "it would take more than the 2 GiB that TensorFlow can read")
		}
		return bytes
	})
}

func refuse(op *ir.Op, format string, arguments ...any) {
	proto.Fail(op.Errorf("cannot go into a GraphDef: "+format, arguments...))
}

func (x *exporter) graph(root *ir.Op) *proto.Message {
	main := x.symbols.Lookup(tpu.EntryName(root))
	if !main.Is(funcs.Func) {
		refuse(root, "it needs a function @main, a signature serving_default, or just one public function")
	}
	graph := proto.New("GraphDef")
	for _, m := range x.mainNodes(main) {
		graph.AddMessage("node", m)
	}
	for i := 0; i < x.library.Len(); i++ {
		fn := x.library.Items()[i]
		graph.Inner("library").AddMessage("function", x.function(fn))
		if gradient := fn.Attr(tf.GradientAttr); gradient != nil {
			pair := graph.Inner("library").Inner("gradient")
			pair.AddText("function_name", x.names[fn]).AddText("gradient_func", x.functionName(gradient))
		}
	}
	given, versions := root.Attr("tf.versions"), graph.Inner("versions")
	versions.AddInt("producer", given.Get("producer").IntOr(currentVersion))
	versions.AddInt("min_consumer", given.Get("min_consumer").Int())
	for _, bad := range given.Get("bad_consumers").Elems() {
		versions.AddInt("bad_consumers", bad.Int())
	}
	return graph
}

// functionName puts the function of a symbol into the library. A symbol that is no function names an op.
func (x *exporter) functionName(symbol *ir.Attr) string {
	fn := x.symbols.Resolve(symbol)
	if !fn.Is(funcs.Func) {
		return symbol.Str()
	}
	if x.library.Add(fn) {
		name := nodeName(funcs.Name(fn), "_")
		if builtInDef(name) != nil {
			name += "_function"
		}
		x.names[fn] = unique(x.taken, name)
	}
	return x.names[fn]
}

// function returns the FunctionDef of a function.
func (x *exporter) function(fn *ir.Op) *proto.Message {
	def, w := proto.New("FunctionDef"), x.newWriter(fn, true)
	signature := def.Inner("signature").AddText("name", x.names[fn])
	for i, argument := range fn.Body().Args() {
		n := &draft{op: fn, name: unique(w.taken, "arg"+strconv.Itoa(i)), isArgument: true}
		w.ports[argument] = port{n, 0}
		signature.Inner("input_arg").AddText("name", n.name).AddInt("type", dataTypeOf(fn, argument.Type()))
		x.describeArgument(def, fn, i)
	}
	for i := range funcs.Type(fn).Results() {
		w.taken[resultName(i)] = 1
	}
	last := w.sequence(fn.Body(), nil)
	results := ir.Map(fn.Body().Last().Operands(), w.port)
	w.assignNames()
	for _, m := range w.messages() {
		def.AddMessage("node_def", m)
	}
	for i, result := range results {
		name := resultName(i)
		signature.Inner("output_arg").AddText("name", name).AddInt("type", dataTypeOf(fn, funcs.Type(fn).Results()[i]))
		def.Inner("ret").AddText("key", name).AddText("value", w.spell(result))
	}
	for _, n := range distinct(last) {
		signature.AddText("control_output", n.name)
		def.Inner("control_ret").AddText("key", n.name).AddText("value", n.name)
	}
	if fn.HasAttr(statefulAttr) || w.hasEffects {
		signature.AddInt("is_stateful", 1)
	}
	own := ownAttrs(fn.Attrs().Without(statefulAttr, tf.GradientAttr, entryAttr, "tf._input_shapes"))
	x.addAttrs(def, fn, own)
	return def
}

func (x *exporter) describeArgument(def *proto.Message, fn *ir.Op, i int) {
	attrs, t := funcs.ArgAttrs(fn, i), fn.Body().Arg(i).Type()
	if id := attrs.Get(resourceIDAttr); id != nil {
		def.Inner("resource_arg_unique_id").AddInt("key", int64(i)).AddInt("value", id.Int())
	}
	own := ownAttrs(attrs.Without(resourceIDAttr))
	if t.HasRank() {
		own = own.With("_output_shapes", ir.Array(ir.Shape(t)))
	}
	if len(own) > 0 {
		x.addAttrs(def.Inner("arg_attr").AddInt("key", int64(i)).Inner("value"), fn, own)
	}
}
