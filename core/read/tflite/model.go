// Package tflite reads TensorFlow Lite's files into the tfl dialect, as TensorFlow's importer does. It reads a file
// where it lies, and leaves the weights there.
package tflite

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/syntax"
)

// Open reads a .tflite.
func Open(file read.File, _ []read.File) (*read.Model, error) {
	var module *ir.Op
	if err := read.Catch(func() { module = newModel(newSource(file.Bytes())).module() }); err != nil {
		return nil, err
	}
	load := func(read.Ends) (*ir.Program, error) { return ir.NewProgram(module.Clone(nil)), nil }
	return &read.Model{Load: load}, nil
}

// model is a file that is being turned into a module.
type model struct {
	*source
	root                      table
	codes, subgraphs, buffers tables
	// The next three have an entry for each subgraph.
	names        []string
	isInlined    []bool
	isCalled     []bool
	controlEdges [][]controlEdge
	// keepsStableHLO says that constants are StableHLO's.
	keepsStableHLO bool
	dense          map[storedTensor]*ir.Attr
	flexNodes      *graphdef.LoneNodes
	// loops are the regions that call a subgraph, whose type is known only at the end.
	loops      []loopRegion
	ops, depth int
}

func newModel(s *source) *model {
	root := s.tableFrom(0)
	m := &model{
		source:    s,
		root:      root,
		codes:     root.tables(modelOperatorCodes, "operator code"),
		subgraphs: root.tables(modelSubgraphs, "subgraph"),
		buffers:   root.tables(modelBuffers, "buffer"),
		dense:     map[storedTensor]*ir.Attr{},
	}
	count := m.subgraphs.len()
	if count == 0 {
		root.failf("the model has no subgraph")
	}
	m.countOps(root, count)
	m.isInlined, m.isCalled = make([]bool, count), make([]bool, count)
	return m
}

func (m *model) countOps(holder table, count int) {
	m.ops += count
	if m.ops > syntax.MaxOps {
		holder.failf("the model has more than %d ops, which is the limit", syntax.MaxOps)
	}
}

func (m *model) module() *ir.Op {
	module := ir.NewOp(ir.State{Def: ir.Lookup(ir.ModuleName)})
	body := module.AddRegion().AddBlock()
	module.SetAttr("tfl.schema_version", ir.Int32(m.root.int(modelVersion, u32)))
	module.SetAttr("tfl.metadata", m.metadata())
	if description := m.root.string(modelDescription); description != "" {
		module.SetAttr("tfl.description", ir.String(description))
	}
	signatures := m.signatures()
	if len(signatures) > 0 {
		module.SetAttr("tf_saved_model.semantics", ir.Unit)
	}
	hasMain := len(signatures) <= 1
	m.nameFunctions(hasMain)

	var functions []*ir.Op
	for i, subgraph := range m.subgraphs.all() {
		g := m.newGraph(i, subgraph)
		fn := g.function(body)
		if hasMain && i == 0 || signatures[i] != nil {
			g.export(fn, signatures[i])
		} else {
			ir.SetPrivate(fn)
		}
		functions = append(functions, fn)
	}
	for _, loop := range m.loops {
		m.fill(loop, functions[loop.subgraph])
	}
	for i, fn := range functions {
		if m.isInlined[i] && !m.isCalled[i] && !ir.IsPublic(fn) {
			fn.Erase()
		}
	}
	return module
}

// nameFunctions gives each subgraph a name that no other has.
func (m *model) nameFunctions(hasMain bool) {
	taken := map[string]bool{}
	for i, subgraph := range m.subgraphs.all() {
		name := subgraph.string(subgraphName)
		if i == 0 && hasMain {
			name = "main"
		} else if name == "" {
			name = fmt.Sprint("fn_", i)
		}
		for taken[name] {
			name = fmt.Sprint(name, "_", i)
		}
		taken[name] = true
		m.names = append(m.names, name)
	}
}

// callee returns the name of the function of a subgraph whose index a table holds.
func (m *model) callee(holder table, subgraph int64) string {
	index := m.subgraphs.check(holder, subgraph)
	m.isCalled[index] = true
	m.spend(holder.at, int64(len(m.names[index])))
	return m.names[index]
}

// loopRegion is the condition or the body of a tfl.while.
type loopRegion struct {
	region   *ir.Region
	holder   table
	subgraph int
}

func (m *model) fill(loop loopRegion, callee *ir.Op) {
	t := funcs.Type(callee)
	m.spend(loop.holder.at, int64(len(t.String()))/textPerByte)
	m.countOps(loop.holder, 2)
	block := loop.region.AddBlock(t.Inputs()...)
	b := ir.AtEnd(block)
	call := b.Op(funcs.Call, block.Args(), t.Results(), ir.Named("callee", funcs.Ref(callee)))
	b.Op(yield, call.Results(), nil)
}

// buffer returns the bytes of the buffer whose index a table holds.
func (m *model) buffer(holder table, slot int) span {
	index := holder.int(slot, u32)
	if index == 0 && m.buffers.len() == 0 {
		return span{}
	}
	at := m.buffers.check(holder, index)
	defer m.enter("buffer", at)()
	return m.data(m.buffers.get(at), bufferData, bufferOffset, bufferSize)
}

// data returns bytes that are a vector or, since a flatbuffer ends at 2 GB, lie behind it.
func (m *model) data(holder table, vectorSlot, offsetSlot, sizeSlot int) span {
	const placeholder = 1 // what a writer leaves until it knows the offset
	if offset := holder.int(offsetSlot, i64); offset != 0 && offset != placeholder {
		return m.span(holder.at, offset, holder.int(sizeSlot, i64))
	}
	return holder.vector(vectorSlot, 1)
}
