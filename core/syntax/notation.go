package syntax

import (
	"github.com/passlens/passlens/core/ir"
)

// Notation is a text other than MLIR's for whole programs of one dialect. [Parse] reads it, and a program that was
// read in it is printed in it.
type Notation struct {
	// Starts reports whether a text is in this notation.
	Starts func(text string) bool
	Parse  func(text string) (*ir.Program, error)
	// List returns nil for a program that the notation cannot spell.
	List func(root *ir.Op, options Options) *Listing
	// AsMLIR returns a copy of a program whose attributes MLIR can spell.
	AsMLIR    func(root *ir.Op) *ir.Op
	TypeText  func(t *ir.Type) string
	ParseType func(text string) (*ir.Type, error)
	// ParseAttr reads the value of an attribute of an op.
	ParseAttr func(op *ir.Op, name, text string) (*ir.Attr, error)
}

// NewListing is for a notation. It has the names of values and blocks by their IDs.
func NewListing(text string, spans []Span, names []string) *Listing {
	name := func(id ir.ID) string {
		if int(id) >= len(names) {
			return ""
		}
		return names[id]
	}
	return &Listing{Text: text, Spans: spans, ValueName: name}
}

// NotationOf returns the name of the dialect in whose notation a text is, or "" for MLIR.
func NotationOf(text string) string {
	for name, d := range dialects {
		if d.Notation != nil && d.Notation.Starts(text) {
			return name
		}
	}
	return ""
}

func notationIn(trailer *ir.Trailer) *Notation {
	if trailer == nil {
		return nil
	}
	return dialectNamed(trailer.Notation).Notation
}

// notationFor returns that of the program whose root an op is, or nil.
func notationFor(root *ir.Op) *Notation {
	if program := root.Program(); program != nil && program.Root() == root {
		return notationIn(program.Trailer)
	}
	return nil
}

// listIn prints in a notation, unless MLIR's generic form is asked for or the notation cannot spell the program.
func listIn(notation *Notation, root *ir.Op, options Options) *Listing {
	if !options.Generic || options.AsRead {
		if listing := notation.List(root, options); listing != nil {
			return listing
		}
	}
	return listMLIR(notation.AsMLIR(root), options, true)
}

// TypeText spells a type as the text of a snapshot does.
func TypeText(snapshot *ir.Snapshot, t *ir.Type) string {
	if notation := notationIn(snapshot.Trailer); notation != nil {
		return notation.TypeText(t)
	}
	return t.String()
}

// ParseTypeFor reads a type for a result of an op, in the notation of its program.
func ParseTypeFor(op *ir.Op, text string) (*ir.Type, error) {
	if notation := notationIn(op.Program().Trailer); notation != nil {
		return notation.ParseType(text)
	}
	return ParseType(text)
}

// ParseAttrFor reads an attribute for an op, in the notation of its program.
func ParseAttrFor(op *ir.Op, name, text string) (*ir.Attr, error) {
	if notation := notationIn(op.Program().Trailer); notation != nil {
		return notation.ParseAttr(op, name, text)
	}
	return ParseAttr(text)
}
