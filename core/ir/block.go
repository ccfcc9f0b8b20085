package ir

import "slices"

// Block is a list of ops with arguments.
type Block struct {
	region      *Region
	args        []*Value
	first, last *Op
	newest      *Op
	firstEdge   *edgeLink
	count       int
	id          ID
	unordered   bool
}

// NewBlock makes a block that is in no region yet.
func NewBlock(argTypes ...*Type) *Block {
	b := &Block{}
	b.args = newValues(len(argTypes), nil, b)
	for i, argument := range b.args {
		argument.typ = argTypes[i]
	}
	return b
}

// ID returns the block's identity.
func (b *Block) ID() ID { return b.id }

// Region returns the region that holds b, or nil.
func (b *Block) Region() *Region {
	if b == nil {
		return nil
	}
	return b.region
}

// Parent returns the op that holds b, or nil.
func (b *Block) Parent() *Op { return b.Region().Parent() }

// IsEntry reports whether b is the first block of its region.
func (b *Block) IsEntry() bool { return b.region.Entry() == b }

// Len returns the number of ops.
func (b *Block) Len() int { return b.count }

// First returns the first op, or nil.
func (b *Block) First() *Op {
	if b == nil {
		return nil
	}
	return b.first
}

// Last returns the last op, which in most blocks is the terminator, or nil.
func (b *Block) Last() *Op {
	if b == nil {
		return nil
	}
	return b.last
}

// Ancestor returns the op of b that is or holds op, or nil if op is elsewhere.
func (b *Block) Ancestor(op *Op) *Op {
	for op != nil && op.block != b {
		op = op.Parent()
	}
	return op
}

// Args returns the arguments. The caller must not change the list.
func (b *Block) Args() []*Value {
	if b == nil {
		return nil
	}
	return slices.Clip(b.args)
}

// Arg returns argument i.
func (b *Block) Arg(i int) *Value { return b.args[i] }

// AddArg appends an argument.
func (b *Block) AddArg(t *Type) *Value { return b.InsertArg(len(b.args), t) }

// InsertArg adds an argument at index at.
func (b *Block) InsertArg(at int, t *Type) *Value {
	argument := &Value{typ: t, block: b}
	b.args = insertValue(b.args, at, argument)
	b.region.program().adoptValue(argument)
	b.Parent().notify(Modified)
	return argument
}

// EraseArgs removes the arguments that drop picks by index. They must be unused.
func (b *Block) EraseArgs(drop func(i int) bool) {
	if kept := withoutValues(b.args, drop); len(kept) < len(b.args) {
		b.args = kept
		b.Parent().notify(Modified)
	}
}

// Erase removes the block and its ops.
func (b *Block) Erase() {
	b.eraseOps()
	b.detach()
}

func (b *Block) eraseOps() {
	for b.last != nil {
		b.last.Erase()
	}
}

func (b *Block) detach() {
	if r := b.region; r != nil {
		b.region, r.hasGaps = nil, true
		for len(r.blocks) > 0 && r.blocks[0].region != r {
			r.blocks = r.blocks[1:]
		}
		r.owner.notify(Modified)
	}
}

// Region is a list of blocks inside an op.
type Region struct {
	owner  *Op
	blocks []*Block
	// hasGaps says that blocks, after the first, may still list some that have left. So many can leave in linear time.
	hasGaps bool
}

// Parent returns the op that holds r, or nil.
func (r *Region) Parent() *Op {
	if r == nil {
		return nil
	}
	return r.owner
}

func (r *Region) program() *Program {
	if parent := r.Parent(); parent != nil {
		return parent.program
	}
	return nil
}

// Index returns r's place among the regions of its op.
func (r *Region) Index() int { return slices.Index(r.owner.regions, r) }

// Blocks returns the blocks. The caller must not change the list.
func (r *Region) Blocks() []*Block {
	if r.hasGaps {
		r.blocks = slices.DeleteFunc(slices.Clone(r.blocks), func(b *Block) bool { return b.region != r })
		r.hasGaps = false
	}
	return slices.Clip(r.blocks)
}

// Entry returns the first block, or nil.
func (r *Region) Entry() *Block {
	if r == nil || len(r.blocks) == 0 {
		return nil
	}
	return r.blocks[0]
}

// AddBlock appends a new block.
func (r *Region) AddBlock(argTypes ...*Type) *Block {
	block := NewBlock(argTypes...)
	r.Insert(len(r.Blocks()), block)
	return block
}

// Insert puts blocks, new or from another region, at index at.
func (r *Region) Insert(at int, blocks ...*Block) {
	for _, block := range blocks {
		block.detach()
	}
	if at < len(r.Blocks()) {
		r.blocks = slices.Clip(r.blocks)
	}
	r.blocks = slices.Insert(r.blocks, at, blocks...)
	for _, block := range blocks {
		block.region = r
		r.program().adoptBlock(block)
	}
	r.owner.notify(Modified)
}

// Ancestor returns the op of r that is or holds op, or nil if op is elsewhere.
func (r *Region) Ancestor(op *Op) *Op {
	for op != nil && (op.Block() == nil || op.Block().Region() != r) {
		op = op.Parent()
	}
	return op
}

// TakeBlocks moves all blocks of another region to the end of r. Their ops keep their identity.
func (r *Region) TakeBlocks(from *Region) {
	if from.Entry() != nil {
		r.Insert(len(r.Blocks()), from.Blocks()...)
	}
}

// Contains reports whether op lies in r, at any depth.
func (r *Region) Contains(op *Op) bool { return op != nil && r.containsBlock(op.block) }

// Defines reports whether value is defined in r, at any depth.
func (r *Region) Defines(value *Value) bool { return r.containsBlock(value.Block()) }

func (r *Region) containsBlock(block *Block) bool {
	for block != nil && block.region != r {
		parent := block.Parent()
		if parent == nil {
			return false
		}
		block = parent.block
	}
	return block != nil
}

// Captures returns the values that the regions use but do not define, each once, in the order of MLIR's walk.
func Captures(regions ...*Region) []*Value {
	var captured Set[*Value]
	for _, region := range regions {
		for op := range region.WalkPost() {
			for i := range op.operands {
				if value := op.operands[i].value; !region.Defines(value) {
					captured.Add(value)
				}
			}
		}
	}
	return captured.Items()
}
