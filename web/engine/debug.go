package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/web/protocol"
)

func init() {
	handle(protocol.WhyNot, (*Engine).whyNot)
	handle(protocol.Applicable, (*Engine).applicable)
	handle(protocol.RunUntil, (*Engine).runUntil)
}

// timelineAt returns a timeline whose only step is the IR after one of ours.
func (e *Engine) timelineAt(step int) *history.Timeline {
	after := e.step(step).After
	start := history.NewStep(history.InputName, after, after)
	start.Err = e.step(step).Err
	return &history.Timeline{Steps: []*history.Step{start}}
}

func (e *Engine) whyNot(question protocol.Question) (answer protocol.Answer, _ error) {
	step := e.step(question.Step)
	if step.Pass == nil || step.Name != question.Pass {
		tried, err := onePass(question.Pass)
		if err != nil {
			return answer, err
		}
		timeline := e.timelineAt(question.Step)
		timeline.Run(tried)
		step = timeline.Last()
	}
	op, details := ir.ID(question.Op), e.detailsOf(step)
	var names ir.Set[string]
	for _, r := range details.Rewrites {
		// To be given another operand is not to be rewritten.
		if slices.Contains(slices.Concat(r.Matched, r.Made, r.Erased, r.Moved), op) || slices.ContainsFunc(r.Attrs, func(c history.AttrChange) bool { return c.Op == op }) {
			names.Add(r.Name)
		}
	}
	for _, decline := range details.Declines {
		if decline.Op == op && !names.Has(decline.Check) {
			answer.Declines = append(answer.Declines, protocol.Decline{Check: decline.Check, Reason: decline.Reason})
		}
	}
	// Every op that is not folded has a reason for that, which is seldom the one that is looked for.
	if at := slices.IndexFunc(answer.Declines, func(d protocol.Decline) bool { return d.Check == "fold" }); at >= 0 {
		answer.Declines = slices.Concat(answer.Declines[:at], answer.Declines[at+1:], answer.Declines[at:at+1])
	}
	answer.Rewrites, answer.Fault = names.Items(), faultOf(step.Err)
	return answer, nil
}

// applicable tries the registry's passes for a short while.
func (e *Engine) applicable(page protocol.Page) (tried protocol.Tried, _ error) {
	step, passes, start := e.step(page.Step), pass.All(), time.Now()
	if step.Err != nil {
		page.From = len(passes) // no pass runs on IR that is not valid
	}
	var program *ir.Program
	tried.Changing = map[string]protocol.Counts{}
	for tried.Next = max(0, page.From); tried.Next < len(passes) && time.Since(start) < slice; tried.Next++ {
		candidate, err := onePass(passes[tried.Next].Name)
		if err != nil {
			continue // it needs an option
		}
		if program == nil {
			program = step.After.Thaw()
		}
		if err = candidate.Run(program, rewrite.Trace{}); err == nil && program.Freeze().Root != step.After.Root {
			tried.Changing[candidate.Pass.Name] = countsOf(history.Compare(step.After, program.Freeze()))
		}
		if err != nil || program.Changes() > 0 {
			program = nil
		}
	}
	return tried, nil
}

func (e *Engine) runUntil(b protocol.Breakpoint) (protocol.Place, error) {
	for i := b.Step; i < len(e.allSteps().Steps); i++ {
		step, from := e.step(i), 0
		if i == b.Step {
			if from = b.Rewrite; from == 0 {
				continue
			}
		}
		ops := breakingOps(b, step.Diff())
		if len(ops) == 0 {
			continue
		}
		rewrites := e.detailsOf(step).Rewrites
		for n := from; n < len(rewrites); n++ {
			touched := touchedBy(b, &rewrites[n])
			if at := slices.IndexFunc(touched, func(op ir.ID) bool { return slices.Contains(ops, op) }); at >= 0 {
				return protocol.Place{At: protocol.At{Step: i, Rewrite: n + 1}, Op: protocol.ID(touched[at])}, nil
			}
		}
		if from == 0 {
			return protocol.Place{At: protocol.At{Step: i}, Op: protocol.ID(ops[0])}, nil
		}
	}
	return protocol.Place{}, errors.New("no later step does that")
}

// breakingOps returns the ops of a step's diff at which a breakpoint holds.
func breakingOps(b protocol.Breakpoint, diff *history.Diff) (ops []ir.ID) {
	add := func(nodes []*ir.Node, test func(*ir.Node) bool) {
		for _, node := range nodes {
			if test(node) {
				ops = append(ops, node.ID)
			}
		}
	}
	named := func(node *ir.Node) bool { return node.Name() == b.Name || node.Name() == node.Def.Dialect+"."+b.Name }
	switch b.Kind {
	case protocol.OpAppears:
		add(diff.Added, named)
	case protocol.OpGoes:
		add(diff.Removed, named)
	case protocol.OpIsTouched:
		add(slices.Concat(diff.Added, diff.Removed, diff.Moved, modified(diff)), func(node *ir.Node) bool { return node.ID == ir.ID(b.Op) })
	case protocol.AttrChanges:
		ops = opsOfAttr(diff.Attrs, b.Name)
	}
	return ops
}

func touchedBy(b protocol.Breakpoint, r *history.Rewrite) []ir.ID {
	switch b.Kind {
	case protocol.OpAppears:
		return r.Made
	case protocol.OpGoes:
		return r.Erased
	case protocol.AttrChanges:
		return opsOfAttr(r.Attrs, b.Name)
	}
	return slices.Concat(r.Made, r.Erased, r.Moved, r.Modified)
}

func opsOfAttr(changes []history.AttrChange, name string) (ops []ir.ID) {
	for _, change := range changes {
		if change.Name == name {
			ops = append(ops, change.Op)
		}
	}
	return ops
}
