package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/protocol"
)

// document is what the user opened.
type document struct {
	Project
	// dump is nil for a plain program.
	dump *dumpView
}

func init() {
	handle(protocol.Open, (*Engine).open)
	handle(protocol.ReadPipeline, func(_ *Engine, text string) ([]protocol.Entry, error) { return readPipeline(text) })
}

func (e *Engine) open(protocol.None) (protocol.Document, error) {
	d, err := readDocument(e.files)
	if err != nil {
		return protocol.Document{}, err
	}
	*e = Engine{document: d}
	return protocol.Document{Name: d.Name, Dump: d.dump != nil, Plan: d.Plan, View: d.View}, nil
}

// Wanted says whether a file need be read at all: of a folder, only those that can belong to a dump.
func Wanted(name string) bool { return !strings.Contains(name, "/") || dump.Wanted(name) }

func readDocument(files []File) (*document, error) {
	if len(files) == 0 {
		return nil, errors.New("the folder has no .mlir, .log or .txt file")
	}
	if len(files) > 1 || !isProject(files[0].Data) {
		folder, _, _ := strings.Cut(files[0].Name, "/")
		return readFiles(Project{Name: folder, Files: files})
	}
	text, err := dump.Gunzip(string(files[0].Data))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be unpacked: %w", files[0].Name, err)
	}
	project, err := decodeProject([]byte(text))
	if err != nil || project.Files == nil {
		return &document{Project: project}, err
	}
	return readFiles(project)
}

// readFiles finds out whether a project's files are a dump or a program, which may be a reproducer with its pipeline.
func readFiles(project Project) (*document, error) {
	read, err := dump.Read(ir.Map(project.Files, func(file File) dump.File {
		// A log can be hundreds of megabytes, and nothing writes to it.
		return dump.File{Name: file.Name, Text: unsafe.String(unsafe.SliceData(file.Data), len(file.Data))}
	})...)
	if err != nil {
		return nil, err
	}
	if len(read.Passes) > 0 {
		return &document{project, &dumpView{Dump: read}}, nil
	}
	project.Text, project.Files = read.Source, nil
	if project.Plan.Entries, err = readPipeline(read.Pipeline); err != nil {
		project.Plan.Entries = []protocol.Entry{{Pass: read.Pipeline}} // it fails as a step, and can be mended
	}
	return &document{Project: project}, nil
}

func (e *Engine) inputText() string { return cmp.Or(e.plan.Input, e.document.Text) }

// Entries returns a plan's entries for a pipeline, one for each pass.
func Entries(pipeline pass.Pipeline) []protocol.Entry {
	return ir.Map(pipeline, func(step pass.Step) protocol.Entry { return protocol.Entry{Pass: step.String()} })
}

func readPipeline(text string) ([]protocol.Entry, error) {
	pipeline, err := pass.Parse(text)
	if fault, is := errors.AsType[*pass.PipelineError](err); is {
		before := text[:min(fault.Offset, len(text))]
		return nil, &protocol.Fault{Message: fault.Message, Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n")}
	}
	return Entries(pipeline), err
}
