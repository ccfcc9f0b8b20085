package scene

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// scoped is an op with the part of its name that no enclosing scope has taken yet.
type scoped struct {
	op   *ir.Node
	name string
}

func (m *model) withScopes(ops []*ir.Node) []scoped {
	all := ir.Map(ops, func(op *ir.Node) scoped {
		if op.Def.Has(ir.Terminator) {
			return scoped{op: op}
		}
		name := op.Loc.Name()
		if inner := m.wrapped(op); name == "" && inner != nil {
			name = inner.Loc.Name()
		}
		return scoped{op, name}
	})
	if slices.ContainsFunc(ops, isOfXLA) {
		dropSharedScopes(all)
		joinScopesOfUsers(all)
	}
	return all
}

// addScoped adds ops, and a scope for each first part of a name that several of them share.
func (m *model) addScoped(parent *item, ops []scoped, path string) {
	members := map[string][]scoped{}
	for _, s := range ops {
		if first, rest, nested := strings.Cut(s.name, "/"); nested {
			members[first] = append(members[first], scoped{s.op, rest})
		}
	}
	for _, s := range ops {
		first, _, nested := strings.Cut(s.name, "/")
		switch group := members[first]; {
		case !nested || len(group) == 1:
			m.addOp(parent, s.op)
		case group[0].op == s.op:
			m.addScope(parent, group, path+first+"/", first, len(group)*10 >= len(ops)*9)
		}
	}
}

// addScope folds the scope unless it is nearly all that its parent holds.
func (m *model) addScope(parent *item, ops []scoped, path, name string, dominant bool) {
	nodes := ir.Map(ops, func(s scoped) *ir.Node { return s.op })
	it := m.addGroup(parent, nodes, path, name)
	if m.isFolded(it.op, !dominant) {
		m.foldOps(it, nodes)
	} else {
		m.addScoped(it, ops, path)
	}
}

// addGroup adds an empty item for some ops, which its path tells from the others in its parent.
func (m *model) addGroup(parent *item, ops []*ir.Node, path, name string) *item {
	owner := parent
	for owner.node == nil {
		owner = owner.parent
	}
	hash := fnv.New32a()
	hash.Write([]byte(path))
	id := ir.ID(hash.Sum32()+uint32(owner.op)*0x9e3779b1) | display.ScopeBit
	m.revealed[id] = slices.ContainsFunc(ops, func(op *ir.Node) bool { return m.revealed[op.ID] })
	title := display.Shorten(name, titleLimit)
	return parent.add(&item{itemKey: itemKey{op: id}, kind: display.Open, title: title, subtitle: countOps(len(ops))})
}
