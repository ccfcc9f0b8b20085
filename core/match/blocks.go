package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// pairBlocks says which block each was before, wherever that is not the one at its position: for an op that has
// gained or lost blocks, and for one that has taken over the contents of another. A new block gets an empty one.
func pairBlocks(earlier, later []*vertex) map[*ir.BlockNode]*ir.BlockNode {
	former := map[*ir.BlockNode]*ir.BlockNode{}
	hints := map[*ir.BlockNode]*ir.BlockNode{}
	for _, v := range slices.Backward(later) {
		if paired(v) && v.parent != nil && !v.isLeaf() && !isCast(v.Node) {
			hints[v.block] = v.partner.block
		}
	}
	replaced := replacedHolders(earlier, later)
	for _, v := range later {
		old := v.partner
		if old == nil {
			old = replaced[v]
		}
		for r := 0; old != nil && r < min(len(v.Regions), len(old.Regions)); r++ {
			blocks, olds := v.Regions[r], old.Regions[r]
			if len(blocks) != len(olds) {
				pairByContents(blocks, olds, hints, former)
			} else if !paired(v) {
				for i, block := range blocks {
					former[block] = olds[i]
				}
			}
			if !paired(v) && len(blocks) > 0 && len(olds) > 0 && !keepsArguments(v, blocks[0], olds[0]) {
				former[blocks[0]] = &ir.BlockNode{ID: olds[0].ID}
			}
		}
	}
	return former
}

func keepsArguments(holder *vertex, block, old *ir.BlockNode) bool {
	alike := func(a, b ir.Definition) bool { return holder.symbol() != nil || !ir.TypesDiffer(a.Type, b.Type) }
	return slices.EqualFunc(block.Args, old.Args, alike)
}

func pairByContents(blocks, olds []*ir.BlockNode, hints, former map[*ir.BlockNode]*ir.BlockNode) {
	free := map[*ir.BlockNode]bool{}
	for _, old := range olds[min(1, len(olds)):] {
		free[old] = true
	}
	for i, block := range blocks {
		switch old := hints[block]; {
		case i == 0 && len(olds) > 0:
			former[block] = olds[0]
		case free[old]:
			former[block], free[old] = old, false
		default:
			former[block] = &ir.BlockNode{}
		}
	}
}

// replacedHolders finds, for ops that are new, the removed op that had their symbol or else their contents.
func replacedHolders(earlier, later []*vertex) map[*vertex]*vertex {
	bySymbol := map[*ir.Attr][]*vertex{}
	for _, v := range earlier {
		if !paired(v) && v.symbol() != nil {
			bySymbol[v.symbol()] = append(bySymbol[v.symbol()], v)
		}
	}
	replaced, taken := map[*vertex]*vertex{}, map[*vertex]bool{}
	for _, v := range later {
		if olds := bySymbol[v.symbol()]; !paired(v) && len(olds) > 0 {
			replaced[v], taken[olds[0]], bySymbol[v.symbol()] = olds[0], true, olds[1:]
		}
	}
	for _, v := range later {
		if !paired(v) || v.parent == nil || v.partner.parent == nil || v.isLeaf() {
			continue
		}
		holder, old := v.parent, v.partner.parent
		if !paired(holder) && !paired(old) && replaced[holder] == nil && !taken[old] {
			replaced[holder], taken[old] = old, true
		}
	}
	return replaced
}
