package ir

// Ops are ordered within a block by numbers with gaps between them, so that IsBefore takes constant time.
const (
	orderStride = 1 << 40
	orderStep   = 1 << 16
)

// Block returns the block that holds op, or nil.
func (op *Op) Block() *Block { return op.block }

// Parent returns the op that holds op, or nil.
func (op *Op) Parent() *Op {
	if op == nil {
		return nil
	}
	return op.block.Parent()
}

// Enclosing returns the nearest op around op that has one of these names, or nil.
func (op *Op) Enclosing(names ...string) *Op {
	for op = op.Parent(); op != nil && !op.Is(names...); {
		op = op.Parent()
	}
	return op
}

// Contains reports whether other is op or lies inside it.
func (op *Op) Contains(other *Op) bool {
	for other != nil && other != op {
		other = other.Parent()
	}
	return other != nil
}

// Next returns the following op of the block, or nil.
func (op *Op) Next() *Op { return op.next }

// Prev returns the preceding op of the block, or nil.
func (op *Op) Prev() *Op { return op.prev }

// IsBefore reports whether op comes before other, which is in the same block.
func (op *Op) IsBefore(other *Op) bool {
	if block := op.block; block.unordered {
		order := uint64(0)
		for each := block.first; each != nil; each = each.next {
			order += orderStride
			each.order = order
		}
		block.unordered = false
	}
	return op.order < other.order
}

// MoveBefore puts op right before anchor.
func (op *Op) MoveBefore(anchor *Op) { anchor.block.insert(op, anchor) }

// MoveAfter puts op right after anchor.
func (op *Op) MoveAfter(anchor *Op) { anchor.block.insert(op, anchor.next) }

// Append puts op, new or from elsewhere, at the end of the block.
func (b *Block) Append(op *Op) { b.insert(op, nil) }

// Prepend puts op at the start of the block.
func (b *Block) Prepend(op *Op) { b.insert(op, b.first) }

func (b *Block) insert(op, before *Op) {
	if op == before || op.block == b && op.next == before {
		return
	}
	event := Inserted
	if op.program != nil {
		event = Moved
	}
	op.unlink()
	op.block, op.next, op.prev = b, before, b.last
	if before != nil {
		op.prev, before.prev = before.prev, op
	} else {
		b.last = op
	}
	if op.prev != nil {
		op.prev.next = op
	} else {
		b.first = op
	}
	b.count++
	b.place(op)
	if parent := b.Parent(); parent != nil && parent.program != nil {
		parent.program.adoptOp(op)
		parent.touch()
	}
	op.notify(event)
}

// place numbers op between its neighbours. A run of insertions at one spot takes small steps, to leave room for more.
func (b *Block) place(op *Op) {
	low, high := uint64(0), uint64(1<<64-1)
	if op.prev != nil {
		low = op.prev.order
	}
	if op.next != nil {
		high = op.next.order
	}
	switch gap := high - low; {
	case b.unordered || gap < 2:
		b.unordered = true
	case op.next == nil:
		op.order = low + min(gap/2, orderStride)
	case op.prev == b.newest:
		op.order = low + min(gap/2, orderStep)
	case op.next == b.newest:
		op.order = high - min(gap/2, orderStep)
	default:
		op.order = low + gap/2
	}
	b.newest = op
}

func (op *Op) unlink() {
	b := op.block
	if b == nil {
		return
	}
	b.Parent().touch()
	if op.prev != nil {
		op.prev.next = op.next
	} else {
		b.first = op.next
	}
	if op.next != nil {
		op.next.prev = op.prev
	} else {
		b.last = op.prev
	}
	b.count--
	op.block, op.prev, op.next = nil, nil, nil
}

// Detach takes op out of its block, to be inserted elsewhere, and returns it.
func (op *Op) Detach() *Op {
	op.unlink()
	op.notify(Moved)
	return op
}
