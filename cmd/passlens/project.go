package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/syntax"
)

func isProject(data string) bool {
	const enough = 4096
	return project.Sniff([]byte(data[:min(len(data), enough)]))
}

// loadProject returns the IR of a project's last step.
func loadProject(command *cobra.Command, file source) (*ir.Program, source, error) {
	timeline, _, input, err := runProject(command, file)
	if err != nil {
		return nil, input, err
	}
	return timeline.Last().After.Thaw(), input, input.locate(timeline.Last().Err)
}

// runProject gives the steps that the page shows for a project, and warns of each edit that is left out. The dump has
// passes only if the steps are its own.
func runProject(command *cobra.Command, file source) (*history.Timeline, *dump.Dump, source, error) {
	saved, d, err := readProject(file.text)
	if err != nil {
		return nil, nil, file, fmt.Errorf("%s: %w", file.name, err)
	}
	plan := saved.Plan
	input := source{name: file.name, text: cmp.Or(plan.Input, d.Source), saved: &saved}
	if len(d.Passes) > 0 && !plan.HandOver {
		return d.Timeline(), d, input, nil
	}
	if plan.From < 0 || plan.From > len(d.Passes) {
		return nil, nil, input, fmt.Errorf("%s: the dump has no step %d", file.name, plan.From)
	}
	var program *ir.Program
	if len(d.Passes) > 0 && plan.Input == "" {
		program = project.HandOver(d.Step(plan.From).After)
	} else if program, err = syntax.Parse(input.text); err != nil {
		return nil, nil, input, input.locate(err)
	}
	if plan.NeedsUpgrade() {
		plan.Entries, _ = project.Upgrade(program.Freeze().Thaw(), plan.Entries, project.View{})
	}
	run := project.Start(program)
	run.Finish(plan.Entries)
	for i, unplaced := range run.Unplaced {
		if unplaced != nil {
			command.PrintErrf("warning: step %d, %s, is left out: %v\n", i+1, plan.Entries[i].Title(), unplaced)
		}
	}
	return run.Timeline, &dump.Dump{}, input, nil
}

// readProject also reads the document in it.
func readProject(data string) (project.Project, *dump.Dump, error) {
	text, err := dump.Unpack(data)
	if err != nil {
		return project.Project{}, nil, err
	}
	saved, err := project.Decode([]byte(text))
	if err != nil || saved.Files == nil {
		return saved, &dump.Dump{Source: saved.Text}, err
	}
	largest, err := project.ReadFiles(saved.Files)
	if err != nil {
		return saved, nil, err
	}
	d, err := largest.Choose(saved.Plan.Module)
	return saved, d, err
}
