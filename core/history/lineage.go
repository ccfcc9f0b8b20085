package history

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Basis says how an origin is known.
type Basis uint8

// The bases, from sure to weak.
const (
	// Recorded origins are those that our own passes tell.
	Recorded Basis = iota
	// Located means that one op had the location. If several had it and one was picked, the origin is Narrowed.
	Located
	Narrowed
	// Inferred origins rest on position, replaced uses and operands alone.
	Inferred
)

func (b Basis) String() string {
	return [...]string{"recorded", "by location", "inferred within a location", "inferred"}[b]
}

// Origin is what an op came from.
type Origin struct {
	// From are ops of the IR before the step, the main one first. For an op that was there itself, they are the others
	// that were merged into it.
	From  []ir.ID
	Basis Basis
}

// Lineage relates the ops that a step made to those that it found, one to many and many to one.
type Lineage struct {
	origins      map[ir.ID]Origin
	heirs        map[ir.ID][]ir.ID
	replacements map[ir.ID]ir.ID
}

// NewLineage returns one in which nothing is related.
func NewLineage() *Lineage {
	return &Lineage{map[ir.ID]Origin{}, map[ir.ID][]ir.ID{}, map[ir.ID]ir.ID{}}
}

// SetOrigin must be called in the order of the text, and once for an op.
func (l *Lineage) SetOrigin(op ir.ID, origin Origin) {
	l.origins[op] = origin
	for _, from := range origin.From {
		l.heirs[from] = append(l.heirs[from], op)
	}
}

// SetReplacement names the op that stands best for a removed one.
func (l *Lineage) SetReplacement(removed, by ir.ID) { l.replacements[removed] = by }

// Origin has no From for an op whose origin is unknown, or that only is what it was.
func (l *Lineage) Origin(op ir.ID) Origin { return l.origins[op] }

// Heirs returns the ops that came from one. The caller must not change the list.
func (l *Lineage) Heirs(op ir.ID) []ir.ID { return l.heirs[op] }

// Replacement returns the op that stands for a removed one, or 0: an heir, or an op whose value took its place.
func (l *Lineage) Replacement(removed ir.ID) ir.ID {
	if by, known := l.replacements[removed]; known {
		return by
	}
	if heirs := l.heirs[removed]; len(heirs) > 0 {
		return heirs[0]
	}
	return 0
}

// recordedLineage is that of a step that our own pass or an edit made.
func (s *Step) recordedLineage() *Lineage {
	recorded := NewLineage()
	for _, node := range s.Made() {
		if origin := s.lineage.originOf(node); origin != 0 {
			recorded.SetOrigin(node.ID, Origin{From: []ir.ID{origin}})
		}
	}
	for _, node := range s.Diff().Removed {
		if by := s.lineage.replacementOf(node.ID); by != 0 {
			recorded.SetReplacement(node.ID, by)
		}
	}
	return recorded
}

// BasisOfReplacements says how it is known that one op's value took the place of another's.
func (s *Step) BasisOfReplacements() Basis {
	if s.apply != nil {
		return Recorded
	}
	return Inferred
}

// Lowering is a removed op with the new ops that came from it.
type Lowering struct {
	Op *ir.Node
	// Into is in the order of the text. Main is the one of them that stands for Op best.
	Into  []*ir.Node
	Main  *ir.Node
	Basis Basis
}

// LeavesDialect reports whether the op became one of another dialect.
func (l *Lowering) LeavesDialect() bool {
	return slices.ContainsFunc(l.Into, func(node *ir.Node) bool { return node.Def.Dialect != l.Op.Def.Dialect })
}

// Lowerings lists the ops that the step made into others. Of our own passes, whose single rewrites can be seen, it
// lists only those that another dialect has taken over.
func (s *Step) Lowerings() (lowerings []Lowering) {
	diff := s.Diff()
	if len(diff.Added) == 0 || len(diff.Removed) == 0 {
		return nil
	}
	lineage, added := s.Lineage(), make(map[ir.ID]*ir.Node, len(diff.Added))
	for _, node := range diff.Added {
		added[node.ID] = node
	}
	for _, op := range diff.Removed {
		l := Lowering{Op: op, Main: added[lineage.Replacement(op.ID)]}
		for _, heir := range lineage.Heirs(op.ID) {
			if added[heir] != nil {
				l.Into, l.Basis = append(l.Into, added[heir]), max(l.Basis, lineage.Origin(heir).Basis)
			}
		}
		if slices.Contains(l.Into, l.Main) && (s.apply == nil || l.Main.Def.Dialect != op.Def.Dialect) {
			lowerings = append(lowerings, l)
		}
	}
	return lowerings
}
