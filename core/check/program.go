package check

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
)

// program is a snapshot, opened for looking up its functions.
type program struct {
	*ir.Snapshot
	root    *ir.Op
	symbols *analysis.Symbols
	nodes   map[ir.ID]*ir.Node // of the symbols
}

func openProgram(snapshot *ir.Snapshot) *program {
	root := snapshot.Thaw().Root()
	p := &program{snapshot, root, analysis.SymbolsOf(root), map[ir.ID]*ir.Node{}}
	for node := range snapshot.Root.Children() {
		p.nodes[node.ID] = node
	}
	return p
}

// function returns the function of a name, or nil if there is none with a body.
func (p *program) function(name string) *ir.Op {
	fn := p.symbols.Lookup(name)
	if !tpu.IsFunction(fn) || fn.Body() == nil {
		return nil
	}
	return fn
}

// code returns a function and all that it refers to. Unchanged code is the same pointers in every snapshot.
func (p *program) code(fn *ir.Op) []*ir.Node {
	symbols := append([]*ir.Op{fn}, p.symbols.Reachable(fn)...)
	return ir.Map(symbols, func(symbol *ir.Op) *ir.Node { return p.nodes[symbol.ID()] })
}

// deadOps returns those of the functions that no public one refers to.
func (p *program) deadOps() map[ir.ID]bool {
	var used ir.Set[*ir.Op]
	entry, functions := tpu.EntryName(p.root), tpu.Functions(p.root)
	for _, fn := range functions {
		if tpu.IsPublic(fn) || ir.SymbolName(fn) == entry {
			used.Add(fn)
		}
	}
	used.AddAll(p.symbols.Reachable(used.Items()...)...)
	dead := map[ir.ID]bool{}
	for _, fn := range slices.DeleteFunc(functions, used.Has) {
		for op := range fn.Walk() {
			dead[op.ID()] = true
		}
	}
	return dead
}
