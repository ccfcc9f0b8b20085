package ir

import "slices"

// Block is a list of ops with arguments.
type Block struct {
	region      *Region
	args        []*Value
	first, last *Op
	newest      *Op
	firstEdge   *edgeLink
	prev, next  *Block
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
	r := b.region
	if r == nil {
		return
	}
	r.join(b.prev, b.next)
	b.region, b.prev, b.next, r.list = nil, nil, nil, nil
	r.owner.notify(Modified)
}

// Next returns the following block of the region, or nil.
func (b *Block) Next() *Block { return b.next }

// Region is a list of blocks inside an op.
type Region struct {
	owner       *Op
	first, last *Block
	// list has the blocks, or is nil after a change. So many can come and go in linear time.
	list []*Block
}

// join makes two blocks neighbours. Nil stands for an end of the region.
func (r *Region) join(before, after *Block) {
	if before == nil {
		r.first = after
	} else {
		before.next = after
	}
	if after == nil {
		r.last = before
	} else {
		after.prev = before
	}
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
	if r.list == nil {
		for block := r.first; block != nil; block = block.next {
			r.list = append(r.list, block)
		}
	}
	return slices.Clip(r.list)
}

// Branches reports whether there is more than one block.
func (r *Region) Branches() bool { return r.first != r.last }

// Entry returns the first block, or nil.
func (r *Region) Entry() *Block {
	if r == nil {
		return nil
	}
	return r.first
}

// AddBlock appends a new block.
func (r *Region) AddBlock(argTypes ...*Type) *Block {
	block := NewBlock(argTypes...)
	r.Insert(nil, block)
	return block
}

// Insert puts blocks, new or from elsewhere, in front of one that is none of them, or at the end if that is nil.
func (r *Region) Insert(before *Block, blocks ...*Block) {
	for _, block := range blocks {
		isAdopted := block.region.program() == r.program()
		block.detach()
		previous := r.last
		if before != nil {
			previous = before.prev
		}
		r.join(previous, block)
		r.join(block, before)
		if before == nil && (r.list != nil || previous == nil) {
			r.list = append(r.list, block)
		} else {
			r.list = nil
		}
		block.region = r
		if !isAdopted {
			r.program().adoptBlock(block)
		}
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
		r.Insert(nil, from.Blocks()...)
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
