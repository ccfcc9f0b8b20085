package project

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

// Document is what the user opened.
type Document struct {
	*read.Contents
	// Saved is the project that the contents came in, or nil.
	Saved *Project
}

// Open reads files of any format.
func Open(bundle read.Bundle) (*Document, error) {
	d := &Document{}
	contents, err := bundle.Read(d.readers())
	if err != nil {
		return nil, err
	}
	d.Contents = contents
	return d, nil
}

// IsMLIR reports whether a bundle is one file that can go to the parser as it is. A lone print under its banner can.
func IsMLIR(bundle read.Bundle) bool {
	reader := bundle.Reader(new(Document).readers())
	if reader == nil || !reader.IsMLIR || len(bundle.Files) > 1 || bundle.CutOff != nil || bundle.Files[0].Large != nil {
		return false
	}
	if strings.Count(bundle.Files[0].Text, read.BannerWords) < 2 {
		return true
	}
	contents, err := reader.Read(bundle.Files)
	return err != nil || contents.Modules[contents.Largest].Run == nil
}

func (d *Document) readers() []read.Reader {
	projects := read.Reader{Sniff: sniff, Read: d.readProject}
	return slices.Insert(catalog.Readers(), 0, projects)
}

// sniff tells a project from MLIR, which can begin with a brace only as `{-#`.
func sniff(files []read.File) bool {
	rest, braced := strings.CutPrefix(strings.TrimSpace(files[0].Text), "{")
	return len(files) == 1 && braced && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

func (d *Document) readProject(files []read.File) (*read.Contents, error) {
	saved, err := Decode([]byte(files[0].Text))
	if err != nil {
		return nil, err
	}
	d.Saved = &saved
	contents, err := saved.Contents(files[0].Name)
	if err == nil && saved.Version == 1 {
		saved.Plan, saved.View = Unchain(contents, saved.Plan, saved.View)
	}
	return contents, err
}

// Unpack is [read.Files] for files whose bytes will not change.
func Unpack(files []File) (read.Bundle, error) {
	return read.Files(ir.Map(files, func(file File) read.File {
		text := unsafe.String(unsafe.SliceData(file.Data), len(file.Data)) // a log can be hundreds of megabytes
		return read.File{Name: file.Name, Text: text, Large: file.Large, InFolder: inFolder(file.Name)}
	})...)
}

// Wanted says whether a file need be read at all: of a folder, only those that a reader can use.
func Wanted(name string) bool { return !inFolder(name) || read.Wanted(name) }

func inFolder(name string) bool { return strings.Contains(name, "/") }
