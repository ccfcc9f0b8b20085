package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/lesson"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

func (*Engine) readLesson(text string) (lesson.Lesson, error) { return lesson.Read(text) }

func (e *Engine) stage(scene lesson.Scene) (protocol.Place, error) {
	step, op, err := lesson.Stage(desk{e: e}, scene)
	return protocol.Place{At: protocol.At{Step: step}, Op: protocol.ID(op)}, err
}

func (e *Engine) grade(request protocol.Attempt) (grading protocol.Grading, _ error) {
	attempt := lesson.Attempt{
		Desk: desk{e, request.Place}, Step: request.Step, Op: ir.ID(request.Op),
		Answer: request.Answer, Conditions: request.Conditions, Trials: request.Trials,
	}
	err := attempt.Grade()
	if err != nil {
		grading.Refusal = err.Error()
	}
	if failed, is := errors.AsType[*lesson.TrialError](err); is {
		grading.Trial = request.Trials[failed.Index].Text
	}
	return grading, nil
}

// desk answers a lesson's questions with the replies that the page would get.
type desk struct {
	e    *Engine
	view protocol.Place
}

func (d desk) Steps() []*history.Step { return d.e.allSteps().Steps }

func (d desk) Search(step int, query string) ([]ir.ID, error) {
	return d.searchAt(protocol.At{Step: step}, query)
}

func (d desk) searchAt(at protocol.At, query string) ([]ir.ID, error) {
	found, err := d.e.search(protocol.Query{At: at, Text: query})
	if err != nil {
		return nil, fmt.Errorf("the lesson's search %q: %w", query, err)
	}
	return ir.Map(found.Ops, func(op protocol.ID) ir.ID { return ir.ID(op) }), nil
}

// Inspect looks among the op's rows, and among their fields.
func (d desk) Inspect(step int, id ir.ID, name string) (value string, found bool) {
	op, _ := d.e.inspect(protocol.Place{At: protocol.At{Step: step}, Op: protocol.ID(id)}) // it never fails
	rows := op.Attrs
	for _, attr := range op.Attrs {
		rows = append(rows, attr.Fields...)
	}
	for _, result := range op.Results {
		rows = append(rows, protocol.Attr{Name: "type", Value: result.Type})
		rows = append(rows, result.Fields...)
	}
	at := slices.IndexFunc(rows, func(row protocol.Attr) bool { return row.Name == name })
	if at < 0 {
		return "", false
	}
	return cmp.Or(rows[at].Value, rows[at].Old), true
}

func (d desk) Rewrite() (name string, inside bool) {
	detail, _ := d.e.describe(d.view.At) // it never fails
	if detail.Rewrite == nil {
		return "", false
	}
	return detail.Rewrite.Name, true
}

// Selected also takes an op that the step in view has removed.
func (d desk) Selected(query string) (name string, matches bool, err error) {
	m, at := d.e.moment(d.view.At), d.view.At
	node := m.node(ir.ID(d.view.Op))
	if node == nil {
		return "", false, nil
	}
	if m.after.node(node.ID) == nil {
		at = protocol.At{Step: max(0, at.Step-1)}
	}
	ops, err := d.searchAt(at, query)
	return node.Name(), slices.Contains(ops, node.ID), err
}

func (d desk) Check() (step int, op ir.ID, err error) {
	verdict, err := d.e.checkSteps(protocol.RunRequest{Choice: d.e.run().Plan.Inputs})
	if err == nil && verdict.Outcome == check.Inconclusive {
		err = errors.New("the check is inconclusive: " + verdict.Findings[0])
	}
	return verdict.Step, ir.ID(verdict.Op), err
}

func (d desk) Script(name string) *pass.Pass {
	for _, script := range d.e.scripts() {
		if script.Name == name {
			return script
		}
	}
	return nil
}

func (d desk) Result(index int) (mean string, found bool) {
	report := d.e.lastRun.report
	if report == nil || index < 0 || index >= len(report.Results) || report.Results[index] == nil {
		return "", false
	}
	return figure(tpu.Summarize(report.Results[index]).Mean), true
}
