package project

import (
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/read"
)

// Beside follows the name of a set in that of the second run which came with it, as the Other of a project does.
const Beside = "+"

// Alone returns the plan without its comparison.
func (p Plan) Alone() Plan {
	p.Other = nil
	return p
}

// Anew returns a plan for the same set and in the same comparison, on which no work has been done.
func (p Plan) Anew(module string) Plan {
	return Plan{Set: p.Set, Module: module, Other: p.Other, Kept: p.Kept}
}

// Contents reads the text or the files of a project. A text is taken to come from a file of some name.
func (p *Project) Contents(file string) (*read.Contents, error) {
	if p.Files == nil {
		module := read.Module{Name: p.Plan.Module, File: file, Text: p.Text}
		return &read.Contents{Modules: []read.Module{module}}, nil
	}
	bundle, err := Unpack(p.Files)
	if err != nil {
		return nil, err
	}
	return bundle.Read(catalog.Readers())
}
