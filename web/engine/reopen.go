package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// move carries work over from one set of files to the next.
type move struct {
	from, to sets
	request  protocol.Reopening
	reply    protocol.Reopened
}

func (e *Engine) reopen(request protocol.Reopening) (protocol.Reopened, error) {
	e.run()
	to, err := readSets(e.files)
	if err != nil {
		return protocol.Reopened{}, err
	}
	m := &move{from: e.document.sets, to: to, request: request}
	view := protocol.At{Step: request.View.Step, Against: request.View.Against}
	plan, err := m.plan(request.Plan, &view)
	if err != nil {
		return protocol.Reopened{}, err
	}
	if to[request.Added] != nil && request.Added != "" {
		plan.Other = to.planToCompare(request.Added, plan)
	} else if plan.Other != nil {
		other, err := m.plan(*plan.Other, &protocol.At{Step: max(0, request.View.Other-1)})
		if err != nil {
			return protocol.Reopened{}, err
		}
		plan.Other = &other
	}
	d, module, err := to.find(plan.Set, plan.Module)
	if err != nil {
		return protocol.Reopened{}, err
	}
	next := &Engine{document: d, session: project.NewSession(module), asked: plan}
	m.reply.Document, m.reply.Plan, m.reply.View.At = to.describe(), plan, view
	if next.session.Adopt(plan) == nil { // the next Follow tells of its fault
		m.followOps(e, next)
	}
	*e = *next
	return m.reply, nil
}

// plan returns a plan for the new files, and moves a view of it to the same pass.
func (m *move) plan(plan project.Plan, view *protocol.At) (project.Plan, error) {
	formerSet := plan.Set
	if len(m.request.Rewritten) == 0 {
		formerSet = m.request.Plan.Set // a new comparison begins with a copy of the plan in view
	}
	_, old, _ := m.from.find(formerSet, plan.Module)
	d, module, _ := m.to.find(plan.Set, plan.Module)
	if d != nil && module == nil {
		plan.Module, module = "", d.largest()
	}
	if module == nil || old == nil {
		return plan, nil // whoever needs the run tells that it is missing
	}
	isRewritten := slices.Contains(m.request.Rewritten, strings.TrimSuffix(plan.Set, project.Beside))
	if err := checkWhole(d, old, module); err != nil && isRewritten && !m.request.Anyway {
		return plan, err
	}
	if old.Run == nil || module.Run == nil {
		plan.HandOver, plan.From = false, 0
		return plan, nil
	}
	rows := alignRuns(old.Run, module.Run)
	needed := view.Step
	if plan.HandOver {
		needed = plan.From
	}
	if isRewritten {
		if err := m.checkLength(rows, old.Run, module.Run, needed); err != nil {
			return plan, err
		}
	}
	now := func(step int) compare.Row { return rows[max(0, rows.Find(0, min(step, old.Run.Len()-1)))] }
	if row := now(needed); !row.Has[1] && plan.Set == m.request.Plan.Set {
		m.reply.Gone = old.Run.Heading(row.Steps[0]).Name
	}
	if plan.HandOver {
		plan.From = now(plan.From).Steps[1]
		return plan, nil
	}
	view.Step = now(view.Step).Steps[1]
	if view.Against > 0 {
		view.Against = 1 + now(view.Against - 1).Steps[1]
	}
	return plan, nil
}

// alignRuns goes by the IR too, where that is cheap. Files that were read in place have the old IR no longer.
func alignRuns(old, now history.Run) compare.Rows {
	a, b := &compare.Trace{Run: old}, &compare.Trace{Run: now}
	for old.AtHand() != nil && now.AtHand() != nil && compare.Advance(a, b) {
	}
	return compare.Align(a, b)
}

// checkWhole refuses a module that looks broken or half written.
func checkWhole(d *document, old, now *read.Module) error {
	switch {
	case d.contents.CutOff != nil:
		return d.contents.CutOff
	case now.IsEmpty():
		return errors.New("it is empty")
	case now.Run == nil && old.Run != nil:
		return errors.New("it has no IR from passes")
	case now.Model != nil:
		_, err := now.Model.Load(read.Ends{})
		return err
	case now.Run == nil:
		return checkProgram(now.Text)
	}
	last := now.Run.Len() - 1
	if step := now.Run.Alone(last); step.Problem() != "" && !compare.Failed(step) {
		return fmt.Errorf("its step %d, %s, is cut off or cannot be read", last, step.Name)
	}
	return nil
}

func checkProgram(text string) error {
	program, err := syntax.Parse(text)
	if err != nil {
		return err
	}
	for range program.Freeze().Root.Children() {
		return nil
	}
	return errors.New("it has no ops")
}

// checkLength refuses a run that ends before a step of the old one, with no failure to explain it.
func (m *move) checkLength(rows compare.Rows, old, now history.Run, needed int) error {
	last := now.Len() - 1
	end := rows.Find(1, last)
	m.reply.Steps, m.reply.FormerSteps = now.Len(), old.Len()
	if end < len(rows)-1 && !compare.Failed(now.Alone(last)) {
		m.reply.Shorter = true
		if needed > rows[end].Steps[0] && !m.request.Anyway {
			return fmt.Errorf("it ends after %d of %d passes, before the one in view", last, old.Len()-1)
		}
	}
	goesOn := old.Len() < now.Len() && len(rows) == now.Len() && rows.Find(0, old.Len()-1) == old.Len()-1
	m.reply.Longer = goesOn && rows[old.Len()-1].Verdict != compare.Different
	return nil
}

// followOps runs the new plan up to the step in view, and finds there the ops that were shown.
func (m *move) followOps(old, next *Engine) {
	was, at := m.request.View, &m.reply.View.At
	for max(at.Step, at.Against-1) >= next.session.Len() && !next.session.Done() {
		next.session.Advance()
	}
	if last := next.session.Len() - 1; max(at.Step, at.Against-1) > last {
		*at = protocol.At{Step: min(at.Step, last)}
	}
	if was.Step >= old.session.Len() {
		return
	}
	next.session.AtHand() // which settles the IDs
	before, now := old.step(was.Step), next.step(at.Step)
	if before.Rewrites == now.Rewrites {
		at.Rewrite = was.Rewrite
	}
	at.Ours = was.Ours && now.Heading().Against != nil
	m.pair(before.After, now.After)
	if int(was.Op) >= len(m.reply.Partners) || m.reply.Partners[was.Op] == 0 {
		m.pair(before.Before, now.Before) // the step may have removed the selection
	}
	if int(was.Op) < len(m.reply.Partners) {
		m.reply.View.Op = m.reply.Partners[was.Op]
	}
}

// pair adds the partners of those ops that have none yet.
func (m *move) pair(old, now *ir.Snapshot) {
	old = withEmbedded(old)
	pairing := compare.Pair(old, withEmbedded(now))
	missing := int(old.MaxOpID()) + 1 - len(m.reply.Partners)
	m.reply.Partners = append(m.reply.Partners, make([]protocol.ID, max(0, missing))...)
	for node := range old.Root.Walk() {
		if m.reply.Partners[node.ID] == 0 {
			m.reply.Partners[node.ID] = protocol.ID(pairing.Partner(node.ID))
		}
	}
}
