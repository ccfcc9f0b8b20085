package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/pass"
)

const scriptExtension = ".star"

// addPipelineFlags returns the place of the pipeline's text.
func addPipelineFlags(command *cobra.Command) *string {
	addScriptFlag(command, nil)
	return command.Flags().StringP("pass-pipeline", "p", "", "the passes to run, as `pipeline` text")
}

// scriptFiles is the value of --script.
type scriptFiles struct {
	paths []string
	// added, unless it is nil, is told the name of each pass.
	added func(name string)
}

func addScriptFlag(command *cobra.Command, added func(name string)) {
	const help = "add the pass NAME from the `file` NAME.star; it runs last unless the pipeline names it"
	command.Flags().Var(&scriptFiles{added: added}, "script", help)
}

func (f *scriptFiles) String() string { return strings.Join(f.paths, ",") }

func (*scriptFiles) Type() string { return "file" }

func (f *scriptFiles) Set(path string) error {
	name := scriptName(path)
	if slices.ContainsFunc(f.paths, func(other string) bool { return scriptName(other) == name }) {
		return fmt.Errorf("two scripts are named %s", name)
	}
	if err := pass.CheckScriptName(name); err != nil {
		return err
	}
	f.paths = append(f.paths, path)
	if f.added != nil {
		f.added(name)
	}
	return nil
}

func scriptName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func readScripts(command *cobra.Command) (scripts []*pass.Pass, _ error) {
	for _, path := range command.Flags().Lookup("script").Value.(*scriptFiles).paths {
		file, err := readSource(command, []string{path})
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, catalog.Script(scriptName(path), cmp.Or(file.text, "\n")))
	}
	return scripts, nil
}

func readPipeline(command *cobra.Command, text string) (pass.Pipeline, error) {
	pipelines, err := readPipelines(command, text)
	if err != nil {
		return nil, err
	}
	return pipelines[0], nil
}

// readPipelines knows the user's scripts. One that no text names goes at the end of each pipeline.
func readPipelines(command *cobra.Command, texts ...string) ([]pass.Pipeline, error) {
	scripts, err := readScripts(command)
	if err != nil {
		return nil, err
	}
	pipelines, unnamed := make([]pass.Pipeline, len(texts)), slices.Clone(scripts)
	for i, text := range texts {
		if pipelines[i], err = pass.Parse(text, scripts...); err != nil {
			return nil, err
		}
		for _, step := range pipelines[i] {
			unnamed = slices.DeleteFunc(unnamed, func(script *pass.Pass) bool { return script == step.Pass })
		}
	}
	for i := range pipelines {
		for _, script := range unnamed {
			pipelines[i] = append(pipelines[i], pass.Step{Pass: script})
		}
	}
	return pipelines, nil
}
