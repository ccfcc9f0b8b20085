// Package site builds the static site, and serves it.
package site

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write puts the site into a folder, over any files of the same names.
func Write(folder string, progress io.Writer) error {
	files, err := Files(progress)
	if err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return copyFile(files, name, filepath.Join(folder, name))
	})
}

func copyFile(files fs.FS, name, to string) error {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}
