package read

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Format is a kind of file that holds a program, but not as a compiler's text.
type Format struct {
	// Sniff tells by the name of a file and its first bytes whether it is of this format.
	Sniff func(name, head string) bool
	// Open reads a file that Sniff has accepted. Beside has all the files that came with it.
	Open func(file File, beside []File) (*Model, error)
	// Flattening names the pipeline that makes such a program easy to read, if it needs one.
	Flattening string
}

// Model is a program in a file of some [Format].
type Model struct {
	// Load returns a new copy of the program, which is not verified yet.
	Load func(Ends) (*ir.Program, error)
	// Nodes are what the user may choose as ends. Only a GraphDef has them.
	Nodes []Node
	// Parts names the files beside it that belong to the model.
	Parts []string
	// Flattening is that of its format.
	Flattening string
}

// Node is a node of a GraphDef.
type Node struct {
	Name, Op string
	// Fed and Fetched say that it is an end unless the user chooses others.
	Fed, Fetched bool
}

// Ends are the tensors of a GraphDef that become the arguments and the results, each as NODE or NODE:INDEX. Without
// feeds, the placeholders are fed. Without fetches, the unused nodes are fetched.
type Ends struct {
	Feeds   []string `json:"feeds,omitempty"`
	Fetches []string `json:"fetches,omitempty"`
}

// Equal reports whether two choices are the same.
func (e Ends) Equal(other Ends) bool {
	return slices.Equal(e.Feeds, other.Feeds) && slices.Equal(e.Fetches, other.Fetches)
}

// Fault is an error at a place in a binary file.
type Fault struct {
	Offset int64
	// Within says what was being read, such as "subgraph 0, tensor 3". It may be empty.
	Within  string
	Message string
}

// Catch runs a reader that gives up by panicking with a *Fault, and returns that fault.
func Catch(reading func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Fault:
			err = cause
		default:
			panic(cause)
		}
	}()
	reading()
	return nil
}

func (f *Fault) Error() string {
	if f.Within == "" {
		return fmt.Sprintf("at byte %d: %s", f.Offset, f.Message)
	}
	return fmt.Sprintf("at byte %d, in %s: %s", f.Offset, f.Within, f.Message)
}

// Head returns the first bytes of a file, by which its format is told.
func (f File) Head() string {
	const size = 4 << 10
	if f.Large == nil {
		return f.Text[:min(len(f.Text), size)]
	}
	head, _ := readUpTo(io.NewSectionReader(f.Large, 0, size), size) // whoever reads the rest tells of a fault
	return head
}

// Models reads files of some formats, each as a module. Only a SavedModel may have other files beside it.
func Models(formats ...Format) Reader {
	formatOf := func(file File) *Format {
		head := file.Head()
		at := slices.IndexFunc(formats, func(format Format) bool { return format.Sniff(file.Name, head) })
		if at < 0 || isCheckpoint(file.Name) {
			return nil
		}
		return &formats[at]
	}
	isText := func(file File) bool { return formatOf(file) == nil && !isCheckpoint(file.Name) }
	return Reader{
		Sniff: func(files []File) bool {
			return !slices.ContainsFunc(files, isText) || slices.ContainsFunc(files, File.isSavedModel)
		},
		Read: func(files []File) (*Contents, error) { return readModels(files, formatOf) },
	}
}

func readModels(files []File, formatOf func(File) *Format) (*Contents, error) {
	contents, taken, largest := &Contents{}, map[string]bool{}, int64(0)
	for _, file := range files {
		format := formatOf(file)
		if format == nil {
			continue
		}
		model, err := format.Open(file, files)
		if err != nil && len(files) > 1 {
			err = fmt.Errorf("%s: %w", file.Name, err)
		}
		if err != nil {
			return nil, err
		}
		model.Flattening = format.Flattening
		for _, name := range append(model.Parts, file.Name) {
			taken[name] = true
		}
		if size := file.Bytes().Size(); size > largest {
			contents.Largest, largest = len(contents.Modules), size
		}
		contents.Modules = append(contents.Modules, Module{Name: file.Name, File: file.Name, Model: model})
	}
	if len(contents.Modules) == 0 {
		return nil, errors.New("these are the variables of a SavedModel; open the folder that has saved_model.pb")
	}
	for _, file := range files {
		if !taken[file.Name] {
			contents.PassedOver = append(contents.PassedOver, file.Name)
		}
	}
	return contents, nil
}

const savedModelName = "saved_model.pb"

// isCheckpoint reports whether a file holds the variables of a SavedModel. It may begin with any bytes at all.
func isCheckpoint(name string) bool {
	base := path.Base(name)
	return base == "variables.index" || strings.HasPrefix(base, "variables.data-")
}

func (f File) isSavedModel() bool { return IsSavedModel(f.Name, f.Head()) }

// liesInPlace reports whether a file is mostly weights, and so is neither unpacked nor held.
func liesInPlace(file File) bool {
	head := file.Head()
	isBinaryGraph := !IsProtoText(head) && (IsGraphDef(file.Name, head) || IsSavedModel("", head))
	return isCheckpoint(file.Name) || isBinaryGraph || IsLite(file.Name, head) || IsBytecode(file.Name, head) ||
		IsExported(file.Name, head)
}
