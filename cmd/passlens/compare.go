package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/pass"
)

// exitUnjudged is the code on which `git bisect run` skips a commit.
const exitUnjudged = 125

// exitError ends a command with a code of its own. Without a cause, the command has said all.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint("exit ", e.code, ": ", e.cause) }

const compareHelp = `Name the first pass after which two runs differ. A and B are logs, folders, projects or programs.
One program takes two pipelines, and one project may hold a comparison. The names of values, blocks and
aliases, and locations, count for nothing.

The exit code suits git bisect run: 0 if the runs agree, 1 if they differ, 125 if that cannot be told.`

type compareOptions struct {
	pipelines [2]string
	both      string
	json, end bool
	step      int
}

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "compare A [B]", Short: "Name the first pass after which two runs differ", Long: compareHelp,
		Args: cobra.RangeArgs(1, 2),
	}
	var o compareOptions
	flags := command.Flags()
	flags.StringVarP(&o.both, "pass-pipeline", "p", "", "the `pipeline` to run on both programs")
	flags.StringVarP(&o.pipelines[0], "pipeline-a", "a", "", "the `pipeline` of A, in place of that")
	flags.StringVarP(&o.pipelines[1], "pipeline-b", "b", "", "the `pipeline` of B, in place of that")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.BoolVar(&o.end, "end", false, "let only the IR that the runs end with decide the exit code")
	flags.IntVar(&o.step, "step", 0, "print the difference in row `N` of the list; 0 is the inputs")
	addScriptFlag(command, nil)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		runs, err := loadRuns(command, arguments, o)
		if err == nil {
			return o.report(command, runs)
		}
		if errors.As(err, new(usageError)) || errors.As(err, new(*pass.PipelineError)) {
			return err
		}
		return exitError{exitUnjudged, err}
	}
	return command
}

func (o compareOptions) report(command *cobra.Command, runs twoRuns) (err error) {
	for compare.Advance(runs[0].Trace, runs[1].Trace) {
	}
	c := comparison{runs, compare.Align(runs[0].Trace, runs[1].Trace)}
	outcome := c.rows.Outcome()
	verdict := outcome.Verdict
	if o.end {
		verdict = outcome.End
	}
	hasStep := command.Flags().Changed("step")
	switch {
	case hasStep && (o.step < 0 || o.step >= len(c.rows)):
		return usageError{fmt.Errorf("--step takes a number from 0 to %d", len(c.rows)-1)}
	case o.json:
		output := c.describe(outcome)
		if hasStep {
			output.Difference = c.differenceAt(o.step)
		}
		err = writeJSON(command, output)
	case hasStep:
		verdict = c.rows[o.step].Verdict
		err = writeOutput(command, "", c.explain(o.step))
	default:
		err = writeOutput(command, "", c.table()+"\n"+c.summary(outcome))
	}
	switch {
	case err != nil:
		return exitError{exitUnjudged, err}
	case verdict == compare.Different:
		return exitError{code: exitInput}
	case verdict == compare.Unknown:
		return exitError{code: exitUnjudged}
	}
	return nil
}
