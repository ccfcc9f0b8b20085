package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// document is what the user opened.
type document struct {
	project.Project
	// dump is nil for a plain program.
	dump *dumpView
	// read is what the files hold, and module the name that chose one of its modules. It is nil without files.
	read   *dump.Dump
	module string
}

func init() {
	handle(protocol.Open, (*Engine).open)
	handle(protocol.ReadPipeline, func(_ *Engine, text string) ([]project.Entry, error) { return readPipeline(text) })
}

func (e *Engine) open(protocol.None) (protocol.Document, error) {
	d, err := readDocument(e.files)
	if err != nil {
		return protocol.Document{}, err
	}
	*e = Engine{document: d}
	opened := protocol.Document{Name: d.Name, Dump: d.dump != nil, Plan: d.Plan, View: placeOf(d.View)}
	opened.Version, opened.Selection = d.Version, d.View.At
	if d.read != nil {
		opened.PassedOver = d.read.PassedOver
	}
	if d.hasModules() {
		opened.Largest = d.read.Module
		opened.Modules = ir.Map(d.read.Modules, func(module *dump.Dump) protocol.Module {
			return protocol.Module{Name: module.Module, Dump: len(module.Passes) > 0, Entries: ownEntries(module)}
		})
	}
	return opened, nil
}

func (d *document) hasModules() bool { return d.read != nil && len(d.read.Modules) > 1 }

// chooseModule drops all that was worked out for another module.
func (e *Engine) chooseModule(name string) error {
	d := e.document
	if name == d.module || !d.hasModules() {
		return nil
	}
	module, err := d.read.Choose(name)
	if err != nil {
		return err
	}
	d.show(module)
	d.module = name
	*e = Engine{document: d, asked: e.asked}
	return nil
}

func (d *document) show(module *dump.Dump) {
	d.Text, d.dump = module.Source, nil
	if len(module.Passes) > 0 {
		d.dump = &dumpView{Dump: module}
	}
}

// Wanted says whether a file need be read at all: of a folder, only those that can belong to a dump.
func Wanted(name string) bool { return !inFolder(name) || dump.Wanted(name) }

func inFolder(name string) bool { return strings.Contains(name, "/") }

func readDocument(files []project.File) (*document, error) {
	if len(files) == 0 {
		return nil, errors.New("the folder is empty")
	}
	if len(files) > 1 || !project.Sniff(files[0].Data) {
		folder, _, _ := strings.Cut(files[0].Name, "/")
		return readFiles(project.Project{Name: folder, Files: files})
	}
	text, err := dump.Unpack(string(files[0].Data))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be unpacked: %w", files[0].Name, err)
	}
	saved, err := project.Decode([]byte(text))
	if err != nil || saved.Files == nil {
		return &document{Project: saved}, err
	}
	return readFiles(saved)
}

// readFiles finds out whether a project's files are a dump or a program, which may be a reproducer with its pipeline.
func readFiles(saved project.Project) (*document, error) {
	read, err := project.ReadFiles(saved.Files)
	if err != nil {
		return nil, err
	}
	d := &document{Project: saved, read: read}
	d.show(read)
	if d.dump == nil && !d.hasModules() {
		d.Files = nil
	}
	if isNew := saved.Format == ""; d.dump == nil && isNew {
		d.Plan.Entries = ownEntries(read)
	}
	return d, nil
}

// ownEntries returns the pipeline of a reproducer.
func ownEntries(module *dump.Dump) []project.Entry {
	entries, err := readPipeline(module.Pipeline)
	if err != nil {
		return []project.Entry{{Pass: module.Pipeline}} // it fails as a step, and can be mended
	}
	return entries
}

func (e *Engine) inputText() string { return cmp.Or(e.plan.Input, e.document.Text) }

func readPipeline(text string) ([]project.Entry, error) {
	entries, err := project.ReadPipeline(text)
	if fault, is := errors.AsType[*pass.PipelineError](err); is {
		before := text[:min(fault.Offset, len(text))]
		return nil, &protocol.Fault{Message: fault.Message, Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n")}
	}
	return entries, err
}
