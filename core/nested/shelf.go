package nested

import (
	"fmt"
	"sort"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Shelf gives IDs to the ops of programs that are read from attributes. These lie above the IDs of the snapshots that
// it has room for, and are the same in each, so that such an op stays selected from one step to the next.
type Shelf struct {
	floor, last ids
	modules     map[shelved]*ir.Node
	// namers are in the order of their IDs.
	namers []namer
}

// namer names the values and blocks of one program, whose IDs lie above after.
type namer struct {
	after ir.ID
	names func() func(ir.ID) string
}

type ids struct{ op, value ir.ID }

// shelved names a copy of a program. Each op that holds it has its own.
type shelved struct {
	holder ir.ID
	attr   *ir.Attr
}

// mostOps bounds the ops on a shelf, since many ops may hold one large program.
const mostOps = syntax.MaxOps

// NewShelf returns one with room for some snapshots.
func NewShelf(snapshots ...*ir.Snapshot) *Shelf { return (*Shelf)(nil).WithRoom(snapshots...) }

// WithRoom returns the shelf if it has room for some snapshots, and otherwise a new one that has. It accepts nil.
func (s *Shelf) WithRoom(snapshots ...*ir.Snapshot) *Shelf {
	var needed ids
	for _, snapshot := range snapshots {
		needed = ids{max(needed.op, snapshot.MaxOpID()), max(needed.value, snapshot.MaxValueID())}
	}
	if s != nil && needed.op <= s.floor.op && needed.value <= s.floor.value {
		return s
	}
	const spare = 4096
	floor := ids{2*needed.op + spare, 2*needed.value + spare}
	return &Shelf{floor: floor, last: floor, modules: map[shelved]*ir.Node{}}
}

func (s *Shelf) module(holder *ir.Node, attr *ir.Attr) (*ir.Node, error) {
	key := shelved{holder.ID, attr}
	if module := s.modules[key]; module != nil {
		return module, nil
	}
	read, err := Read(holder.Def, holder.Attrs)
	if err != nil {
		return nil, err
	}
	if s.last.op-s.floor.op+read.MaxOpID() > mostOps || s.last.value-s.floor.value+read.MaxValueID() > 2*mostOps {
		return nil, fmt.Errorf("holds a program that is not shown, since all such would have more than %d ops", mostOps)
	}
	s.modules[key] = s.last.shifted(read.Root)
	names := sync.OnceValue(func() func(ir.ID) string { return syntax.Names(read.Thaw().Root()) })
	s.namers = append(s.namers, namer{s.last.value, names})
	s.last = ids{s.last.op + read.MaxOpID(), s.last.value + read.MaxValueID()}
	return s.modules[key], nil
}

// Names adds to the names of a snapshot's values and blocks those on the shelf, as each program's own text has them.
func (s *Shelf) Names(outer func(ir.ID) string) func(ir.ID) string {
	if s == nil {
		return outer
	}
	return func(id ir.ID) string {
		next := sort.Search(len(s.namers), func(i int) bool { return s.namers[i].after >= id })
		if next == 0 {
			return outer(id)
		}
		return s.namers[next-1].names()(id - s.namers[next-1].after)
	}
}

// shifted returns a copy of a tree with higher IDs, and without the lines of its own text.
func (by ids) shifted(node *ir.Node) *ir.Node {
	value := func(id ir.ID) ir.ID { return id + by.value }
	definition := func(d ir.Definition) ir.Definition {
		d.ID += by.value
		return d
	}
	block := func(b *ir.BlockNode) *ir.BlockNode {
		return &ir.BlockNode{ID: value(b.ID), Args: ir.Map(b.Args, definition), Ops: ir.Map(b.Ops, by.shifted)}
	}
	return &ir.Node{
		ID: node.ID + by.op, Def: node.Def, Loc: ir.Loc{Attr: node.Loc.Attr}, Attrs: node.Attrs,
		Operands: ir.Map(node.Operands, value), Successors: ir.Map(node.Successors, value),
		Results: ir.Map(node.Results, definition),
		Regions: ir.Map(node.Regions, func(blocks []*ir.BlockNode) []*ir.BlockNode { return ir.Map(blocks, block) }),
	}
}
