package engine

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) describe(at protocol.At) (protocol.StepDetail, error) {
	m, step := e.moment(at), e.step(at.Step)
	detail := protocol.StepDetail{Counts: countsOf(m.diff), Ops: len(m.after.index().ops), Fault: m.fault}
	// Only XLA's steps have groups, and its cse is not MLIR's.
	if step.Pass != nil || pass.Lookup(step.Name) != nil && step.Heading().Group == "" {
		detail.Pass = step.Name
	}
	if step.Pass != nil {
		detail.Options = step.Pass.Options
	}
	if at.Rewrite > 0 {
		rewrite := e.detailsOf(step).Rewrites[at.Rewrite-1]
		detail.Rewrite = new(rewriteRow(at.Rewrite, rewrite, m.node, math.MaxInt))
	}
	detail.Groups = ir.Map(e.groups(at), func(g group) protocol.Group { return g.Group })
	return detail, nil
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
		rows = append(rows, rewriteRow(i+1, rewrites[i], m.node, 2*maxEnds))
	}
	return rows, nil
}

// rewriteRow names up to limit ops of each kind.
func rewriteRow(number int, r history.Rewrite, find func(ir.ID) *ir.Node, limit int) protocol.Rewrite {
	refs := func(ids []ir.ID) []protocol.Ref {
		return refsOf(slices.DeleteFunc(ir.Map(ids[:min(len(ids), limit)], find), func(node *ir.Node) bool { return node == nil }))
	}
	var focus protocol.ID
	if lasting := refs(slices.Concat(r.Made, r.Modified, r.Moved, r.Matched, r.Erased)); len(lasting) > 0 {
		focus = lasting[0].Op
	}
	return protocol.Rewrite{Number: number, Focus: focus, Name: r.Name, Matched: refs(r.Matched), Made: refs(r.Made),
		Counts: protocol.Counts{Added: len(r.Made), Removed: len(r.Erased), Modified: len(r.Modified), Moved: len(r.Moved)}}
}
