// Package graphdef reads and writes the GraphDefs of TensorFlow.
package graphdef

import (
	"path"
	"regexp"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// Graph is a GraphDef whose edges have been checked. Its functions and methods fail as those of package proto do.
type Graph struct {
	main     *body
	versions *proto.Message
	// functions has the FunctionDefs, and gradients the name of the gradient of some.
	functions map[string]*proto.Message
	gradients map[string]string
	// defs has the signatures of the functions, and of the custom ops that the file describes.
	defs map[string]*opDef
	// values has the AttrValues that have been converted.
	values map[*proto.Message]*ir.Attr
	// room is how many more nodes, attributes and edges an import may make. It starts as budget.
	room, budget int
	padding      int64
}

// Open reads a GraphDef, or that of a MetaGraphDef.
func Open(file read.File, _ []read.File) (*read.Model, error) {
	return proto.Try(func() *read.Model {
		g := openGraph(file)
		load := func(ends read.Ends) (*ir.Program, error) {
			return proto.Try(func() *ir.Program {
				im := g.NewImporter()
				im.main(ends)
				return im.Finish()
			})
		}
		return &read.Model{Load: load, Nodes: g.main.choices()}
	})
}

var metaGraphText = regexp.MustCompile(`\A(\s|#.*\n)*(meta_info_def|graph_def)\b`)

func openGraph(file read.File) *Graph {
	size := file.Bytes().Size()
	if path.Ext(file.Name) == ".meta" || metaGraphText.MatchString(file.Head()) {
		return OfMetaGraph(Read("MetaGraphDef", file), size)
	}
	graphDef, err := proto.Try(func() *proto.Message { return Read("GraphDef", file) })
	if err == nil {
		return newGraph(graphDef, nil, size)
	}
	// In binary, the two begin alike.
	meta, _ := proto.Try(func() *proto.Message { return Read("MetaGraphDef", file) })
	if len(meta.Message("graph_def").Messages("node")) == 0 {
		proto.Fail(err)
	}
	return OfMetaGraph(meta, size)
}

// Read returns the message of a type that a file holds, in binary or as text.
func Read(name string, file read.File) *proto.Message {
	if !read.IsProtoText(file.Head()) {
		return proto.Decode(name, file.Bytes())
	}
	held, err := file.Held()
	if err != nil {
		proto.Fail(err)
	}
	return proto.Parse(name, held.Text)
}

// OfMetaGraph returns the graph of a MetaGraphDef from a file of some size.
func OfMetaGraph(meta *proto.Message, size int64) *Graph {
	if !meta.Has("graph_def") {
		meta.Failf("the meta graph has no graph")
	}
	ops := meta.Message("meta_info_def").Message("stripped_op_list").Messages("op")
	return newGraph(meta.Message("graph_def"), ops, size)
}

func newGraph(m *proto.Message, ops []*proto.Message, size int64) *Graph {
	budget := int(min(1<<18+4*size, 1<<30))
	g := &Graph{
		versions: m.Message("versions"), functions: map[string]*proto.Message{}, gradients: map[string]string{},
		defs: map[string]*opDef{}, values: map[*proto.Message]*ir.Attr{}, room: budget, budget: budget,
	}
	for _, op := range ops {
		g.defs[op.Text("name")] = defOfMessage(op)
	}
	for _, function := range m.Message("library").Messages("function") {
		signature := function.Inner("signature")
		g.functions[signature.Text("name")], g.defs[signature.Text("name")] = function, defOfMessage(signature)
	}
	for _, gradient := range m.Message("library").Messages("gradient") {
		g.gradients[gradient.Text("function_name")] = gradient.Text("gradient_func")
	}
	g.main = g.newBody("", nil, m.Messages("node"), nil)
	return g
}

// defOf returns the signature of an op or a function, or nil.
func (g *Graph) defOf(name string) (def *opDef, isFunction bool) {
	if def := builtInDef(name); def != nil {
		return def, false
	}
	return g.defs[name], g.functions[name] != nil
}

// Spend keeps a small file from describing a vast program.
func (g *Graph) Spend(at *proto.Message, amount int) {
	g.room -= amount
	if g.room < 0 {
		at.Failf("the graph has more than %d nodes, attributes and edges, the limit for a file of its size", g.budget)
	}
}
