package ir

import "iter"

// Ops yields the ops of the block in order. The loop may erase any op, and move the one that it stands on. Ops that it
// inserts right after that one are not visited.
func (b *Block) Ops() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { b.each(yield) }
}

func (b *Block) each(visit func(*Op) bool) bool {
	for op := b.First(); op != nil; {
		next := op.next
		if !op.erased && !visit(op) {
			return false
		}
		op = next
	}
	return true
}

// OpList returns a copy of the list of ops.
func (b *Block) OpList() []*Op {
	var ops []*Op
	for op := b.First(); op != nil; op = op.next {
		ops = append(ops, op)
	}
	return ops
}

// WithoutTerminator returns a copy of the list of ops, less the last.
func (b *Block) WithoutTerminator() []*Op {
	ops := b.OpList()
	return ops[:max(0, len(ops)-1)]
}

// Walk yields op and everything inside it, each op before those that it holds. The loop may do what that of Ops may.
func (op *Op) Walk() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(yield, false) }
}

// WalkPost is like Walk, but yields each op after those that it holds, as MLIR's walk does by default.
func (op *Op) WalkPost() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(yield, true) }
}

// Walk yields everything inside the region, each op before those that it holds.
func (r *Region) Walk() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(yield, false) }
}

// WalkPost yields everything inside the region, each op after those that it holds.
func (r *Region) WalkPost() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(yield, true) }
}

// Find returns the ops with one of these names, op itself included, in the order of WalkPost.
func (op *Op) Find(names ...string) []*Op {
	var found []*Op
	for each := range op.WalkPost() {
		if each.Is(names...) {
			found = append(found, each)
		}
	}
	return found
}

func (op *Op) walk(yield func(*Op) bool, post bool) bool {
	if !post && !yield(op) {
		return false
	}
	for _, region := range op.regions {
		if !region.walk(yield, post) {
			return false
		}
	}
	return !post || op.erased || yield(op)
}

func (r *Region) walk(yield func(*Op) bool, post bool) bool {
	for _, block := range r.Blocks() {
		if !block.each(func(op *Op) bool { return op.walk(yield, post) }) {
			return false
		}
	}
	return true
}
