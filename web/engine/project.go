package engine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/passlens/passlens/web/protocol"
)

const (
	projectFormat  = "passlens-project"
	projectVersion = 1
)

// Project is the content of a project file, a share link or an example. docs/formats.md describes it.
type Project struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Text is the program. A dump has its Files instead.
	Text  string `json:"text,omitempty"`
	Files []File `json:"files,omitempty"`
	// Arguments are the inputs for the simulator, in nested lists.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Plan      protocol.Plan   `json:"plan"`
	View      protocol.Place  `json:"view"`
}

// Encode returns the project as a file of the current version.
func (p Project) Encode() ([]byte, error) {
	p.Format, p.Version = projectFormat, projectVersion
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(p)
	return file.Bytes(), err
}

// isProject tells a project, gzipped or not, from MLIR, which can begin with a brace only as `{-#`.
func isProject(data []byte) bool {
	if reader, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(reader, 1024))
	}
	rest, braced := bytes.CutPrefix(bytes.TrimLeft(data, byteOrderMark+" \t\r\n"), []byte("{"))
	return braced && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

const byteOrderMark = "\uFEFF"

func decodeProject(data []byte) (project Project, err error) {
	// A field of another type is no reason to hide that the version is a later one.
	err = json.Unmarshal(data, &project)
	switch {
	case project.Format == projectFormat && project.Version != projectVersion:
		return project, fmt.Errorf("the project has version %d, and this Passlens reads version %d", project.Version, projectVersion)
	case err != nil:
		return project, fmt.Errorf("the project is damaged: %w", err)
	case project.Format != projectFormat:
		return project, errors.New("this is JSON, but not a Passlens project")
	}
	return project, nil
}

func init() { handle(protocol.Save, (*Engine).save) }

func (e *Engine) save(view protocol.Place) (_ protocol.None, err error) {
	if e.document == nil {
		refuse("no document is open")
	}
	project := e.document.Project
	project.Plan, project.View = e.asked, view
	if project.Files != nil {
		project.Text = ""
	} else {
		project.Text, project.Plan.Input = cmp.Or(e.asked.Input, project.Text), ""
	}
	e.bytes, err = project.Encode()
	return protocol.None{}, err
}
