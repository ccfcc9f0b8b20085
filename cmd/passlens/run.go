package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// inputFlags say where the arguments of a simulated program come from.
type inputFlags struct {
	path string
	seed uint64
	// saved is a project whose inputs count where no flag says otherwise.
	saved *project.Project
}

func addInputFlags(command *cobra.Command) *inputFlags {
	flags := &inputFlags{}
	command.Flags().StringVar(&flags.path, "inputs", "", "a JSON `file` like {\"arguments\": [...]}; without it, the arguments are random")
	command.Flags().Uint64Var(&flags.seed, "seed", 0, "picks random arguments, and the numbers of random ops")
	return flags
}

// takeFrom makes a project's inputs the default.
func (f *inputFlags) takeFrom(command *cobra.Command, input source) {
	if input.saved != nil && f.path == "" && !command.Flags().Changed("seed") {
		f.saved, f.seed = input.saved, input.saved.Plan.Inputs.Seed
	}
}

func (f *inputFlags) arguments(snapshot *ir.Snapshot, function string) ([]*tensor.Tensor, error) {
	if f.saved != nil && function == "" {
		return f.saved.Plan.Inputs.Arguments(snapshot, "", f.saved.Arguments)
	}
	if f.path == "" {
		return tpu.RandomArguments(snapshot, function, f.seed)
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return nil, err
	}
	return tpu.ParseArguments(snapshot, function, data)
}

// addChipFlag returns a function that gives the chip which the flag names.
func addChipFlag(command *cobra.Command) func() (*tpu.Chip, error) {
	chips := strings.Join(ir.Map(tpu.Chips, func(c *tpu.Chip) string { return c.Name }), ", ")
	name := command.Flags().String("tpu", tpu.DefaultChip.Name, "the `chip` whose times are estimated: "+chips)
	return func() (*tpu.Chip, error) {
		if chip := tpu.ChipNamed(*name); chip != nil {
			return chip, nil
		}
		return nil, usageError{fmt.Errorf("--tpu takes one of %s", chips)}
	}
}

func runCommand() *cobra.Command {
	command := &cobra.Command{Use: "run [FILE]", Short: "Run @main on the TPU simulator", Args: cobra.MaximumNArgs(1)}
	inputs := addInputFlags(command)
	function := command.Flags().String("function", "", "the `name` of the function to run, in place of @main")
	step := command.Flags().Int("step", -1, "run step `N` of a dump or a project, and not the last")
	chosenChip := addChipFlag(command)
	precision := command.Flags().String("precision", "bf16", "the `type` in which the matrix units multiply: bf16 or f32")
	estimate := command.Flags().Bool("estimate", false, "cost the program from its shapes, without computing it")
	trace := command.Flags().String("trace", "", "write the timeline to a `file` as Chrome trace JSON")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		chip, err := chosenChip()
		if err != nil {
			return err
		}
		options := tpu.Options{Chip: chip, F32: *precision == "f32", Seed: inputs.seed}
		options.Function = strings.TrimPrefix(*function, "@")
		if !options.F32 && *precision != "bf16" {
			return usageError{fmt.Errorf("--precision takes bf16 or f32, not %q", *precision)}
		}
		last, input, err := loadStep(command, arguments, *step, &options)
		if err != nil {
			return err
		}
		program := last.After
		inputs.takeFrom(command, input)
		options.Seed = inputs.seed
		var report *tpu.Report
		var rounding []tpu.Difference
		if *estimate {
			report, err = tpu.Estimate(program, options)
		} else {
			report, rounding, err = simulate(command, program, inputs, options, !*asJSON)
		}
		if err == nil && *trace != "" {
			err = writeTrace(command, *trace, report)
		}
		switch {
		case err != nil:
			return input.locateIn(last, err)
		case *asJSON:
			return json.NewEncoder(command.OutOrStdout()).Encode(runJSON(report))
		}
		return writeOutput(command, "", runText(report, rounding))
	}
	return command
}

// simulate runs a program. If asked, it also tells how far the rounding to bf16 moved each output.
func simulate(command *cobra.Command, snapshot *ir.Snapshot, inputs *inputFlags, options tpu.Options, compare bool) (*tpu.Report, []tpu.Difference, error) {
	arguments, err := inputs.arguments(options.Convention.Origin, options.Function)
	if err != nil {
		return nil, nil, err
	}
	report, err := tpu.Run(command.Context(), snapshot, arguments, options)
	if err != nil || options.F32 || !compare || report.MXUUse == 0 {
		return report, nil, err
	}
	options.F32 = true
	exact, err := tpu.Run(command.Context(), snapshot, arguments, options)
	if err != nil {
		return nil, nil, err
	}
	return report, tpu.Compare(exact, report), nil
}

func writeTrace(command *cobra.Command, path string, report *tpu.Report) error {
	trace, err := report.ChromeTrace()
	if err != nil {
		return err
	}
	return writeOutput(command, path, string(trace))
}
