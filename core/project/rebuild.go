package project

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// rebuild returns an op of now with all that the merge has planned for it. An op that stays as it is is shared.
func (m *merge) rebuild(op *ir.Node) *ir.Node {
	fresh := *op
	fresh.Regions = ir.Map(op.Regions, func(region []*ir.BlockNode) []*ir.BlockNode {
		return ir.Map(region, m.rebuildBlock)
	})
	change, isModified := m.modified[op.ID]
	if isModified {
		m.modify(&fresh, change.Before, change.After)
	} else if slices.EqualFunc(fresh.Regions, op.Regions, slices.Equal) {
		return op
	}
	return &fresh
}

func (m *merge) rebuildBlock(block *ir.BlockNode) *ir.BlockNode {
	var ops []*ir.Node
	for _, op := range block.Ops {
		ops = append(ops, m.take(m.before, op.ID)...)
		if !m.left[op.ID] {
			ops = append(ops, m.rebuild(op))
		}
		ops = append(ops, m.take(m.after, op.ID)...)
	}
	ops = append(ops, m.take(m.atEnd, block.ID)...)
	if slices.Equal(ops, block.Ops) {
		return block
	}
	return &ir.BlockNode{ID: block.ID, Args: block.Args, Ops: ops}
}

// take places a run of ops once, even if an earlier change has put its neighbour inside one of them.
func (m *merge) take(runs map[ir.ID][]*ir.Node, at ir.ID) []*ir.Node {
	run := runs[at]
	delete(runs, at)
	return ir.Map(run, m.place)
}

// place returns what an op of mine that is new or has moved is in the result.
func (m *merge) place(op *ir.Node) *ir.Node {
	if m.base.Op(op.ID) != nil {
		return m.rebuild(m.op(op.ID))
	}
	return &ir.Node{
		ID: m.newOp(op.ID), Def: op.Def, Loc: m.newLoc(op), Attrs: op.Attrs,
		Operands: ir.Map(op.Operands, m.value), Successors: m.successors(op), Results: ir.Map(op.Results, m.define),
		Regions: ir.Map(op.Regions, func(region []*ir.BlockNode) []*ir.BlockNode { return ir.Map(region, m.newBlock) }),
	}
}

// newLoc gives a new op no place in the input, unless it shares the line of an op that wraps it.
func (m *merge) newLoc(op *ir.Node) ir.Loc {
	parent := m.mine.Parent(op)
	if m.base.Op(parent.ID) != nil && op.Loc.Same(parent.Loc) {
		return m.op(parent.ID).Loc
	}
	return ir.Loc{Attr: op.Loc.Attr}
}

func (m *merge) newBlock(block *ir.BlockNode) *ir.BlockNode {
	return &ir.BlockNode{ID: m.newValue(block.ID), Args: ir.Map(block.Args, m.define), Ops: ir.Map(block.Ops, m.place)}
}

func (m *merge) define(value ir.Definition) ir.Definition {
	value.ID = m.value(value.ID)
	return value
}

// modify changes in op what differs between old and mine.
func (m *merge) modify(op, old, mine *ir.Node) {
	for _, change := range history.AttrChanges(op.ID, old.Attrs, mine.Attrs) {
		if current := op.Attrs.Get(change.Name); current != change.Old && current != change.New {
			m.clash(change.Name+" of", op)
		}
		op.Attrs = slices.DeleteFunc(slices.Clone(op.Attrs), func(a ir.NamedAttr) bool { return a.Name == change.Name })
		if change.New != nil {
			op.Attrs = op.Attrs.With(change.Name, change.New)
		}
	}
	if mine.Loc.Attr != old.Loc.Attr {
		op.Loc.Attr = mine.Loc.Attr
	}
	if !slices.Equal(old.Successors, mine.Successors) {
		op.Successors = m.successors(mine)
	}
	op.Operands = m.operands(op, old.Operands, mine.Operands)
	op.Results = m.definitions(op, op.Results, old.Results, mine.Results)
	m.modifyBlocks(op, old, mine)
}

func (m *merge) operands(op *ir.Node, old, mine []ir.ID) []ir.ID {
	switch {
	case slices.Equal(old, mine):
		return op.Operands
	case len(old) != len(mine) || len(old) != len(op.Operands):
		if !slices.Equal(op.Operands, ir.Map(old, m.value)) {
			m.clash("the operands of", op)
		}
		return ir.Map(mine, m.value)
	}
	merged := slices.Clone(op.Operands)
	for i := range merged {
		if old[i] == mine[i] {
			continue
		}
		merged[i] = m.value(mine[i])
		if op.Operands[i] != merged[i] && op.Operands[i] != m.value(old[i]) {
			m.clash("the operands of", op)
		}
	}
	return merged
}

// definitions merges the results of an op, or the arguments of one of its blocks.
func (m *merge) definitions(op *ir.Node, current, old, mine []ir.Definition) []ir.Definition {
	if slices.Equal(old, mine) {
		return current
	}
	if len(current) != len(old) {
		m.clash("the values of", op)
		return current
	}
	return ir.Map(mine, func(value ir.Definition) ir.Definition {
		at := slices.IndexFunc(old, func(was ir.Definition) bool { return was.ID == value.ID })
		if at < 0 {
			return m.define(value)
		}
		merged := current[at]
		if value.Type == old[at].Type {
			return merged
		}
		if ir.TypesDiffer(merged.Type, old[at].Type) && merged.Type != value.Type {
			m.conflictOfTypes(op)
		}
		merged.Type = value.Type
		return merged
	})
}

// conflictOfTypes holds also for an unchanged program, since its fingerprint leaves types out.
func (m *merge) conflictOfTypes(op *ir.Node) {
	m.fail(&Unplaced{Reason: "it conflicts with an earlier change to the types of a " + op.Name()})
}

func (m *merge) modifyBlocks(op, old, mine *ir.Node) {
	oldBlocks, current := blocksOf(old), blocksOf(op)
	if len(oldBlocks) != len(current) {
		m.clash("the blocks of", op)
		return
	}
	mergeBlock := func(block *ir.BlockNode) *ir.BlockNode {
		at := slices.IndexFunc(oldBlocks, func(was *ir.BlockNode) bool { return was.ID == block.ID })
		if at < 0 {
			return m.newBlock(block)
		}
		arguments := m.definitions(op, current[at].Args, oldBlocks[at].Args, block.Args)
		return &ir.BlockNode{ID: current[at].ID, Args: arguments, Ops: current[at].Ops}
	}
	op.Regions = ir.Map(mine.Regions, func(region []*ir.BlockNode) []*ir.BlockNode {
		return ir.Map(region, mergeBlock)
	})
}
