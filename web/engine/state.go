package engine

import (
	"slices"
	"strconv"
	"sync"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/syntax"
)

// state is a snapshot with the tables that finding one's way in it takes. Each is made when it is first needed.
type state struct {
	*ir.Snapshot
	index    func() *index
	values   func() []valueEntry // by value ID
	listing  func() *syntax.Listing
	held     func() *nested.View
	unpacked func() *ir.Snapshot
	name     func(ir.ID) string // of a value or a block
	places   func() []ir.Place  // of the lines of the source
}

// index holds the ops of a snapshot and of the programs embedded in it.
type index struct {
	ops []*ir.Node // in the order of the text
	// places and parents are by op ID. A place is one more than an index into ops.
	places   []int32
	parents  []ir.ID
	embedded []bool
}

type value struct {
	ir.Definition
	owner    *ir.Node
	position int
	argument bool
}

// valueEntry is a [value] in a third of the room. The position of an argument is complemented.
type valueEntry struct {
	definition *ir.Definition
	owner      ir.ID
	position   int32
}

type stateKey struct {
	snapshot *ir.Snapshot
	shelf    *nested.Shelf
}

func (e *Engine) state(snapshot *ir.Snapshot) *state {
	key := stateKey{snapshot, e.shelfFor(snapshot)}
	return e.states.get(key, func() *state { return newState(snapshot, key.shelf) })
}

func newState(snapshot *ir.Snapshot, shelf *nested.Shelf) *state {
	s := &state{Snapshot: snapshot}
	names := history.Names(snapshot)
	s.name = shelf.Names(func(id ir.ID) string {
		name := names(id)
		// A large program is not numbered anew, so what a pass has made goes by its ID.
		if name == "" && !s.AsRead() && s.isLarge() && s.value(id).owner != nil {
			return "%_" + strconv.Itoa(int(id))
		}
		return name
	})
	s.held = sync.OnceValue(func() *nested.View { return shelf.View(snapshot) })
	s.unpacked = func() *ir.Snapshot { return s.held().Unpacked }
	s.index = sync.OnceValue(func() *index { return newIndex(snapshot, s.held()) })
	s.values = sync.OnceValue(s.listValues)
	s.listing = sync.OnceValue(func() *syntax.Listing { return history.List(snapshot, syntax.Options{AsRead: true}) })
	s.places = sync.OnceValue(snapshot.Source().Places)
	return s
}

func newIndex(snapshot *ir.Snapshot, held *nested.View) *index {
	count := held.Unpacked.MaxOpID() + 1
	x := &index{places: make([]int32, count), parents: make([]ir.ID, count), embedded: make([]bool, count)}
	x.ops = make([]*ir.Node, 0, held.Unpacked.Root.Size()+len(held.Programs))
	var add func(node *ir.Node, parent ir.ID, embedded bool)
	add = func(node *ir.Node, parent ir.ID, embedded bool) {
		x.ops = append(x.ops, node)
		x.places[node.ID], x.parents[node.ID], x.embedded[node.ID] = int32(len(x.ops)), parent, embedded
		for child := range node.Children() {
			add(child, node.ID, embedded)
		}
		if len(held.Programs) == 0 {
			return
		}
		if program := held.In(node.ID); program != nil && program.Module != nil {
			add(program.Module, node.ID, true)
		}
	}
	add(snapshot.Root, 0, false)
	return x
}

func (s *state) listValues() []valueEntry {
	values := make([]valueEntry, s.held().Unpacked.MaxValueID()+1)
	for _, node := range s.index().ops {
		for i := range node.Results {
			values[node.Results[i].ID] = valueEntry{&node.Results[i], node.ID, int32(i)}
		}
		position := int32(0)
		for _, region := range node.Regions {
			for _, block := range region {
				for i := range block.Args {
					values[block.Args[i].ID] = valueEntry{&block.Args[i], node.ID, ^position}
					position++
				}
			}
		}
	}
	return values
}

// value returns the zero value for one that nothing defines.
func (s *state) value(id ir.ID) value {
	entry := s.values()[id]
	if entry.definition == nil {
		return value{}
	}
	return value{*entry.definition, s.node(entry.owner), int(max(entry.position, ^entry.position)), entry.position < 0}
}

func arguments(node *ir.Node) (all []ir.Definition) {
	for _, region := range node.Regions {
		for _, block := range region {
			all = append(all, block.Args...)
		}
	}
	return all
}

func (s *state) node(id ir.ID) *ir.Node {
	x := s.index()
	if int(id) >= len(x.places) || x.places[id] == 0 {
		return nil
	}
	return x.ops[x.places[id]-1]
}

// parent returns the op around one, or nil.
func (s *state) parent(node *ir.Node) *ir.Node { return s.node(s.index().parents[node.ID]) }

// parents returns the ops around one, the outermost first.
func (s *state) parents(node *ir.Node) (parents []*ir.Node) {
	for parent := s.parent(node); parent != nil; parent = s.parent(parent) {
		parents = append(parents, parent)
	}
	slices.Reverse(parents)
	return parents
}
