package inspector

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

const findingsTitle = "Diagnostics"

func (p *Panel) stepFindings() g.Node {
	findings := p.s.Findings()
	if len(findings.First) == 0 {
		return nil
	}
	row := func(i int) g.Node { return p.finding(findings.First[i], false) }
	return w.Section(findingsTitle, nil, p.lists.FirstFew(findingsTitle, w.FewLinks, len(findings.First), row),
		g.If(findings.More > 0, w.Hint("The log has "+w.Number(findings.More)+" more, which were not kept.")))
}

func (p *Panel) opFindings(findings []protocol.Finding) g.Node {
	row := func(i int) g.Node { return p.finding(findings[i], true) }
	rows := p.lists.FirstFew(findingsTitle, w.FewLinks, len(findings), row)
	return g.If(len(findings) > 0, w.Section(findingsTitle, nil, rows))
}

func (p *Panel) finding(f protocol.Finding, besideOp bool) g.Node {
	note := func(note protocol.Message) g.Node {
		return h.Li(g.Text(note.Text+" "), w.Span("muted mono", note.Place))
	}
	ops := p.lists.Ops("finding "+strconv.Itoa(f.Index), w.FewLinks, f.Ops, p.s.ShowOp)
	place := h.Span(h.Class("muted mono clip"), h.Title(f.Place), g.Text(f.Place))
	return w.Div("row finding",
		w.Div("row-head", w.Severity(f.Severity), place),
		w.Para("message", f.Text),
		g.If(len(f.Notes) > 0, h.Ul(h.Class("notes"), g.Map(f.Notes, note))),
		g.If(f.Printed != "" && (f.Fitting != 1 || f.IsGuess), w.OldAndNew(protocol.Attr{Value: f.Printed})),
		g.If(f.Fitting == 0, w.Hint(unplaced(f))),
		g.If(w.Fit(f.Fit) != "", w.Hint(w.Fit(f.Fit))),
		g.If(len(f.Ops) > 0 && (!besideOp || f.Fitting > 1), w.Div("links", ops)),
		g.If(f.Doubt != "", w.Hint(w.Sentence(f.Doubt))),
		g.If(f.Line != "", w.Hint("At "+f.Line+".")))
}

func unplaced(f protocol.Finding) string {
	if f.Printed != "" {
		return "No op from before or after the pass fits this one."
	}
	return "The log does not tell which op is meant. --mlir-print-debuginfo and --mlir-print-op-on-diagnostic help."
}

// measures shows the step's rows in the reports of a log.
func measures(step protocol.Step) g.Node {
	var sections g.Group
	if timed := step.Timed; timed != nil {
		share := " (" + strconv.FormatFloat(timed.Percent, 'f', 1, 64) + "%)"
		sections = append(sections, w.Section("Time", nil,
			g.If(!timed.Unclear, figure("Wall time", w.Seconds(timed.Wall)+share, "")),
			g.If(timed.User > 0, figure("On all threads", w.Seconds(timed.User), "")),
			measureNote(timed)))
	}
	if counted := step.Counted; counted != nil && (counted.Unclear || len(counted.Statistics) > 0) {
		row := func(s protocol.Statistic) g.Node {
			return figure(s.Name, strconv.FormatInt(s.Value, 10), s.Description)
		}
		sections = append(sections, w.Section("Statistics", nil, g.Map(counted.Statistics, row), measureNote(counted)))
	}
	return sections
}

func figure(name, value, description string) g.Node {
	return w.Div("row", w.Div("row-head", h.Span(g.Text(name)), w.Span("value", value)),
		g.If(description != "", w.Hint(description)))
}

func measureNote(m *protocol.Measure) g.Node {
	switch {
	case m.Unclear:
		return w.Hint("The report has several runs of this pass, and the log does not tell which this is. " +
			"--mlir-print-ir-before-all would.")
	case m.IsSum:
		return w.Hint("The report is a list, so this is for all runs of the pass together.")
	case m.Steps > 1:
		return w.Hint("The report has one row for " + w.Number(m.Steps) + " steps of this pass together.")
	}
	return nil
}
