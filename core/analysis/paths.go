package analysis

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Predecessors returns the blocks that branch to each block of a region, once for each edge.
func Predecessors(region *ir.Region) map[*ir.Block][]*ir.Block {
	predecessors := map[*ir.Block][]*ir.Block{}
	for _, block := range region.Blocks() {
		for _, successor := range block.Successors() {
			predecessors[successor] = append(predecessors[successor], block)
		}
	}
	return predecessors
}

// Detour returns a shortest path from the entry to the block of a user that does not pass the definition of a value.
// It is nil if there is none, as where the value dominates the user or is defined in its block.
func Detour(value *ir.Value, user *ir.Op) []*ir.Block {
	home := value.Block()
	if home == nil {
		return nil
	}
	region := home.Region()
	user = region.Ancestor(user)
	if user == nil || home.IsEntry() || home == user.Block() {
		return nil
	}
	cameFrom := map[*ir.Block]*ir.Block{region.Entry(): nil, home: nil}
	for queue := []*ir.Block{region.Entry()}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == user.Block() {
			return wayBack(queue[0], cameFrom)
		}
		for _, successor := range queue[0].Successors() {
			if _, isSeen := cameFrom[successor]; !isSeen {
				cameFrom[successor] = queue[0]
				queue = append(queue, successor)
			}
		}
	}
	return nil
}

func wayBack(block *ir.Block, cameFrom map[*ir.Block]*ir.Block) (path []*ir.Block) {
	for ; block != nil; block = cameFrom[block] {
		path = append(path, block)
	}
	slices.Reverse(path)
	return path
}
