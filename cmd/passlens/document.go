package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/tpu"
)

// opened is a document, and the steps of the module that the user chose.
type opened struct {
	*project.Document
	*project.Session
	// input is what the errors of the steps point into.
	input source
}

// addModuleFlag is for the commands that open a document.
func addModuleFlag(command *cobra.Command) {
	flags := command.Flags()
	flags.String("module", "", "of several modules, take the one of this `name`, not the largest")
	flags.StringSlice("feed", nil, "of a GraphDef, make these `tensors` the arguments, and not the placeholders")
	flags.StringSlice("fetch", nil, "of a GraphDef, make these `tensors` the results, and not the unused nodes")
}

// loadTimeline is loadRun for a command that needs all steps at once.
func loadTimeline(command *cobra.Command, arguments []string, pipelineText string) (*history.Timeline, opened, error) {
	run, o, err := loadRun(command, arguments, pipelineText)
	if run == nil {
		return nil, o, err
	}
	timeline := run.Whole()
	for i, step := range timeline.Steps {
		noteStrangers(command, step, i)
	}
	return timeline, o, err
}

// loadRun opens what the arguments name, and runs a pipeline from its end. A reproducer brings its own pipeline. A pass
// that fails ends the run, and is no error here. If the reproducer's pipeline cannot be read, the error comes with a
// run of just the input.
func loadRun(command *cobra.Command, arguments []string, pipelineText string) (history.Run, opened, error) {
	pipeline, err := readPipeline(command, pipelineText)
	if err != nil {
		return nil, opened{}, err
	}
	o, err := load(command, arguments)
	if err != nil {
		return nil, o, err
	}
	pipeline, err = calibrated(command, pipeline, func() *ir.Program { return o.Alone(o.Len() - 1).After.Thaw() })
	if err != nil {
		return nil, o, err
	}
	if pipelineText != "" && len(pipeline) == 0 {
		return o.Run, o, nil // an empty pipeline stands in for a reproducer's too
	}
	run, err := o.followedBy(pipeline)
	if err != nil {
		err = fmt.Errorf("%s: %w", o.input.name, err)
	}
	return run, o, err
}

// followedBy runs a pipeline from the end of a document, or else the one that a reproducer brings. If that cannot be
// read, the error comes with the document's own run.
func (o opened) followedBy(pipeline pass.Pipeline) (_ history.Run, err error) {
	if len(pipeline) == 0 && o.Saved == nil {
		pipeline, err = pass.Parse(o.Module.Pipeline)
	}
	if err != nil {
		return o.Run, errors.New("in the reproducer's pipeline: " + err.Error())
	}
	if len(pipeline) == 0 {
		return o.Run, nil
	}
	timeline := o.Whole().Branch(o.Len())
	timeline.Run(pipeline...)
	return timeline, nil
}

// load opens what the arguments name.
func load(command *cobra.Command, arguments []string) (opened, error) {
	bundle, err := readBundle(command, arguments)
	if err != nil {
		return opened{}, err
	}
	return open(command, bundle, arguments)
}

// open gives the steps that the page shows for some files, and tells of what is left out.
func open(command *cobra.Command, bundle read.Bundle, arguments []string) (o opened, err error) {
	name := cmp.Or(append(slices.Clip(arguments), stdinName)...)
	o.Document, err = project.Open(bundle)
	if errors.As(err, new(*ir.Error)) && len(bundle.Files) == 1 {
		return o, sourceOf(bundle).locate(err) // of a model that is written as text
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", name, err)
	}
	var plan project.Plan
	if o.Saved != nil {
		plan = o.Saved.Plan
	} else {
		plan.Module, _ = command.Flags().GetString("module") // a command without the flag takes the largest
		plan.Ends = chosenEnds(command)
	}
	module, err := o.Choose(plan.Module)
	if err != nil && o.Saved != nil {
		return o, fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		return o, usageError{err}
	}
	if choosesEnds(command) && (o.Saved != nil || module.Model == nil || module.Model.Nodes == nil) {
		return o, usageError{fmt.Errorf("--feed and --fetch are for a GraphDef, and %s is none", name)}
	}
	o.Session = project.NewSession(module)
	o.input = source{name: name, text: o.Text(plan), saved: o.Saved, isModel: module.Model != nil}
	if o.Saved != nil {
		return o, o.followProject(command, plan)
	}
	o.input.name = cmp.Or(module.File, name)
	o.noteOmissions(command, plan.Module)
	if err := o.Adopt(plan); err != nil {
		return o, o.input.locate(err)
	}
	if module.Run == nil {
		return o, o.input.locate(o.Step(0).Err)
	}
	return o, nil
}

func chosenEnds(command *cobra.Command) (ends read.Ends) {
	ends.Feeds, _ = command.Flags().GetStringSlice("feed")
	ends.Fetches, _ = command.Flags().GetStringSlice("fetch")
	return ends
}

func choosesEnds(command *cobra.Command) bool { return !chosenEnds(command).Equal(read.Ends{}) }

func (o opened) followProject(command *cobra.Command, plan project.Plan) error {
	if plan.NeedsUpgrade() {
		plan, _ = o.Upgrade(plan, project.View{})
	}
	if err := o.Adopt(plan); err != nil {
		return o.input.locate(err)
	}
	for !o.Done() {
		o.Advance()
		step := o.Len() - 1
		if unplaced := o.Unplaced(step); unplaced != nil {
			command.PrintErrf("warning: step %d, %s, is left out: %v\n", step, plan.Entries[step-1].Title(), unplaced)
		}
	}
	return nil
}

func (o opened) noteOmissions(command *cobra.Command, chosen string) {
	if chosen == "" && len(o.Modules) > 1 {
		others := slices.Delete(o.Names(), o.Largest, o.Largest+1)
		command.PrintErrf("note: of %d modules this is the largest, %s; --module NAME takes another: %s\n",
			len(o.Modules), o.Module.Name, strings.Join(others, ", "))
	}
	if len(o.PassedOver) > 0 {
		command.PrintErrf("note: files passed over: %s\n", someOf(o.PassedOver))
	}
	if o.CutOff != nil {
		command.PrintErrf("note: %v\n", o.CutOff)
	}
}

func noteStrangers(command *cobra.Command, step *history.Step, index int) {
	for _, note := range history.Strangers(step, index) {
		command.PrintErrf("note: step %d, %s: %s\n", index, step.Name, note.Text)
	}
}

// readStep reads one step, and no more of a dump than that takes.
func readStep(command *cobra.Command, run history.Run, index int) *history.Step {
	step := run.Alone(index)
	noteStrangers(command, step, index)
	return step
}

func someOf(names []string) string {
	const room = 400
	most := 1
	for most < len(names) && len(strings.Join(names[:most+1], ", ")) <= room {
		most++
	}
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	rest := len(names) - most
	return fmt.Sprintf("%s and %d more, which `steps --json` lists", strings.Join(names[:most], ", "), rest)
}

// loadProgram returns the verified program that the arguments name.
func loadProgram(command *cobra.Command, arguments []string) (*ir.Program, source, error) {
	bundle, err := readBundle(command, arguments)
	if err != nil {
		return nil, source{}, err
	}
	if !project.IsMLIR(bundle) || choosesEnds(command) {
		return loadLastStep(command, bundle, arguments)
	}
	input := sourceOf(bundle)
	program, err := pass.Load(input.text)
	return program, input, input.locate(err)
}

func sourceOf(bundle read.Bundle) source {
	return source{name: bundle.Files[0].Name, text: bundle.Files[0].Text}
}

// loadLastStep returns the IR with which a document ends.
func loadLastStep(command *cobra.Command, bundle read.Bundle, arguments []string) (*ir.Program, source, error) {
	o, err := open(command, bundle, arguments)
	if err != nil {
		return nil, o.input, err
	}
	last := readStep(command, o.Run, o.Len()-1)
	return last.After.Thaw(), o.input, o.input.locate(last.Err)
}

// loadStep returns a step of what the arguments name, or for a negative number the last, with the way to call one of its
// functions.
func loadStep(command *cobra.Command, arguments []string, index int, options *tpu.Options) (*history.Step, source, error) {
	o, err := load(command, arguments)
	if err != nil {
		return nil, o.input, err
	}
	if index < 0 {
		index = o.Len() - 1
	}
	if index >= o.Len() {
		return nil, o.input, usageError{fmt.Errorf("there is no step %d: the last is %d", index, o.Len()-1)}
	}
	step := readStep(command, o.Run, index)
	options.Convention = tpu.ConventionAt(o.Run, index, step.After, options.Function)
	return step, o.input, o.input.locate(step.Err)
}
