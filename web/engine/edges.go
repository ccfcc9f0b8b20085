package engine

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// yielded returns the values that an island passes out as its results, and nothing for another op.
func yielded(node *ir.Node) []ir.ID {
	if node == nil || node.Name() != executor.Island || len(node.Regions) != 1 || len(node.Regions[0]) != 1 {
		return nil
	}
	ops := node.Regions[0][0].Ops
	if len(ops) == 0 || ops[len(ops)-1].Name() != executor.Yield {
		return nil
	}
	operands := ops[len(ops)-1].Operands
	return operands[:min(len(operands), len(node.Results))]
}

// valueName gives the result of a wrapped op the name of its island's, which is the only one that the text shows.
func (s *state) valueName(id ir.ID) string {
	owner := s.value(id).owner
	if owner == nil || s.index().embedded[owner.ID] && id <= s.MaxValueID() {
		return "" // What a pass has embedded has no text of its own.
	}
	if v := s.value(id); v.argument && s.name(id) != "" {
		// Those of later blocks lie past the end of arg_attrs.
		return scene.ArgumentTitle(owner, v.position, true, s.name(id))
	}
	if island := s.parent(owner); island != nil && wrapped(island) == owner {
		if at := slices.Index(yielded(island), id); at >= 0 {
			id = island.Results[at].ID
		}
	}
	return s.name(id)
}

// producer looks through an island to the op in it that makes a value.
func (s *state) producer(id ir.ID) protocol.Ref {
	v := s.value(id)
	switch inner := yielded(v.owner); {
	case v.owner == nil:
		return protocol.Ref{Name: "an erased op"}
	case v.argument:
		return protocol.Ref{Op: protocol.ID(v.owner.ID), Name: s.argumentLabel(v)}
	case wrapped(v.owner) != nil:
		return refOf(wrapped(v.owner))
	case v.position < len(inner) && s.value(inner[v.position]).owner != v.owner:
		return s.producer(inner[v.position])
	}
	return refOf(v.owner)
}

// argumentLabel counts an argument within its own block, as the text and the graph do.
func (s *state) argumentLabel(v value) string {
	for _, region := range v.owner.Regions {
		for b, block := range region {
			at := slices.Index(block.Args, v.Definition)
			if at >= 0 && b > 0 && s.name(block.ID) != "" {
				return fmt.Sprintf("argument %d of %s", at, s.name(block.ID))
			}
			if at >= 0 {
				return fmt.Sprintf("argument %d", at)
			}
		}
	}
	return "an argument"
}

func (s *state) operand(id ir.ID) protocol.Value {
	return protocol.Value{ID: protocol.ID(id), Name: s.valueName(id), Type: s.typeText(s.value(id).Type),
		Ends: []protocol.Ref{s.producer(id)}}
}

// defined describes results or block arguments, with their users.
func (s *state) defined(now, before []ir.Definition) []protocol.Value {
	if len(now) == 0 {
		return nil
	}
	rows, byID := make([]protocol.Value, len(now)), map[ir.ID]*protocol.Value{}
	for i, value := range now {
		rows[i] = protocol.Value{ID: protocol.ID(value.ID), Name: s.valueName(value.ID), Type: s.typeText(value.Type)}
		rows[i].Fields = fieldRows(typeFields(value.Type, value.Type))
		byID[value.ID] = &rows[i]
	}
	for _, old := range before {
		row := byID[old.ID]
		if row == nil {
			continue
		}
		if t := s.value(old.ID).Type; ir.TypesDiffer(old.Type, t) {
			row.Was, row.Fields = s.typeText(old.Type), fieldRows(typeFields(old.Type, t))
		}
	}
	s.addUsers(byID)
	return rows
}

// addUsers follows each value out of its island, to the ops that work on it.
func (s *state) addUsers(rows map[ir.ID]*protocol.Value) {
	x := s.index()
	for _, node := range x.ops {
		for i, inner := range yielded(node) {
			if rows[inner] != nil {
				rows[node.Results[i].ID] = rows[inner]
			}
		}
	}
	for _, user := range x.ops {
		if user.Name() == executor.Yield && len(yielded(s.parent(user))) == len(user.Operands) {
			continue
		}
		shown := user
		if inner := wrapped(user); inner != nil {
			shown = inner
		}
		for _, operand := range user.Operands {
			if row := rows[operand]; row != nil && len(row.Ends) == protocol.MostRows {
				row.Unlisted++
			} else if row != nil {
				row.Ends = append(row.Ends, refOf(shown))
			}
		}
	}
}
