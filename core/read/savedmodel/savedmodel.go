// Package savedmodel reads the SavedModels of TensorFlow into the tf_saved_model dialect.
package savedmodel

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// These keys among the signatures name a node to run, and no function of the model.
const initKey, trainKey = "__saved_model_init_op", "__saved_model_train_op"

// model is a SavedModel that has been opened.
type model struct {
	meta  *proto.Message
	graph *graphdef.Graph
	// checkpoint is nil if the model came without it.
	checkpoint *checkpoint
}

// loader makes one program of a model.
type loader struct {
	*model
	*graphdef.Importer
	// globals has the global tensors and assets that have been made, by their keys in the checkpoint or their paths.
	globals      map[string]*ir.Op
	lastGlobal   *ir.Op
	initializers []*ir.Attr
}

// Open reads a SavedModel.
func Open(file read.File, beside []read.File) (*read.Model, error) {
	return proto.Try(func() *read.Model {
		m := &model{meta: forServing(graphdef.Read("SavedModel", file))}
		m.graph = graphdef.OfMetaGraph(m.meta, file.Bytes().Size())
		m.checkpoint = openCheckpoint(path.Dir(file.Name), beside)
		opened := &read.Model{Load: func(read.Ends) (*ir.Program, error) { return proto.Try(m.load) }}
		if m.checkpoint != nil {
			opened.Parts = slices.Sorted(maps.Keys(m.checkpoint.files))
		}
		return opened
	})
}

// forServing returns the meta graph that is tagged "serve", with as few other tags as can be, or else the first.
func forServing(saved *proto.Message) *proto.Message {
	all := saved.Messages("meta_graphs")
	if len(all) == 0 {
		saved.Failf("the SavedModel has no meta graph")
	}
	distance := func(meta *proto.Message) int {
		if tags := meta.Message("meta_info_def").Texts("tags"); slices.Contains(tags, "serve") {
			return len(tags)
		}
		return 1 << 30
	}
	return slices.MinFunc(all, func(a, b *proto.Message) int { return distance(a) - distance(b) })
}

func (m *model) load() *ir.Program {
	l := &loader{model: m, Importer: m.graph.NewImporter(), globals: map[string]*ir.Op{}}
	l.Module.SetAttr("tf_saved_model.semantics", ir.Unit)
	var entries []*ir.Op
	for _, entry := range m.meta.Map("signature_def") {
		if key := entry.Text("key"); key != initKey && key != trainKey {
			entries = append(entries, l.signature(key, entry.Inner("value")))
		}
	}
	if len(entries) == 0 {
		l.withoutSignatures()
	}
	if initializer := l.initializer(); initializer != nil {
		entries = append(entries, initializer)
	}
	l.bindVariables(entries)
	if len(l.initializers) > 0 {
		listed := ir.Named("initializers", ir.Array(l.initializers...))
		ir.AtStart(l.Module.Body()).Op(tf.SessionInitializer, nil, nil, listed)
	}
	return l.Finish()
}

// end is a tensor of a signature.
type end struct{ key, tensor string }

// endsOf lists the inputs or outputs of a signature by their keys. A sparse or ragged one has several tensors.
func endsOf(signature *proto.Message, field string) (ends []end) {
	var add func(key string, info *proto.Message)
	add = func(key string, info *proto.Message) {
		sparse := info.Message("coo_sparse")
		switch {
		case sparse != nil:
			for _, part := range []string{"indices", "values", "dense_shape"} {
				ends = append(ends, end{key + "/" + part, sparse.Text(part + "_tensor_name")})
			}
		case info.Has("composite_tensor"):
			for i, component := range info.Message("composite_tensor").Messages("components") {
				add(key+"/"+strconv.Itoa(i), component)
			}
		default:
			ends = append(ends, end{key, info.Text("name")})
		}
	}
	for _, entry := range signature.Map(field) {
		add(entry.Text("key"), entry.Message("value"))
	}
	return ends
}

func tensorsOf(ends []end) []string { return ir.Map(ends, func(e end) string { return e.tensor }) }

// entry imports a function of the graph, and blames a message if that lacks one of the ends.
func (l *loader) entry(at *proto.Message, name string, ends read.Ends) *ir.Op {
	fn, err := proto.Try(func() *ir.Op { return l.Entry(name, ends) })
	if errors.As(err, new(graphdef.EndError)) {
		at.Failf("%s: %v", name, err)
	}
	if err != nil {
		proto.Fail(err)
	}
	return fn
}

func (l *loader) signature(key string, def *proto.Message) *ir.Op {
	if key == "" {
		def.Failf("a signature has no name")
	}
	inputs := endsOf(def, "inputs")
	outputs := slices.DeleteFunc(endsOf(def, "outputs"), func(e end) bool { return e.tensor == "" })
	fn := l.entry(def, key, read.Ends{Feeds: tensorsOf(inputs), Fetches: tensorsOf(outputs)})
	outputs = slices.DeleteFunc(outputs, func(e end) bool { return !l.graph.IsTensor(e.tensor) })
	export(fn, key, inputs, outputs)
	return fn
}

// export names a function, and its arguments and results.
func export(fn *ir.Op, name string, inputs, outputs []end) {
	naming := func(ends []end) func(int, ir.Attrs) ir.Attrs {
		return func(i int, attrs ir.Attrs) ir.Attrs {
			if i >= len(ends) {
				return attrs
			}
			return attrs.With(tf.IndexPathAttr, ir.StringArray(ends[i].key))
		}
	}
	fn.SetAttr(tf.ExportedNamesAttr, ir.StringArray(name))
	funcs.UpdateArgAttrs(fn, naming(inputs))
	funcs.UpdateResultAttrs(fn, naming(outputs))
}

// initializer imports the node that sets up tables and local variables. It is nil if there is none that does anything.
func (l *loader) initializer() *ir.Op {
	var nodes []string
	for _, entry := range l.meta.Map("signature_def") {
		if entry.Text("key") == initKey {
			nodes = tensorsOf(endsOf(entry.Message("value"), "outputs"))
		}
	}
	for _, entry := range l.meta.Map("collection_def") {
		if key := entry.Text("key"); nodes == nil && (key == "saved_model_main_op" || key == "legacy_init_op") {
			nodes = entry.Message("value").Message("node_list").Texts("value")
		}
	}
	fn := l.entry(l.meta, "initialize", read.Ends{Fetches: ir.Map(nodes, asTarget)})
	for op := range fn.Walk() {
		if tf.Owns(op) && !op.Is("tf.NoOp") {
			l.initializeBy(fn, "init_op")
			return fn
		}
	}
	fn.Erase()
	return nil
}

func asTarget(node string) string { return "^" + node }

func (l *loader) initializeBy(fn *ir.Op, kind string) {
	fn.SetAttr("tf_saved_model.initializer_type", ir.String(kind))
	fn.SetAttr(tf.ExportedNamesAttr, ir.StringArray("__tf_saved_model_session_initializer_"+funcs.Name(fn)))
	l.initializers = slices.Insert(l.initializers, 0, funcs.Ref(fn))
}
