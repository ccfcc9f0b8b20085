// Package assets holds the example programs and the lessons. The styles and the icon beside them are read by the site's builder.
package assets

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
)

//go:embed examples lessons
var files embed.FS

// Example is a program with its pipeline.
type Example struct {
	Name, Title, Summary string
	Pipeline             string
	// Large marks a program that is there for its size, which quick tests leave out.
	Large bool
	// Archive names the file of a dump that has several; Text is then its bytes.
	Archive string
	Text    string `json:"-"`
	// Source names the file that its locations point into, if that is at hand.
	Source     string
	SourceText []byte `json:"-"`
	// Arguments are JSON for the simulator, or nil.
	Arguments []byte `json:"-"`
}

// Examples returns those that examples/index.json lists, in its order.
func Examples() ([]Example, error) { return listed("examples/index.json") }

// Logs returns the examples whose text is another compiler's log or dump, and which so have no pipeline.
func Logs() ([]Example, error) { return listed("examples/logs.json") }

func listed(path string) (examples []Example, err error) {
	index, err := files.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(index, &examples)
	}
	for i, example := range examples {
		text, textErr := read("examples/" + cmp.Or(example.Archive, example.Name+".mlir"))
		arguments, _ := read("examples/" + example.Name + ".arguments.json") // optional
		examples[i].SourceText, _ = read("examples/" + example.Source)       // optional
		examples[i].Text, examples[i].Arguments, err = string(text), arguments, errors.Join(err, textErr)
	}
	return examples, err
}

// Course names the lessons in their order. Addresses and stored progress go by these names.
var Course = []string{
	"ssa", "folding", "dead-code", "loops", "lowering", "wrong-rewrite",
	"1-ops", "2-patterns", "3-clusters", "4-variables", "5-outside", "6-sharding", "7-quantization", "8-miscompile",
}

// Lessons returns the folder of the lessons' Markdown files.
func Lessons() fs.FS {
	folder, _ := fs.Sub(files, "lessons") // it fails only for a malformed name
	return folder
}

// read reads a file, or else unpacks the one that has ".gz" after its name.
func read(name string) ([]byte, error) {
	data, err := files.ReadFile(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if data, err = files.ReadFile(name + ".gz"); err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
