// Package project has what the user stores: a document, and a plan of passes and edits. It reads every version of that
// format, and carries a plan out. docs/formats.md describes the files.
package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/match"
)

const format = "passlens-project"

// Version is that of the files that Encode writes.
const Version = 2

// Project is the content of a project file, a share link or an example.
type Project struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Text is the program. A dump has its Files instead.
	Text  string `json:"text,omitempty"`
	Files []File `json:"files,omitempty"`
	// Arguments are the inputs for the simulator, in nested lists.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Plan      Plan            `json:"plan"`
	View      View            `json:"view"`
}

// File is a file that the user gave. Its name may have folders in it.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// View is what the page showed.
type View struct {
	Step int `json:"step"`
	// Rewrite counts from 1, and Against is one more than the step to compare with.
	Rewrite int  `json:"rewrite,omitempty"`
	Against int  `json:"against,omitempty"`
	Ours    bool `json:"ours,omitempty"`
	// Op is the ID of the selected op. At, if it is there, finds that op also when passes number otherwise.
	Op uint32       `json:"op,omitempty"`
	At match.Anchor `json:"at,omitzero"`
}

// Encode returns the project as a file of the current version.
func (p Project) Encode() ([]byte, error) {
	p.Format, p.Version = format, Version
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(p)
	return file.Bytes(), err
}

// Decode reads a project's JSON.
func Decode(data []byte) (p Project, err error) {
	// A field of another type is no reason to hide that the version is a later one.
	err = json.Unmarshal(data, &p)
	switch {
	case p.Format == format && (p.Version < 1 || p.Version > Version):
		return p, fmt.Errorf("the project has version %d, and this Passlens reads up to version %d", p.Version, Version)
	case err != nil:
		return p, fmt.Errorf("the project is damaged: %w", err)
	case p.Format != format:
		return p, errors.New("this is JSON, but not a Passlens project")
	}
	return p, nil
}
