package trail

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/builtin"
	"github.com/passlens/passlens/core/ir"
)

// Group is the ops of one name.
type Group struct {
	Name  string
	First ir.ID
	Count int
}

// GroupsOf returns the largest group first, but last those that say little of what the ops do.
func GroupsOf(nodes []*ir.Node) (groups []Group) {
	var names ir.Set[string]
	ranks := map[string]int{}
	for _, node := range nodes {
		if names.Add(node.Name()) {
			groups = append(groups, Group{Name: node.Name(), First: node.ID})
			ranks[node.Name()] = rankOf(node)
		}
		groups[names.Index(node.Name())].Count++
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(ranks[a.Name]-ranks[b.Name], b.Count-a.Count) })
	return groups
}

func rankOf(node *ir.Node) int {
	switch {
	case node.Name() == builtin.Cast:
		return 2
	case node.Def.Has(ir.ConstantLike), node.Def.Has(ir.Terminator) && len(node.Successors) == 0:
		return 1
	}
	return 0
}

// Total counts the ops of some groups.
func Total(groups []Group) (total int) {
	for _, group := range groups {
		total += group.Count
	}
	return total
}

// Words names the first few groups, as in "3 scf.for, memref.store and 7 more".
func Words(groups []Group, few int) string {
	if len(groups) == few+1 {
		few++
	}
	few = min(few, len(groups))
	words := strings.Join(ir.Map(groups[:few], Group.String), ", ")
	if few < len(groups) {
		words += " and " + strconv.Itoa(Total(groups[few:])) + " more"
	}
	return words
}

func (g Group) String() string {
	if g.Count == 1 {
		return g.Name
	}
	return strconv.Itoa(g.Count) + " " + g.Name
}

// Nodes returns the ops of a snapshot, and of the programs embedded in it, that have some IDs, in the order of the
// text.
func Nodes(snapshot *ir.Snapshot, ids ...ir.ID) (found []*ir.Node) {
	var wanted ir.Set[ir.ID]
	var roots ir.Set[*ir.Node]
	wanted.AddAll(ids...)
	roots.Add(snapshot.Root)
	for i := 0; i < roots.Len(); i++ {
		for node := range roots.Items()[i].Walk() {
			if wanted.Has(node.ID) {
				found = append(found, node)
			}
			if len(found) == wanted.Len() {
				return found
			}
			for _, attr := range node.Attrs {
				if module := snapshot.Embedded(attr.Value); module != nil {
					roots.Add(module)
				}
			}
		}
	}
	return found
}
