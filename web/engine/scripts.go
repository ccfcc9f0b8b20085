package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// scripts returns those of the latest plan.
func (e *Engine) scripts() []*pass.Pass { return project.Scripts(e.asked.Entries) }

func (*Engine) scriptWords(protocol.None) ([]protocol.ScriptWord, error) {
	return catalog.ScriptWords()
}

func scriptFault(err *pass.ScriptError) *protocol.ScriptFault {
	return &protocol.ScriptFault{
		Fault: protocol.Fault{Message: err.Message, Line: int(err.Line), Column: int(err.Col)},
		Stack: ir.Map(err.Stack, pass.ScriptCall.String),
	}
}

// A check that nobody has asked for must not hold up the next key.
const (
	quickOps      = 2000
	quickElements = 1 << 20
	quickTime     = 1500 * time.Millisecond
)

var errNotQuick = errors.New("the program is too large or too slow to check as you type")

// checkStep leaves the last run as it is.
func (e *Engine) checkStep(index int) (protocol.Verdict, error) {
	step := e.step(index)
	if len(e.state(step.After).index().ops) > quickOps {
		return protocol.Verdict{}, errNotQuick
	}
	deadline := time.Now().Add(quickTime)
	hurry := func(int) error {
		if time.Now().After(deadline) {
			return errNotQuick
		}
		return nil
	}
	start := history.NewStep(history.InputName, step.Before, step.Before)
	timeline := &history.Timeline{Steps: []*history.Step{start, step}}
	options := check.Options{Sim: tpu.Options{MaxElements: quickElements, Progress: hurry}}
	verdict, err := check.Steps(context.Background(), timeline, options)
	if err == nil && verdict.Outcome != check.Same {
		err = hurry(0) // a run that was ended proves nothing
	}
	if err != nil {
		return protocol.Verdict{}, err
	}
	reply := briefVerdict(verdict)
	if verdict.Outcome == check.Different {
		reply.Step, reply.Example = index, briefArguments(verdict.Witness)
		if verdict.Reason == check.NoLongerRuns {
			reply.Findings[0] += ": " + verdict.Fault.Message
		}
	}
	if len(verdict.Skipped) > 0 && verdict.Outcome == check.Inconclusive {
		reply.Findings[0] = faultOf(verdict.Skipped[0].Err).Message
	}
	return reply, nil
}

// briefArguments writes the call that shows a difference, if that fits on a line.
func briefArguments(witness *check.Witness) string {
	const mostElements, longest = 16, 100
	var texts []string
	for _, argument := range witness.Arguments {
		if argument == nil || argument.Len() > mostElements {
			return ""
		}
		texts = append(texts, string(literal.JSON(argument)))
	}
	call := "@" + witness.Function + "(" + strings.Join(texts, ", ") + ")"
	if len(call) > longest {
		return ""
	}
	return call
}
