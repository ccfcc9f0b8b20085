package history

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

const (
	foldCheck  = "fold"
	scopeCheck = "where it looks"
)

// Account is what a pass made of one op. It is empty if the pass owes a reason and gave none.
type Account struct {
	// Rewrites names those that touched the op.
	Rewrites []string
	Declines []Decline
}

// Account answers "why not?" for an op that the step found or made.
func (d *Details) Account(op ir.ID) Account {
	path := pathTo(d.step.Before.Root, op)
	applied := d.applied(op, path)
	var declines, folds []Decline
	for _, decline := range d.Declines {
		switch {
		case decline.Op != op || slices.Contains(applied, decline.Check):
		case decline.Check == foldCheck:
			// Every op that is not folded has a reason for that, which is seldom the one that is looked for.
			folds = append(folds, decline)
		default:
			declines = append(declines, decline)
		}
	}
	if len(applied)+len(declines) == 0 && len(path) > 0 && d.step.Pass != nil {
		declines = d.generalReason(path)
	}
	return Account{applied, append(declines, folds...)}
}

// applied names the rewrites that touched an op, or took it along with an op around it. To be given another operand is
// not to be rewritten.
func (d *Details) applied(op ir.ID, path []*ir.Node) []string {
	var names ir.Set[string]
	isOwn := func(change AttrChange) bool { return change.Op == op }
	gone := len(path) > 0 && d.step.After.Find(op) == nil
	for _, r := range d.Rewrites {
		takesAlong := func(outer *ir.Node) bool { return slices.Contains(r.Erased, outer.ID) }
		touched := slices.Contains(slices.Concat(r.Matched, r.Made, r.Erased, r.Moved), op)
		if touched || slices.ContainsFunc(r.Attrs, isOwn) || gone && slices.ContainsFunc(path, takesAlong) {
			names.Add(r.Name)
		}
	}
	return names.Items()
}

// generalReason explains the op at the head of a path, of which no check has spoken.
func (d *Details) generalReason(path []*ir.Node) []Decline {
	op, roots := path[0], d.step.Pass.Pass.Roots
	scope := func(reason string) []Decline { return []Decline{{op.ID, scopeCheck, reason}} }
	isTarget := func(node *ir.Node) bool { return slices.Contains(d.targets, node.ID) }
	if !slices.ContainsFunc(path, isTarget) {
		return scope("it is not in a function or other body that the pass runs on")
	}
	if len(roots) > 0 && !slices.Contains(roots, op.Name()) {
		return scope("the pass starts only from " + strings.Join(roots, ", "))
	}
	if isTarget(op) && len(roots) == 0 {
		return scope("the pass works on the ops inside this one")
	}
	for _, node := range path {
		if decline, given := d.otherwise[node.ID]; given {
			return []Decline{{op.ID, decline.Check, decline.Reason}}
		}
	}
	return nil
}

// pathTo returns an op and then the ops around it, or nothing if root does not hold it.
func pathTo(root *ir.Node, op ir.ID) []*ir.Node {
	if root.ID == op {
		return []*ir.Node{root}
	}
	for child := range root.Children() {
		if path := pathTo(child, op); path != nil {
			return append(path, root)
		}
	}
	return nil
}
