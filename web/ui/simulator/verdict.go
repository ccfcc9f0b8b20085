package simulator

import (
	"fmt"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

func (p *Panel) verdictView() g.Node {
	if reason := p.outdatedBy(); reason != "" {
		return w.Doubt("The last check is out of date: " + reason + ".")
	}
	if p.verdict.Fault != nil {
		return p.faultRow(p.verdict.Fault, 0)
	}
	verdict := p.verdict.Value
	return g.Group{
		p.headline(verdict),
		p.doubts("Steps that could not be checked", verdict.Skipped),
		p.doubts("Changes that no input reached", verdict.Unexecuted),
	}
}

func (p *Panel) headline(verdict protocol.Verdict) g.Node {
	switch verdict.Outcome {
	case check.Same:
		return g.Group{
			w.Success("Same: the input and the steps that change it give the same outputs."),
			w.Hint(w.Plural(verdict.Ran, "step") + " ran, on " + w.Plural(verdict.Inputs, "input set") +
				". Other inputs may still show a difference."),
		}
	case check.Inconclusive:
		return w.Doubt("Inconclusive: " + verdict.Findings[0] + ".")
	}
	finding := func(line string) g.Node { return h.Li(g.Text(line)) }
	return g.Group{
		p.faultRow(&protocol.Fault{Message: "Different: " + p.blame(verdict), Op: verdict.Op}, verdict.Step),
		h.Ul(h.Class("findings"), g.If(verdict.Rewrite > 0, p.culprit(verdict)), g.Map(verdict.Findings, finding)),
		p.witnessNote(verdict),
	}
}

func (p *Panel) culprit(verdict protocol.Verdict) g.Node {
	name := fmt.Sprintf("rewrite %d, “%s”", verdict.Rewrite, verdict.RewriteName)
	return h.Li(g.Text("the difference begins with "), w.Link(name, func() { p.s.EnterRewrite(verdict.Step, verdict.Rewrite) }))
}

func (p *Panel) blame(verdict protocol.Verdict) string {
	var names []string
	for _, step := range verdict.Suspects {
		names = append(names, fmt.Sprintf("step %d (%s)", step, p.s.Timeline().Steps[step].Name))
	}
	if verdict.Unprinted {
		names = append(names, "a pass that the log does not show")
	}
	if len(names) > 1 {
		return "one of these changes the numbers: " + strings.Join(names, ", ") + "."
	}
	return names[0] + " is the first that changes the numbers."
}

// witnessNote says which inputs show the difference, since a run on others may not.
func (p *Panel) witnessNote(verdict protocol.Verdict) g.Node {
	if !verdict.MadeUp {
		return w.Hint("Seen on the arguments under Inputs.")
	}
	adopt := func() {
		p.s.Change(func(plan *project.Plan) { plan.Inputs.Given = verdict.Arguments })
		p.view = inputsView
	}
	return w.Div("actions spaced",
		w.Span("muted", "Seen on arguments that the check made up, not on those under Inputs."),
		g.If(len(verdict.Arguments) > 0, w.Small("Use them as inputs", adopt)))
}

func (p *Panel) doubts(title string, doubts []protocol.Doubt) g.Node {
	if len(doubts) == 0 {
		return nil
	}
	rows := p.lists.FirstFew(title, w.FewLinks, len(doubts), func(i int) g.Node {
		doubt := doubts[i]
		step := strconv.Itoa(doubt.Step) + " " + p.s.Timeline().Steps[doubt.Step].Name
		return h.Li(w.Link(step, func() { p.s.GoTo(doubt.Place) }), g.Text(": "+doubt.Text))
	})
	return g.Group{w.Hint(title + ":"), h.Ul(h.Class("findings"), rows)}
}
