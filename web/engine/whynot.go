package engine

import (
	"fmt"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) whyNot(question protocol.Question) (protocol.Answer, error) {
	step, basis, err := e.questionedRun(question)
	if err != nil {
		return protocol.Answer{}, err
	}
	op := ir.ID(question.Op)
	account := e.detailsOf(step).Account(op)
	answer := protocol.Answer{Rewrites: account.Rewrites, Basis: basis, Fault: faultOf(step.Err)}
	for _, decline := range account.Declines {
		answer.Declines = append(answer.Declines, protocol.Decline{Check: decline.Check, Reason: decline.Reason})
	}
	if len(account.Rewrites) == 0 && step.Before.Find(op) == nil {
		answer.Basis += " The IR that the pass was given does not have this op."
		if e.state(step.After).node(op) != nil {
			answer.Basis += " It is in a program that is serialized in an attribute."
		}
	}
	return answer, nil
}

// questionedRun returns the run of a pass that answers a question, and what the user must know of it.
func (e *Engine) questionedRun(question protocol.Question) (_ *history.Step, basis string, _ error) {
	step, text := e.step(question.Step), question.Pass
	isOwn := step.Name == question.Pass
	if isOwn && step.Pass != nil {
		return step, "", nil
	}
	timeline := e.timelineAt(question.Step)
	const ours = "This is the answer of Passlens's own pass, not of the compiler that wrote the dump. It ran with " +
		"default options on the IR %s."
	switch planned := e.nextEntry(question.Pass, question.Step); {
	case step.Printed != nil && isOwn:
		timeline.Steps[0] = history.NewStep(history.InputName, step.Before, step.Before)
		basis = fmt.Sprintf(ours, "before this step")
	case step.Printed != nil:
		basis = fmt.Sprintf(ours, "of this step")
	case planned < 0:
		basis = "The pass was tried on the IR of this step, with default options."
	default:
		text = e.run().Plan.Entries[planned].Pass
		basis = fmt.Sprintf("The pass was tried on the IR of this step, with the options of step %d.", planned+1)
	}
	tried, err := project.OnePass(text, e.scripts()...)
	if err != nil {
		return nil, "", err
	}
	timeline.Run(tried)
	return timeline.Last(), basis, nil
}

// nextEntry returns the index of the plan's first entry of a pass, from that of a step on; or -1.
func (e *Engine) nextEntry(pass string, step int) int {
	for i := max(0, step-1); i < len(e.run().Plan.Entries); i++ {
		if entry := e.run().Plan.Entries[i]; entry.Pass != "" && entry.Title() == pass {
			return i
		}
	}
	return -1
}
