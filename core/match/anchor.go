package match

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Anchor describes an op so that it can be found after the program has changed. It holds no ID.
type Anchor struct {
	Name    string `json:"name"`
	Symbols string `json:"symbols,omitempty"`
	// Program is a hash of the whole program, in which the op was number Ordinal. Input is one of the input's text.
	Program string `json:"program,omitempty"`
	Ordinal int    `json:"ordinal,omitempty"`
	Input   string `json:"input,omitempty"`
	// Twins counts the other ops that had its name and attributes.
	Twins int `json:"twins,omitempty"`
	// Clues are words like "users=9f3c". A star follows those that no other op of the name had.
	Clues string `json:"clues,omitempty"`
}

// The reasons for which an anchor finds nothing.
var (
	ErrGone  = errors.New("no op here is like it")
	ErrDoubt = errors.New("no op here is surely the same")
)

// Index makes and finds the anchors of one snapshot.
type Index struct {
	*ir.Snapshot
	flow           []*vertex
	byID           map[ir.ID]*vertex
	owners         map[ir.ID]*vertex // by value
	byName         map[string][]candidate
	lines          []string
	program, input string
}

type candidate struct {
	*vertex
	clues clues
}

// NewIndex takes time in proportion to the program's text.
func NewIndex(snapshot *ir.Snapshot) *Index {
	x := &Index{Snapshot: snapshot, flow: lastingNumbers(snapshot).flowOf(snapshot)}
	x.byID, x.owners, x.byName = map[ir.ID]*vertex{}, map[ir.ID]*vertex{}, map[string][]candidate{}
	x.program = fingerprint(x.flow).String()
	if source := snapshot.Source(); source != nil {
		text := source.Text()
		x.lines, x.input = strings.Split(text, "\n"), hashText(text).String()
	}
	for _, v := range x.flow {
		x.byID[v.ID] = v
		for _, value := range Values(v.Node) {
			x.owners[value.ID] = v
		}
	}
	return x
}

// Fingerprint is the same for two programs of the same ops, attributes and wiring.
func (x *Index) Fingerprint() string { return x.program }

// Op returns the op that has an ID, or nil.
func (x *Index) Op(id ir.ID) *ir.Node { return x.byID[id].node() }

// Owner returns the op that defines a value, or nil.
func (x *Index) Owner(value ir.ID) *ir.Node { return x.owners[value].node() }

// Parent returns the op that holds another, or nil.
func (x *Index) Parent(op *ir.Node) *ir.Node { return x.byID[op.ID].parent.node() }

// Ordinal returns an op's place in the order of the text, from 0.
func (x *Index) Ordinal(op *ir.Node) int { return x.byID[op.ID].index }

func (v *vertex) node() *ir.Node {
	if v == nil {
		return nil
	}
	return v.Node
}

func (x *Index) named(name string) []candidate {
	found, known := x.byName[name]
	if !known {
		for _, v := range x.flow {
			if v.Name() == name {
				found = append(found, candidate{v, x.cluesOf(v)})
			}
		}
		x.byName[name] = found
	}
	return found
}

func having(candidates []candidate, c clue, value hash) (found []candidate) {
	for _, other := range candidates {
		if value != 0 && other.clues[c] == value {
			found = append(found, other)
		}
	}
	return found
}

// Anchor describes an op of the snapshot.
func (x *Index) Anchor(op *ir.Node) Anchor {
	v, rivals := x.byID[op.ID], x.named(op.Name())
	own := x.cluesOf(v)
	var words []string
	for c, value := range own {
		if value == 0 {
			continue
		}
		word := clueNames[c] + "=" + value.String()
		if len(having(rivals, clue(c), value)) == 1 {
			word += "*"
		}
		words = append(words, word)
	}
	return Anchor{
		Name: op.Name(), Symbols: symbolsOf(v), Program: x.program, Ordinal: v.index, Input: x.input,
		Twins: len(having(rivals, content, own[content])) - 1, Clues: strings.Join(words, " "),
	}
}

// search is one attempt to find an anchor's op.
type search struct {
	Anchor
	wanted clues
	// unique marks the clues that told the op from all others.
	unique [clueCount]bool
	rivals []candidate
}

func (x *Index) newSearch(anchor Anchor) *search {
	s := &search{Anchor: anchor, rivals: slices.Clone(x.named(anchor.Name))}
	for word := range strings.FieldsSeq(anchor.Clues) {
		name, digits, _ := strings.Cut(word, "=")
		digits, unique := strings.CutSuffix(digits, "*")
		value, err := strconv.ParseUint(digits, 16, 64)
		if c := slices.Index(clueNames[:], name); c >= 0 && err == nil {
			s.wanted[c], s.unique[c] = hash(value), unique
		}
	}
	for i, op := range s.rivals {
		// A compiler counts its names anew each time. Such a name means the same op only between the same lines.
		isCounted := strings.ContainsAny(labelOf(x.inputLine(op.Loc.Line)), "0123456789")
		if isCounted && !s.fits(op, lineBefore, lineAfter) {
			s.rivals[i].clues[line], s.rivals[i].clues[label] = 0, 0
		}
	}
	return s
}

// named returns the ops that some clues name. A clue names an op only if it fitted one op then and fits one now: the
// twin that is left when an op goes was never the only one.
func (s *search) named(by ...clue) (found []candidate) {
	for _, c := range by {
		fitting := having(s.rivals, c, s.wanted[c])
		if s.unique[c] && len(fitting) == 1 && !slices.Contains(found, fitting[0]) {
			found = append(found, fitting[0])
		}
	}
	return found
}

func (s *search) fits(op candidate, anyOf ...clue) bool {
	return slices.ContainsFunc(anyOf, func(c clue) bool { return s.wanted[c] != 0 && op.clues[c] == s.wanted[c] })
}

// agreements counts the sides of an op that are as they were: its text, its attributes, its producers and its users.
func (s *search) agreements(op candidate) (count int) {
	for _, side := range [][]clue{{location, line, label}, {content}, {producers}, {users}} {
		if s.fits(op, side...) {
			count++
		}
	}
	return count
}

// Find returns the op that an anchor describes. If there is any doubt, it returns ErrDoubt and no op.
func (x *Index) Find(anchor Anchor) (*ir.Node, error) {
	s := x.newSearch(anchor)
	if len(s.rivals) == 0 {
		return nil, ErrGone
	}
	if op := s.inSameProgram(x); op != nil {
		return op, nil
	}
	if anchor.Input == x.input && s.wanted[place] != 0 {
		s.rivals = having(s.rivals, place, s.wanted[place])
		if len(s.rivals) == 0 {
			return nil, ErrGone
		}
		if found := s.named(place, site); len(found) == 1 && s.agreements(found[0]) >= 2 {
			return found[0].Node, nil
		}
	}
	found := s.named(location, line, label, content, producers, users,
		near, above, below, aboveNames, belowNames, around)
	if len(found) != 1 || !s.isSure(x, found[0]) {
		return nil, ErrDoubt
	}
	return found[0].Node, nil
}

// inSameProgram goes by the op's number, unless the text says that equal ops have changed places.
func (s *search) inSameProgram(x *Index) *ir.Node {
	at := slices.IndexFunc(s.rivals, func(op candidate) bool { return op.index == s.Ordinal })
	if s.Program != x.program || at < 0 {
		return nil
	}
	for _, other := range s.named(location, line, label) {
		if other.vertex != s.rivals[at].vertex {
			return nil
		}
	}
	return s.rivals[at].Node
}

// isSure checks the one op that the clues name for the signs of a twin that has taken the place of the op.
func (s *search) isSure(x *Index, op candidate) bool {
	hasOldSymbols := func(v *vertex) bool { return v.Attrs.Get("sym_name") != nil && symbolsOf(v) == s.Symbols }
	if symbolsOf(op.vertex) != s.Symbols && slices.ContainsFunc(x.flow, hasOldSymbols) {
		return false
	}
	if slices.Contains(s.named(location), op) && s.fits(op, content) {
		return true
	}
	if s.hasStrayed(op) {
		return false
	}
	twins := len(having(x.named(s.Name), content, s.wanted[content])) - 1
	hasWholeFlow := s.unique[around] && s.fits(op, around)
	switch {
	case !s.fits(op, location, line, label):
		return twins == s.Twins && hasWholeFlow
	case twins < s.Twins && s.Twins > 0:
		// A compiler that drops an op gives its name to the next.
		return s.agreements(op) == 4 || !s.fits(op, content) && s.agreements(op) == 3
	}
	return s.agreements(op) >= 3
}

// hasStrayed says whether a clue that was the op's alone now fits only others.
func (s *search) hasStrayed(op candidate) bool {
	for c := location; c < clueCount; c++ {
		fitting := having(s.rivals, c, s.wanted[c])
		if s.unique[c] && len(fitting) > 0 && !slices.Contains(fitting, op) {
			return true
		}
	}
	return false
}
