package script

import (
	"errors"
	"fmt"
	"sync"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/ir"
)

type blockHandle struct {
	handle
	block *ir.Block
}

func (r *run) block(block *ir.Block) starlark.Value {
	if block == nil {
		return starlark.None
	}
	return blockHandle{handle{r}, block}
}

func (h blockHandle) String() string { return h.run.nameOf(h.block.ID(), "the entry block") }

func (blockHandle) Type() string { return "block" }

func (h blockHandle) Hash() (uint32, error) { return uint32(h.block.ID()), nil }

func (blockHandle) AttrNames() []string { return namesOf(blockMembers()) }

func (h blockHandle) Attr(name string) (starlark.Value, error) {
	if err := checkBlockAlive(h.block); err != nil {
		return nil, err
	}
	return memberOf(h.run, blockMembers(), h.block, name), nil
}

// Unpack takes an argument.
func (h *blockHandle) Unpack(v starlark.Value) error {
	given, isBlock := v.(blockHandle)
	if !isBlock {
		return fmt.Errorf("got %s, want a block", v.Type())
	}
	*h = given
	return checkBlockAlive(h.block)
}

func checkBlockAlive(block *ir.Block) error {
	if block.Parent() == nil || block.Parent().Erased() {
		return errors.New("this block has been erased")
	}
	return nil
}

var blockMembers = sync.OnceValue(func() []member[*ir.Block] {
	return []member[*ir.Block]{
		field("ops", "Its ops, in order", func(r *run, b *ir.Block) starlark.Value { return listOf(r, b.OpList(), r.op) }),
		field("arguments", "Its arguments", func(r *run, b *ir.Block) starlark.Value {
			return listOf(r, b.Args(), r.value)
		}),
		field("parent", "The op that holds it", func(r *run, b *ir.Block) starlark.Value { return r.op(b.Parent()) }),
		field("successors", "The blocks that it branches to", func(r *run, b *ir.Block) starlark.Value {
			return listOf(r, b.Successors(), r.block)
		}),
		field("predecessors", "The blocks that branch to it", func(r *run, b *ir.Block) starlark.Value {
			return listOf(r, r.predecessors(b), r.block)
		}),
		field("dominator", "Its immediate dominator; None for the entry", func(r *run, b *ir.Block) starlark.Value {
			return r.block(r.dominators(b.Region()).Immediate(b))
		}),
		method("erase", "", "Removes a block to which no other branches", eraseBlock),
	}
})

// place is where an op stands, a value is defined or a block begins.
type place struct {
	block *ir.Block
	// op is nil for the start of the block.
	op *ir.Op
	// isResult says that the place is just behind the op, and so not around what that holds.
	isResult bool
}

// Unpack takes an argument.
func (p *place) Unpack(v starlark.Value) (err error) {
	switch given := v.(type) {
	case opHandle:
		*p, err = place{block: given.op.Block(), op: given.op}, given.Unpack(v)
	case valueHandle:
		*p, err = place{given.value.Block(), given.value.Def(), !given.value.IsArg()}, given.Unpack(v)
	case blockHandle:
		*p, err = place{block: given.block}, given.Unpack(v)
	default:
		err = fmt.Errorf("got %s, want an op, a value or a block", v.Type())
	}
	return err
}
