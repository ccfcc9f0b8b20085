package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/web/protocol"
)

// timelineAt returns a timeline whose only step is the IR after one of ours.
func (e *Engine) timelineAt(step int) *history.Timeline {
	after := e.step(step).After
	start := history.NewStep(history.InputName, after, after)
	start.Err = e.step(step).Err
	return &history.Timeline{Steps: []*history.Step{start}}
}

// applicable tries the registry's passes for a short while.
func (e *Engine) applicable(page protocol.Page) (tried protocol.Tried, _ error) {
	step, passes, start := e.step(page.Step), pass.All(), time.Now()
	if step.Err != nil {
		page.From = len(passes) // no pass runs on IR that is not valid
	}
	// Trying all passes on a large program would take minutes.
	isLarge := step.After.Root.Size() > history.MaxNamed
	var program *ir.Program
	tried.Changing = map[string]protocol.Counts{}
	for tried.Next = max(0, page.From); tried.Next < len(passes) && time.Since(start) < slice; tried.Next++ {
		candidate, err := project.OnePass(passes[tried.Next].Name)
		if err != nil {
			continue // it needs an option
		}
		isPresent := func(dialect string) bool { return step.Dialects()[dialect] > 0 }
		if isLarge || candidate.Pass.IsStandIn && !slices.ContainsFunc(candidate.Pass.Dialects, isPresent) {
			tried.Untried = append(tried.Untried, candidate.Pass.Name)
			continue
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
	for i := b.Step; i < e.run().Len(); i++ {
		step, from := e.step(i), 0
		if i == b.Step {
			from = b.Rewrite
		}
		if i == b.Step && from == 0 {
			continue
		}
		// A step's diff does not show what lived only during it, so its rewrites are asked.
		for n := from; n < step.Rewrites; n++ {
			details := e.detailsOf(step)
			if ops := breakingOps(b, &details.Rewrites[n], details.Name); len(ops) > 0 {
				return protocol.Place{At: protocol.At{Step: i, Rewrite: n + 1}, Op: protocol.ID(ops[0])}, nil
			}
		}
		if step.Rewrites > 0 {
			continue
		}
		whole, names := asOneRewrite(step.Diff())
		if ops := breakingOps(b, whole, func(op ir.ID) string { return names[op] }); len(ops) > 0 {
			return protocol.Place{At: protocol.At{Step: i}, Op: protocol.ID(ops[0])}, nil
		}
	}
	return protocol.Place{}, errors.New("no later step does that")
}

// asOneRewrite stands in for the rewrites of a dump's step, which are not known. It also returns the names of its ops.
func asOneRewrite(diff *history.Diff) (*history.Rewrite, map[ir.ID]string) {
	names := map[ir.ID]string{}
	note := func(node *ir.Node) ir.ID {
		names[node.ID] = node.Name()
		return node.ID
	}
	whole := &history.Rewrite{
		Made: ir.Map(diff.Added, note), Erased: ir.Map(diff.Removed, note), Moved: ir.Map(diff.Moved, note),
		Modified: ir.Map(modified(diff), note), Attrs: diff.Attrs(),
	}
	for _, node := range diff.Added {
		whole.Attrs = append(whole.Attrs, history.AttrChanges(node.ID, nil, node.Attrs)...)
	}
	return whole, names
}

// breakingOps returns the ops of a rewrite at which a breakpoint holds.
func breakingOps(b protocol.Breakpoint, r *history.Rewrite, nameOf func(ir.ID) string) (ops []ir.ID) {
	hasOtherName := func(op ir.ID) bool {
		_, short, _ := strings.Cut(nameOf(op), ".")
		return nameOf(op) != b.Name && short != b.Name
	}
	switch b.Kind {
	case protocol.OpAppears:
		return slices.DeleteFunc(slices.Clone(r.Made), hasOtherName)
	case protocol.OpGoes:
		return slices.DeleteFunc(slices.Clone(r.Erased), hasOtherName)
	case protocol.OpIsTouched:
		touched := slices.Concat(r.Made, r.Erased, r.Moved, r.Modified)
		return slices.DeleteFunc(touched, func(op ir.ID) bool { return op != ir.ID(b.Op) })
	}
	for _, change := range r.Attrs {
		if change.Name == b.Name {
			ops = append(ops, change.Op)
		}
	}
	return ops
}
