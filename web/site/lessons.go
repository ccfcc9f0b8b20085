package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/lesson"
	"github.com/passlens/passlens/web/protocol"
)

// writeLessons copies the lessons, and lists them for the page's menu.
func writeLessons(_, out string) error {
	out = filepath.Join(out, "lessons")
	err := os.MkdirAll(out, 0o777)
	catalog.Install()
	var index []protocol.Example
	for _, name := range assets.Course {
		text, readErr := fs.ReadFile(assets.Lessons(), name+".md")
		read, fault := lesson.Read(string(text))
		if fault != nil {
			return fmt.Errorf("lesson %s: %w", name, errors.Join(readErr, fault))
		}
		index = append(index, protocol.Example{Name: name, Title: read.Title, Summary: read.Summary})
		err = errors.Join(err, os.WriteFile(filepath.Join(out, name+".md"), text, 0o666))
	}
	text, indexErr := json.Marshal(index)
	return errors.Join(err, indexErr, os.WriteFile(filepath.Join(out, "index.json"), text, 0o666))
}
