package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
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
		return f.saved.Plan.Inputs.Arguments(snapshot, f.saved.Arguments)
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

func runCommand() *cobra.Command {
	command := &cobra.Command{Use: "run [FILE]", Short: "Run @main on the TPU simulator", Args: cobra.MaximumNArgs(1)}
	chips := strings.Join(ir.Map(tpu.Chips, func(c *tpu.Chip) string { return c.Name }), ", ")
	inputs := addInputFlags(command)
	function := command.Flags().String("function", "", "the `name` of the function to run, in place of @main")
	step := command.Flags().Int("step", -1, "run step `N` of a dump or a project, and not the last")
	chip := command.Flags().String("tpu", tpu.DefaultChip.Name, "the `chip` whose times are estimated: "+chips)
	precision := command.Flags().String("precision", "bf16", "the `type` in which the matrix units multiply: bf16 or f32")
	estimate := command.Flags().Bool("estimate", false, "cost the program from its shapes as if it ran on one core, without computing it")
	trace := command.Flags().String("trace", "", "write the timeline to a `file` as Chrome trace JSON")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		options := tpu.Options{Chip: tpu.ChipNamed(*chip), F32: *precision == "f32", Seed: inputs.seed}
		options.Function = strings.TrimPrefix(*function, "@")
		if options.Chip == nil {
			return usageError{fmt.Errorf("--tpu takes one of %s", chips)}
		}
		if !options.F32 && *precision != "bf16" {
			return usageError{fmt.Errorf("--precision takes bf16 or f32, not %q", *precision)}
		}
		steps, input, err := loadSteps(command, arguments, *step)
		if err != nil {
			return err
		}
		program := steps[len(steps)-1]
		options.Convention = tpu.ConventionAfter(steps, options.Function)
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
			return input.locate(err)
		case *asJSON:
			return json.NewEncoder(command.OutOrStdout()).Encode(runJSON(report))
		}
		return writeOutput(command, "", runText(report, rounding))
	}
	return command
}

// loadSteps returns the IR of the steps up to one, or for a negative number up to the last.
func loadSteps(command *cobra.Command, arguments []string, last int) ([]*ir.Snapshot, source, error) {
	timeline, document, err := loadTimeline(command, arguments, "")
	if err != nil {
		return nil, source{}, err
	}
	if last < 0 {
		last = len(timeline.Steps) - 1
	}
	if last >= len(timeline.Steps) {
		return nil, source{}, usageError{fmt.Errorf("there is no step %d: the last is %d", last, len(timeline.Steps)-1)}
	}
	steps := ir.Map(timeline.Steps[:last+1], func(step *history.Step) *ir.Snapshot { return step.After })
	return steps, document.input, document.input.locate(timeline.Steps[last].Err)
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

type runOutput struct {
	Results      []json.RawMessage          `json:"results"`
	Variables    map[int]json.RawMessage    `json:"variables"`
	MemRefs      map[int]json.RawMessage    `json:"memrefs,omitempty"`
	Named        map[string]json.RawMessage `json:"named_variables,omitempty"`
	Records      []recordOutput             `json:"records,omitempty"`
	Outfeed      []json.RawMessage          `json:"outfeed,omitempty"`
	TPU          string                     `json:"tpu"`
	Microseconds float64                    `json:"microseconds"`
	MXUUse       float64                    `json:"mxu_use"`
	PeakBytes    int64                      `json:"peak_bytes"`
	PaddingWaste float64                    `json:"padding_waste"`
	Caveats      []string                   `json:"caveats,omitempty"`
}

type recordOutput struct {
	Label string          `json:"label"`
	Value json.RawMessage `json:"value"`
}

func runJSON(r *tpu.Report) runOutput {
	output := runOutput{
		Results:   append([]json.RawMessage{}, ir.Map(r.Results, literal.JSON)...),
		Variables: map[int]json.RawMessage{},
		MemRefs:   map[int]json.RawMessage{},
		Named:     map[string]json.RawMessage{},
		Outfeed:   ir.Map(r.Outfeed, literal.JSON),
		TPU:       r.Chip.Name, Microseconds: r.Microseconds, MXUUse: r.MXUUse,
		PeakBytes: r.PeakBytes, PaddingWaste: r.PaddingWaste, Caveats: r.Caveats,
	}
	for i, value := range r.Variables {
		output.Variables[i] = literal.JSON(value)
	}
	for i, value := range r.MemRefs {
		if output.MemRefs[i] = nil; value != nil {
			output.MemRefs[i] = literal.JSON(value)
		}
	}
	for name, value := range r.Named {
		output.Named[name] = literal.JSON(value)
	}
	for _, record := range r.Records {
		output.Records = append(output.Records, recordOutput{record.Label, literal.JSON(record.Tensor)})
	}
	return output
}

func runText(r *tpu.Report, rounding []tpu.Difference) string {
	var text strings.Builder
	for i, result := range r.Results {
		fmt.Fprintf(&text, "result %d: %s\n", i, describeTensor(result))
	}
	for _, i := range slices.Sorted(maps.Keys(r.Variables)) {
		fmt.Fprintf(&text, "variable %d: %s\n", i, describeTensor(r.Variables[i]))
	}
	for _, i := range slices.Sorted(maps.Keys(r.MemRefs)) {
		fmt.Fprintf(&text, "argument %d afterwards: %s\n", i, describeTensor(r.MemRefs[i]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Named)) {
		fmt.Fprintf(&text, "variable %q: %s\n", name, describeTensor(r.Named[name]))
	}
	for _, record := range r.Records {
		fmt.Fprintf(&text, "%s: %s\n", record.Label, describeTensor(record.Tensor))
	}
	for i, sent := range r.Outfeed {
		fmt.Fprintf(&text, "outfeed %d: %s\n", i, describeTensor(sent))
	}
	var worst tpu.Difference
	for _, d := range rounding {
		if d.Relative > worst.Relative {
			worst = d
		}
	}
	if worst.Relative > 0 {
		fmt.Fprintf(&text, "bf16 differs from f32 by up to %.2g%%, in %s: %s\n", 100*worst.Relative, worst.What, worst.Detail)
	}
	if !r.HasEstimate() {
		return text.String()
	}
	fmt.Fprintf(&text, "estimated for TPU %s: %.1f µs, MXU use %.2g%%, peak memory %.3f MB a core, %.0f%% of the bytes are padding\n",
		r.Chip.Name, r.Microseconds, 100*r.MXUUse, float64(r.PeakBytes)/1e6, 100*r.PaddingWaste)
	for _, caveat := range r.Caveats {
		fmt.Fprintf(&text, "note: %s\n", caveat)
	}
	return text.String()
}

func describeTensor(t *tensor.Tensor) string {
	const shownWhole = 8
	if t == nil {
		return "freed"
	}
	if t.Len() <= shownWhole {
		return fmt.Sprintf("%s %s", t.Type(), literal.JSON(t))
	}
	s := tpu.Summarize(t)
	text := fmt.Sprintf("%s from %.6g to %.6g, mean %.6g", s.Type, s.Min, s.Max, s.Mean)
	if s.NaNs+s.Infinities > 0 {
		text += fmt.Sprintf(", with %d NaN and %d infinite", s.NaNs, s.Infinities)
	}
	return text
}
