package check

import (
	"errors"
	"sort"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/verify"
)

// findRewrite bisects the rewrites of a script for one before which a trial agrees, and after which it differs. It
// names none if the IR between two is not valid, as in the middle of most other passes.
func (c *checker) findRewrite(t *trial, index int) error {
	step := c.timeline.Steps[index]
	if step.Pass == nil || step.Pass.Pass.Script == "" || len(c.verdict.Suspects) > 1 {
		return nil
	}
	var failure error
	first := sort.Search(step.Rewrites-1, func(rewrite int) bool {
		if failure != nil {
			return true
		}
		_, after := step.Replay(rewrite)
		var differs bool
		differs, failure = c.differs(t, after)
		return differs
	})
	if failure == nil {
		c.verdict.Rewrite, c.verdict.RewriteName = first+1, step.Details().Rewrites[first].Name
	}
	if errors.As(failure, new(*ir.Error)) {
		return nil
	}
	return failure
}

func (c *checker) differs(t *trial, snapshot *ir.Snapshot) (bool, error) {
	if err := verify.Program(snapshot.Thaw()); err != nil {
		return false, err
	}
	got, err := t.run(c.ctx, snapshot, nil)
	if errors.As(err, new(*ir.Error)) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	found, err := t.judge(c.ctx, got, nil)
	return found != nil, err
}
