package tpu

import (
	"context"
	"errors"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// spoilage names the ops that find glaring values in memory that was never written, and the first of those values.
type spoilage struct {
	ops   []ir.ID
	first int
}

// The glaring values take turns, so after manyReads each has had its chance.
const manyReads = 1 << 12

// blameUnwritten returns an error on an op whose read of memory that was never written has a bearing on a run, or nil.
func blameUnwritten(
	ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options, plain *Report,
) error {
	options.Observe, options.ObserveSmall, options.Pause, options.Summaries = nil, nil, nil, false
	var stopped error
	first := 0
	// reach says what the junk that some ops find gets to, or "".
	reach := func(spoiled []ir.ID) string {
		report, err := runSpoiling(ctx, snapshot, arguments, options, spoilage{spoiled, first})
		switch {
		case errors.As(err, new(*ir.Error)):
			return "makes the run fail"
		case err != nil:
			stopped = err
		case report.path != plain.path:
			return "decides a branch"
		case !sameOutputs(plain, report):
			return "reaches an output"
		}
		return ""
	}
	suspects := plain.unwritten
	how := reach(suspects)
	for how == "" && stopped == nil && plain.junkReads < manyReads && first+1 < interp.JunkKinds {
		first++
		how = reach(suspects)
	}
	if how == "" {
		return stopped
	}
	for len(suspects) > 1 && stopped == nil {
		half := len(suspects) / 2
		if found := reach(suspects[:half]); found != "" {
			suspects, how = suspects[:half], found
		} else {
			suspects = suspects[half:]
		}
	}
	if stopped != nil {
		return stopped
	}
	return snapshot.Thaw().Find(suspects[0]).Errorf("gives a value from memory that was never written, which %s", how)
}

func sameOutputs(a, b *Report) bool {
	differs := func(d Difference) bool { return d.Absolute > 0 }
	sameRecord := func(x, y interp.Record) bool { return !differs(differenceOf(x.Tensor, y.Tensor)) }
	return !slices.ContainsFunc(Compare(a, b), differs) && slices.EqualFunc(a.Records, b.Records, sameRecord)
}
