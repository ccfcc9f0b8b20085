package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
)

// loadTimeline is loadHistory for commands to which a dump's steps are like any others.
func loadTimeline(command *cobra.Command, arguments []string, pipelineText string) (*history.Timeline, source, error) {
	timeline, _, input, err := loadHistory(command, arguments, pipelineText)
	return timeline, input, err
}

// loadHistory opens the program or the dump that the arguments name, and runs a pipeline from its end. A reproducer
// brings its own pipeline. A pass that fails ends the timeline, and is no error here. If the reproducer's
// pipeline cannot be read, the error comes with a timeline of just the input.
func loadHistory(command *cobra.Command, arguments []string, pipelineText string) (*history.Timeline, *dump.Dump, source, error) {
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		return nil, nil, source{}, err
	}
	files, err := readFiles(command, arguments)
	if err != nil {
		return nil, nil, source{}, err
	}
	if len(files) == 1 && isProject(files[0].Text) {
		timeline, d, input, err := runProject(command, source{name: files[0].Name, text: files[0].Text})
		if err == nil {
			timeline.Run(pipeline...)
		}
		return timeline, d, input, err
	}
	d, err := readModule(command, arguments, files)
	if err != nil {
		return nil, nil, source{}, err
	}
	input := source{name: d.Name, text: d.Source}
	if len(d.Passes) > 0 {
		timeline := d.Timeline()
		timeline.Run(pipeline...)
		return timeline, d, source{name: cmp.Or(append(arguments, "<stdin>")...)}, nil
	}
	program, err := pass.Load(input.text)
	if err != nil {
		return nil, nil, input, input.locate(err)
	}
	timeline := history.Start(program)
	if pipelineText == "" {
		if pipeline, err = pass.Parse(d.Pipeline); err != nil {
			return timeline, d, input, errors.New(input.name + ": in the reproducer's pipeline: " + err.Error())
		}
	}
	timeline.Run(pipeline...)
	return timeline, d, input, nil
}

// addModuleFlag is for the commands that call loadHistory.
func addModuleFlag(command *cobra.Command) {
	command.Flags().String("module", "", "of several unrelated modules, take the one of this `name`, not the largest")
}

// readModule is readDump for the module that the user chose. It tells of what that leaves out.
func readModule(command *cobra.Command, arguments []string, files []dump.File) (*dump.Dump, error) {
	largest, err := readDump(arguments, files)
	if err != nil {
		return nil, err
	}
	name, _ := command.Flags().GetString("module") // a command without the flag takes the largest
	d, err := largest.Choose(name)
	if err != nil {
		return nil, usageError{err}
	}
	if name == "" && len(d.Modules) > 1 {
		others := slices.DeleteFunc(d.ModuleNames(), func(other string) bool { return other == d.Module })
		command.PrintErrf("note: of %d unrelated modules this is the largest, %s; --module NAME takes another: %s\n",
			len(d.Modules), d.Module, strings.Join(others, ", "))
	}
	if len(d.PassedOver) > 0 {
		command.PrintErrf("note: files passed over: %s\n", someOf(d.PassedOver))
	}
	if d.CutOff != nil {
		command.PrintErrf("note: %v\n", d.CutOff)
	}
	return d, nil
}

func someOf(names []string) string {
	const most = 20
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	rest := len(names) - most
	return fmt.Sprintf("%s and %d more, which `steps --json` lists", strings.Join(names[:most], ", "), rest)
}

// readDump reads some files, or without any, the folder that the arguments name.
func readDump(arguments []string, files []dump.File) (*dump.Dump, error) {
	if files != nil {
		return dump.Read(files...)
	}
	d, err := dump.ReadFolder(os.DirFS(arguments[0]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arguments[0], err)
	}
	return d, nil
}

// readFiles reads one or more files, or standard input. It returns none for a folder.
func readFiles(command *cobra.Command, arguments []string) ([]dump.File, error) {
	if len(arguments) == 1 {
		if info, err := os.Stat(arguments[0]); err == nil && info.IsDir() {
			return nil, nil
		}
	}
	var files []dump.File
	for i := range max(len(arguments), 1) {
		input, err := readFile(command, arguments[i:])
		if err != nil {
			return nil, err
		}
		files = append(files, dump.File{Name: input.name, Text: input.text})
	}
	return files, nil
}
