package dump

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/aside"
)

// Why a diagnostic may be of another step than the one that has it.
const (
	doubtUnprinted = "it may be of a pass that ran unprinted"
	doubtEnded     = "it was printed after this pass had ended"
	doubtThreads   = "it may be of any of steps %d to %d: with threads, MLIR holds diagnostics back until the passes " +
		"on all functions are done, which --mlir-disable-threading avoids"
)

// origin is the step that a stretch of diagnostics is of.
type origin struct {
	step int
	// within is the symbol of the op that the pass was at, if that is known.
	within, doubt string
}

func (a *annotator) giveDiagnostics(gaps []gap) {
	gaps = slices.DeleteFunc(slices.Clone(gaps), func(g gap) bool { return len(g.Diagnostics)+g.LeftOut == 0 })
	// MLIR refuses module scope with threads, and with threads prints no diagnostic in the midst of a pipeline.
	isSerial := a.records[0].anchor != "" || slices.ContainsFunc(gaps, gap.isInPipeline)
	// One kind of banner and no step that is unchanged is what --mlir-print-ir-after-change gives.
	isSparse := a.caveat != "" && a.records[0].after && !slices.ContainsFunc(a.Passes, isIdle)
	for _, g := range gaps {
		from := a.originOf(g)
		if from.step > 0 && from.doubt == "" && (isSparse || a.caveat != "" && a.Passes[from.step-1].Unprinted) {
			from.within, from.doubt = "", doubtUnprinted
		}
		pipeline := a.pipelineEndingAt(g)
		if !isSerial && len(pipeline) > 0 {
			from = a.heldBack(from, pipeline)
		}
		a.give(g, from, pipeline)
	}
}

func isIdle(p Pass) bool { return !p.Changed }

func (g gap) isInPipeline() bool {
	return g.last != nil && g.next != nil && g.last.isOnInnerOp() && g.next.isOnInnerOp()
}

// originOf finds the pass that was running.
func (a *annotator) originOf(g gap) origin {
	switch {
	case g.last != nil && !g.last.after:
		return origin{step: a.stepOf[g.last], within: g.last.on}
	case g.next != nil && g.next.after:
		return origin{step: a.stepOf[g.next], within: g.next.on}
	case g.last == nil:
		return origin{}
	}
	return origin{step: a.stepOf[g.last], doubt: doubtEnded}
}

// pipelineEndingAt returns the records of the passes on inner ops that end at a gap.
func (a *annotator) pipelineEndingAt(g gap) []*record {
	start := g.at
	for !g.isInPipeline() && start > 0 && a.records[start-1].isOnInnerOp() {
		start--
	}
	return a.records[start:g.at]
}

// heldBack widens an origin to a pipeline, if that ran on several ops and so may have had threads.
func (a *annotator) heldBack(from origin, pipeline []*record) origin {
	isElsewhere := func(r *record) bool { return !slices.Equal(r.address, pipeline[0].address) }
	if !slices.ContainsFunc(pipeline, isElsewhere) {
		return from
	}
	first, last := from.step, from.step
	for _, r := range pipeline {
		if step := a.stepOf[r]; step > 0 {
			first, last = min(first, step), max(last, step)
		}
	}
	if first == last {
		return origin{step: last}
	}
	return origin{step: last, doubt: fmt.Sprintf(doubtThreads, first, last)}
}

// give sends errors to the pass that failed, wherever they were printed.
func (a *annotator) give(g gap, from origin, pipeline []*record) {
	ofErrors := from
	for _, r := range slices.Concat(pipeline, []*record{g.last, g.next}) {
		if r != nil && r.failed && (r == g.next || g.next == nil) {
			ofErrors = origin{step: a.stepOf[r]}
		}
	}
	if g.next != nil && g.next.failed {
		ofErrors.within = g.next.on
	}
	for _, diagnostic := range g.Diagnostics {
		own := from
		if diagnostic.Severity == aside.Error {
			own = ofErrors
		}
		diagnostic.Within, diagnostic.Doubt = own.within, own.doubt
		said := a.of(own.step)
		said.Diagnostics = append(said.Diagnostics, diagnostic)
	}
	a.of(from.step).LeftOut += g.LeftOut
}
