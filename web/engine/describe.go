package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/protocol"
)

func init() {
	handle(protocol.Describe, (*Engine).describe)
	handle(protocol.CountRewrites, (*Engine).countRewrites)
	handle(protocol.ListRewrites, (*Engine).listRewrites)
}

func (e *Engine) describe(at protocol.At) (protocol.StepDetail, error) {
	m, step := e.moment(at), e.step(at.Step)
	detail := protocol.StepDetail{Counts: countsOf(m.diff), Ops: len(m.after.index().ops), Fault: m.fault}
	if pass.Lookup(step.Name) != nil {
		detail.Pass = step.Name
	}
	if step.Pass != nil {
		detail.Options = step.Pass.Options
	}
	if at.Rewrite > 0 {
		rewrite := e.detailsOf(step).Rewrites[at.Rewrite-1]
		detail.Rewrite = new(rewriteRow(at.Rewrite, rewrite, m.node))
	}
	for _, group := range m.diff.AttrGroups() {
		members := ir.Map(group.Changes[:min(len(group.Changes), maxListed)], func(change history.AttrChange) protocol.Member {
			if old, now := changedFields(fieldsOf(change.Name, change.Old), fieldsOf(change.Name, change.New)); old+now != "" {
				return memberOf(m.node(change.Op), old, now)
			}
			return memberOf(m.node(change.Op), attrText(change.Old, fullValue), attrText(change.New, fullValue))
		})
		detail.AttrGroups = append(detail.AttrGroups, protocol.Group{Name: group.Name, Mark: protocol.Mark(group.Verb), Count: len(group.Changes), Members: members})
	}
	detail.TypeGroups = typeGroups(m.diff)
	changed := opGroups(protocol.Changed, modified(m.diff))
	for _, group := range changed {
		for i, member := range group.Members {
			group.Members[i].New = describeChange(history.Modification{Before: m.before.node(ir.ID(member.Op)), After: m.after.node(ir.ID(member.Op))})
		}
	}
	detail.OpGroups = slices.Concat(opGroups(protocol.Added, m.diff.Added), opGroups(protocol.Removed, m.diff.Removed), changed, opGroups(protocol.Moved, m.diff.Moved))
	if len(step.Remarks) > 0 {
		members := ir.Map(step.Remarks[:min(len(step.Remarks), maxListed)], func(remark history.Remark) protocol.Member {
			return memberOf(cmp.Or(m.node(remark.Op), m.after.Root), "", remark.Text)
		})
		detail.OpGroups = slices.Insert(detail.OpGroups, 0, protocol.Group{Name: "remarks", Count: len(step.Remarks), Members: members})
	}
	if at == (protocol.At{}) {
		detail.OpGroups = opGroups("", m.after.index().ops)
	}
	return detail, nil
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

// typeGroups lists each op that keeps a result or a block argument under another type, with the first such.
func typeGroups(diff *history.Diff) []protocol.Group {
	group := protocol.Group{Name: "type", Mark: protocol.Changed}
	for _, change := range diff.Modified {
		before, after := slices.Concat(change.Before.Results, arguments(change.Before)), slices.Concat(change.After.Results, arguments(change.After))
		for i := range min(len(before), len(after)) {
			if before[i].ID != after[i].ID || before[i].Type == after[i].Type {
				continue
			}
			if group.Count++; group.Count <= maxListed {
				old, now := changedFields(quantFields(before[i].Type), quantFields(after[i].Type))
				group.Members = append(group.Members, memberOf(change.After, cmp.Or(old, before[i].Type.String()), cmp.Or(now, after[i].Type.String())))
			}
			break
		}
	}
	if group.Count == 0 {
		return nil
	}
	return []protocol.Group{group}
}

func opGroups(mark protocol.Mark, nodes []*ir.Node) (groups []protocol.Group) {
	const maxMembers = 50
	var names ir.Set[string]
	for _, node := range nodes {
		if names.Add(node.Name()) {
			groups = append(groups, protocol.Group{Name: node.Name(), Mark: mark})
		}
		group := &groups[names.Index(node.Name())]
		if group.Count++; group.Count <= maxMembers {
			types := ir.Map(node.Results[:min(len(node.Results), maxEnds)], func(result ir.Definition) string { return result.Type.String() })
			group.Members = append(group.Members, memberOf(node, "", strings.Join(types, ", ")))
		}
	}
	slices.SortStableFunc(groups, func(a, b protocol.Group) int { return cmp.Compare(b.Count, a.Count) })
	return groups
}

func (e *Engine) countRewrites(step int) (counts []protocol.RewriteCount, _ error) {
	var names ir.Set[string]
	for i, rewrite := range e.detailsOf(e.step(step)).Rewrites {
		if names.Add(rewrite.Name) {
			counts = append(counts, protocol.RewriteCount{Name: rewrite.Name, First: i + 1})
		}
		counts[names.Index(rewrite.Name)].Count++
	}
	return counts, nil
}

func (e *Engine) listRewrites(page protocol.Page) (rows []protocol.Rewrite, _ error) {
	rewrites, m := e.detailsOf(e.step(page.Step)).Rewrites, e.moment(protocol.At{Step: page.Step})
	for i := max(0, page.From); i < min(len(rewrites), page.From+page.Count); i++ {
		rows = append(rows, rewriteRow(i+1, rewrites[i], m.node))
	}
	return rows, nil
}

func rewriteRow(number int, r history.Rewrite, find func(ir.ID) *ir.Node) protocol.Rewrite {
	refs := func(ids []ir.ID) []protocol.Ref {
		return refsOf(slices.DeleteFunc(ir.Map(ids[:min(len(ids), 2*maxEnds)], find), func(node *ir.Node) bool { return node == nil }))
	}
	var focus protocol.ID
	if lasting := refs(slices.Concat(r.Made, r.Modified, r.Moved, r.Matched, r.Erased)); len(lasting) > 0 {
		focus = lasting[0].Op
	}
	return protocol.Rewrite{Number: number, Focus: focus, Name: r.Name, Matched: refs(r.Matched), Made: refs(r.Made),
		Counts: protocol.Counts{Added: len(r.Made), Removed: len(r.Erased), Modified: len(r.Modified), Moved: len(r.Moved)}}
}
