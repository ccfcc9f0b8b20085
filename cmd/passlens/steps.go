package main

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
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
}

func stepsCommand() *cobra.Command {
	command := &cobra.Command{Use: "steps [PATH]", Short: "List what each pass changes", Args: cobra.MaximumNArgs(1)}
	pipeline := command.Flags().StringP("pass-pipeline", "p", "", "the passes to run, as `pipeline` text")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	only := command.Flags().Int("step", 0, "print the diff of step `N`, counted from 1")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		timeline, input, err := loadTimeline(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		steps := timeline.Steps[1:]
		switch {
		case command.Flags().Changed("step") && (*only < 1 || *only > len(steps)):
			return usageError{fmt.Errorf("--step takes a number from 1 to %d", len(steps))}
		case *only > 0:
			err = writeOutput(command, "", stepDiff(steps[*only-1]))
		case *asJSON:
			err = writeJSON(command, map[string][]stepSummary{"steps": summarize(steps)})
		default:
			err = writeOutput(command, "", stepTable(summarize(steps)))
		}
		if err != nil {
			return err
		}
		return input.locate(timeline.Last().Err)
	}
	return command
}

// loadTimeline runs a pipeline on the source that the arguments name. A pass that fails ends the timeline, and is no error here.
func loadTimeline(command *cobra.Command, arguments []string, pipelineText string) (*history.Timeline, source, error) {
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		return nil, source{}, err
	}
	program, input, err := loadProgram(command, arguments)
	if err != nil {
		return nil, input, err
	}
	timeline := history.Start(program)
	timeline.Run(pipeline...)
	return timeline, input, nil
}

func summarize(steps []*history.Step) []stepSummary {
	summaries := make([]stepSummary, len(steps))
	for i, step := range steps {
		diff := step.Diff()
		summaries[i] = stepSummary{Pass: step.Name, Changed: step.Changed(), Added: len(diff.Added), Removed: len(diff.Removed),
			Modified: len(diff.Modified), Moved: len(diff.Moved), Rewrites: step.Rewrites}
		if fault := step.Fault(); fault != nil {
			summaries[i].Error = fault.Message
		}
	}
	return summaries
}

func stepTable(summaries []stepSummary) string {
	var table strings.Builder
	for i, s := range summaries {
		outcome := fmt.Sprintf("+%d -%d ~%d, %d moved, %d rewrites", s.Added, s.Removed, s.Modified, s.Moved, s.Rewrites)
		if s.Error != "" {
			outcome = "failed"
		} else if !s.Changed {
			outcome = "unchanged"
		}
		fmt.Fprintf(&table, "%3d  %-50s %s\n", i+1, s.Pass, outcome)
	}
	return table.String()
}

func stepDiff(step *history.Step) string {
	return udiff.Unified("before "+step.Name, "after "+step.Name,
		history.List(step.Before, syntax.Options{}).Text, history.List(step.After, syntax.Options{}).Text)
}
