package whynot

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// theLog stands among the names of passes for the one that the step of a dump ran, as its log tells of it.
const theLog = "the log"

const unlisted = "The log does not list the patterns that this pass tried. For those, run your compiler also with " +
	"--log-actions-to=actions.txt --mlir-disable-threading --mlir-print-debuginfo, and open both files together."

// hasLog says whether the step in view is a pass of another compiler.
func (p *Panel) hasLog() bool { return p.s.ShowsDump() && p.s.View().Step > 0 }

// logged shows which patterns the pass tried on the selected op.
func (p *Panel) logged() g.Node {
	q := session.Fetch(p.s, protocol.ListAttempts, p.s.View())
	a := q.Value
	switch {
	case !q.Fresh:
		return w.Hint("Reading the log…")
	case q.Fault != nil:
		return w.Problem(q.Fault)
	case !a.Listed && a.Unclear:
		return w.Hint("The log lists the patterns of several runs of this pass, and does not tell which run " +
			"this step is. --mlir-print-ir-before-all would.")
	case !a.Listed:
		return w.Hint(unlisted)
	case a.Absent:
		return w.Hint("The op is not in the IR before or after this pass.")
	}
	const basis = "The log tells which patterns were tried, but not why one did not match."
	return g.Group{
		w.Hint(w.Choose(len(a.Turns) > 0, basis, untried(a))),
		g.If(a.Partial || a.Unclear, w.Hint("Some of this pass's actions are broken by other output, were too many to "+
			"keep, or cannot be placed, so patterns may be missing.")),
		g.Map(a.Turns, func(turn protocol.Turn) g.Node { return turnRows(turn, a) }),
		g.If(a.More > 0, w.Hint("And "+w.Plural(a.More, "more turn")+".")),
	}
}

func untried(a protocol.Attempts) string {
	if a.Idle {
		return "The log lists no pattern for this pass, on any op. It shows no folds, and no work that a pass does " +
			"without patterns."
	}
	return "The log lists no pattern that was tried on this op. The pass may have none for ops of this name, or may " +
		"have folded, erased or passed over it, none of which the log shows."
}

func turnRows(turn protocol.Turn, a protocol.Attempts) g.Node {
	failed := func(name string) g.Node { return row("decline", name, "tried, and did not apply") }
	class, outcome := lastOutcome(turn, a)
	times := w.Choose(turn.Times > 1, ", and "+w.Plural(turn.Times-1, "more time"), "")
	return w.Div("turn",
		w.OldAndNew(protocol.Attr{Value: turn.Printed}),
		w.Hint("At "+turn.Line+times+". "+w.Fit(turn.Fit)),
		h.Div(g.Map(turn.Failed, failed), row(class, turn.Last, outcome)))
}

// lastOutcome is for the pattern that no other followed, which either applied or was the last that the pass had.
func lastOutcome(turn protocol.Turn, a protocol.Attempts) (class, text string) {
	const unknown = "tried last; the log does not tell whether it applied"
	switch {
	case a.Still:
		return "decline", "tried, and the pass changed nothing"
	case turn.Fitting > 1 || a.Inexact:
		return "open", unknown
	case a.Mark == "":
		return "open", unknown + ", but the op is as it was"
	}
	return "open", unknown + "; the pass " + string(a.Mark) + " the op"
}
