package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// One new op renumbers every later value, so an ordinary diff of two texts finds little in common. Here lines are paired
// by the op that they belong to, and a value that only has a new name is no change.

// line is a line of a listing.
type line struct {
	lineKey
	text string
	// number is that of the line in the file, if it is the first or the last of an op that was read from one.
	number int
}

// lineKey names a line by its innermost op, and by how many of that op's lines come before it.
type lineKey struct {
	op      ir.ID
	ordinal int
}

// closingLine is the ordinal of the last of an op's several lines, so that a brace is never paired with a label.
const closingLine = -2

func (s *state) lines() []line {
	listing := s.listing()
	lines := ir.Map(strings.Split(strings.TrimSuffix(listing.Text, "\n"), "\n"), func(text string) line { return line{text: text} })
	for span := range slices.Chunk(lineSpans(listing), 3) {
		for i := span[1] - 1; i < span[2]; i++ {
			lines[i].op = ir.ID(span[0])
		}
		first, last := s.placesOf(ir.ID(span[0]))
		lines[span[2]-1].number = last.Line
		if span[2] > span[1] {
			lines[span[2]-1].ordinal = closingLine
		}
		lines[span[1]-1].number = first.Line
	}
	seen := map[ir.ID]int{}
	for i, l := range lines {
		if l.ordinal != closingLine {
			lines[i].ordinal, seen[l.op] = seen[l.op], seen[l.op]+1
		}
	}
	return lines
}

// diffLine is a line of the diff, in pieces that are kept, removed or added.
type diffLine struct {
	op     ir.ID
	number int
	mark   protocol.Mark
	pieces []piece
}

type piece struct {
	text string
	mark protocol.Mark
}

func (m *moment) diffLines() (diff []diffLine) {
	before, after := m.before.lines(), m.after.lines()
	old, lasts := map[lineKey]string{}, map[lineKey]bool{}
	for _, l := range after {
		lasts[l.lineKey] = true
	}
	// A removed line follows the last one before it that is still there.
	anchor, removedAfter := lineKey{ordinal: -1}, map[lineKey][]diffLine{}
	for _, l := range before {
		if old[l.lineKey] = l.text; !lasts[l.lineKey] && m.marks[l.op] != "" {
			removed := diffLine{l.op, l.number, protocol.Removed, []piece{{text: l.text}}}
			removedAfter[anchor] = append(removedAfter[anchor], removed)
		} else if lasts[l.lineKey] {
			anchor = l.lineKey
		}
	}
	diff = removedAfter[lineKey{ordinal: -1}]
	for _, l := range after {
		row := diffLine{op: l.op, number: l.number, pieces: []piece{{text: l.text}}}
		if was, existed := old[l.lineKey]; !existed {
			row.mark = protocol.Added
		} else if pieces := m.diffTokens(l.op, was, l.text); pieces != nil {
			row.mark, row.pieces = protocol.Changed, pieces
		} else if m.marks[l.op] == protocol.Moved && l.ordinal == 0 {
			row.mark = protocol.Moved
		}
		diff = append(append(diff, row), removedAfter[l.lineKey]...)
	}
	return diff
}

// tokens cuts a line into words, value names and single characters.
func tokens(text string) (all []string) {
	isWord := func(c byte) bool {
		return c >= 0x80 || c == '_' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	for text != "" {
		end := 1
		for (isWord(text[0]) || text[0] == '%') && end < len(text) && (isWord(text[end]) || text[0] == '%' && strings.IndexByte("#$-", text[end]) >= 0) {
			end++
		}
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

// diffTokens returns nil if two lines of an op differ only in their indentation and in the names of values.
func (m *moment) diffTokens(op ir.ID, was, now string) (pieces []piece) {
	was, body := strings.TrimLeft(was, " "), strings.TrimLeft(now, " ")
	if was == body && m.marks[op] != protocol.Changed {
		return nil
	}
	letters := map[string]rune{}
	spell := func(words []string, s, other *state) []rune {
		operands := s.operandWords(op, other)
		operand, significant := 0, s.namesThatMatter(op)
		return ir.Map(words, func(word string) rune {
			if word[0] == '%' {
				if operand < len(operands) && word == operands[operand].name {
					word, operand = operands[operand].word, operand+1
				} else if !slices.Contains(significant, word) {
					word = ""
				}
			}
			if letters[word] == 0 {
				letters[word] = rune(len(letters) + 1)
			}
			return letters[word]
		})
	}
	a, b, at := tokens(was), tokens(body), 0
	for _, d := range joinClose(lcs.DiffRunes(spell(a, m.before, m.after), spell(b, m.after, m.before))) {
		pieces = append(pieces, piece{text: strings.Join(b[at:d.ReplStart], "")},
			piece{strings.Join(a[d.Start:d.End], ""), protocol.Removed}, piece{strings.Join(b[d.ReplStart:d.ReplEnd], ""), protocol.Added})
		at = d.ReplEnd
	}
	if pieces == nil {
		return nil
	}
	return slices.Concat([]piece{{text: now[:len(now)-len(body)]}}, pieces, []piece{{text: strings.Join(b[at:], "")}})
}

func (s *state) namesThatMatter(op ir.ID) []string {
	if node := s.node(op); node != nil {
		return syntax.NamesThatMatter(node)
	}
	return nil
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

// operandWord is what an operand is compared as: "" like any other value, unless the other state has another in its place.
type operandWord struct{ name, word string }

func (s *state) operandWords(op ir.ID, other *state) (words []operandWord) {
	if op == 0 || s.node(op) == other.node(op) {
		return nil
	}
	mine, theirs := s.node(op).Operands, other.node(op).Operands
	for i, value := range mine {
		words = append(words, operandWord{name: s.listing().ValueName(value)})
		if len(mine) == len(theirs) && theirs[i] != value || len(mine) != len(theirs) && !slices.Contains(theirs, value) {
			words[i].word = fmt.Sprint("%", value)
		}
	}
	return words
}

// textDiff leaves out the unchanged lines that are not near a change.
// If m.printed, lines have their numbers in the files.
func (m *moment) textDiff() protocol.Text {
	const context = 3
	lines, result := m.diffLines(), protocol.Text{}
	var text strings.Builder
	length := 0 // in the UTF-16 units that the editor counts
	write := func(part string) {
		text.WriteString(part)
		for _, r := range part {
			length += utf16.RuneLen(r)
		}
	}
	near := func(i int) bool {
		return slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], func(l diffLine) bool { return l.mark != "" })
	}
	for i := 0; i < len(lines); {
		end := i
		for end < len(lines) && !near(end) {
			end++
		}
		l := lines[i]
		if end > i+1 {
			l, i = diffLine{mark: protocol.Skipped, pieces: []piece{{text: fmt.Sprintf("// %d unchanged lines", end-i)}}}, end-1
		}
		for _, p := range l.pieces {
			from := length
			if write(p.text); p.mark != "" && length > from {
				result.Ranges = append(result.Ranges, protocol.Range{From: from, To: length, Mark: p.mark})
			}
		}
		write("\n")
		if m.printed {
			result.Numbers = append(result.Numbers, l.number)
		}
		result.Lines, i = append(result.Lines, l.mark), i+1
		result.Spans = append(result.Spans, int(l.op), len(result.Lines), len(result.Lines))
	}
	result.Text = strings.TrimSuffix(text.String(), "\n")
	return result
}
