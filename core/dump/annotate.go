package dump

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/aside"
)

// annotator gives each step of a dump what the log says of it besides its IR.
type annotator struct {
	*Dump
	records []*record
	// stepOf counts from 1, as said does.
	stepOf map[*record]int
}

// gap is what the log says between two records, of which either may be nil.
type gap struct {
	*aside.Text
	last, next *record
	// at counts the records before it.
	at int
}

func (d *Dump) annotate(g *group) {
	d.said = make([]*aside.Pass, d.Len())
	gaps := g.gaps()
	if len(gaps) > 0 {
		a := &annotator{d, g.records, d.stepsOfRecords()}
		a.giveDiagnostics(gaps)
		a.giveReports(gaps)
		a.giveExecutions(gaps)
	}
	for i := range d.Passes {
		d.Passes[i].records = nil
	}
}

// shareBorders gives a program what follows its last record, where the log goes on with another.
func shareBorders(groups []*group) {
	for i := 1; i < len(groups); i++ {
		last, next := groups[i-1].records[len(groups[i-1].records)-1], groups[i].records[0]
		if next.ahead == nil || last.behind != nil || last.file != next.file {
			continue
		}
		between := next.ahead
		last.behind, next.ahead = between, nil
		if last.after && !last.failed && next.after {
			next.ahead = &aside.Text{Diagnostics: between.Diagnostics, LeftOut: between.LeftOut}
			between.Diagnostics, between.LeftOut = nil, 0
		}
	}
}

func (g *group) gaps() (gaps []gap) {
	add := func(text *aside.Text, at int) {
		if text == nil {
			return
		}
		between := gap{Text: text, at: at}
		if at > 0 {
			between.last = g.records[at-1]
		}
		if at < len(g.records) {
			between.next = g.records[at]
		}
		gaps = append(gaps, between)
	}
	for i, r := range g.records {
		add(r.ahead, i)
		add(r.behind, i+1)
	}
	for _, text := range g.beside {
		add(text, len(g.records))
	}
	return gaps
}

func (d *Dump) stepsOfRecords() map[*record]int {
	steps := map[*record]int{}
	for i := range d.Passes {
		for _, r := range d.Passes[i].records {
			steps[cmp.Or(r.module, r)] = i + 1
		}
	}
	return steps
}

func (a *annotator) of(step int) *aside.Pass {
	if a.said[step] == nil {
		a.said[step] = &aside.Pass{}
	}
	return a.said[step]
}

// giveReports takes a report to be of the steps since the last one of its kind.
func (a *annotator) giveReports(gaps []gap) {
	covered := map[bool]int{}
	for _, g := range gaps {
		for _, report := range g.Reports {
			a.giveReport(report, a.records[covered[report.IsTiming]:g.at])
			covered[report.IsTiming] = g.at
		}
	}
}

func (a *annotator) giveReport(report *aside.Report, records []*record) {
	var steps []int
	classOf := map[int]string{}
	for _, r := range records {
		if step := a.stepOf[r]; step > 0 {
			steps, classOf[step] = append(steps, step), r.class
		}
	}
	slices.Sort(steps)
	steps = slices.Compact(steps)
	if !report.IsTiming {
		// Only the pipeline itself is counted, and not what its passes run.
		steps = slices.DeleteFunc(steps, func(step int) bool { return a.Passes[step-1].Depth > 0 })
	}
	classes := make([]string, len(steps))
	for i, step := range steps {
		classes[i] = classOf[step]
	}
	for i, measure := range report.Measures(classes) {
		switch {
		case measure == nil:
		case report.IsTiming:
			a.of(steps[i]).Timed = measure
		default:
			a.of(steps[i]).Counted = measure
		}
	}
}

// target tells apart the ops that passes run on.
type target struct {
	isInner bool
	symbol  string
}

// giveExecutions goes by the order of the passes on each op, since actions reach a log later than the IR does.
func (a *annotator) giveExecutions(gaps []gap) {
	executions := map[target][]*aside.Execution{}
	var targets []target
	for _, g := range gaps {
		for _, e := range g.Executions {
			if e.IsInner && e.On != "" {
				e.Symbol = symbolOf(e.On)
			}
			on := target{e.IsInner, e.Symbol}
			if executions[on] == nil {
				targets = append(targets, on)
			}
			executions[on] = append(executions[on], e)
		}
	}
	runs := a.runsByTarget()
	for _, on := range targets {
		a.giveExecutionsOn(runs[on], executions[on])
	}
}

// runsByTarget has one record for each run of a pass: its "before" if the log has any, since those are all there.
func (a *annotator) runsByTarget() map[target][]*record {
	hasBefore := slices.ContainsFunc(a.records, func(r *record) bool { return !r.after })
	runs := map[target][]*record{}
	for _, r := range a.records {
		if r.after != hasBefore && a.stepOf[r] > 0 {
			on := target{r.isOnInnerOp(), r.on}
			if !on.isInner {
				on.symbol = ""
			}
			runs[on] = append(runs[on], r)
		}
	}
	return runs
}

func (r *record) isOnInnerOp() bool { return len(r.address) > 0 || !r.whole }

func (a *annotator) giveExecutionsOn(runs []*record, executions []*aside.Execution) {
	var printed, ran []string
	for _, r := range runs {
		printed = append(printed, r.class)
	}
	for _, e := range executions {
		ran = append(ran, aside.Class(e.Class))
	}
	partners := aside.Align(printed, ran)
	claims := map[int]int{}
	for _, partner := range partners {
		claims[partner]++
	}
	for i, partner := range partners {
		switch said := a.of(a.stepOf[runs[i]]); {
		case partner == aside.None:
		case partner == aside.Several || claims[partner] > 1:
			said.UnclearExecutions = true
		default:
			said.Executions = append(said.Executions, executions[partner])
		}
	}
}
