package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// sourceExcerpt returns the lines of the text that a state was read from.
func (s *state) sourceExcerpt(x *excerpt) (text protocol.Text) {
	lines := strings.SplitAfter(s.Source().Text(), "\n")
	// An op that the text leaves out has no line.
	lineFrom := func(place int) int {
		for _, op := range x.order[place:] {
			if first := int(s.Source().Lines(op).First); first > 0 {
				return first
			}
		}
		return len(lines) + 1
	}
	first, end := 1, lineFrom(int(x.shown[len(x.shown)-1])+1)
	if x.Page > 1 {
		first = lineFrom(int(x.shown[0]))
	}
	end = min(max(end, first+1), len(lines)+1)
	first = min(first, end-1)
	text.Text = strings.TrimSuffix(strings.Join(lines[first-1:end-1], ""), "\n")
	text.Numbers = ir.Map(s.places()[first-1:end-1], func(place ir.Place) int { return place.Line })
	for _, place := range x.shown {
		op := x.order[place]
		if at := s.Source().Lines(op); at.First > 0 {
			text.Spans = append(text.Spans, int(op), max(int(at.First), first)-first+1, min(int(at.Last), end-1)-first+1)
		}
	}
	return text
}

// printExcerpt prints only what is shown, of the IR after the moment or of its diff.
func (m *moment) printExcerpt(x *excerpt, isDiff bool) protocol.Text {
	kept := x.kept(m.after)
	if isDiff {
		kept = x.kept(m.before, m.after)
	}
	after := m.after.listOnly(kept, m.fault == nil)
	before, diff := after, &history.Diff{}
	if isDiff {
		before, diff = m.before.listOnly(kept, m.wasValid), m.diffOf(kept)
	}
	lines := withoutStubs(compare.Lines(before, after, diff), kept)

	w := &diffWriter{}
	leftOut, told := x.leftOutBefore(kept), 0
	tell := func(count int) {
		if count > told {
			gap := compare.Piece{Text: "// … " + display.Number(count-told) + " ops"}
			w.line(compare.Line{Pieces: []compare.Piece{gap}}, protocol.Skipped)
			told = count
		}
	}
	for _, line := range lines {
		tell(leftOut[line.Op])
		first, _ := m.after.placesOf(line.Op)
		if m.printed && !slices.Contains(w.result.Numbers[max(0, len(w.result.Numbers)-1):], first.Line) {
			line.Number = first.Line
		}
		w.line(line, protocol.Mark(line.Mark))
	}
	tell(len(x.order) - len(kept))
	if !m.printed && isDiff {
		w.result.Numbers = nil
	}
	w.result.Text = strings.TrimSuffix(w.text.String(), "\n")
	return w.result
}

// diffOf returns what the moment's diff says of some ops.
func (m *moment) diffOf(kept map[ir.ID]bool) *history.Diff {
	diff := &history.Diff{}
	only := func(nodes []*ir.Node) []*ir.Node {
		return slices.DeleteFunc(slices.Clone(nodes), func(node *ir.Node) bool { return !kept[node.ID] })
	}
	diff.Removed, diff.Moved = only(m.diff.Removed), only(m.diff.Moved)
	for _, change := range m.diff.Modified {
		if kept[change.After.ID] {
			diff.Modified = append(diff.Modified, change)
		}
	}
	return diff
}

// leftOutBefore counts for each kept op the others that come before it.
func (x *excerpt) leftOutBefore(kept map[ir.ID]bool) map[ir.ID]int {
	counts := map[ir.ID]int{}
	for i, op := range x.order {
		if kept[op] {
			counts[op] = i - len(counts)
		}
	}
	return counts
}

// withoutStubs also drops the labels of blocks that have only stubs, and what the others say of their predecessors,
// which are not all there.
func withoutStubs(lines []compare.Line, kept map[ir.ID]bool) (shown []compare.Line) {
	lines = slices.DeleteFunc(lines, func(line compare.Line) bool { return line.Op != 0 && !kept[line.Op] })
	for i, line := range lines {
		label := strings.TrimSpace(line.Was + line.Now)
		if !strings.HasPrefix(label, "^") {
			shown = append(shown, line)
			continue
		}
		if i+1 == len(lines) || lines[i+1].Op == line.Op {
			continue
		}
		whole := line.Now
		if line.Mark == compare.Removed {
			whole = line.Was
		}
		text, _, _ := strings.Cut(whole, "  // ")
		if was, _, _ := strings.Cut(line.Was, "  // "); line.Mark == compare.Changed && was == text {
			line.Mark = ""
		}
		line.Pieces = []compare.Piece{{Text: text}}
		shown = append(shown, line)
	}
	return shown
}
