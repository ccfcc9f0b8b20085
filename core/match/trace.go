package match

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// tracer works out what the new ops of a program came from.
type tracer struct {
	earlier, later []*vertex
	// oldValues has the definitions of the earlier program, by ID.
	oldValues map[ir.ID]end
	// replaced leads from a new holder to the removed one that had its symbol or its contents.
	replaced map[*vertex]*vertex
	// standsFor leads from a new op to the one whose result a lasting op used in the place of its own.
	standsFor map[*vertex]*vertex
	// successor leads from a removed op to the op that gives that lasting op its operand now.
	successor map[*vertex]*vertex
	places    places
	names     namesakes

	// from and basis are the findings, by index in the later program.
	from  [][]*vertex
	basis []history.Basis
}

// Trace tells what each op of after came from. Ops that are in both snapshots must have the same ID, as [Renumber]
// gives them.
//
// A pass puts what it makes of an op where that op stood. So the new ops are first aligned with the old in the order of
// the text, and locations then correct that. What has no place in the order goes with the ops that use it.
func Trace(before, after *ir.Snapshot) *history.Lineage {
	t := newTracer(before, after)
	t.align()
	t.locate()
	t.adoptStrays()
	t.findMerges()
	return t.lineage()
}

func newTracer(before, after *ir.Snapshot) *tracer {
	n := numbers{map[string]hash{}, map[*ir.Attr]hash{}}
	t := &tracer{earlier: n.outlineOf(before), later: n.outlineOf(after), names: namesakes{}}
	t.oldValues = map[ir.ID]end{}
	t.from, t.basis = make([][]*vertex, len(t.later)), make([]history.Basis, len(t.later))
	byID := make(map[ir.ID]*vertex, len(t.earlier))
	for _, v := range t.earlier {
		byID[v.ID] = v
		for i, value := range Values(v.Node) {
			if i >= len(v.Results) {
				i = -1
			}
			t.oldValues[value.ID] = end{v, i, value.ID}
		}
	}
	for i, v := range t.later {
		t.basis[i] = history.Inferred
		if old := byID[v.ID]; old != nil {
			v.partner, old.partner = old, v
		}
	}
	t.replaced, t.places = replacedHolders(t.earlier, t.later), placesOf(t.earlier)
	t.findReplacedUses()
	return t
}

func (t *tracer) findReplacedUses() {
	t.standsFor, t.successor = map[*vertex]*vertex{}, map[*vertex]*vertex{}
	for _, user := range t.later {
		if !paired(user) || isCast(user.Node) || len(user.inputs) != len(user.partner.inputs) {
			continue
		}
		for i, now := range user.inputs {
			was := user.partner.inputs[i]
			if was.port < 0 || now.port < 0 || paired(was.vertex) {
				continue
			}
			if t.successor[was.vertex] == nil {
				t.successor[was.vertex] = now.vertex
			}
			if !paired(now.vertex) && t.standsFor[now.vertex] == nil {
				t.standsFor[now.vertex] = was.vertex
			}
		}
	}
}

// originOf returns the main op that a new one came from, or nil.
func (t *tracer) originOf(v *vertex) *vertex {
	if from := t.from[v.index]; len(from) > 0 {
		return from[0]
	}
	return nil
}

func (t *tracer) addOrigin(v, origin *vertex) {
	if origin != nil && origin != v.partner && !slices.Contains(t.from[v.index], origin.written()) {
		t.from[v.index] = append(t.from[v.index], origin.written())
	}
}

func (t *tracer) lineage() *history.Lineage {
	lineage := history.NewLineage()
	best, merits := map[*vertex]*vertex{}, map[*vertex]int{}
	for i, v := range t.later {
		if len(t.from[i]) == 0 {
			continue
		}
		ids := ir.Map(t.from[i], func(origin *vertex) ir.ID { return origin.ID })
		lineage.SetOrigin(v.ID, history.Origin{From: ids, Basis: t.basis[i]})
		for _, origin := range t.from[i] {
			// Of equals, the outermost holder stands for an op best, and otherwise the last, which gives the result.
			merit := t.merit(v, origin)
			if merit > merits[origin] || merit == merits[origin] && len(v.Regions) == 0 {
				best[origin], merits[origin] = v, merit
			}
		}
	}
	for _, old := range t.earlier {
		by := best[old]
		if by == nil {
			by = t.successor[old]
		}
		if by != nil && !paired(old) {
			lineage.SetReplacement(old.ID, by.ID)
		}
	}
	return lineage
}

// merit says how well an heir stands for its origin.
func (t *tracer) merit(heir, origin *vertex) int {
	switch {
	case heir.unwritten || isCast(heir.Node):
		return 0
	case heir.symbol() != nil && origin.symbol() == nil, heir.isLeaf() && !origin.isLeaf():
		return 1
	case len(heir.Regions) > 0:
		return 6
	case len(origin.Regions) > 0 && len(heir.Successors) > 1:
		return 5 // the test of a loop or a choice
	case t.standsFor[heir] == origin:
		return 4
	case t.names.likeness(heir, origin) > 0:
		return 3
	}
	return 2
}
