package compare

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Listing is a snapshot with its text, as [List] prints it.
type Listing struct {
	*ir.Snapshot
	Text *syntax.Listing
}

// List prints a snapshot with the names that it was read with.
func List(snapshot *ir.Snapshot) Listing {
	return Listing{snapshot, history.List(snapshot, syntax.Options{AsRead: true})}
}

// line is a line of a listing.
type line struct {
	lineKey
	text string
	// number is that of the line in the file, if it is the first or the last of an op that was read from one.
	number int
}

// lineKey names a line by its innermost op, and by how many of that op's lines come before it. A label goes by its
// block, as does a part of an op that is printed apart, and the definition of an alias by what it stands for.
type lineKey struct {
	op, block ir.ID
	ordinal   int
	alias     string
}

// closingLine is the ordinal of the last of an op's several lines, so that a brace is never paired with a label.
const closingLine = -2

// side is a listing in lines, with the tables that comparing them takes.
type side struct {
	Listing
	lines []line
	nodes map[ir.ID]*ir.Node
	// aliases has what each stands for, and label names a block.
	aliases map[string]string
	label   func(ir.ID) string
}

func newSide(listing Listing) *side {
	s := &side{
		Listing: listing, nodes: map[ir.ID]*ir.Node{}, aliases: map[string]string{},
		label: history.Names(listing.Snapshot),
	}
	blockBegunBy := map[ir.ID]ir.ID{}
	for node := range s.Root.Walk() {
		s.nodes[node.ID] = node
		for _, block := range slices.Concat(node.Regions...) {
			if len(block.Ops) > 0 {
				blockBegunBy[block.Ops[0].ID] = block.ID
			}
		}
	}
	s.cutIntoLines()
	seen := map[ir.ID]int{}
	for i := range s.lines {
		l := &s.lines[i]
		if strings.HasPrefix(strings.TrimLeft(l.text, " "), "^") && i+1 < len(s.lines) {
			l.block = blockBegunBy[s.lines[i+1].op]
		}
		if l.op == 0 {
			l.alias = s.define(l.text)
		}
		if l.ordinal != closingLine && l.block == 0 && l.alias == "" {
			l.ordinal = seen[l.op]
			seen[l.op]++
		}
	}
	return s
}

// cutIntoLines gives each line its op and its number.
func (s *side) cutIntoLines() {
	var starts []int
	offset := 0
	for text := range strings.Lines(s.Text.Text) {
		s.lines, starts = append(s.lines, line{text: strings.TrimSuffix(text, "\n")}), append(starts, offset)
		offset += len(text)
	}
	lineAt := func(offset int) int {
		after, _ := slices.BinarySearch(starts, offset+1)
		return after - 1
	}
	var places []ir.Place
	if s.AsRead() {
		places = s.Source().Places()
	}
	for _, span := range s.Text.Spans {
		first, last := lineAt(span.Start), lineAt(span.End-1)
		for i := first; i <= last; i++ {
			s.lines[i].op, s.lines[i].block = span.Op, span.Part
		}
		if last > first {
			s.lines[last].ordinal = closingLine
		}
		inSource := s.Source().Lines(span.Op)
		if span.Part != 0 {
			inSource = s.Source().PartLines(span.Part)
		}
		if inSource.First > 0 && int(inSource.Last) <= len(places) {
			s.lines[last].number = places[inSource.Last-1].Line
			s.lines[first].number = places[inSource.First-1].Line
		}
	}
}

// define notes the alias that a line defines, and returns what that stands for, or "".
func (s *side) define(text string) string {
	name, definition, found := strings.Cut(text, " = ")
	if !found || !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, "!") {
		return ""
	}
	s.aliases[name] = s.spell(tokens(definition))
	return s.aliases[name]
}

// spell writes aliases out, since one name can stand for another thing on each side.
func (s *side) spell(words []string) string { return strings.Join(ir.Map(words, s.expand), "") }

func (s *side) expand(word string) string {
	if definition, isAlias := s.aliases[word]; isAlias {
		return definition
	}
	return word
}

// tokens cuts a line into words, names and single characters.
func tokens(text string) (all []string) {
	for text != "" {
		isName := text[0] == '%' || text[0] == '^'
		isLong := isName || isWordByte(text[0]) || text[0] == '#' || text[0] == '!'
		end := 1
		for isLong && end < len(text) && (isWordByte(text[end]) || isName && strings.IndexByte("#$-", text[end]) >= 0) {
			end++
		}
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
