package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// pruner cuts a snapshot down to some ops. Whatever else they refer to stays as a stub, so that it has a name.
type pruner struct {
	kept map[ir.ID]bool
	// needed has the values and the blocks that the kept ops use.
	needed map[ir.ID]bool
}

// stubName is that of no op.
const stubName = "excerpt.stub"

// listOnly prints some ops of a state, with the names that the inspector shows. The lines of other ops are stubs.
func (s *state) listOnly(kept map[ir.ID]bool, isValid bool) compare.Listing {
	p := pruner{kept, map[ir.ID]bool{}}
	for op := range kept {
		if node := s.node(op); node != nil {
			for _, id := range slices.Concat(node.Operands, node.Successors) {
				p.needed[id] = true
			}
		}
	}
	root := p.op(s.Root)
	trailer := &ir.Trailer{Dumped: s.Trailer.Dumped}
	program := ir.NewSnapshot(root, trailer, s.MaxOpID(), s.MaxValueID()).Thaw()
	program.SetSource("", s.namesIn(root), nil)
	options := syntax.Options{AsRead: true, Generic: !isValid, NameWeights: s.Trailer.Model}
	return compare.Listing{Snapshot: program.Freeze(), Text: syntax.List(program.Root(), options)}
}

func (s *state) namesIn(root *ir.Node) []string {
	names := make([]string, s.MaxValueID()+1)
	for node := range root.Walk() {
		for _, value := range definitions(node) {
			names[value.ID] = s.name(value.ID)
		}
		for _, block := range slices.Concat(node.Regions...) {
			names[block.ID] = cmp.Or(s.name(block.ID), "^_"+strconv.Itoa(int(block.ID)))
		}
	}
	return names
}

func (p pruner) op(node *ir.Node) *ir.Node {
	if len(node.Regions) == 0 {
		return node
	}
	pruned := *node
	pruned.Regions = ir.Map(node.Regions, p.region)
	return &pruned
}

func (p pruner) region(blocks []*ir.BlockNode) (pruned []*ir.BlockNode) {
	isNeeded := func(value ir.Definition) bool { return p.needed[value.ID] }
	for i, block := range blocks {
		var ops []*ir.Node
		for _, op := range block.Ops {
			if p.kept[op.ID] {
				ops = append(ops, p.op(op))
			} else if slices.ContainsFunc(op.Results, isNeeded) {
				ops = append(ops, &ir.Node{ID: op.ID, Def: ir.Lookup(stubName), Results: op.Results})
			}
		}
		if i == 0 || ops != nil || p.needed[block.ID] || slices.ContainsFunc(block.Args, isNeeded) {
			pruned = append(pruned, &ir.BlockNode{ID: block.ID, Args: block.Args, Ops: ops})
		}
	}
	return pruned
}
