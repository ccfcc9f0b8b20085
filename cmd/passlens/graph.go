package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/web/scene"
)

func graphCommand() *cobra.Command {
	command := &cobra.Command{Use: "graph [FILE]", Short: "Draw a program as SVG", Args: cobra.MaximumNArgs(1)}
	flags := command.Flags()
	output := flags.StringP("output", "o", "", "write to `FILE`, not to standard output")
	pipeline := addPipelineFlags(command)
	number := flags.Int("step", 0, "draw the program after step `N`, with that step's changes marked")
	dark := flags.Bool("dark", false, "use the dark theme")
	var options scene.Options
	flags.StringVar(&options.ColorBy, "color-by", "", "colour ops by dialect, device, cluster, sharding, none, or an `attribute`")
	flags.BoolVar(&options.Shardings, "shardings", false, "write the sharding and the shape on one device on each edge")
	flags.BoolVar(&options.Scopes, "scopes", false, "fold ops by name scope")
	flags.BoolVar(&options.OnlyChanges, "only-changes", false, "with --step, draw only the changed ops and their neighbours")
	flags.BoolVar(&options.HideControl, "hide-control", false, "leave out control edges")
	flags.BoolVar(&options.HideMemory, "hide-memory", false, "leave out the edges between ops that touch the same memory")
	flags.BoolVar(&options.ProgramOrder, "program-order", false, "put each op below the one before it")
	flags.BoolVar(&options.ControlFlow, "control-flow", false, "draw a function of many blocks as a control-flow graph")
	flags.BoolVar(&options.SplitIslands, "split-islands", false, "draw each island as a box around its op")
	flags.BoolVar(&options.SplitConstants, "split-constants", false, "draw constants as ops, not as chips")
	flags.IntVar(&options.MostOps, "most-ops", 20_000, "draw a program of more than `N` ops as an overview; 0 draws all")
	addCalibrateFlag(command)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		run, document, err := loadRun(command, arguments, *pipeline)
		if err != nil && (run == nil || flags.Changed("step")) {
			return err
		}
		if err != nil {
			command.PrintErrf("The input is drawn, with no pass run. %v\n", err)
		}
		last := run.Len() - 1
		if !flags.Changed("step") {
			*number = last
		} else if *number < 1 || *number > last {
			return usageError{fmt.Errorf("there is no step %d: the last is %d", *number, last)}
		}
		step, change := readStep(command, run, *number), scene.Change{}
		shelf := nested.NewShelf(step.Before, step.After)
		after := shelf.View(step.After)
		for _, program := range after.Programs {
			if program.Err != nil {
				command.PrintErrln("warning:", program.Complaint())
			}
		}
		options.Survey = sdy.NewSurvey(after.Unpacked, meshesOfInput(run))
		options.Name, options.FormerName = shelf.Names(history.Names(step.After)), shelf.Names(history.Names(step.Before))
		if flags.Changed("step") {
			change = scene.Change{Before: shelf.View(step.Before).Unpacked, Diff: step.Diff(), Lowerings: step.Lowerings()}
			if after.Unpacked != step.After || change.Before != step.Before {
				change.Diff = history.Compare(change.Before, after.Unpacked)
			}
		}
		picture := new(scene.Builder).Build(after.Unpacked, change, options)
		if err := writeOutput(command, *output, picture.SVG(*dark)); err != nil {
			return err
		}
		return document.input.locate(step.Err)
	}
	return command
}
