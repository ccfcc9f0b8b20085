package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/sim"
)

func init() { commands = append(commands, checkCommand) }

type checkOutput struct {
	FirstDifference *string       `json:"first_difference"`
	Step            int           `json:"step,omitempty"`
	Reason          string        `json:"reason,omitempty"`
	Op              string        `json:"op,omitempty"`
	Ran             int           `json:"ran"`
	Skipped         []skippedStep `json:"skipped,omitempty"`
}

type skippedStep struct {
	Step   int    `json:"step"`
	Pass   string `json:"pass"`
	Reason string `json:"reason"`
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check [PATH]", Short: "Find the first pass that changes a program's numbers", Args: cobra.MaximumNArgs(1)}
	pipeline := command.Flags().StringP("pass-pipeline", "p", "", "the passes to run, as `pipeline` text")
	inputs := addInputFlags(command)
	asJSON := command.Flags().Bool("json", false, "print JSON")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		timeline, input, err := loadTimeline(command, paths, *pipeline)
		if err != nil {
			return err
		}
		arguments, err := inputs.arguments(timeline.Steps[0].After)
		if err != nil {
			return input.locate(err)
		}
		verdict, err := sim.Check(command.Context(), timeline, arguments, sim.Options{Seed: inputs.seed})
		if err != nil {
			return input.locate(err)
		}
		output := describeVerdict(timeline, verdict)
		if *asJSON {
			err = writeJSON(command, output)
		} else {
			err = writeOutput(command, "", output.text())
		}
		switch {
		case err != nil:
			return err
		case verdict.Fault != nil:
			return input.locate(verdict.Fault)
		}
		return input.locate(timeline.Last().Err)
	}
	return command
}

func describeVerdict(timeline *history.Timeline, verdict *sim.Verdict) checkOutput {
	output := checkOutput{Step: verdict.Step, Reason: verdict.Reason, Ran: verdict.Ran}
	if verdict.Step > 0 {
		output.FirstDifference, output.Op = &timeline.Steps[verdict.Step].Name, verdict.Fault.Error()
	}
	for _, skipped := range verdict.Skipped {
		output.Skipped = append(output.Skipped, skippedStep{skipped.Step, timeline.Steps[skipped.Step].Name, skipped.Err.Error()})
	}
	return output
}

func (o checkOutput) text() string {
	var text strings.Builder
	for _, skipped := range o.Skipped {
		fmt.Fprintf(&text, "step %d, %s, was not run: %s\n", skipped.Step, skipped.Pass, skipped.Reason)
	}
	if o.FirstDifference == nil {
		fmt.Fprintf(&text, "no difference between the input and the %d changed steps that were run\n", o.Ran-1)
	} else {
		fmt.Fprintf(&text, "step %d, %s, is the first to differ: %s\n", o.Step, *o.FirstDifference, o.Reason)
	}
	return text.String()
}
