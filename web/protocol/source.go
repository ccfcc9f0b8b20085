package protocol

// The requests on the source files that locations name. The engine never has the files themselves.
const (
	// ListSourcePaths takes the step in view, since not all steps of a large dump are read for it.
	ListSourcePaths Method[int, []string] = "sourcePaths"
	// FindSources replies with those of some files that locations name.
	FindSources Method[SourceOffer, []string] = "findSources"
	// ListSourceLines counts the ops on each line of a file.
	ListSourceLines Method[SourcePlace, map[int]int] = "sourceLines"
	OpsOfLine       Method[SourcePlace, []ID]        = "opsOfLine"
)

// SourceOffer is the names of files, and the step in view.
type SourceOffer struct {
	Step  int
	Names []string
}

// SourcePlace is a line of a file, at a moment. Locations may name one file by several Paths.
type SourcePlace struct {
	At
	Paths []string
	Line  int
}

// Stack is a place in the source and the calls that lead to it, the innermost first.
type Stack struct {
	Names  []string `json:",omitempty"`
	Frames []Frame
}

// Frame is as in core/ir.
type Frame struct {
	Name, File                         string `json:",omitempty"`
	Line, Column, LastLine, LastColumn int    `json:",omitempty"`
}
