package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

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
func loadHistory(command *cobra.Command, arguments []string, pipelineText string) (*history.Timeline, []dump.Pass, source, error) {
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		return nil, nil, source{}, err
	}
	d, err := readDump(command, arguments)
	if err != nil {
		return nil, nil, source{}, err
	}
	input := source{d.Name, d.Source}
	if len(d.Passes) > 0 {
		timeline := d.Timeline()
		timeline.Run(pipeline...)
		return timeline, d.Passes, source{name: cmp.Or(append(arguments, "<stdin>")...)}, nil
	}
	program, err := pass.Load(input.text)
	if err != nil {
		return nil, nil, input, input.locate(err)
	}
	timeline := history.Start(program)
	if pipelineText == "" {
		if pipeline, err = pass.Parse(d.Pipeline); err != nil {
			return timeline, nil, input, errors.New(input.name + ": in the reproducer's pipeline: " + err.Error())
		}
	}
	timeline.Run(pipeline...)
	return timeline, nil, input, nil
}

// readDump reads a folder, one or more files, or standard input.
func readDump(command *cobra.Command, arguments []string) (*dump.Dump, error) {
	if len(arguments) == 1 {
		if info, err := os.Stat(arguments[0]); err == nil && info.IsDir() {
			d, err := dump.ReadFolder(os.DirFS(arguments[0]))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", arguments[0], err)
			}
			return d, nil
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
	return dump.Read(files...)
}
