//go:build release

package site

import (
	"io"
	"io/fs"

	"github.com/passlens/passlens"
)

// Files returns the site that is inside the binary.
func Files(io.Writer) (fs.FS, error) { return fs.Sub(passlens.Files, "dist/site") }
