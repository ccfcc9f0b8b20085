package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
)

// maxFindings bounds those of one reply, and maxFitting the ops that one names.
const maxFindings, maxFitting = 300, 50

var severities = []aside.Severity{aside.Error, aside.Warning, aside.Remark}

// addSaid puts on a step's row what takes no IR.
func addSaid(row *protocol.Step, said *aside.Pass) {
	if said == nil {
		return
	}
	row.Remarks = len(said.Diagnostics) + said.LeftOut
	for i := range said.Diagnostics {
		switch said.Diagnostics[i].Severity {
		case aside.Error:
			row.Errors++
		case aside.Warning:
			row.Warnings++
		}
	}
	row.Timed, row.Counted, row.Actions = measureOf(said.Timed), measureOf(said.Counted), len(said.Executions) > 0
}

func measureOf(m *aside.Measure) *protocol.Measure {
	if m == nil {
		return nil
	}
	statistic := func(s aside.Statistic) protocol.Statistic {
		return protocol.Statistic{Name: s.Name, Description: s.Description, Value: int64(min(s.Value, math.MaxInt64))}
	}
	return &protocol.Measure{
		Wall: m.Time.Wall, User: m.Time.User, Percent: m.Time.Percent, Statistics: ir.Map(m.Statistics, statistic),
		Steps: m.Steps, IsSum: m.IsSum, Unclear: m.Unclear,
	}
}

func (e *Engine) listFindings(protocol.None) (list protocol.Findings, _ error) {
	for _, severity := range severities {
		for step := range e.run().Len() {
			problem := e.run().Heading(step).Problem
			for i, diagnostic := range e.diagnosticsOf(step) {
				if diagnostic.Severity != severity {
					continue
				}
				if len(list.First) == maxFindings {
					list.More++
					continue
				}
				list.First = append(list.First, findingRow(step, i, diagnostic, problem))
			}
		}
	}
	for step := range e.run().Len() {
		list.More += leftOut(e.run().Heading(step))
	}
	return list, nil
}

func leftOut(heading history.Heading) int {
	if heading.Said == nil {
		return 0
	}
	return heading.Said.LeftOut
}

// diagnosticsOf reads no step of a dump.
func (e *Engine) diagnosticsOf(step int) []aside.Diagnostic {
	if said := e.run().Heading(step).Said; said != nil {
		return said.Diagnostics
	}
	if len(e.run().Entries()) == 0 {
		return nil
	}
	return ir.Map(e.step(step).Findings(), func(f history.Finding) aside.Diagnostic { return f.Diagnostic })
}

func findingRow(step, index int, d aside.Diagnostic, problem string) protocol.Finding {
	message := func(m aside.Message) protocol.Message { return protocol.Message(m) }
	firstLine, _, _ := strings.Cut(d.Text, "\n")
	return protocol.Finding{
		Step: step, Index: index, Severity: string(d.Severity), Message: message(d.Message),
		Notes: ir.Map(d.Notes, message), Line: logLine(d.File, d.Line), Doubt: d.Doubt, Printed: d.Op,
		IsFault: d.Severity == aside.Error && problem != "" && strings.Contains(problem, firstLine),
	}
}

func logLine(file string, line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("line %d of %s", line, cmp.Or(file, "the log"))
}

func fitOf(fit history.Fit) protocol.Fit {
	return protocol.Fit{Fitting: len(fit.Ops), By: string(fit.By), IsGuess: fit.IsGuess}
}

func (e *Engine) stepFindings(step int) (protocol.Findings, error) {
	all := e.findingsWhere(step, math.MaxInt, func(history.Finding) bool { return true })
	return protocol.Findings{First: all, More: leftOut(e.run().Heading(step))}, nil
}

func (e *Engine) findingsOn(place protocol.Place) []protocol.Finding {
	return e.findingsWhere(place.Step, maxFindings, func(f history.Finding) bool {
		return slices.Contains(f.Ops, ir.ID(place.Op))
	})
}

func (e *Engine) findingsWhere(number, limit int, wanted func(history.Finding) bool) (rows []protocol.Finding) {
	step := e.step(number)
	for i, finding := range step.Findings() {
		if len(rows) == limit || !wanted(finding) {
			continue
		}
		m := e.moment(protocol.At{Step: number})
		row := findingRow(number, i, finding.Diagnostic, step.Heading().Problem)
		row.Fit = fitOf(finding.Fit)
		for _, op := range finding.Ops[:min(len(finding.Ops), maxFitting)] {
			if node := m.node(op); node != nil {
				row.Ops = append(row.Ops, m.refWithResult(node))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// refWithResult tells an op from others like it by the name of its first result.
func (m *moment) refWithResult(node *ir.Node) protocol.Ref {
	holder := m.after
	if holder.node(node.ID) == nil {
		holder = m.before
	}
	ref := refOf(node)
	if len(node.Results) > 0 && holder.name(node.Results[0].ID) != "" {
		ref.Name = holder.name(node.Results[0].ID) + " = " + ref.Name
	}
	return ref
}

// findingGroups lists a step's findings among its changes.
func (m *moment) findingGroups(step *history.Step) (groups []group) {
	member := func(finding history.Finding) protocol.Member {
		switch len(finding.Ops) {
		case 0:
			return protocol.Member{Ref: protocol.Ref{Name: "op not known"}, New: shorten(finding.Text, briefValue)}
		case 1:
			return memberOf(cmp.Or(m.node(finding.Ops[0]), m.after.Root), "", finding.Text)
		}
		several := protocol.Ref{Name: fmt.Sprintf("one of %d ops", len(finding.Ops))}
		return protocol.Member{Ref: several, New: shorten(finding.Text, briefValue)}
	}
	for _, severity := range severities {
		isOther := func(finding history.Finding) bool { return finding.Severity != severity }
		if found := slices.DeleteFunc(slices.Clone(step.Findings()), isOther); len(found) > 0 {
			groups = append(groups, groupOf(protocol.Group{Name: string(severity) + "s"}, found, member))
		}
	}
	return groups
}
