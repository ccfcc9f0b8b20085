package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// spelling is a name in two parts: %stem, %stem_number, or with no stem %number.
type spelling struct {
	stem   string
	number int32 // -1 for none
}

// spell splits a name, less its %. Equal spellings mean equal names.
func spell(name string) spelling {
	stem := name
	for stem != "" && isDigit(stem[len(stem)-1]) {
		stem = stem[:len(stem)-1]
	}
	digits := name[len(stem):]
	if digits == "" || len(digits) > 9 || digits[0] == '0' && len(digits) > 1 || stem != "" && (len(stem) < 2 || stem[len(stem)-1] != '_') {
		return spelling{name, -1}
	}
	number, _ := strconv.Atoi(digits)
	return spelling{strings.TrimSuffix(stem, "_"), int32(number)}
}

// valueName is %spelling, or %spelling#member for one of several results that share a name.
type valueName struct {
	spelling
	member int32
	size   int32 // of the group; 0 for a value that has no name
}

// namer names values as MLIR does: a region's own values first, and then those of the regions inside it, last first.
// In custom form sibling regions reuse names, and in generic form none does.
type namer struct {
	generic     bool
	byID        []storedName
	stemTexts   ir.Set[string]          // of byID and conflicts
	recentStems [2]int32                // places in stemTexts
	orphans     map[*ir.Value]valueName // of ops that are in no program
	used        map[spelling]bool       // the suggestions that were free
	usedNumbers bool                    // whether one of them ever ended in a number
	taken       []spelling              // the same, in order
	stems       []int32                 // of the names that conflicts have made, by their number
	next        counters
	ops         int
	// weightBytes counts those of large constants.
	weightBytes int
	source      *ir.Source
	// keptIn has, for each isolated op, the names from the source that are kept in it.
	// reserved is the entry of the op at hand.
	keptIn   map[*ir.Op]keptNames
	reserved keptNames
}

// storedName is a valueName in half the room, and without a pointer for the collector to follow.
type storedName struct{ stem, number, member, size int32 }

func (n *namer) stemIndex(stem string) int32 {
	texts := n.stemTexts.Items()
	for _, at := range n.recentStems {
		if int(at) < len(texts) && texts[at] == stem {
			return at
		}
	}
	n.stemTexts.Add(stem)
	n.recentStems = [2]int32{int32(n.stemTexts.Index(stem)), n.recentStems[0]}
	return n.recentStems[0]
}

func (name storedName) with(stems []string) valueName {
	if name.size == 0 {
		return valueName{}
	}
	return valueName{spelling{stems[name.stem], name.number}, name.member, name.size}
}

type counters struct{ value, argument int32 }

func (n *namer) of(value *ir.Value) valueName {
	switch {
	case value == nil:
		return valueName{}
	case value.ID() == 0:
		return n.orphans[value]
	case int(value.ID()) < len(n.byID):
		return n.byID[value.ID()].with(n.stemTexts.Items())
	}
	return valueName{}
}

// text returns the name of a value, or "".
func (n *namer) text(id ir.ID) string {
	if int(id) >= len(n.byID) {
		return ""
	}
	return string(n.byID[id].with(n.stemTexts.Items()).append(nil))
}

func (n *namer) set(value *ir.Value, name valueName) {
	id := int(value.ID())
	if id == 0 {
		n.orphans[value] = name
		return
	}
	if id >= len(n.byID) {
		n.byID = append(n.byID, make([]storedName, id+1-len(n.byID))...)
	}
	n.byID[id] = storedName{n.stemIndex(name.stem), name.number, name.member, name.size}
}

func newNamer(root *ir.Op, options Options) *namer {
	generic := options.Generic && !options.AsRead
	n := &namer{generic: generic, orphans: map[*ir.Value]valueName{}, used: map[spelling]bool{}}
	if program := root.Program(); program != nil && program.Root() == root {
		n.byID = make([]storedName, program.MaxValueID()+1)
		n.source = program.Trailer.Source
	}
	if options.AsRead {
		n.keepNames(root)
	}
	n.results(root)
	n.regionsOf(root)
	return n
}

func (n *namer) regionsOf(op *ir.Op) {
	if len(op.Regions()) == 0 {
		return
	}
	reserved, next, used := n.reserved, n.next, n.used
	kept := n.keptIn[op]
	if kept != nil {
		n.reserved = kept
	}
	// A function starts afresh, also where the graph shows it inside the op that embeds it.
	if kept != nil && op.HasAttr("sym_name") {
		n.next, n.used = counters{}, map[spelling]bool{}
		defer func() { n.next, n.used = next, used }()
	}
	for i := len(op.Regions()) - 1; i >= 0; i-- {
		n.region(op.Region(i))
	}
	n.reserved = reserved
}

func (n *namer) region(region *ir.Region) {
	outer, taken, conflicts := n.next, len(n.taken), len(n.stems)
	blocks := region.Blocks()
	for _, block := range blocks {
		n.arguments(block)
		for op := block.First(); op != nil; op = op.Next() {
			n.results(op)
		}
	}
	for i := len(blocks) - 1; i >= 0; i-- {
		for op := blocks[i].Last(); op != nil; op = op.Prev() {
			n.regionsOf(op)
		}
	}
	if !n.generic {
		for _, name := range n.taken[taken:] {
			delete(n.used, name)
		}
		n.next, n.taken, n.stems = outer, n.taken[:taken], n.stems[:conflicts]
	}
}

func (n *namer) arguments(block *ir.Block) {
	for _, argument := range block.Args() {
		if n.isNamed(argument) {
			continue
		}
		suggestion := n.chosenName(block.Parent(), argument)
		if suggest := opspec.Of(block.Parent()).NameArg; suggest != nil && !n.generic {
			suggestion = suggest(argument)
		}
		for block.IsEntry() && (suggestion == "" || n.reserved.has(spelling{suggestion, -1})) {
			suggestion = "arg" + strconv.Itoa(int(n.next.argument))
			n.next.argument++
		}
		n.group([]*ir.Value{argument}, suggestion)
	}
}

func (n *namer) results(op *ir.Op) {
	for _, entry := range op.Attrs() {
		if entry.Value.IsWeights() {
			n.weightBytes += entry.Value.Len() * entry.Value.Type().Elem().ByteWidth()
		}
	}
	results := op.Results()
	if n.ops++; len(results) == 0 {
		return
	}
	suggest := opspec.Of(op).ResultName()
	if suggest == nil && !op.Def().Known {
		suggest = n.chosenResultName
	}
	if slices.ContainsFunc(results, n.isNamed) {
		n.newResults(op, suggest)
		return
	}
	first, name := 0, ""
	if suggest != nil && !n.generic {
		name = suggest(op, 0)
		for i := 1; i < len(results); i++ {
			if next := suggest(op, i); next != "" {
				n.group(results[first:i], name)
				first, name = i, next
			}
		}
	}
	n.group(results[first:], name)
}

func (n *namer) isNamed(value *ir.Value) bool { return n.keptIn != nil && n.of(value).size > 0 }

// newResults names the results that an op has gained beside those that keep their names.
func (n *namer) newResults(op *ir.Op, suggest func(*ir.Op, int) string) {
	for i, result := range op.Results() {
		switch {
		case n.isNamed(result):
		case suggest != nil:
			n.group(ir.Values(result), suggest(op, i))
		default:
			n.group(ir.Values(result), "")
		}
	}
}

func (n *namer) group(values []*ir.Value, suggestion string) {
	if suggestion != "" {
		n.setGroup(values, n.claim(suggestion))
		return
	}
	for n.reserved.has(spelling{number: n.next.value}) {
		n.next.value++
	}
	n.setGroup(values, spelling{number: n.next.value})
	n.next.value++
}

func (n *namer) setGroup(values []*ir.Value, name spelling) {
	for i, value := range values {
		n.set(value, valueName{name, int32(i), int32(len(values))})
	}
}

// claim returns the suggestion if it is free, and else gives it the number of the next conflict.
func (n *namer) claim(suggestion string) spelling {
	name := spell(suggestion)
	made := name.number >= 0 && int(name.number) < len(n.stems) && n.stems[name.number] == n.stemIndex(name.stem)
	if !made && !n.used[name] && !n.reserved.has(name) {
		n.used[name], n.taken = true, append(n.taken, name)
		n.usedNumbers = n.usedNumbers || name.number >= 0
		return name
	}
	for {
		name = spelling{suggestion, int32(len(n.stems))}
		n.stems = append(withRoom(n.stems), n.stemIndex(suggestion))
		isTaken := n.usedNumbers && n.used[name] || n.reserved.has(name)
		if !isTaken {
			return name
		}
	}
}

func (name valueName) appendGroup(text []byte) []byte {
	if name.size == 0 {
		return append(text, "<<UNKNOWN SSA VALUE>>"...)
	}
	if text = append(append(text, '%'), name.stem...); name.number < 0 {
		return text
	}
	if name.stem != "" {
		text = append(text, '_')
	}
	return strconv.AppendInt(text, int64(name.number), 10)
}

func (name valueName) append(text []byte) []byte {
	if text = name.appendGroup(text); name.size > 1 {
		text = strconv.AppendInt(append(text, '#'), int64(name.member), 10)
	}
	return text
}
