package engine

import (
	"errors"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
)

// document is what the user opened.
type document struct {
	// Project is what is saved, besides the plan and the view.
	project.Project
	contents *read.Contents
	// sets has this document and those beside it.
	sets sets
	// traces has what comparisons have read of its dumps.
	traces map[*read.Module]*compare.Trace
}

func (e *Engine) open(protocol.None) (protocol.Document, error) {
	all, err := readSets(e.files)
	if err != nil {
		return protocol.Document{}, err
	}
	d := all[""]
	if all[protocol.SecondSet] != nil {
		d.Plan.Other = all.planToCompare(protocol.SecondSet, d.Plan)
	}
	*e = Engine{document: d, session: project.NewSession(d.largest())}
	return all.describe(), nil
}

func (s sets) describe() protocol.Document {
	first := s[""].describe()
	first.Sets = map[string]protocol.Document{}
	for name, d := range s {
		if name != "" {
			first.Sets[name] = d.describe()
		}
	}
	return first
}

func (d *document) describe() protocol.Document {
	opened := protocol.Document{
		Name: d.Name, Kind: kindOf(d.largest()), Plan: d.Plan, View: placeOf(d.View),
		Version: d.Version, Selection: d.View.At, PassedOver: d.contents.PassedOver,
	}
	if d.hasModules() {
		opened.Largest = d.largest().Name
		opened.Modules = ir.Map(d.contents.Modules, func(module read.Module) protocol.Module {
			return protocol.Module{Name: module.Name, Kind: kindOf(&module), Entries: ownEntries(module)}
		})
	}
	return opened
}

func (d *document) hasModules() bool { return len(d.contents.Modules) > 1 }

// InputBytes returns the size of the text that the open document starts from, which is 0 for a dump or a model.
func (e *Engine) InputBytes() int { return len(e.run().Text(e.document.Plan)) }

// run returns the session, and refuses the request if there is none.
func (e *Engine) run() *project.Session {
	if e.session == nil {
		refuse("no document is open")
	}
	return e.session
}

// chooseModule drops all that was worked out for another module.
func (e *Engine) chooseModule(name string) error {
	present := e.run().Module
	d, module, err := e.document.sets.find(e.asked.Set, name)
	if err == nil && module != present {
		*e = Engine{document: d, session: project.NewSession(module), asked: e.asked}
	}
	return err
}

func readDocument(files []project.File) (*document, error) {
	bundle, err := project.Unpack(files)
	if err != nil {
		return nil, err
	}
	opened, err := project.Open(bundle)
	if err != nil {
		return nil, err
	}
	d, largest := &document{contents: opened.Contents}, opened.Modules[opened.Largest]
	if opened.Saved != nil {
		d.Project = *opened.Saved
	} else {
		d.Name, _, _ = strings.Cut(files[0].Name, "/")
		d.Files, d.Plan.Entries = files, ownEntries(largest)
	}
	if largest.Run == nil && largest.Model == nil && !d.hasModules() {
		d.Files, d.Text = nil, largest.Text
	}
	return d, nil
}

// ownEntries returns the pipeline of a reproducer.
func ownEntries(module read.Module) []project.Entry {
	if module.Run != nil {
		return nil
	}
	entries, err := project.ReadPipeline(module.Pipeline)
	if err != nil {
		return []project.Entry{{Pass: module.Pipeline}} // it fails as a step, and can be mended
	}
	return entries
}

func (e *Engine) readPipeline(text string) ([]project.Entry, error) {
	entries, err := project.ReadPipeline(text, e.scripts()...)
	if fault, is := errors.AsType[*pass.PipelineError](err); is {
		before := text[:min(fault.Offset, len(text))]
		line, column := 1+strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")
		return nil, &protocol.Fault{Message: fault.Message, Line: line, Column: column}
	}
	return entries, err
}
