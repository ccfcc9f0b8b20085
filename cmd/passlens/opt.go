package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

type optSettings struct {
	passes                                     []string
	output                                     string
	split                                      bool
	print                                      syntax.Options
	before, after                              []string
	beforeAll, afterAll, onChange, onlyFailure bool
}

func optCommand() *cobra.Command {
	var s optSettings
	command := &cobra.Command{
		Use:   "opt [FILE]",
		Short: "Run passes on MLIR text, as mlir-opt does",
		Long:  "Run passes on MLIR text, as mlir-opt does. Each pass and named pipeline is also a flag: --cse, --inline=max-iterations=2.",
		Args:  cobra.MaximumNArgs(1),
		RunE:  s.run,
	}
	flags := command.Flags()
	flags.FuncP("pass-pipeline", "p", "the passes to run, as `pipeline` text", func(text string) error {
		s.passes = append(s.passes, text)
		return nil
	})
	flags.StringVarP(&s.output, "output", "o", "", "write to this `file`; a .pb or a .pbtxt gets a GraphDef")
	flags.BoolVar(&s.split, "split-input-file", false, "treat the parts between `// -----` lines apart")
	flags.BoolVar(&s.print.Generic, "mlir-print-op-generic", false, "print every op in generic form")
	flags.BoolVar(&s.print.Locations, "mlir-print-debuginfo", false, "print locations")
	flags.BoolVar(&s.print.InlineLocations, "mlir-print-local-scope", false, "print locations in place, not as aliases")
	flags.IntVar(&s.print.Elide, "mlir-elide-elementsattrs-if-larger", 0, "leave out constants of more than `N` elements")
	flags.StringSliceVar(&s.before, "mlir-print-ir-before", nil, "print the IR before these `passes`, on standard error")
	flags.StringSliceVar(&s.after, "mlir-print-ir-after", nil, "print the IR after these `passes`")
	flags.BoolVar(&s.beforeAll, "mlir-print-ir-before-all", false, "print the IR before each pass")
	flags.BoolVar(&s.afterAll, "mlir-print-ir-after-all", false, "print the IR after each pass")
	flags.BoolVar(&s.onChange, "mlir-print-ir-after-change", false, "print the IR after a pass only if it changed")
	flags.BoolVar(&s.onlyFailure, "mlir-print-ir-after-failure", false, "print the IR after a pass only if it failed")
	for _, always := range []string{"mlir-print-ir-module-scope", "mlir-disable-threading", "allow-unregistered-dialect"} {
		flags.Bool(always, true, "always on")
	}
	addCalibrateFlag(command)
	addModuleFlag(command)
	s.addPassFlags(command)
	return command
}

func (s *optSettings) addPassFlags(command *cobra.Command) {
	names := ir.Map(pass.All(), func(p *pass.Pass) string { return p.Name })
	for _, name := range append(names, ir.Map(pass.Pipelines(), func(n pass.Named) string { return n.Name })...) {
		s.addPassFlag(command, name)
	}
	addScriptFlag(command, func(name string) { s.addPassFlag(command, name) })
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: --"); unknown && !strings.HasPrefix(name, "mlir-") {
			if _, asPass := pass.Parse(name); asPass != nil {
				return asPass
			}
		}
		return err
	})
}

func (s *optSettings) addPassFlag(command *cobra.Command, name string) {
	if command.Flags().Lookup(name) != nil {
		return
	}
	command.Flags().Func(name, "", func(options string) error {
		s.passes = append(s.passes, name+"{"+options+"}")
		return nil
	})
	flag := command.Flags().Lookup(name)
	flag.NoOptDefVal, flag.Hidden = " ", true
}

var splitMarker = regexp.MustCompile(`(?m)^// -----\r?$`)

func (s *optSettings) run(command *cobra.Command, arguments []string) error {
	if filepath.Ext(s.output) == ".tflite" {
		return usageError{errors.New("a .tflite cannot be written; give the output the ending .mlir")}
	}
	pipeline, err := readPipeline(command, strings.Join(s.passes, "\n"))
	if err != nil {
		return err
	}
	bundle, err := readBundle(command, arguments)
	if err != nil {
		return err
	}
	isSplit := s.split && len(bundle.Files) == 1 && splitMarker.MatchString(bundle.Files[0].Text)
	if !isSplit && (!project.IsMLIR(bundle) || choosesEnds(command)) {
		return s.runOnDocument(command, bundle, arguments, pipeline)
	}
	input := sourceOf(bundle)
	s.print.File = input.name
	parts := []string{input.text}
	if s.split {
		parts = splitMarker.Split(input.text, -1)
	}
	var outputs []string
	var failures []error
	lines := 0
	for _, part := range parts {
		// Empty lines in front keep the line numbers those of the file.
		output, err := s.transform(command, strings.Repeat("\n", lines)+part, pipeline)
		outputs, failures = append(outputs, output), append(failures, input.locate(err))
		lines += strings.Count(part, "\n")
	}
	if len(parts) == 1 && outputs[0] == "" {
		return failures[0]
	}
	return errors.Join(append(failures, writeOutput(command, s.output, strings.Join(outputs, "\n// -----\n")))...)
}

func (s *optSettings) transform(command *cobra.Command, text string, pipeline pass.Pipeline) (string, error) {
	program, err := pass.Load(text)
	if err != nil {
		return "", err
	}
	return s.runPasses(command, program, pipeline)
}

func (s *optSettings) runOnDocument(
	command *cobra.Command, bundle read.Bundle, arguments []string, pipeline pass.Pipeline,
) error {
	program, input, err := loadLastStep(command, bundle, arguments)
	if err != nil {
		return err
	}
	s.print.File = input.name
	output, err := s.runPasses(command, program, pipeline)
	if output == "" {
		return input.locate(err)
	}
	return errors.Join(input.locate(err), writeOutput(command, s.output, output))
}

func (s *optSettings) runPasses(command *cobra.Command, program *ir.Program, pipeline pass.Pipeline) (string, error) {
	pipeline, err := calibrated(command, pipeline, func() *ir.Program { return program })
	if err != nil {
		return "", err
	}
	for _, step := range pipeline {
		name, changes := step.Pass.Name, program.Changes()
		if s.beforeAll || slices.Contains(s.before, name) {
			s.dump(command, program, "Before %s (%s)", step.Pass)
		}
		err := step.Run(program, rewrite.Trace{OnRemark: func(op *ir.Op, text string) {
			place := fmt.Sprintf("%s:%d:%d", s.print.File, op.Loc().Line, op.Loc().Col)
			if program.Trailer.Model {
				place = op.Loc().In(s.print.File)
			}
			command.PrintErrf("%s: remark: %s\n", place, text)
		}})
		wanted := s.afterAll || slices.Contains(s.after, name) || s.onChange && len(s.after) == 0
		if err != nil {
			if wanted || s.onlyFailure {
				s.dump(command, program, "After %s Failed (%s)", step.Pass)
			}
			if errors.As(err, new(pass.Unfinished)) {
				return syntax.Print(program.Root(), s.print), err
			}
			return "", err
		}
		if wanted && !s.onlyFailure && (!s.onChange || program.Changes() != changes) {
			s.dump(command, program, "After %s (%s)", step.Pass)
		}
	}
	if extension := filepath.Ext(s.output); extension == ".pb" || extension == ".pbtxt" {
		graph, err := catalog.ExportGraphDef(program, extension == ".pbtxt")
		return string(graph), err
	}
	return syntax.Print(program.Root(), s.print), nil
}

func (s *optSettings) dump(command *cobra.Command, program *ir.Program, banner string, p *pass.Pass) {
	options := s.print
	options.InlineLocations = true
	options.Generic = options.Generic || verify.Program(program) != nil
	command.PrintErrf("// -----// IR Dump %s ('builtin.module' operation) //----- //\n%s\n",
		fmt.Sprintf(banner, p.Class, p.Name), syntax.Print(program.Root(), options))
}
