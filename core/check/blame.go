package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// maxExecutions is how many executions of ops are remembered of one run.
const maxExecutions = 1 << 20

// execution is one run of an op, with its values as fingerprints.
type execution struct {
	op, holder    *ir.Op
	read, written []fingerprint
	// passesOn says that its results are its operands, as with a tuple or a copy.
	passesOn bool
}

// record returns the executions of a run, and whether those are all.
func (t *trial) record(ctx context.Context, snapshot *ir.Snapshot) (executions []execution, whole bool, err error) {
	prints := fingerprints
	if t.good.report.Sequential {
		prints = func(tensors []*tensor.Tensor) []fingerprint { return elementPrints(tensors...) }
	}
	observe := func(e tpu.Execution) {
		if len(executions) < maxExecutions {
			isMade := func(result *tensor.Tensor) bool { return !slices.Contains(e.Inputs, result) }
			passesOn := !slices.ContainsFunc(e.Results, isMade)
			executions = append(executions, execution{e.Op, e.Holder, prints(e.Before), prints(writtenBy(e)), passesOn})
		}
	}
	observeSmall := func(c *opspec.Call) {
		if len(executions) < maxExecutions {
			executions = append(executions, smallExecution(c))
		}
	}
	_, err = t.run(ctx, snapshot, func(options *tpu.Options) { options.Observe, options.ObserveSmall = observe, observeSmall })
	return executions, len(executions) < maxExecutions, err
}

// inquiry compares the values of a good and a bad run. It goes by values, and not only by the ops' identities, since those
// are guessed in a dump and lost inside a compiled program.
type inquiry struct {
	good, bad     []execution
	inGood, inBad valueSet
	byOp          map[ir.ID][]execution
	changed       map[ir.ID]bool
	// share is how far two values may be apart and still count as one.
	share float64
	// byNumber says that the values are single numbers. Most that are new are then only indexes, and prove nothing.
	byNumber bool
	symbols  *analysis.Symbols
	// within has the answers of changedWithin, and derivations those of the good run's executions.
	within      map[*ir.Op]*ir.Op
	derivations map[uint64]bool
}

// blame returns an error on the op that is likeliest to have made an output differ at an element. That output may be nil.
func (t *trial) blame(ctx context.Context, bad *program, differing *tensor.Tensor, at int64) (*ir.Error, error) {
	before, whole, err := t.record(ctx, t.good.snapshot)
	if err != nil {
		return nil, err
	}
	after, _, err := t.record(ctx, bad.Snapshot)
	if err != nil {
		return nil, err
	}
	function := t.sideOf(bad.Snapshot).Options.Function
	diff := history.Compare(t.good.snapshot, bad.Snapshot)
	q := newInquiry(before, after, diff, bad.symbols)
	output := fingerprints([]*tensor.Tensor{differing})
	if q.byNumber = t.good.report.Sequential; q.byNumber {
		if !whole {
			return faultOn(bad.function(function), "gives other outputs; its run is too long to tell from which op"), nil
		}
		output = nil
		if differing != nil && at < differing.Stored() && differing.HasNumbers() {
			output = elementPrints(differing.Span(at, 1))
		}
	}
	// A fault is first looked for beyond the rounding that the step may also have changed.
	for _, q.share = range []float64{1e-5, 0} {
		if q.share > 0 && len(output) > 0 && q.inGood.hasAll(output, q.share) {
			continue
		}
		if culprit := q.culprit(output); culprit != nil {
			return q.faultOf(culprit), nil
		}
	}
	if giver := q.lastGiving(output); q.byNumber && giver != nil {
		return faultOn(giver, "gives the number that differs; the step before computes it too, so look for a wrong index, bound or order"), nil
	}
	return blameWiring(bad, function, diff), nil
}

func newInquiry(good, bad []execution, diff *history.Diff, symbols *analysis.Symbols) *inquiry {
	q := &inquiry{
		good: good, bad: bad, inGood: newValueSet(good), inBad: newValueSet(bad),
		byOp: map[ir.ID][]execution{}, changed: map[ir.ID]bool{},
		symbols: symbols, within: map[*ir.Op]*ir.Op{}, derivations: map[uint64]bool{},
	}
	for _, e := range good {
		q.derivations[e.derivation()] = true
		if e.holder == nil {
			q.byOp[e.op.ID()] = append(q.byOp[e.op.ID()], e)
		}
	}
	for _, node := range changedOps(diff) {
		q.changed[node.ID] = true
	}
	return q
}

func changedOps(diff *history.Diff) []*ir.Node {
	modified := ir.Map(diff.Modified, func(change history.Modification) *ir.Node { return change.After })
	return append(modified, diff.Added...)
}

// culprit returns the execution with most evidence against it among those that turn known values into other ones.
func (q *inquiry) culprit(output []fingerprint) *execution {
	leads, replaced := q.leadingTo(output), q.lostResults()
	culprit, most := -1, 0
	for i, e := range q.bad {
		if len(e.written) == 0 || !q.inGood.hasAll(e.read, q.share) {
			continue
		}
		isNew, departs := !q.inGood.hasAll(e.written, q.share), q.departs(e)
		if !isNew && !departs {
			continue
		}
		wasAltered := departs && q.changed[e.op.ID()]
		if q.byNumber && !leads[i] && !wasAltered {
			continue
		}
		evidence := 1
		for _, clue := range []struct {
			holds  bool
			weight int
		}{
			{leads[i], 8},
			{e.holder != nil || q.changed[e.op.ID()] || q.changedWithin(e.op) != nil, 4},
			{departs || replaced[e.kind()], 2},
			{isNew, 1},
		} {
			if clue.holds {
				evidence += clue.weight
			}
		}
		if evidence > most {
			culprit, most = i, evidence
		}
	}
	if culprit < 0 {
		return nil
	}
	return &q.bad[q.upstream(culprit)]
}

// lastGiving returns the last op of the bad run that gave a value, or nil.
func (q *inquiry) lastGiving(value []fingerprint) *ir.Op {
	for _, e := range slices.Backward(q.bad) {
		if len(value) > 0 && slices.Contains(e.written, value[0]) {
			return e.op
		}
	}
	return nil
}

// departs reports whether the op was there before, and never computed this.
func (q *inquiry) departs(e execution) bool {
	earlier := q.byOp[e.op.ID()]
	if earlier == nil {
		earlier = q.byOp[e.op.Origin()]
	}
	if e.holder != nil || earlier == nil || earlier[0].op.Name() != e.op.Name() {
		return false
	}
	const searched = 512
	resembles := func(a, b fingerprint) bool { return a.resembles(b, q.share) }
	agrees := func(old execution) bool { return slices.EqualFunc(old.written, e.written, resembles) }
	return len(earlier) <= searched && !slices.ContainsFunc(earlier, agrees)
}

// leadingTo marks the executions from which a chain of new values leads to the output.
func (q *inquiry) leadingTo(output []fingerprint) []bool {
	wanted := map[fingerprint]bool{}
	for _, f := range output {
		wanted[f] = true
	}
	leads := make([]bool, len(q.bad))
	for i, e := range slices.Backward(q.bad) {
		leads[i] = slices.ContainsFunc(e.written, func(f fingerprint) bool { return wanted[f] })
		if leads[i] && (!q.inGood.hasAll(e.written, q.share) || q.departs(e)) {
			for _, f := range e.read {
				wanted[f] = true
			}
		}
	}
	return leads
}

// kind is what two ops share when one stands in for the other.
type kind struct {
	name   string
	result *ir.Type
}

func (e execution) kind() kind { return kind{e.op.Name(), e.written[0].of} }

// lostResults returns the kinds of op that, on values which both runs have, gave a value that the bad run lacks.
func (q *inquiry) lostResults() map[kind]bool {
	lost := map[kind]bool{}
	for _, e := range q.good {
		if !q.inBad.hasAll(e.written, q.share) && q.inBad.hasAll(e.read, q.share) {
			lost[e.kind()] = true
		}
	}
	return lost
}

func (q *inquiry) faultOf(e *execution) *ir.Error {
	const finding = "is the first whose value differs from that in the step before"
	if inner := q.changedWithin(e.op); e.holder == nil && inner != nil && !q.changed[e.op.ID()] {
		return faultOn(inner, fmt.Sprintf("has changed, and the '%s' that applies it %s", e.op.Name(), finding))
	}
	if e.holder == nil {
		return faultOn(e.op, finding)
	}
	inner := "a '" + e.op.Name() + "'"
	if line := e.op.Loc().Line; line > 0 {
		inner = fmt.Sprintf("the '%s' on line %d", e.op.Name(), line)
	}
	return faultOn(e.holder, "holds a program in which "+inner+" "+finding)
}

// blameWiring is for a step in which every op computes what some op did before, so that values only go other ways.
func blameWiring(bad *program, function string, diff *history.Diff) *ir.Error {
	for _, change := range diff.Modified {
		if !slices.Equal(change.Before.Operands, change.After.Operands) {
			op := bad.root.Program().Find(change.After.ID)
			return faultOn(op, "is the first with other operands than in the step before; no op computes a new value")
		}
	}
	fn := bad.function(function)
	return faultOn(cmp.Or(tpu.ReturnOf(fn), fn), "ends a run with other outputs, though no op computes a new value")
}

func faultOn(op *ir.Op, message string) *ir.Error {
	fault, _ := errors.AsType[*ir.Error](op.Errorf("%s", message))
	return fault
}
