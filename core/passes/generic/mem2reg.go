package generic

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
)

var Mem2Reg = pass.Pass{
	Name: "mem2reg", Class: "Mem2Reg", On: pass.Any, Run: promoteSlots,
	Roots:   []string{"memref.alloca", "llvm.alloca"},
	Summary: "Turn variables on the stack into values",
	Doc: `A front end keeps each variable in a slot of memory, and leaves SSA to this pass. A slot that is only loaded
		and stored goes away, and each load becomes the value that was stored last. Where paths with different stores
		meet, at their dominance frontier, the block gets an argument, which other compilers call a phi.`,
	Example: `
func.func @main(%x: i32, %negate: i1) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  cf.cond_br %negate, ^flip, ^done
^flip:
  %zero = arith.constant 0 : i32
  %minus = arith.subi %zero, %x : i32
  memref.store %minus, %slot[] : memref<i32>
  cf.br ^done
^done:
  %result = memref.load %slot[] : memref<i32>
  return %result : i32
}`,
}

const promote = "promote the slot"

// shape is what promotion needs to know of a region. It holds throughout, since no edge changes.
type shape struct {
	tree      analysis.Dominators
	frontiers map[*ir.Block][]*ir.Block
}

func promoteSlots(c *pass.Context, root *ir.Op) error {
	shapes := map[*ir.Region]shape{}
	// A slot whose address was stored in another is free once that one is gone.
	for pending, count := root.Find("memref.alloca", "llvm.alloca"), -1; len(pending) != count; {
		count = len(pending)
		pending = slices.DeleteFunc(pending, func(alloca *ir.Op) bool {
			region := alloca.Block().Region()
			if shapes[region].tree == nil {
				tree := analysis.DominatorsOf(region)
				shapes[region] = shape{tree, tree.Frontiers(region)}
			}
			return promoteSlot(c, alloca, shapes[region])
		})
	}
	return nil
}

type promotion struct {
	*slot
	shape
	// entering has the value of the slot where a block starts, or the store that gives it.
	entering map[*ir.Block]content
	unset    *ir.Value
}

// content is a value, or else what a store writes. That is read late, since it may be a load that is replaced first.
type content struct {
	value *ir.Value
	store *ir.Op
}

func promoteSlot(c *pass.Context, alloca *ir.Op, region shape) bool {
	s, obstacle := slotOf(alloca)
	if obstacle != "" {
		return c.Decline(alloca, promote, "%s", obstacle)
	}
	p := &promotion{slot: s, shape: region, entering: map[*ir.Block]content{}}
	joins := p.joins()
	for _, join := range joins {
		for edge := range join.Edges() {
			if opspec.Of(edge.Branch).Passes == nil {
				return c.Decline(alloca, promote, "%s cannot hand its value to a block", edge.Branch.Name())
			}
		}
	}
	c.Rewrite(promote, alloca)
	for _, join := range joins {
		p.entering[join] = content{value: join.AddArg(s.elem)}
	}
	for _, join := range joins {
		for edge := range join.Edges() {
			opspec.PassMore(edge, p.read(p.leaving(edge.Branch.Block())))
		}
	}
	for _, block := range s.blocks.Items() {
		p.replaceLoads(block)
	}
	for _, op := range slices.Concat(s.stores, s.markers, []*ir.Op{alloca}) {
		op.Erase()
	}
	if p.unset != nil && p.unset.Unused() {
		p.unset.Def().Erase()
	}
	return true
}

// lastWrite returns the last op of a block that gives the slot a value, which may be the alloca, or nil.
func (p *promotion) lastWrite(block *ir.Block) *ir.Op {
	for _, op := range slices.Backward(p.accesses[block]) {
		if !p.isLoad[op] {
			return op
		}
	}
	return nil
}

// liveAtStart returns the blocks from whose start a load can be reached without a store.
func (p *promotion) liveAtStart() (live ir.Set[*ir.Block]) {
	for _, block := range p.blocks.Items() {
		if p.isLoad[p.accesses[block][0]] {
			live.Add(block)
		}
	}
	for i := 0; i < live.Len(); i++ {
		for edge := range live.Items()[i].Edges() {
			if from := edge.Branch.Block(); p.lastWrite(from) == nil {
				live.Add(from)
			}
		}
	}
	return live
}

// joins returns the blocks that need an argument: the iterated dominance frontier of the stores, where it is live.
func (p *promotion) joins() []*ir.Block {
	var joins, writing ir.Set[*ir.Block]
	for _, block := range p.blocks.Items() {
		if p.lastWrite(block) != nil {
			writing.Add(block)
		}
	}
	live := p.liveAtStart()
	for i := 0; i < writing.Len(); i++ {
		for _, join := range p.frontiers[writing.Items()[i]] {
			if live.Has(join) {
				joins.Add(join)
				writing.Add(join)
			}
		}
	}
	return joins.Items()
}

func (p *promotion) leaving(block *ir.Block) content {
	if store := p.lastWrite(block); store != nil {
		return content{store: store}
	}
	return p.atStart(block)
}

func (p *promotion) atStart(block *ir.Block) content {
	found, isKnown := p.entering[block]
	if dominator := p.tree.Immediate(block); !isKnown && dominator != nil {
		found = p.leaving(dominator)
		p.entering[block] = found
	}
	return found
}

func (p *promotion) read(held content) *ir.Value {
	switch {
	case held.value != nil:
		return held.value
	case held.store != nil && held.store != p.alloca:
		return held.store.Operand(0)
	case p.unset == nil:
		p.unset = p.buildUnset()
	}
	return p.unset
}

func (p *promotion) replaceLoads(block *ir.Block) {
	var store *ir.Op
	for _, op := range p.accesses[block] {
		switch {
		case !p.isLoad[op]:
			store = op
		case p.tree[block] == nil:
			op.Replace(p.read(content{})) // It never runs.
		case store != nil:
			op.Replace(p.read(content{store: store}))
		default:
			op.Replace(p.read(p.atStart(block)))
		}
	}
}
