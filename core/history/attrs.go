package history

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// AttrChange is one attribute of one op that was added (Old is nil), removed (New is nil) or changed.
type AttrChange struct {
	Op       ir.ID
	Name     string
	Old, New *ir.Attr
}

// Verb returns "added", "removed" or "changed".
func (c AttrChange) Verb() string {
	switch {
	case c.Old == nil:
		return "added"
	case c.New == nil:
		return "removed"
	}
	return "changed"
}

// AttrChanges returns the differences between two dictionaries of one op, by name.
func AttrChanges(op ir.ID, before, after ir.Attrs) []AttrChange {
	return appendAttrChanges(nil, op, before, after)
}

func appendAttrChanges(changes []AttrChange, op ir.ID, before, after ir.Attrs) []AttrChange {
	for len(before) > 0 || len(after) > 0 {
		change := AttrChange{Op: op}
		takeOld := len(after) == 0 || len(before) > 0 && before[0].Name <= after[0].Name
		takeNew := len(before) == 0 || len(after) > 0 && after[0].Name <= before[0].Name
		if takeOld {
			change.Name, change.Old, before = before[0].Name, before[0].Value, before[1:]
		}
		if takeNew {
			change.Name, change.New, after = after[0].Name, after[0].Value, after[1:]
		}
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	return changes
}

// Attrs returns the changes of all modified ops. They can be many, so the diff does not keep them.
func (d *Diff) Attrs() (changes []AttrChange) {
	for _, modified := range d.Modified {
		changes = modified.AppendAttrChanges(changes)
	}
	return changes
}

// AppendAttrChanges appends the differences between the op's two dictionaries.
func (m Modification) AppendAttrChanges(changes []AttrChange) []AttrChange {
	return appendAttrChanges(changes, m.After.ID, m.Before.Attrs, m.After.Attrs)
}

// AttrGroup is the changes that did the same to attributes of one name, as in "`device` removed from 71 ops".
type AttrGroup struct {
	Name, Verb string
	// ops are indices into modified.
	ops      []int32
	modified []Modification
}

// Len counts the changes.
func (g AttrGroup) Len() int { return len(g.ops) }

// Change returns one of them.
func (g AttrGroup) Change(i int) AttrChange {
	m := g.modified[g.ops[i]]
	return AttrChange{m.After.ID, g.Name, m.Before.Attrs.Get(g.Name), m.After.Attrs.Get(g.Name)}
}

// AttrGroups returns the diff's attribute changes in groups, the largest first.
func (d *Diff) AttrGroups() []AttrGroup {
	var keys ir.Set[[2]string]
	var groups []AttrGroup
	var changes []AttrChange
	for i, modified := range d.Modified {
		changes = modified.AppendAttrChanges(changes[:0])
		for _, change := range changes {
			key := [2]string{change.Name, change.Verb()}
			if keys.Add(key) {
				groups = append(groups, AttrGroup{Name: change.Name, Verb: change.Verb(), modified: d.Modified})
			}
			group := &groups[keys.Index(key)]
			group.ops = append(group.ops, int32(i))
		}
	}
	slices.SortStableFunc(groups, func(a, b AttrGroup) int { return cmp.Compare(b.Len(), a.Len()) })
	return groups
}
