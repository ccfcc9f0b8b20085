package site

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// writeExamples writes each example program, and the example of each pass, as a project file.
func writeExamples(_, out string) error {
	catalog.Install()
	out = filepath.Join(out, "examples")
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	logs, logsErr := assets.Logs()
	examples, err := assets.Examples()
	err = errors.Join(logsErr, err)
	if err != nil {
		return err
	}
	var index []protocol.Example
	for _, log := range logs {
		index = append(index, protocol.Example{Name: log.Name, Title: log.Title, Summary: log.Summary, Source: log.Source})
		files := []project.File{{Name: cmp.Or(log.Archive, log.Name+".log"), Data: []byte(log.Text)}}
		if log.Source != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(out, log.Source+".txt"), log.SourceText, 0o666))
		}
		saved := project.Project{Name: log.Name, Files: files, Arguments: log.Arguments}
		err = errors.Join(err, writeProject(out, saved, ""))
	}
	for _, example := range examples {
		index = append(index, protocol.Example{Name: example.Name, Title: example.Title, Summary: example.Summary})
		saved := project.Project{Name: example.Name, Text: example.Text, Arguments: example.Arguments}
		err = errors.Join(err, writeProject(out, saved, example.Pipeline))
	}
	for _, p := range pass.All() {
		saved := project.Project{Name: p.Name, Text: p.Example, View: project.View{Step: 1}}
		err = errors.Join(err, writeProject(out, saved, p.ExamplePipeline()))
	}
	text, indexErr := json.Marshal(index)
	return errors.Join(err, indexErr, os.WriteFile(filepath.Join(out, "index.json"), text, 0o666))
}

func writeProject(out string, saved project.Project, pipelineText string) error {
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		return fmt.Errorf("example %s: %w", saved.Name, err)
	}
	saved.Plan.Entries = project.Entries(pipeline)
	file, err := saved.Encode()
	if err != nil {
		return err
	}
	return writeGzipped(filepath.Join(out, saved.Name+".passlens"), file)
}
