package main

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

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

func describeSteps(steps []*history.Step, document opened) stepsOutput {
	output := stepsOutput{Steps: ir.Map(steps, summarize), Note: document.Caveat(), PassedOver: document.PassedOver}
	if len(document.Modules) > 1 {
		output.Module, output.Modules = document.Module.Name, document.Names()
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
		timeline, document, err := loadTimeline(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		steps := timeline.Steps[1:]
		switch {
		case command.Flags().Changed("step") && (*only < 1 || *only > len(steps)):
			return usageError{fmt.Errorf("--step takes a number from 1 to %d", len(steps))}
		case *only > 0:
			if note := timeline.Heading(*only).Note; note != "" {
				command.PrintErrln("note:", note)
			}
			err = writeOutput(command, "", stepDiff(steps[*only-1]))
		case *asJSON:
			err = writeJSON(command, describeSteps(steps, document))
		default:
			err = writeOutput(command, "", stepTable(ir.Map(steps, summarize)))
			if document.Caveat() != "" {
				command.PrintErrln("note:", document.Caveat())
			}
		}
		if err != nil || timeline.Last().Printed != nil {
			return err // a dump's failures are its content, and no fault of the call
		}
		return document.input.locate(timeline.Last().Err)
	}
	return command
}

func summarize(step *history.Step) stepSummary {
	heading, diff := step.Heading(), step.Diff()
	return stepSummary{
		Pass: step.Name, Changed: heading.Changed, Rewrites: step.Rewrites, Error: step.Problem(),
		Added: len(diff.Added), Removed: len(diff.Removed), Modified: len(diff.Modified), Moved: len(diff.Moved),
		Unprinted: step.Unprinted, Note: heading.Note,
	}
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
