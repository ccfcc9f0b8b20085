// Package read turns the files that a user brings into programs and runs. [Files] unpacks them, and the first [Reader]
// of a list that knows them reads them. core/catalog has that list.
package read

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Reader reads one format.
type Reader struct {
	// IsMLIR says that a file of this format can go to the parser as it is.
	IsMLIR bool
	// Sniff tells at a glance whether the files are of this format.
	Sniff func(files []File) bool
	Read  func(files []File) (*Contents, error)
}

// Contents is what some files hold.
type Contents struct {
	// Modules are the unrelated programs. There is at least one, and Largest is the index of the one that opens first.
	Modules []Module
	Largest int
	// PassedOver names the files that belong to none of them.
	PassedOver []string
	// CutOff tells of a compressed file or an archive that ends too early, or is nil.
	CutOff error
	// Programs has the place of each file of MLIR, in the order of their names, if there is no log among the files.
	Programs []Place
}

// Place is a step of a module.
type Place struct {
	Module string
	Step   int
}

// Module is one program: its text, a model, or the steps that a compiler took with it.
type Module struct {
	// Name tells it from the others.
	Name string
	// Text is MLIR or HLO, and File the name of the file that it came from. Pipeline is the one that it brings, or "".
	File, Text, Pipeline string
	// Model and Run are nil if there is a text.
	Model *Model
	Run   history.Run
}

// IsEmpty reports whether the module is a text of nothing but space.
func (m *Module) IsEmpty() bool {
	return m.Run == nil && m.Model == nil && strings.TrimSpace(m.Text) == ""
}

// Text reads a lone file as MLIR. It takes any, so it comes last in a list.
var Text = Reader{
	IsMLIR: true,
	Sniff:  func(files []File) bool { return len(files) == 1 },
	Read: func(files []File) (*Contents, error) {
		return &Contents{Modules: []Module{Program(files[0])}}, nil
	},
}

// Program returns the module of a file of MLIR, which may be a crash reproducer.
func Program(file File) Module {
	name := cmp.Or(ModuleName(file.Text), path.Base(file.Name))
	return Module{Name: name, File: file.Name, Text: file.Text, Pipeline: reproducerPipeline(file.Text)}
}

// ModuleName returns the name that a text in MLIR or HLO gives its module, or "".
func ModuleName(text string) string {
	for line := range strings.Lines(text) {
		if rest, isModule := strings.CutPrefix(line, "HloModule "); isModule {
			name, _, _ := strings.Cut(rest, ",")
			return strings.TrimSpace(name)
		}
		if rest, isModule := strings.CutPrefix(line, "module @"); isModule {
			name, _, _ := strings.Cut(rest, " ")
			return strings.Trim(name, `"`)
		}
	}
	return ""
}

// Reader returns the first of some readers that knows the files, or nil.
func (b Bundle) Reader(readers []Reader) *Reader {
	for i, reader := range readers {
		if reader.Sniff(b.Files) {
			return &readers[i]
		}
	}
	return nil
}

// Read accepts a run that is cut off, since its earlier steps are whole, but no such program.
func (b Bundle) Read(readers []Reader) (*Contents, error) {
	reader := b.Reader(readers)
	if reader == nil {
		return nil, fmt.Errorf("%s is of no format that Passlens reads", b.Files[0].Name)
	}
	contents, err := reader.Read(b.Files)
	if b.CutOff != nil && (err != nil || contents.Modules[contents.Largest].Run == nil) {
		return nil, b.CutOff
	}
	if err != nil {
		return nil, err
	}
	contents.PassedOver = slices.Concat(b.PassedOver, contents.PassedOver)
	slices.Sort(contents.PassedOver)
	if b.CutOff != nil {
		contents.CutOff = b.CutOff
	}
	return contents, nil
}

// Choose returns the module of a name, or the largest for "".
func (c *Contents) Choose(name string) (*Module, error) {
	if name == "" {
		return &c.Modules[c.Largest], nil
	}
	at := slices.Index(c.Names(), name)
	if at < 0 {
		return nil, fmt.Errorf("there is no module %q; the files hold %s", name, strings.Join(c.Names(), ", "))
	}
	return &c.Modules[at], nil
}

// Names returns those of the modules.
func (c *Contents) Names() []string {
	return ir.Map(c.Modules, func(module Module) string { return module.Name })
}
