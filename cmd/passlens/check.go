package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

// errInconclusive ends a check that has already said why it proves nothing.
var errInconclusive = errors.New("the check is inconclusive")

type checkOutput struct {
	Verdict         check.Outcome `json:"verdict"`
	FirstDifference *string       `json:"first_difference"`
	Suspects        []string      `json:"suspects"`
	// Unprinted says that passes which the log does not show are suspects too.
	Unprinted  bool          `json:"unprinted,omitempty"`
	Step       int           `json:"step,omitempty"`
	Rewrite    *rewriteRef   `json:"rewrite,omitempty"`
	Function   string        `json:"function,omitempty"`
	Reason     string        `json:"reason,omitempty"`
	Op         string        `json:"op,omitempty"`
	Ran        int           `json:"ran"`
	Inputs     int           `json:"inputs"`
	Skipped    []stepFinding `json:"skipped,omitempty"`
	Unexecuted []stepFinding `json:"unexecuted,omitempty"`
}

type rewriteRef struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
}

type stepFinding struct {
	Step   int      `json:"step"`
	Pass   string   `json:"pass"`
	Reason string   `json:"reason"`
	Ops    []string `json:"ops,omitempty"`
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "check [PATH]", Short: "Find the first pass that changes a program's numbers", Args: cobra.MaximumNArgs(1),
	}
	pipeline := addPipelineFlags(command)
	inputs := addInputFlags(command)
	witness := command.Flags().String("write-inputs", "", "write the arguments that show a difference to a JSON `file`")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	addCalibrateFlag(command)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		timeline, document, err := loadTimeline(command, paths, *pipeline)
		if err != nil {
			return err
		}
		input := document.input
		inputs.takeFrom(command, input)
		options := check.Options{Sim: tpu.Options{Seed: inputs.seed}, OnlyGiven: inputs.saved == nil}
		if inputs.path != "" || inputs.saved != nil {
			if options.Given, err = inputs.arguments(timeline.Steps[0].After, ""); err != nil {
				return input.locate(err)
			}
		}
		verdict, err := check.Steps(command.Context(), timeline, options)
		if err != nil {
			return err
		}
		output := describeVerdict(input, timeline, verdict)
		if *asJSON {
			err = writeJSON(command, output)
		} else {
			err = writeOutput(command, "", output.text())
		}
		if err == nil && *witness != "" && verdict.Witness != nil {
			err = writeWitness(command, *witness, verdict.Witness)
		}
		switch {
		case err != nil:
			return err
		case verdict.Fault != nil:
			return input.locateIn(timeline.Steps[verdict.Step], verdict.Fault)
		case timeline.Last().Err != nil:
			return input.locate(timeline.Last().Err)
		case verdict.Outcome == check.Inconclusive:
			return errInconclusive
		}
		return nil
	}
	return command
}

func writeWitness(command *cobra.Command, path string, witness *check.Witness) error {
	arguments := append([]json.RawMessage{}, ir.Map(witness.Arguments, literal.JSON)...)
	text, err := json.Marshal(map[string][]json.RawMessage{"arguments": arguments})
	if err != nil {
		return err
	}
	return writeOutput(command, path, string(text)+"\n")
}

func describeVerdict(input source, timeline *history.Timeline, verdict *check.Verdict) checkOutput {
	name := func(step int) string { return timeline.Steps[step].Name }
	placed := func(step int, err error) string {
		fault, isLocated := errors.AsType[*ir.Error](input.locateIn(timeline.Steps[step], err))
		if isLocated && timeline.Steps[step].Err == nil {
			return fault.Error()
		}
		return err.Error()
	}
	output := checkOutput{
		Verdict: verdict.Outcome, Suspects: append([]string{}, ir.Map(verdict.Suspects, name)...), Unprinted: verdict.Unprinted,
		Step: verdict.Step, Reason: verdict.Reason, Ran: verdict.Ran, Inputs: verdict.Inputs,
	}
	if verdict.Outcome == check.Different {
		output.FirstDifference = new(name(verdict.Step))
		output.Function, output.Op = verdict.Witness.Function, placed(verdict.Step, verdict.Fault)
	}
	if verdict.Rewrite > 0 {
		output.Rewrite = &rewriteRef{verdict.Rewrite, verdict.RewriteName}
	}
	for _, skipped := range verdict.Skipped {
		output.Skipped = append(output.Skipped, stepFinding{skipped.Step, name(skipped.Step), placed(skipped.Step, skipped.Err), nil})
	}
	for _, missed := range verdict.Unexecuted {
		ops := ir.Map(missed.Ops, (*ir.Node).Name)
		output.Unexecuted = append(output.Unexecuted, stepFinding{missed.Step, name(missed.Step), missed.String(), ops})
	}
	return output
}

func (o checkOutput) text() string {
	var text strings.Builder
	for _, skipped := range o.Skipped {
		fmt.Fprintf(&text, "step %d, %s, was not checked: %s\n", skipped.Step, skipped.Pass, skipped.Reason)
	}
	for _, missed := range o.Unexecuted {
		fmt.Fprintf(&text, "note: in step %d, %s, %s\n", missed.Step, missed.Pass, missed.Reason)
	}
	switch {
	case o.Verdict == check.Same:
		fmt.Fprintf(&text, "same: no difference in %s, on %s\n", count(o.Ran-1, "changed step"), count(o.Inputs, "input set"))
	case o.Verdict == check.Inconclusive:
		fmt.Fprintf(&text, "inconclusive: %s\n", o.Reason)
	case len(o.Suspects) > 1:
		fmt.Fprintf(&text, "different: step %d, %s, is the first that ran and differs: %s\n", o.Step, *o.FirstDifference, o.Reason)
		fmt.Fprintf(&text, "any of these may be to blame: %s\n", strings.Join(o.Suspects, ", "))
	default:
		fmt.Fprintf(&text, "different: step %d, %s, is the first to differ: %s\n", o.Step, *o.FirstDifference, o.Reason)
	}
	if o.Rewrite != nil {
		fmt.Fprintf(&text, "the difference begins with its rewrite %d, %q\n", o.Rewrite.Number, o.Rewrite.Name)
	}
	if o.Unprinted {
		text.WriteString("passes that the log does not show may have run before it, and may be to blame\n")
	}
	return text.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
