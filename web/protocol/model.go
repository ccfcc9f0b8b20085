package protocol

import "github.com/passlens/passlens/core/read"

// The requests that are about model files.
const (
	// ListNodes replies with the nodes of a GraphDef that have some words, or with the one output that is named NODE:INDEX.
	ListNodes Method[string, Nodes] = "nodes"
	// TryEnds fails with why a GraphDef cannot have these feeds and fetches.
	TryEnds Method[read.Ends, None] = "tryEnds"
	// ExportGraphDef replies with the bytes of one.
	ExportGraphDef Method[At, None] = "exportGraphDef"
)

// Kind says what a module came from.
type Kind struct {
	// Dump says that it is what a compiler wrote about its passes.
	Dump bool
	// Model says that it has no text of its own, and HasEnds that its feeds and fetches can be chosen.
	Model, HasEnds bool `json:",omitempty"`
	// Flattening names the pipeline that makes a model easy to read, if it needs one.
	Flattening string `json:",omitempty"`
}

// Nodes are the first that were found, of which there are More.
type Nodes struct {
	Found []read.Node
	More  int
	// Usual are the ends unless the user chooses others.
	Usual read.Ends
}
