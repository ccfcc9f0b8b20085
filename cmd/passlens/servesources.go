//go:build !wasm

package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/passlens/passlens/web/site"
)

// withSources is for `serve --source`, whose folder may be "".
func withSources(files fs.FS, folder string, served []string) (fs.FS, error) {
	switch {
	case folder == "":
		return files, nil
	case len(served) == 0:
		return nil, usageError{errors.New("--source needs a PATH, whose locations say which files are given out")}
	}
	files, err := site.WithSources(files, folder, served)
	if err != nil {
		return nil, fmt.Errorf("--source: %w", err)
	}
	return files, nil
}
