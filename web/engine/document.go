package engine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// document is what the user opened.
type document struct {
	Project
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
	return protocol.Document{Name: d.Name, Plan: d.Plan, View: d.View}, nil
}

func readDocument(files []File) (*document, error) {
	if len(files) != 1 {
		return nil, errors.New("open one file")
	}
	data, err := unzipped(files[0].Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].Name, err)
	}
	if !isProject(data) {
		return &document{Project{Name: files[0].Name, Text: string(data)}}, nil
	}
	project, err := decodeProject(data)
	return &document{project}, err
}

func unzipped(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(io.LimitReader(reader, syntax.MaxBytes+1))
	if len(data) > syntax.MaxBytes {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MB", syntax.MaxBytes>>20)
	}
	return data, err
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
