package check

import (
	"context"
	"errors"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
)

// derivation is a hash of what an execution turned into what, in any order.
func (e execution) derivation() (hash uint64) {
	for _, f := range e.read {
		hash += f.hash
	}
	for _, f := range e.written {
		hash += f.hash * 0x9e3779b97f4a7c15
	}
	return hash
}

// isUnprecedented reports whether a changed op has come to a value in a way that no op did before. That the good run
// has the value too may be chance, as with a counter.
func (q *inquiry) isUnprecedented(e execution) bool {
	return !q.byNumber && q.changed[e.op.ID()] && !e.passesOn && !q.derivations[e.derivation()]
}

// changedWithin returns the first changed op in the reducer, the comparator or the like of an op, or nil.
func (q *inquiry) changedWithin(op *ir.Op) *ir.Op {
	found, isKnown := q.within[op]
	if isKnown {
		return found
	}
	for _, holder := range append([]*ir.Op{op}, q.symbols.Reachable(op)...) {
		for inner := range holder.Walk() {
			if found == nil && inner != holder && inner.NumResults() > 0 && q.changed[inner.ID()] {
				found = inner
			}
		}
	}
	q.within[op] = found
	return found
}

// upstream follows an execution's operands back while its op has only been handed something else than before. It
// returns the last on that way that is unprecedented, or else the execution itself.
func (q *inquiry) upstream(from int) (cause int) {
	const furthest = 16
	cause = from
	for range furthest {
		strange, isFound := q.strangeOperand(q.bad[from])
		if !isFound {
			break
		}
		from--
		for from >= 0 && (q.bad[from].passesOn || !slices.Contains(q.bad[from].written, strange)) {
			from--
		}
		if from < 0 {
			break
		}
		if q.isUnprecedented(q.bad[from]) {
			cause = from
		}
	}
	return cause
}

// strangeOperand returns a value that an op reads, and that it never read in the good run.
func (q *inquiry) strangeOperand(e execution) (_ fingerprint, isFound bool) {
	earlier := q.byOp[e.op.ID()]
	if e.holder != nil || earlier == nil || earlier[0].op.Name() != e.op.Name() {
		return fingerprint{}, false
	}
	for _, f := range e.read {
		resembles := func(other fingerprint) bool { return f.resembles(other, q.share) }
		if !slices.ContainsFunc(earlier, func(old execution) bool { return slices.ContainsFunc(old.read, resembles) }) {
			return f, true
		}
	}
	return fingerprint{}, false
}

// blameEndless looks for the changed op that keeps a loop of XLA's from ending. It returns nil for any other failure.
func (t *trial) blameEndless(ctx context.Context, bad *program, failure error) *ir.Error {
	if !errors.Is(failure, interp.ErrEndless) || !tpu.IsXLA(bad.root) {
		return nil
	}
	short := *t
	short.options.MaxIterations = shortLoop
	before, _, _ := t.record(ctx, t.good.snapshot) // What has run until an error is enough.
	after, _, _ := short.record(ctx, bad.Snapshot)
	q := newInquiry(before, after, history.Compare(t.good.snapshot, bad.Snapshot), bad.symbols)
	if culprit := q.culprit(nil); culprit != nil && q.changed[culprit.op.ID()] {
		return q.faultOf(culprit)
	}
	return nil
}
