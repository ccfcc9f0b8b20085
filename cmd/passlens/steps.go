package main

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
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
	// Pipeline, Unprinted and Note are those of a dump's pass.
	Pipeline  string `json:"pipeline,omitempty"`
	Unprinted bool   `json:"unprinted,omitempty"`
	Note      string `json:"note,omitempty"`
	// Shardings has the fields of shardings, meshes and groups that the pass changed.
	Shardings []fieldChange `json:"shardings,omitempty"`
	stepAsides
}

type stepsOutput struct {
	Steps      []stepSummary `json:"steps"`
	Note       string        `json:"note,omitempty"`
	Module     string        `json:"module,omitempty"`
	Modules    []string      `json:"modules,omitempty"`
	PassedOver []string      `json:"passed_over,omitempty"`
	// Input has the diagnostics from before the first pass.
	Input stepAsides `json:"input,omitzero"`
}

func describeSteps(steps []stepSummary, document opened) stepsOutput {
	output := stepsOutput{Steps: steps, Note: document.Caveat(), PassedOver: document.PassedOver}
	if len(document.Modules) > 1 {
		output.Module, output.Modules = document.Module.Name, document.Names()
	}
	return output
}

func stepsCommand() *cobra.Command {
	command := &cobra.Command{Use: "steps [PATH...]", Short: "List what each pass of a pipeline or a dump changes"}
	pipeline := addPipelineFlags(command)
	asJSON := command.Flags().Bool("json", false, "print JSON")
	only := command.Flags().Int("step", 0, "print the diff of step `N`, counted from 1")
	addCalibrateFlag(command)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		run, document, err := loadRun(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		last := run.Len() - 1
		switch {
		case command.Flags().Changed("step") && (*only < 1 || *only > last):
			return usageError{fmt.Errorf("--step takes a number from 1 to %d", last)}
		case *only > 0:
			if note := run.Heading(*only).Note; note != "" {
				command.PrintErrln("note:", note)
			}
			step := readStep(command, run, *only)
			err = writeOutput(command, "", shardingReport(shardingChanges(step, meshesOfInput(run)))+stepDiff(step))
		case *asJSON:
			output := describeSteps(summarizeAll(command, run, withShardings(run)), document)
			output.Input = asidesOfInput(run)
			err = writeJSON(command, output)
		default:
			err = writeOutput(command, "", stepTable(asidesOfInput(run), summarizeAll(command, run, summarize)))
			if last == 0 && run.Step(0).Err == nil {
				command.PrintErrln("note: this is one program, and so has no steps; name passes with --pass-pipeline")
			}
			if document.Caveat() != "" {
				command.PrintErrln("note:", document.Caveat())
			}
		}
		if err != nil || run.Size() > 0 {
			return err // a dump's failures are its content, and no fault of the call
		}
		return document.input.locate(run.Step(last).Err)
	}
	return command
}

func summarizeAll(command *cobra.Command, run history.Run, each func(*history.Step) stepSummary) []stepSummary {
	readStep(command, run, 0)
	summaries := make([]stepSummary, run.Len()-1)
	for i := range summaries {
		summaries[i] = each(readStep(command, run, i+1))
	}
	return summaries
}

// withShardings returns a summarize that also tells of shardings, which the table leaves out.
func withShardings(run history.Run) func(*history.Step) stepSummary {
	lend := meshesOfInput(run)
	return func(step *history.Step) stepSummary {
		summary := summarize(step)
		summary.Shardings = shardingChanges(step, lend)
		return summary
	}
}

func summarize(step *history.Step) stepSummary {
	heading, diff := step.Heading(), step.Diff()
	return stepSummary{
		Pass: step.Name, Changed: heading.Changed, Rewrites: step.Rewrites, Error: step.Problem(),
		Added: len(diff.Added), Removed: len(diff.Removed), Modified: len(diff.Modified), Moved: len(diff.Moved),
		Pipeline: heading.Group, Unprinted: step.Unprinted, Note: heading.Note, stepAsides: asidesOf(step),
	}
}

func stepTable(input stepAsides, summaries []stepSummary) string {
	var table strings.Builder
	if len(input.Diagnostics) > 0 {
		fmt.Fprintf(&table, "%3d  %s\n", 0, history.InputName)
		input.writeBelow(&table)
	}
	for i, s := range summaries {
		if s.Pipeline != "" && (i == 0 || s.Pipeline != summaries[i-1].Pipeline) {
			fmt.Fprintf(&table, "%s:\n", s.Pipeline)
		}
		fmt.Fprintf(&table, "%3d  %-50s %s%s\n", i+1, s.Pass, s.outcome(), s.Time.inBrief())
		s.writeBelow(&table)
	}
	return table.String()
}

func (s stepSummary) outcome() string {
	counts := fmt.Sprintf("+%d -%d ~%d, %d moved", s.Added, s.Removed, s.Modified, s.Moved)
	// Those of another compiler's pass are not known.
	if s.Rewrites == 1 {
		counts += ", 1 rewrite"
	} else if s.Rewrites > 1 {
		counts += fmt.Sprintf(", %d rewrites", s.Rewrites)
	}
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
