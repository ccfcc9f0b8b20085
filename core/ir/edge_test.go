package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func branchingRegion(count int) (*Region, []*Block) {
	region := NewOp(State{Def: Lookup("toy.func")}).AddRegion()
	for range count {
		region.AddBlock()
	}
	return region, region.Blocks()
}

func TestABlockKnowsItsEdges(t *testing.T) {
	_, blocks := branchingRegion(3)
	fork, jump := AtEnd(blocks[0]).Op("toy.fork", nil, nil), AtEnd(blocks[1]).Op("toy.jump", nil, nil)
	fork.SetSuccessors(blocks[1], blocks[2])
	jump.SetSuccessors(blocks[2])
	if got := slices.Collect(blocks[2].Edges()); !slices.Equal(got, []Edge{{jump, 0}, {fork, 1}}) {
		t.Errorf("got the edges %v", got)
	}
	if blocks[2].OnlyEdge().Branch != nil {
		t.Error("one of two edges counts as the only one")
	}
	blocks[1].Erase()
	fork.SetSuccessors(blocks[2])
	if blocks[2].OnlyEdge() != (Edge{fork, 0}) || blocks[1].OnlyEdge().Branch != nil {
		t.Error("an edge that is gone is still listed")
	}
}

func TestBlocksLeaveAndComeBackInOrder(t *testing.T) {
	region, blocks := branchingRegion(5)
	other, _ := branchingRegion(0)
	other.Insert(nil, blocks[3], blocks[1])
	blocks[0].Erase()
	if region.Entry() != blocks[2] {
		t.Error("the entry is a block that has left")
	}
	region.TakeBlocks(other)
	if !slices.Equal(region.Blocks(), []*Block{blocks[2], blocks[4], blocks[3], blocks[1]}) || other.Entry() != nil {
		t.Errorf("got the blocks %v of %v", region.Blocks(), blocks)
	}
}

func TestARegionActsAsAListOfBlocks(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		region, blocks := branchingRegion(6)
		model := slices.Clone(blocks)
		for range 30 {
			seen, wasSeen := region.Blocks(), slices.Clone(model)
			block := blocks[random.IntN(len(blocks))]
			model = slices.DeleteFunc(model, func(other *Block) bool { return other == block })
			switch at := random.IntN(len(model) + 2); {
			case at > len(model):
				block.Erase()
			case at == len(model):
				region.Insert(nil, block)
				model = append(model, block)
			default:
				region.Insert(model[at], block)
				model = slices.Insert(model, at, block)
			}
			if !slices.Equal(region.Blocks(), model) || region.Branches() != (len(model) > 1) {
				t.Fatalf("seed %d: got %v, want %v", seed, region.Blocks(), model)
			}
			if !slices.Equal(seen, wasSeen) {
				t.Fatalf("seed %d: a list that was handed out has changed", seed)
			}
		}
	}
}
