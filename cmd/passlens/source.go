package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
)

const stdinName = "<stdin>"

// source is a text that the user gave.
type source struct {
	name, text string
	// saved is the project that the text came in, or nil.
	saved *project.Project
	// skipped counts the lines of the file before the text.
	skipped int32
	// isModel says that there is no text, so that errors go by the names of ops.
	isModel bool
}

// sourceError is a fault at a place in a source. It prints with the line that it points at.
type sourceError struct {
	source
	cause error
}

func (e *sourceError) Unwrap() error { return e.cause }

func (e *sourceError) Error() string {
	if ofScript, is := errors.AsType[*pass.ScriptError](e.cause); is {
		return ofScript.Render(ofScript.Script + scriptExtension)
	}
	located, _ := errors.AsType[*ir.Error](e.cause)
	if e.isModel {
		return located.RenderNamed(e.name)
	}
	return located.Render(e.name, e.text, e.skipped+1)
}

// locate ties an error that has a place to the source. Other errors, and nil, pass through.
func (s source) locate(err error) error {
	if errors.As(err, new(*ir.Error)) {
		return &sourceError{s, err}
	}
	if err != nil && s.isModel {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return err
}

// locateIn is locate for an error on an op of a step. The ops of a dump count their lines from the start of their step,
// so it finds the line of the file.
func (s source) locateIn(step *history.Step, err error) error {
	fault, isLocated := errors.AsType[*ir.Error](err)
	if !isLocated || step.Printed == nil || !step.After.AsRead() {
		return s.locate(err)
	}
	text := step.After.Source()
	line, places := cmp.Or(text.Lines(fault.Op).First, fault.Line), text.Places()
	if fault.Op == 0 || int(line) > len(places) || places[line-1].Line == 0 {
		return s.locate(err)
	}
	place, moved := places[line-1], *fault
	moved.Line = int32(place.Line)
	shown := source{name: cmp.Or(place.File, s.name), text: strings.Split(text.Text(), "\n")[line-1], skipped: moved.Line - 1}
	return shown.locate(&moved)
}

// readSource reads a text that may be compressed, or in UTF-16.
func readSource(command *cobra.Command, arguments []string) (source, error) {
	file, err := openFile(command, arguments)
	if err != nil {
		return source{}, err
	}
	input := source{name: file.Name}
	if file, err = file.Held(); err == nil {
		input.text, err = read.Unpack(file.Text)
	}
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", input.name, err)
	}
	return input, nil
}

// readBundle reads a folder, one or more files, or standard input.
func readBundle(command *cobra.Command, arguments []string) (read.Bundle, error) {
	if len(arguments) == 1 && isFolder(arguments[0]) {
		bundle, err := read.Folder(os.DirFS(arguments[0]))
		if err != nil {
			return bundle, fmt.Errorf("%s: %w", arguments[0], err)
		}
		return bundle, nil
	}
	var files []read.File
	for i := range max(len(arguments), 1) {
		file, err := openFile(command, arguments[i:])
		if err != nil {
			return read.Bundle{}, err
		}
		files = append(files, file)
	}
	bundle, err := read.Files(files...)
	expectTreeOf(bundle)
	return bundle, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// openFile takes the file that the arguments name, or else standard input. One on a disk stays open, to be read there.
func openFile(command *cobra.Command, arguments []string) (read.File, error) {
	if len(arguments) == 0 || arguments[0] == "-" {
		return read.Stream(stdinName, command.InOrStdin())
	}
	file, err := os.Open(arguments[0])
	if err != nil {
		return read.File{}, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return read.File{Name: arguments[0], Large: io.NewSectionReader(file, 0, info.Size())}, nil
	}
	defer func() { _ = file.Close() }()
	return read.Stream(arguments[0], file)
}

// writeOutput writes text to the file at path, or to standard output if path is "" or "-".
func writeOutput(command *cobra.Command, path, text string) error {
	if path != "" && path != "-" {
		return os.WriteFile(path, []byte(text), 0o666)
	}
	_, err := io.WriteString(command.OutOrStdout(), text)
	return err
}

func writeJSON[T any](command *cobra.Command, value T) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
