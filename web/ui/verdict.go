package ui

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (a *App) verdict(r result[protocol.Verdict]) g.Node {
	if reason := a.outdatedBy(); reason != "" {
		return doubt("The last check is out of date: " + reason + ".")
	}
	if r.fault != nil {
		return a.faultRow(r.fault, 0)
	}
	return g.Group{
		a.verdictHeadline(r.value),
		a.doubts("Steps that could not be checked", r.value.Skipped),
		a.doubts("Changes that no input reached", r.value.Unexecuted),
	}
}

func doubt(text string) g.Node {
	return h.P(h.Class("doubt"), h.Role("status"), icon("alert"), g.Text(text))
}

func (a *App) verdictHeadline(verdict protocol.Verdict) g.Node {
	switch verdict.Outcome {
	case protocol.Same:
		return g.Group{
			success("Same: the input and the steps that change it give the same results and variables."),
			hint(plural(verdict.Ran, "step") + " ran, on " + plural(verdict.Inputs, "input set") +
				". Other inputs may still show a difference."),
		}
	case protocol.Inconclusive:
		return doubt("Inconclusive: " + verdict.Findings[0] + ".")
	}
	var names []string
	for _, step := range verdict.Suspects {
		names = append(names, "step "+strconv.Itoa(step)+" ("+a.timeline.Steps[step].Name+")")
	}
	if verdict.Unprinted {
		names = append(names, "a pass that the log does not show")
	}
	message := names[0] + " is the first that changes the numbers."
	if len(names) > 1 {
		message = "one of these changes the numbers: " + strings.Join(names, ", ") + "."
	}
	return g.Group{
		a.faultRow(&protocol.Fault{Message: "Different: " + message, Op: verdict.Op}, verdict.Step),
		h.Ul(h.Class("findings"), g.Map(verdict.Findings, func(line string) g.Node { return h.Li(g.Text(line)) })),
		a.witnessNote(verdict),
	}
}

// witnessNote says which inputs show the difference, since a run on others may not.
func (a *App) witnessNote(verdict protocol.Verdict) g.Node {
	if !verdict.MadeUp {
		return hint("Seen on the arguments under Inputs.")
	}
	adopt := func() {
		a.change(func(plan *project.Plan) { plan.Inputs.Given = verdict.Arguments })
		a.run.view = inputsView
	}
	return div("actions spaced", span("muted", "Seen on arguments that the check made up, not on those under Inputs."),
		g.If(len(verdict.Arguments) > 0, a.button("button small", adopt, g.Text("Use them as inputs"))))
}

func (a *App) doubts(title string, doubts []protocol.Doubt) g.Node {
	if len(doubts) == 0 {
		return nil
	}
	row := func(i int) g.Node {
		doubt := doubts[i]
		step := strconv.Itoa(doubt.Step) + " " + a.timeline.Steps[doubt.Step].Name
		return h.Li(a.button("link", func() { a.goTo(doubt.Place) }, g.Text(step)), g.Text(": "+doubt.Text))
	}
	return g.Group{hint(title + ":"), h.Ul(h.Class("findings"), a.firstFew(title, fewLinks, len(doubts), row))}
}
