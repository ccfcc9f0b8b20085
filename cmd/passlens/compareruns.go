package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
)

// namedRun is one side of a comparison.
type namedRun struct {
	*compare.Trace
	name string
}

type twoRuns [2]namedRun

func loadRuns(command *cobra.Command, arguments []string, options compareOptions) (runs twoRuns, err error) {
	var pipelines [2]pass.Pipeline
	for side, text := range options.pipelines {
		if pipelines[side], err = pass.Parse(cmp.Or(text, options.both)); err != nil {
			return runs, err
		}
	}
	var documents [2]opened
	for side, name := range arguments {
		bundle, err := readBundle(command, arguments[side:side+1])
		if err != nil {
			return runs, err
		}
		if documents[side], err = open(command, bundle, name); err != nil {
			return runs, err
		}
		if module := documents[side].Module; module.Run == nil && strings.TrimSpace(module.Text) == "" {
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
		if runs[side].Trace, err = traceOf(document, pipelines[side]); err != nil {
			return runs, fmt.Errorf("%s: %w", runs[side].name, err)
		}
	}
	return runs, nil
}

// traceOf runs a pipeline from the end of a document. A reproducer brings its own.
func traceOf(o opened, pipeline pass.Pipeline) (trace *compare.Trace, err error) {
	if len(pipeline) == 0 && o.Saved == nil {
		if pipeline, err = pass.Parse(o.Module.Pipeline); err != nil {
			return nil, errors.New("in the reproducer's pipeline: " + err.Error())
		}
	}
	if len(pipeline) == 0 {
		return &compare.Trace{Run: o.Run, CutOff: o.CutOff != nil}, nil
	}
	timeline := o.Whole().Branch(o.Len())
	timeline.Run(pipeline...)
	return &compare.Trace{Run: timeline}, nil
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
