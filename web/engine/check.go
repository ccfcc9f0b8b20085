package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// checkSteps tries the inputs that the user or the document gives, and then made-up ones.
func (e *Engine) checkSteps(request protocol.RunRequest) (protocol.Verdict, error) {
	options := check.Options{Sim: optionsOf(request)}
	hasInputs := len(request.Given) > 0 || request.Seed == 0 && e.document.Arguments != nil
	if hasInputs && request.Function == "" {
		given, err := e.arguments(e.step(0).After, request)
		if err != nil {
			return protocol.Verdict{}, err
		}
		options.Given = given
	}
	verdict, err := check.Steps(context.Background(), e.allSteps(), options)
	if err != nil {
		return protocol.Verdict{}, err
	}
	e.lastRun = lastRun{}
	reply := briefVerdict(verdict)
	if verdict.Outcome == check.Different {
		e.runWitness(verdict.Witness, request)
		reply.MadeUp, reply.Arguments = e.describeWitness(verdict.Witness, request)
	}
	for _, skipped := range verdict.Skipped {
		fault := faultOf(skipped.Err)
		place := protocol.Place{At: protocol.At{Step: skipped.Step}, Op: fault.Op}
		reply.Skipped = append(reply.Skipped, protocol.Doubt{Place: place, Text: fault.Message})
	}
	for _, missed := range verdict.Unexecuted {
		place := protocol.Place{At: protocol.At{Step: missed.Step}, Op: protocol.ID(missed.Ops[0].ID)}
		reply.Unexecuted = append(reply.Unexecuted, protocol.Doubt{Place: place, Text: fmt.Sprint(missed)})
	}
	return reply, nil
}

func briefVerdict(verdict *check.Verdict) protocol.Verdict {
	reply := protocol.Verdict{
		Outcome: verdict.Outcome, Findings: []string{verdict.Reason}, RewriteName: verdict.RewriteName,
		Suspects: verdict.Suspects, Unprinted: verdict.Unprinted, Ran: verdict.Ran, Inputs: verdict.Inputs,
	}
	if verdict.Outcome == check.Different {
		reply.Step, reply.Rewrite, reply.Op = verdict.Step, verdict.Rewrite, protocol.ID(verdict.Fault.Op)
		reply.Findings = append(reply.Findings, verdict.Fault.Message)
	}
	return reply
}

// describeWitness says whether a difference was seen on made-up arguments, and gives them if a plan can hold them.
func (e *Engine) describeWitness(witness *check.Witness, request protocol.RunRequest) (madeUp bool, _ map[int]string) {
	if !witness.IsEntry {
		return true, nil
	}
	own, _ := e.arguments(e.step(0).After, request) // without any, those of the witness are made up
	isSame := func(a, b *tensor.Tensor) bool { return a == b || bytes.Equal(literal.JSON(a), literal.JSON(b)) }
	if slices.EqualFunc(own, witness.Arguments, isSame) {
		return false, nil
	}
	texts, elements := map[int]string{}, int64(0)
	for i, argument := range witness.Arguments {
		elements += argument.Len()
		if elements > maxShownElements {
			return true, nil
		}
		texts[i] = string(literal.JSON(argument))
	}
	return true, texts
}

// runWitness runs the two sides of a difference, so that their values can be shown.
func (e *Engine) runWitness(witness *check.Witness, request protocol.RunRequest) {
	run := func(side check.Side) *tpu.Report {
		side.Options.Summaries = true
		// The verdict has told of any fault, and a run that ends early still has its values.
		report, _ := tpu.Run(context.Background(), side.Snapshot, witness.Arguments, side.Options)
		return report
	}
	after, before := run(witness.After), run(witness.Before)
	if after != nil {
		e.lastRun = lastRun{of: witness.After.Snapshot, report: after, before: before, request: request, witness: witness}
	}
}
