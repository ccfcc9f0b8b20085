package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/project"
)

// namedRun is one side of a comparison.
type namedRun struct {
	*compare.Trace
	name string
}

type twoRuns [2]namedRun

func loadRuns(command *cobra.Command, arguments []string, options compareOptions) (runs twoRuns, err error) {
	a, b := cmp.Or(options.pipelines[0], options.both), cmp.Or(options.pipelines[1], options.both)
	pipelines, err := readPipelines(command, a, b)
	if err != nil {
		return runs, err
	}
	var documents [2]opened
	for side, name := range arguments {
		if documents[side], err = load(command, []string{name}); err != nil {
			return runs, err
		}
		if documents[side].Module.IsEmpty() {
			return runs, fmt.Errorf("%s is empty", name)
		}
		runs[side].name = name
	}
	if len(arguments) == 1 {
		documents[1], runs[1].name = documents[0], runs[0].name
	}
	if len(arguments) == 1 && options.pipelines == [2]string{} {
		if documents[0], err = otherRunOf(documents[1]); err != nil {
			return runs, err
		}
		runs[0].name = "the other run of " + arguments[0]
	}
	for side, document := range documents {
		run, err := document.followedBy(pipelines[side])
		if err != nil {
			return runs, fmt.Errorf("%s: %w", runs[side].name, err)
		}
		runs[side].Trace = &compare.Trace{Run: run, CutOff: run == document.Run && document.CutOff != nil}
	}
	return runs, nil
}

// otherRunOf returns the run that a project's own is compared with.
func otherRunOf(o opened) (other opened, err error) {
	if o.Saved == nil || o.Saved.Plan.Other == nil {
		return other, usageError{errors.New("name a second run, or give one program two pipelines with -a and -b")}
	}
	plan := *o.Saved.Plan.Other
	other.Document = &project.Document{Contents: o.Contents, Saved: o.Saved}
	if plan.Set == project.Beside && o.Saved.Other != nil {
		if other.Contents, err = o.Saved.Other.Contents(o.input.name); err != nil {
			return other, err
		}
	}
	if len(other.Modules) == 1 {
		plan.Module = ""
	}
	module, err := other.Choose(plan.Module)
	if err != nil {
		return other, err
	}
	other.Session = project.NewSession(module)
	if err := other.Adopt(plan); err != nil {
		return other, fmt.Errorf("%s: the input of the other run: %w", o.input.name, err)
	}
	for !other.Done() {
		other.Advance()
	}
	return other, nil
}
