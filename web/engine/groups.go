package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// group puts its members into words only when they are shown.
type group struct {
	protocol.Group
	member func(index int) protocol.Member
}

func groupOf[T any](head protocol.Group, items []T, member func(T) protocol.Member) group {
	head.Count = len(items)
	return group{head, func(index int) protocol.Member { return member(items[index]) }}
}

func largestFirst(groups []group) []group {
	slices.SortStableFunc(groups, func(a, b group) int { return b.Count - a.Count })
	return slices.DeleteFunc(groups, func(g group) bool { return g.Count == 0 })
}

func (e *Engine) groups(at protocol.At) []group {
	m := e.moment(at)
	switch {
	case m.groups != nil:
	case at == protocol.At{}:
		m.groups = opGroups("", m.after.index().ops, m.withTypes)
	default:
		inWords := func(node *ir.Node) protocol.Member {
			return memberOf(node, "", describeChange(history.Modification{Before: m.before.node(node.ID), After: node}))
		}
		lowerings, by := e.lowerings(at, m), surveys{e.survey(m.before), e.survey(m.after)}
		m.groups = slices.Concat(largestFirst(append(m.attrGroups(by), m.typeGroup())), m.findingGroups(e.step(at.Step)),
			loweringGroups(lowerings),
			opGroups(protocol.Added, m.diff.Added, m.withTypes),
			opGroups(protocol.Removed, onlyRemoved(m.diff.Removed, lowerings), m.withTypes),
			opGroups(protocol.Changed, modified(m.diff), inWords),
			opGroups(protocol.Moved, m.diff.Moved, m.withTypes))
	}
	return m.groups
}

func (e *Engine) listMembers(page protocol.MemberPage) (reply protocol.Members, _ error) {
	groups := e.groups(page.At)
	if len(groups) == 0 {
		return reply, nil
	}
	chosen := groups[max(0, slices.IndexFunc(groups, func(g group) bool { return g.Name == page.Name && g.Mark == page.Mark }))]
	reply.Group, reply.From = chosen.Group, page.From
	if page.From < 0 || page.From >= chosen.Count {
		reply.From = 0
	}
	for i := reply.From; i < min(chosen.Count, reply.From+protocol.MembersPerPage); i++ {
		reply.Members = append(reply.Members, e.moment(page.At).withInstructionName(chosen.member(i)))
	}
	return reply, nil
}

func (m *moment) attrGroups(by surveys) []group {
	return ir.Map(m.diff.AttrGroups(), func(g history.AttrGroup) group {
		head := protocol.Group{Name: attrLabel(g.Name), Mark: protocol.Mark(g.Verb), Valued: true, Count: g.Len()}
		return group{head, func(index int) protocol.Member {
			change := g.Change(index)
			node := m.node(change.Op)
			if change.Name == syntax.FormAttr {
				return memberOf(node, m.before.ownText(m.before.node(change.Op)), m.after.ownText(node))
			}
			old, now := changedFields(by.attrFields(change.Name, change.Old, change.New))
			old = cmp.Or(old, by.before.InBrief(change.Name, change.Old), spell(node, change.Name, change.Old, fullValue))
			now = cmp.Or(now, by.after.InBrief(change.Name, change.New), spell(node, change.Name, change.New, fullValue))
			return memberOf(node, old, now)
		}}
	})
}

// typeGroup has each op that keeps a result or a block argument under another type, with the first such.
func (m *moment) typeGroup() group {
	type retyping struct {
		node     *ir.Node
		old, now *ir.Type
	}
	var found []retyping
	for _, change := range m.diff.Modified {
		before, after := definitions(change.Before), definitions(change.After)
		for i := range min(len(before), len(after)) {
			if before[i].ID == after[i].ID && ir.TypesDiffer(before[i].Type, after[i].Type) {
				found = append(found, retyping{change.After, before[i].Type, after[i].Type})
				break
			}
		}
	}
	return groupOf(protocol.Group{Name: "type", Mark: protocol.Changed, Valued: true}, found, func(r retyping) protocol.Member {
		old, now := changedFields(typeFields(r.old, r.now))
		return memberOf(r.node, cmp.Or(old, m.before.typeText(r.old)), cmp.Or(now, m.after.typeText(r.now)))
	})
}

func definitions(node *ir.Node) []ir.Definition {
	return append(slices.Clip(node.Results), arguments(node)...)
}

func opGroups(mark protocol.Mark, nodes []*ir.Node, member func(*ir.Node) protocol.Member) []group {
	var names ir.Set[string]
	var counts []int
	// A pointer is quicker to look up than a name, but unknown ops of one name can have several.
	indexOf := map[*ir.OpDef]int{}
	for _, node := range nodes {
		at, isKnown := indexOf[node.Def]
		if !isKnown {
			if names.Add(node.Name()) {
				counts = append(counts, 0)
			}
			at = names.Index(node.Name())
			indexOf[node.Def] = at
		}
		counts[at]++
	}
	groups := make([]group, len(counts))
	for i, name := range names.Items() {
		named := sync.OnceValue(func() []*ir.Node {
			return slices.DeleteFunc(slices.Clone(nodes), func(node *ir.Node) bool { return node.Name() != name })
		})
		head := protocol.Group{Name: name, Mark: mark, Count: counts[i]}
		groups[i] = group{head, func(index int) protocol.Member { return member(named()[index]) }}
	}
	return largestFirst(groups)
}

// withTypes tells ops of one name apart by their result types, or by their own text if their syntax is unknown.
func (m *moment) withTypes(node *ir.Node) protocol.Member {
	holder := m.after
	if holder.node(node.ID) == nil {
		holder = m.before
	}
	if text := syntax.OwnText(node, holder.name); text != "" && refOf(node).Note == "" {
		return memberOf(node, "", text)
	}
	results := cmp.Or(wrapped(node), node).Results
	listed := results[:min(len(results), maxEnds)]
	types := ir.Map(listed, func(result ir.Definition) string { return holder.typeText(result.Type) })
	return memberOf(node, "", strings.Join(types, ", "))
}

// memberOf keeps of two long values the part where they begin to differ.
func memberOf(node *ir.Node, old, now string) protocol.Member {
	const context = 12
	if prefix, _, _, _ := protocol.Differ(old, now); len(prefix) > 2*context {
		cut := len(prefix) - context
		old, now = "…"+strings.ToValidUTF8(old[cut:], ""), "…"+strings.ToValidUTF8(now[cut:], "")
	}
	return protocol.Member{Ref: refOf(node), Old: shorten(old, briefValue), New: shorten(now, briefValue)}
}
