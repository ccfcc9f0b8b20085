package syntax

import (
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// record is what the parser notes for the program's [ir.Source]. It is by pointer, as there are no IDs yet.
type record struct {
	values pile[definition]
	labels pile[label]
	ops    pile[opLines]
}

// pile is a list that grows without being copied.
type pile[T any] struct{ chunks [][]T }

func (p *pile[T]) add(item T) *T {
	last := len(p.chunks) - 1
	if last < 0 || len(p.chunks[last]) == cap(p.chunks[last]) {
		last++
		p.chunks = append(p.chunks, make([]T, 0, 16<<min(last, 8)))
	}
	p.chunks[last] = append(p.chunks[last], item)
	return &p.chunks[last][len(p.chunks[last])-1]
}

func (p *pile[T]) all(yield func(T) bool) {
	for _, chunk := range p.chunks {
		for _, item := range chunk {
			if !yield(item) {
				return
			}
		}
	}
}

type label struct {
	block *ir.Block
	name  string
}

type opLines struct {
	op *ir.Op
	ir.Lines
}

func (r *record) attach(program *ir.Program, text string) {
	names := make([]string, program.MaxValueID()+1)
	// The names get storage of their own, or they would keep alive a text that was only put together for parsing.
	var storage strings.Builder
	keep := func(id ir.ID, parts ...string) {
		start := storage.Len()
		for _, part := range parts {
			storage.WriteString(part)
		}
		names[id] = storage.String()[start:]
	}
	const usualNameBytes = 8
	storage.Grow(usualNameBytes * len(names))
	for defined := range r.values.all {
		for i, value := range defined.values {
			if len(defined.values) == 1 {
				keep(value.ID(), defined.name)
			} else {
				keep(value.ID(), defined.name, "#", strconv.Itoa(i))
			}
		}
	}
	for read := range r.labels.all {
		keep(read.block.ID(), read.name)
	}
	lines := make([]ir.Lines, program.MaxOpID()+1)
	for read := range r.ops.all {
		lines[read.op.ID()] = read.Lines
	}
	names[0], lines[0] = "", ir.Lines{} // of what a form read and then dropped
	program.SetSource(text, names, lines)
}
