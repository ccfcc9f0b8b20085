package nested

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Program is what one op holds.
type Program struct {
	Holder *ir.Node
	// Attr names the attribute.
	Attr string
	// Module is nil if it cannot be shown. Err then says why, as the end of a sentence that starts with the op's name.
	Module *ir.Node
	Err    error
}

// Complaint returns that sentence.
func (p *Program) Complaint() string { return fmt.Sprintf("'%s' op %v", p.Holder.Name(), p.Err) }

// View is a snapshot together with the programs that its ops hold, at any depth.
type View struct {
	// Unpacked has each of them as a further region of its op. Without any, it is the snapshot itself.
	Unpacked *ir.Snapshot
	// Programs are in the order of their ops.
	Programs []*Program
	byHolder map[ir.ID]*Program
}

// In returns the program that an op holds, or nil.
func (v *View) In(op ir.ID) *Program { return v.byHolder[op] }

// View opens the programs of a snapshot for which the shelf has room. A nil one gives only those that a pass embedded.
func (s *Shelf) View(snapshot *ir.Snapshot) *View {
	u := unpacker{View: &View{Unpacked: snapshot, byHolder: map[ir.ID]*Program{}}, shelf: s, snapshot: snapshot}
	if root := u.graft(snapshot.Root, 0); root != snapshot.Root {
		last := ids{snapshot.MaxOpID(), snapshot.MaxValueID()}
		if u.usesShelf {
			last = s.last
		}
		u.Unpacked = ir.NewSnapshot(root, snapshot.Trailer, last.op, last.value)
	}
	return u.View
}

type unpacker struct {
	*View
	shelf     *Shelf
	snapshot  *ir.Snapshot
	embedded  ir.Set[*ir.Node]
	usesShelf bool
}

// graft returns node itself unless it, or an op inside it, holds a program.
func (u *unpacker) graft(node *ir.Node, depth int) *ir.Node {
	grafted := node
	for r, blocks := range node.Regions {
		for b, block := range blocks {
			for i, child := range block.Ops {
				inner := u.graft(child, depth+1)
				if inner == child {
					continue
				}
				if grafted == node {
					grafted = withOwnLists(node)
				}
				grafted.Regions[r][b].Ops[i] = inner
			}
		}
	}
	program := u.programOf(node, depth)
	if program == nil {
		return grafted
	}
	u.Programs, u.byHolder[node.ID] = append(u.Programs, program), program
	if program.Module != nil {
		grafted = new(*grafted)
		grafted.Regions = slices.Concat(grafted.Regions, u.graft(program.Module, depth+1).Regions)
	}
	return grafted
}

func withOwnLists(node *ir.Node) *ir.Node {
	copied := new(*node)
	copied.Regions = ir.Map(node.Regions, func(blocks []*ir.BlockNode) []*ir.BlockNode {
		return ir.Map(blocks, func(b *ir.BlockNode) *ir.BlockNode {
			return &ir.BlockNode{ID: b.ID, Args: b.Args, Ops: slices.Clone(b.Ops)}
		})
	})
	return copied
}

func (u *unpacker) programOf(node *ir.Node, depth int) *Program {
	attr := holding(node.Def, node.Attrs)
	if attr.Value == nil {
		return nil
	}
	program := &Program{Holder: node, Attr: attr.Name, Module: u.snapshot.Embedded(attr.Value)}
	switch {
	case program.Module != nil && u.embedded.Add(program.Module):
	case program.Module != nil || u.shelf == nil:
		return nil // The ops that a pass embedded have a history, and so are shown only once.
	case depth > syntax.MaxNesting:
		program.Err = fmt.Errorf("holds a program that is nested more than %d levels deep", syntax.MaxNesting)
	default:
		program.Module, program.Err = u.shelf.module(node, attr.Value)
		u.usesShelf = u.usesShelf || program.Module != nil
	}
	return program
}
