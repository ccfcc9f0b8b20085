package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// stepAsides is what `steps` tells of a step besides its changes.
type stepAsides struct {
	Diagnostics []diagnosticSummary `json:"diagnostics,omitempty"`
	LeftOut     int                 `json:"diagnostics_left_out,omitempty"`
	Time        *measureSummary     `json:"time,omitempty"`
	Statistics  *measureSummary     `json:"statistics,omitempty"`
}

type diagnosticSummary struct {
	Severity aside.Severity `json:"severity"`
	messageSummary
	Notes   []messageSummary `json:"notes,omitempty"`
	LogLine int              `json:"log_line,omitempty"`
	// Ops are the first of those that fit, and Fitting counts them all.
	Ops     []opSummary      `json:"ops"`
	Fitting int              `json:"fitting_ops"`
	FoundBy history.Evidence `json:"found_by,omitempty"`
	Guess   bool             `json:"guess,omitempty"`
	Doubt   string           `json:"doubt,omitempty"`
}

type messageSummary struct {
	Message  string `json:"message"`
	Location string `json:"location,omitempty"`
}

type opSummary struct {
	Op   string `json:"op"`
	Line int    `json:"line,omitempty"`
}

type measureSummary struct {
	Seconds     *float64          `json:"seconds,omitempty"`
	Percent     float64           `json:"percent,omitempty"`
	UserSeconds float64           `json:"user_seconds,omitempty"`
	Counts      map[string]uint64 `json:"counts,omitempty"`
	// AllRuns says that the figures are those of every run of the pass together.
	AllRuns bool `json:"all_runs,omitempty"`
	Unclear bool `json:"unclear,omitempty"`

	statistics []aside.Statistic
}

func asidesOfInput(run history.Run) stepAsides {
	if run.Heading(0).Said == nil {
		return stepAsides{}
	}
	return asidesOf(run.Alone(0))
}

func asidesOf(step *history.Step) (asides stepAsides) {
	if findings := step.Findings(); len(findings) > 0 {
		ops := opSummaries(step)
		for _, finding := range findings {
			asides.Diagnostics = append(asides.Diagnostics, summarizeFinding(finding, ops))
		}
	}
	said := step.Heading().Said
	if said == nil {
		return asides
	}
	asides.LeftOut = said.LeftOut
	if timed := said.Timed; timed != nil {
		asides.Time = summarizeMeasure(timed)
		if !timed.Unclear {
			asides.Time.Seconds = &timed.Time.Wall
		}
	}
	if counted := said.Counted; counted != nil && (counted.Unclear || len(counted.Statistics) > 0) {
		asides.Statistics = summarizeMeasure(counted)
	}
	return asides
}

func summarizeMeasure(m *aside.Measure) *measureSummary {
	summary := &measureSummary{
		Percent: m.Time.Percent, UserSeconds: m.Time.User, AllRuns: m.IsSum || m.Steps > 1, Unclear: m.Unclear,
		Counts: map[string]uint64{}, statistics: m.Statistics,
	}
	for _, statistic := range m.Statistics {
		summary.Counts[statistic.Name] = statistic.Value
	}
	return summary
}

// opSummaries gives each op its line in the log: after the step, or before it if the step removes the op.
func opSummaries(step *history.Step) map[ir.ID]opSummary {
	ops := map[ir.ID]opSummary{}
	for _, snapshot := range []*ir.Snapshot{step.Before, step.After} {
		lineOf := func(ir.ID) int { return 0 }
		if step.Printed != nil && snapshot.AsRead() {
			lineOf = snapshot.Source().FileLines()
		}
		for node := range snapshot.Root.Walk() {
			op := opSummary{Op: node.Name(), Line: lineOf(node.ID)}
			if step.Printed == nil {
				op.Line = int(node.Loc.Line)
			}
			ops[node.ID] = op
		}
	}
	return ops
}

func summarizeFinding(f history.Finding, ops map[ir.ID]opSummary) diagnosticSummary {
	const mostListed = 20
	message := func(m aside.Message) messageSummary { return messageSummary{m.Text, m.Place} }
	summary := diagnosticSummary{
		Severity: f.Severity, messageSummary: message(f.Message), Notes: ir.Map(f.Notes, message), LogLine: f.Line,
		Ops: []opSummary{}, Fitting: len(f.Ops), FoundBy: f.By, Guess: f.IsGuess, Doubt: f.Doubt,
	}
	for _, id := range f.Ops[:min(len(f.Ops), mostListed)] {
		if op, known := ops[id]; known {
			summary.Ops = append(summary.Ops, op)
		}
	}
	return summary
}

// inBrief ends a step's line of the table.
func (m *measureSummary) inBrief() string {
	switch {
	case m == nil:
		return ""
	case m.Unclear:
		return "; time not known"
	}
	return fmt.Sprintf("; %.4f s (%.1f%%)%s", *m.Seconds, m.Percent, m.scope())
}

func (m *measureSummary) scope() string {
	if m.AllRuns {
		return " in all its runs"
	}
	return ""
}

// writeBelow writes the lines that follow a step's own in the table.
func (a stepAsides) writeBelow(table io.Writer) {
	line := func(indent int, text string) {
		margin := strings.Repeat(" ", indent)
		_, _ = fmt.Fprintln(table, margin+strings.ReplaceAll(text, "\n", "\n"+margin+"  ")) // the table is in memory
	}
	const stepIndent, noteIndent = 7, 9
	for _, d := range a.Diagnostics {
		line(stepIndent, d.withLocation(string(d.Severity)))
		for _, note := range d.Notes {
			line(noteIndent, note.withLocation("note"))
		}
		line(noteIndent, d.whichOp())
		if d.Doubt != "" {
			line(noteIndent, d.Doubt)
		}
	}
	if a.LeftOut > 0 {
		line(stepIndent, fmt.Sprintf("and %d more diagnostics", a.LeftOut))
	}
	if counted := a.Statistics; counted != nil {
		counts := ir.Map(counted.statistics, func(s aside.Statistic) string { return fmt.Sprint(s.Value, " ", s.Name) })
		line(stepIndent, "statistics"+counted.scope()+": "+cmp.Or(strings.Join(counts, ", "), "not known"))
	}
}

func (m messageSummary) withLocation(severity string) string {
	if m.Location == "" {
		return severity + ": " + m.Message
	}
	return m.Location + ": " + severity + ": " + m.Message
}

func (d diagnosticSummary) whichOp() string {
	const mostNamed = 4
	named := ir.Map(d.Ops[:min(len(d.Ops), mostNamed)], func(op opSummary) string {
		if op.Line == 0 {
			return op.Op
		}
		return op.Op + " (line " + strconv.Itoa(op.Line) + ")"
	})
	if d.Fitting > len(named) {
		named = append(named, "...")
	}
	ops := strings.Join(named, ", ")
	switch {
	case len(d.Ops) == 0:
		return "no op of this step is known to fit"
	case d.Fitting > 1:
		return fmt.Sprintf("on one of %d ops that fit: %s", d.Fitting, ops)
	case d.Guess:
		return fmt.Sprintf("probably on %s, by its %s", ops, d.FoundBy)
	}
	return "on " + ops
}
