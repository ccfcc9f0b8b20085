package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/calibrate"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// addCalibrateFlag is for a command that has a pipeline.
func addCalibrateFlag(command *cobra.Command) {
	command.Flags().String("calibrate", "", "measure ranges on the samples in this JSON or .npy `file`, to quantize by")
}

// chosenSamples returns nil if the user has given none.
func chosenSamples(command *cobra.Command) ([]byte, error) {
	path, _ := command.Flags().GetString("calibrate") // a command without the flag has none
	if path == "" {
		return nil, nil
	}
	samples, err := os.ReadFile(path)
	if err == nil && len(samples) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return samples, err
}

// calibrated gives a pipeline the user's samples, if there are any. It is to run on the program that start gives.
func calibrated(command *cobra.Command, pipeline pass.Pipeline, start func() *ir.Program) (pass.Pipeline, error) {
	samples, err := chosenSamples(command)
	if samples == nil || err != nil {
		return pipeline, err
	}
	return calibrate.Into(pipeline, start().Root(), samples), nil
}

type errorRow struct {
	Op   string `json:"op"`
	Name string `json:"name,omitempty"`
	// Own and Total are relative errors. Steps is the root mean square of the op's own, in steps of its scale.
	Own   float64 `json:"own"`
	Total float64 `json:"total"`
	Steps float64 `json:"steps"`
	Scale float64 `json:"scale"`
}

func quantizationCommand() *cobra.Command {
	command := &cobra.Command{Use: "quantization [PATH...]", Short: "Rank the ops by their quantization error"}
	pipeline := addPipelineFlags(command)
	function := command.Flags().String("function", "", "the `name` of the function to run, in place of @main")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	inputs := addInputFlags(command)
	addCalibrateFlag(command)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		run, document, err := loadRun(command, paths, *pipeline)
		if err != nil {
			return err
		}
		last := readStep(command, run, run.Len()-1)
		if last.Err != nil {
			return document.input.locate(last.Err)
		}
		if !tpu.IsQuantized(last.After) {
			return fmt.Errorf("%s has no quantized value; -p tf-to-tflite-int8 --calibrate FILE quantizes a float model",
				document.input.name)
		}
		inputs.takeFrom(command, document.input)
		options := tpu.Options{Function: strings.TrimPrefix(*function, "@"), Seed: inputs.seed}
		arguments, err := inputs.orFirstSample(command, last.After, options.Function)
		if err != nil {
			return document.input.locate(err)
		}
		ranking, err := tpu.RankErrors(command.Context(), last.After, arguments, options)
		if err != nil {
			return document.input.locateIn(last, err)
		}
		rows := ir.Map(ranking, errorRowOf)
		if *asJSON {
			return writeJSON(command, map[string][]errorRow{"ops": rows})
		}
		return writeOutput(command, "", errorTable(rows))
	}
	return command
}

// orFirstSample prefers a sample to random arguments, which may lie far outside the calibrated ranges.
func (f *inputFlags) orFirstSample(
	command *cobra.Command, snapshot *ir.Snapshot, function string,
) ([]*tensor.Tensor, error) {
	data, err := chosenSamples(command)
	if err != nil || data == nil || f.path != "" || command.Flags().Changed("seed") {
		return f.arguments(snapshot, function)
	}
	return calibrate.First(snapshot, function, data)
}

func errorRowOf(e tpu.OpError) errorRow {
	return errorRow{
		Op: e.Op.Name(), Name: e.Op.Loc().Name(),
		Own: e.Own.Relative, Total: e.Total.Relative, Steps: e.Own.InSteps(), Scale: e.Own.Step,
	}
}

func errorTable(rows []errorRow) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "OWN\tTOTAL\tSTEPS\tSCALE\tOP\tNAME") // a builder takes everything
	for _, row := range rows {
		_, _ = fmt.Fprintf(table, "%.2f%%\t%.2f%%\t%.2f\t%.3g\t%s\t%s\n",
			100*row.Own, 100*row.Total, row.Steps, row.Scale, row.Op, row.Name)
	}
	_ = table.Flush()
	return text.String()
}
