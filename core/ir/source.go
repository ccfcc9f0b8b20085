package ir

import (
	"strings"
	"sync"
)

// Source is what the text of a program says beyond its IR: what values and blocks are called, and where ops stand.
// It lies beside the ops, so that snapshots still share an op that has only a new number or a new line.
// Name and Lines accept a nil source.
type Source struct {
	// Parts make up the text, with a line break between each two.
	Parts []Part
	// names and lines are by the IDs that parsing gave.
	names []string
	lines []Lines
	// partLines are those of the arguments and blocks that a notation writes apart from their ops.
	partLines map[ID]Lines
	// root is the tree that the text spells, once that has been frozen.
	root *Node
	// parsedIDs is nil while the tree has the IDs that parsing gave.
	parsedIDs func() *parsedIDs
}

// Part is a stretch of a file. Line is the number of its first line there, or 0 if that is not known.
type Part struct {
	File string
	Line int
	Text string
}

// Lines are the first and the last line of an op in the text of a source, from 1; zero if the text leaves it out.
type Lines struct{ First, Last int32 }

// parsedIDs leads from the IDs of a tree back to those that parsing gave.
type parsedIDs struct {
	ops, values []ID
	last        lastIDs
}

// SetSource records the text that a new program was parsed from, with its names and lines by ID.
func (p *Program) SetSource(text string, names []string, lines []Lines) {
	p.parsed = &Source{Parts: []Part{{Line: 1, Text: text}}, names: names, lines: lines}
	p.Trailer.Source = p.parsed
}

// SetPartLines follows SetSource, with the lines of arguments and blocks that stand apart from their ops.
func (p *Program) SetPartLines(lines map[ID]Lines) { p.parsed.partLines = lines }

// PartLines returns where such an argument or block stands in Text.
func (s *Source) PartLines(id ID) Lines {
	if s == nil {
		return Lines{}
	}
	if s.parsedIDs != nil {
		id = entry(s.parsedIDs().values, id)
	}
	return s.partLines[id]
}

// Name returns what the text calls a value or a block, such as "%3#1" or "^bb1", or "".
func (s *Source) Name(id ID) string {
	if s == nil {
		return ""
	}
	if s.parsedIDs != nil {
		id = entry(s.parsedIDs().values, id)
	}
	return entry(s.names, id)
}

// Lines returns where an op stands in Text.
func (s *Source) Lines(op ID) Lines {
	if s == nil {
		return Lines{}
	}
	if s.parsedIDs != nil {
		op = entry(s.parsedIDs().ops, op)
	}
	return entry(s.lines, op)
}

func entry[T any](table []T, id ID) (found T) {
	if int(id) < len(table) {
		return table[id]
	}
	return found
}

// Text returns the text that was parsed.
func (s *Source) Text() string {
	return strings.Join(Map(s.Parts, func(part Part) string { return part.Text }), "\n")
}

// Place is a line of a file. The zero Place is nowhere.
type Place struct {
	File string
	Line int
}

// Places returns the place of each line of Text.
func (s *Source) Places() (places []Place) {
	for _, part := range s.Parts {
		breaks := strings.Count(part.Text, "\n")
		for i := range breaks + 1 {
			isPadding := i == breaks && strings.HasSuffix(part.Text, "\n") || part.Text == ""
			if part.Line == 0 || isPadding {
				places = append(places, Place{})
			} else {
				places = append(places, Place{part.File, part.Line + i})
			}
		}
	}
	return places
}

// FileLines returns a function that gives the line of its file on which an op starts, or 0 if the text leaves it out.
func (s *Source) FileLines() func(op ID) int {
	places := s.Places()
	return func(op ID) int {
		first := int(s.Lines(op).First)
		if first == 0 || first > len(places) {
			return 0
		}
		return places[first-1].Line
	}
}

// Source returns the text that the program started from, or nil.
func (s *Snapshot) Source() *Source {
	if s.Trailer == nil {
		return nil
	}
	return s.Trailer.Source
}

// AsRead reports whether the snapshot is still just what its source says.
func (s *Snapshot) AsRead() bool { return s.Source() != nil && s.Source().root == s.Root }

// TrailerFor returns the trailer for a copy of the snapshot's tree that has other IDs.
func (s *Snapshot) TrailerFor(copied *Node) *Trailer {
	if s.Source() == nil {
		return s.Trailer
	}
	trailer := &Trailer{Resources: s.Trailer.Resources, Dumped: s.Trailer.Dumped, Notation: s.Trailer.Notation}
	if s.AsRead() {
		source := *s.Source()
		source.root = copied
		source.parsedIDs = sync.OnceValue(func() *parsedIDs {
			ids := &parsedIDs{}
			ids.add(copied)
			return ids
		})
		trailer.Source = &source
	}
	return trailer
}

// add counts in the order of [Program.adoptOp].
func (p *parsedIDs) add(node *Node) {
	p.ops = counted(p.ops, node.ID, &p.last.op)
	for _, result := range node.Results {
		p.values = counted(p.values, result.ID, &p.last.value)
	}
	for _, region := range node.Regions {
		for _, block := range region {
			p.values = counted(p.values, block.ID, &p.last.value)
			for _, argument := range block.Args {
				p.values = counted(p.values, argument.ID, &p.last.value)
			}
			for _, op := range block.Ops {
				p.add(op)
			}
		}
	}
}

func counted(table []ID, id ID, last *ID) []ID {
	if missing := int(id) + 1 - len(table); missing > 0 {
		table = append(table, make([]ID, missing)...)
	}
	*last++
	table[id] = *last
	return table
}
