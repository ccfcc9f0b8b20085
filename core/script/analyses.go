package script

import (
	"cmp"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// analyses are those that the script has asked for since it last changed the IR.
type analyses struct {
	changes   int
	trees     map[*ir.Region]analysis.Dominators
	edges     map[*ir.Region]map[*ir.Block][]*ir.Block
	liveness  analysis.Liveness
	constants *analysis.Constants
	names     func(ir.ID) string
}

func (r *run) current() *analyses {
	if changes := r.root.Program().Changes(); r.analyses.trees == nil || changes != r.analyses.changes {
		r.analyses = analyses{
			changes: changes,
			trees:   map[*ir.Region]analysis.Dominators{},
			edges:   map[*ir.Region]map[*ir.Block][]*ir.Block{},
		}
	}
	return &r.analyses
}

func (r *run) dominators(region *ir.Region) analysis.Dominators {
	trees := r.current().trees
	if trees[region] == nil {
		r.thread.Steps += uint64(len(region.Blocks()))
		trees[region] = analysis.DominatorsOf(region)
	}
	return trees[region]
}

func (r *run) predecessors(block *ir.Block) []*ir.Block {
	edges, region := r.current().edges, block.Region()
	if edges[region] == nil {
		r.thread.Steps += uint64(len(region.Blocks()))
		edges[region] = analysis.Predecessors(region)
	}
	return edges[region][block]
}

// nameOf returns what a value or a block is called in the text of the IR as it is now.
func (r *run) nameOf(id ir.ID, otherwise string) string {
	known := r.current()
	if known.names == nil {
		r.thread.Steps += uint64(r.root.Program().MaxOpID())
		known.names = syntax.Names(r.root)
	}
	return cmp.Or(known.names(id), otherwise)
}

func analysisFunctions() []member[nothing] {
	return []member[nothing]{
		function("dominates", "a, b", "Whether every path to b passes a; each is an op, a value or a block", dominates),
		function("live_in", "place", "The values that are live before an op or a block", liveIn),
		function("live_out", "place", "The values that are live after an op or a block", liveOut),
		function("depends_on", "value", "The ops that a value may depend on", slicer(analysis.Sources)),
		function("affects", "value", "The ops that a value may affect", slicer(analysis.Consequences)),
		function("lattice", "value", "What sccp knows of a value: its number, \"varies\", or None if it never runs", lattice),
	}
}

func dominates(c *call) (starlark.Value, error) {
	var a, b place
	if err := c.unpack("a", &a, "b", &b); err != nil {
		return nil, err
	}
	if a.block == nil || b.block == nil {
		return starlark.Bool(a.block == nil), nil // the module
	}
	for b.block.Region() != a.block.Region() {
		owner := b.block.Parent()
		if owner.Block() == nil {
			return starlark.False, nil
		}
		b = place{block: owner.Block(), op: owner}
	}
	switch {
	case a.block != b.block:
		return starlark.Bool(c.dominators(a.block.Region()).Dominates(a.block, b.block)), nil
	case a.op == b.op:
		return starlark.Bool(!a.isResult || b.isResult), nil
	}
	return starlark.Bool(a.op == nil || b.op != nil && a.op.IsBefore(b.op)), nil
}

func liveIn(c *call) (starlark.Value, error) {
	return live(c, (*analysis.Liveness).Before, (*analysis.Liveness).In)
}

func liveOut(c *call) (starlark.Value, error) {
	return live(c, (*analysis.Liveness).After, (*analysis.Liveness).Out)
}

func live(
	c *call, ofOp func(*analysis.Liveness, *ir.Op) []*ir.Value, ofBlock func(*analysis.Liveness, *ir.Block) []*ir.Value,
) (starlark.Value, error) {
	var at place
	if err := c.unpack("place", &at); err != nil {
		return nil, err
	}
	if at.block == nil {
		return starlark.NewList(nil), nil
	}
	c.thread.Steps += uint64(at.block.Len())
	if at.op != nil {
		return listOf(c.run, ofOp(&c.current().liveness, at.op), c.value), nil
	}
	return listOf(c.run, ofBlock(&c.current().liveness, at.block), c.value), nil
}

func slicer(slice func(*ir.Value) analysis.Slice) func(*call) (starlark.Value, error) {
	return func(c *call) (starlark.Value, error) {
		var from valueHandle
		if err := c.unpack("value", &from); err != nil {
			return nil, err
		}
		c.thread.Steps += uint64(c.root.Program().MaxOpID())
		return listOf(c.run, slice(from.value).Ops, c.op), nil
	}
}

func lattice(c *call) (starlark.Value, error) {
	var of valueHandle
	if err := c.unpack("value", &of); err != nil {
		return nil, err
	}
	known := c.current()
	if known.constants == nil {
		c.thread.Steps += uint64(c.root.Program().MaxOpID())
		known.constants = analysis.PropagateConstants(c.root, nil)
	}
	if known.constants.Of(of.value).Level == analysis.Varying {
		return starlark.String("varies"), nil
	}
	return c.fromAttr(known.constants.Of(of.value).Value), nil
}
