package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/syntax"
)

func init() { commands = append(commands, stepsCommand) }

type stepSummary struct {
	Pass     string `json:"pass"`
	Changed  bool   `json:"changed"`
	Added    int    `json:"added"`
	Removed  int    `json:"removed"`
	Modified int    `json:"modified"`
	Moved    int    `json:"moved"`
	Rewrites int    `json:"rewrites"`
	Error    string `json:"error,omitempty"`
	// Unprinted and Note are those of a dump's pass.
	Unprinted bool   `json:"unprinted,omitempty"`
	Note      string `json:"note,omitempty"`
}

type stepsOutput struct {
	Steps      []stepSummary `json:"steps"`
	Note       string        `json:"note,omitempty"`
	Module     string        `json:"module,omitempty"`
	Modules    []string      `json:"modules,omitempty"`
	PassedOver []string      `json:"passed_over,omitempty"`
}

func describeSteps(steps []*history.Step, d *dump.Dump) stepsOutput {
	output := stepsOutput{Steps: summarize(steps, d.Passes), Note: d.Caveat, PassedOver: d.PassedOver}
	if len(d.Modules) > 1 {
		output.Module, output.Modules = d.Module, d.ModuleNames()
	}
	return output
}

func stepsCommand() *cobra.Command {
	command := &cobra.Command{Use: "steps [PATH...]", Short: "List what each pass of a pipeline or a dump changes"}
	pipeline := command.Flags().StringP("pass-pipeline", "p", "", "the passes to run, as `pipeline` text")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	only := command.Flags().Int("step", 0, "print the diff of step `N`, counted from 1")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		timeline, d, input, err := loadHistory(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		steps, passes := timeline.Steps[1:], d.Passes
		switch {
		case command.Flags().Changed("step") && (*only < 1 || *only > len(steps)):
			return usageError{fmt.Errorf("--step takes a number from 1 to %d", len(steps))}
		case *only > 0:
			if *only <= len(passes) && passes[*only-1].Note != "" {
				command.PrintErrln("note:", passes[*only-1].Note)
			}
			err = writeOutput(command, "", stepDiff(steps[*only-1]))
		case *asJSON:
			err = writeJSON(command, describeSteps(steps, d))
		default:
			err = writeOutput(command, "", stepTable(summarize(steps, passes)))
			if d.Caveat != "" {
				command.PrintErrln("note:", d.Caveat)
			}
		}
		if err != nil || len(steps) == len(passes) && passes != nil {
			return err // a dump's failures are its content, and no fault of the call
		}
		return input.locate(timeline.Last().Err)
	}
	return command
}

// summarize lists steps, of which the first are the passes of a dump.
func summarize(steps []*history.Step, passes []dump.Pass) []stepSummary {
	summaries := make([]stepSummary, len(steps))
	for i, step := range steps {
		diff := step.Diff()
		summaries[i] = stepSummary{Pass: step.Name, Changed: step.Changed(), Added: len(diff.Added), Removed: len(diff.Removed),
			Modified: len(diff.Modified), Moved: len(diff.Moved), Rewrites: step.Rewrites}
		if fault := step.Fault(); fault != nil {
			summaries[i].Error = fault.Message
		}
		if i < len(passes) {
			summaries[i].Changed, summaries[i].Error = passes[i].Changed, passes[i].Problem
			summaries[i].Unprinted, summaries[i].Note = passes[i].Unprinted, passes[i].Note
			if errors.As(step.Err, new(*dump.Error)) {
				summaries[i].Error = step.Err.Error()
			}
		}
	}
	return summaries
}

func stepTable(summaries []stepSummary) string {
	var table strings.Builder
	for i, s := range summaries {
		fmt.Fprintf(&table, "%3d  %-50s %s\n", i+1, s.Pass, s.outcome())
	}
	return table.String()
}

func (s stepSummary) outcome() string {
	counts := fmt.Sprintf("+%d -%d ~%d, %d moved, %d rewrites", s.Added, s.Removed, s.Modified, s.Moved, s.Rewrites)
	switch {
	case s.Error != "":
		reason, _, _ := strings.Cut(s.Error, "\n")
		return "failed: " + reason
	case s.Note != "" && s.Added+s.Removed+s.Modified+s.Moved == 0:
		return "not known: " + s.Note
	case s.Note != "":
		return counts + "; " + s.Note
	case !s.Changed:
		return "unchanged"
	}
	return counts
}

func stepDiff(step *history.Step) string {
	asRead := syntax.Options{AsRead: true}
	return udiff.Unified("before "+step.Name, "after "+step.Name,
		history.List(step.Before, asRead).Text, history.List(step.After, asRead).Text)
}
