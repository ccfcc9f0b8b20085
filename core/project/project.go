// Package project has what the user stores: a document, and a plan of passes and edits. It reads every version of that
// format, and carries a plan out. docs/formats.md describes the files.
package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/syntax"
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
	// Other has the name and the input of the run that the plan is compared with, unless those are the project's own.
	Other *Project `json:"other,omitempty"`
}

// File is a file that the user gave. Its name may have folders in it.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// Large, if it is not nil, has the bytes in place of Data.
	Large *io.SectionReader `json:"-"`
}

// maxFileBytes is the most that the files of a project hold. In base64 they are as large as a file that can be opened.
const maxFileBytes = syntax.MaxBytes / 4 * 3

// held returns files with all their bytes in Data.
func held(files []File) ([]File, error) {
	files, room := slices.Clone(files), int64(maxFileBytes)
	for i, file := range files {
		room -= int64(len(file.Data))
		if file.Large != nil {
			room -= file.Large.Size()
		}
		if room < 0 {
			return nil, fmt.Errorf("the files hold more than %d MiB, which is the limit for a project", maxFileBytes>>20)
		}
		if file.Large == nil {
			continue
		}
		files[i].Data = make([]byte, file.Large.Size())
		if _, err := file.Large.ReadAt(files[i].Data, 0); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return files, nil
}

// View is what the page showed.
type View struct {
	Step int `json:"step"`
	// Rewrite counts from 1, and Against is one more than the step to compare with.
	Rewrite int  `json:"rewrite,omitempty"`
	Against int  `json:"against,omitempty"`
	Ours    bool `json:"ours,omitempty"`
	// Other is one more than the step of the other run to compare with.
	Other int `json:"other,omitempty"`
	// Op is the ID of the selected op. At, if it is there, finds that op also when passes number otherwise.
	Op uint32       `json:"op,omitempty"`
	At match.Anchor `json:"at,omitzero"`
}

// Encode returns the project as a file of the current version.
func (p Project) Encode() (_ []byte, err error) {
	p.Format, p.Version = format, Version
	if p.Files, err = held(p.Files); err != nil {
		return nil, err
	}
	if p.Other != nil {
		other := *p.Other
		other.Format, other.Version, p.Other = format, Version, &other
		if other.Files, err = held(other.Files); err != nil {
			return nil, err
		}
	}
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(p)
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
