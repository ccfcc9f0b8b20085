package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Mark is what became of a line or of a piece of one; empty for nothing.
type Mark string

// The marks.
const (
	Added   Mark = "added"
	Removed Mark = "removed"
	Changed Mark = "changed"
	Moved   Mark = "moved"
)

// Line is a line of a diff.
type Line struct {
	Op ir.ID
	// Number is that of the line in its file, or 0.
	Number int
	Mark   Mark
	// Was and Now are its text on each side. Pieces spell both at once.
	Was, Now string
	Pieces   []Piece
}

// Piece is a part of a line that is kept, removed or added.
type Piece struct {
	Text string
	Mark Mark
}

type differ struct {
	before, after *side
	marks         map[ir.ID]Mark
}

// Lines compares the texts of two snapshots whose IDs agree. One new op renumbers every later value, so an
// ordinary diff finds little in common. Here lines are paired by their ops, and a value, a block or an alias that only
// has a new name is no change.
func Lines(before, after Listing, diff *history.Diff) []Line {
	d := &differ{before: newSide(before), after: newSide(after), marks: marksOf(diff)}
	old, lasts := map[lineKey]string{}, map[lineKey]bool{}
	for _, l := range d.after.lines {
		lasts[l.lineKey] = true
	}
	// A removed line follows the last one before it that is still there.
	top := lineKey{ordinal: -1}
	anchor, removedAfter := top, map[lineKey][]Line{}
	for _, l := range d.before.lines {
		old[l.lineKey] = l.text
		if lasts[l.lineKey] {
			anchor = l.lineKey
		} else if d.marks[l.op] != "" || l.alias != "" {
			removed := Line{Op: l.op, Number: l.number, Mark: Removed, Was: l.text, Pieces: []Piece{{Text: l.text}}}
			removedAfter[anchor] = append(removedAfter[anchor], removed)
		}
	}
	lines := removedAfter[top]
	for _, l := range d.after.lines {
		was, existed := old[l.lineKey]
		lines = append(lines, d.line(l, was, existed))
		lines = append(lines, removedAfter[l.lineKey]...)
	}
	return lines
}

func marksOf(diff *history.Diff) map[ir.ID]Mark {
	marks := map[ir.ID]Mark{}
	for _, node := range diff.Moved {
		marks[node.ID] = Moved
	}
	for _, change := range diff.Modified {
		marks[change.After.ID] = Changed
	}
	for _, node := range diff.Removed {
		marks[node.ID] = Removed
	}
	return marks
}

func (d *differ) line(l line, was string, existed bool) Line {
	row := Line{Op: l.op, Number: l.number, Was: was, Now: l.text, Pieces: []Piece{{Text: l.text}}}
	if !existed {
		row.Mark = Added
		return row
	}
	if pieces := d.pieces(l.op, was, l.text); pieces != nil {
		row.Mark, row.Pieces = Changed, pieces
	} else if d.marks[l.op] == Moved && l.lineKey == (lineKey{op: l.op}) {
		row.Mark = Moved
	}
	return row
}

// pieces returns nil if two lines of an op differ only in their indentation and in names.
func (d *differ) pieces(op ir.ID, was, now string) (pieces []Piece) {
	was, body := strings.TrimLeft(was, " "), strings.TrimLeft(now, " ")
	isChanged := d.marks[op] == Changed
	if was == body && !isChanged {
		return nil
	}
	letters := map[string]rune{}
	letter := func(meaning string) rune {
		if letters[meaning] == 0 {
			letters[meaning] = rune(len(letters) + 1)
		}
		return letters[meaning]
	}
	a, b, at := tokens(was), tokens(body), 0
	spelt := ir.Map(d.before.meanings(a, op, d.after, isChanged), letter)
	respelt := ir.Map(d.after.meanings(b, op, d.before, isChanged), letter)
	for _, change := range joinClose(lcs.DiffRunes(spelt, respelt)) {
		pieces = append(pieces,
			Piece{Text: strings.Join(b[at:change.ReplStart], "")},
			Piece{d.before.spell(a[change.Start:change.End]), Removed},
			Piece{d.after.spell(b[change.ReplStart:change.ReplEnd]), Added})
		at = change.ReplEnd
	}
	if pieces == nil {
		return nil
	}
	indentation, rest := Piece{Text: now[:len(now)-len(body)]}, Piece{Text: strings.Join(b[at:], "")}
	return slices.Concat([]Piece{indentation}, pieces, []Piece{rest})
}

// meanings returns what the words of an op's line are compared as. A value or a block is like any other, unless the
// other side has another in its place.
func (s *side) meanings(words []string, op ir.ID, other *side, isChanged bool) []string {
	var operands, successors []use
	var significant []string
	if ours, theirs := s.nodes[op], other.nodes[op]; isChanged && ours != nil && theirs != nil {
		operands = usesOf(ours.Operands, theirs.Operands, s.Text.ValueName)
		successors = usesOf(ours.Successors, theirs.Successors, s.label)
		significant = syntax.NamesThatMatter(ours)
	}
	return ir.Map(words, func(word string) (meaning string) {
		successor := slices.IndexFunc(successors, func(u use) bool { return u.name == word })
		switch {
		case len(operands) > 0 && word == operands[0].name:
			meaning, operands = operands[0].meaning, operands[1:]
		case successor >= 0:
			meaning = successors[successor].meaning
		case word[0] != '%' && word[0] != '^' || slices.Contains(significant, word):
			meaning = s.expand(word)
		}
		return meaning
	})
}

// use is an operand or a successor.
type use struct{ name, meaning string }

func usesOf(ours, theirs []ir.ID, name func(ir.ID) string) []use {
	uses := make([]use, len(ours))
	asMany := len(ours) == len(theirs)
	var kept ir.Set[ir.ID]
	if !asMany {
		kept.AddAll(theirs...)
	}
	for i, id := range ours {
		uses[i].name = name(id)
		if asMany && theirs[i] != id || !asMany && !kept.Has(id) {
			uses[i].meaning = "%" + strconv.Itoa(int(id))
		}
	}
	return uses
}

// joinClose makes one change of those that have only a space or a bracket between them.
func joinClose(diffs []lcs.Diff) (joined []lcs.Diff) {
	for _, d := range diffs {
		if last := len(joined) - 1; last >= 0 && d.Start-joined[last].End <= 2 {
			joined[last].End, joined[last].ReplEnd = d.End, d.ReplEnd
		} else {
			joined = append(joined, d)
		}
	}
	return joined
}
