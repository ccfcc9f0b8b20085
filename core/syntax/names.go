package syntax

import (
	"strconv"

	"github.com/passlens/passlens/core/ir"
)

// valueName is %text, or %text#member for one of several results that share a name.
type valueName struct {
	text   string
	number int32 // stands in for the text of a plain %12
	member int32
	size   int32 // of the group; 0 for a value that has no name
}

// namer names values as MLIR does: a region's own values first, and then those of the regions inside it, last first.
// In custom form sibling regions reuse names, and in generic form none does.
type namer struct {
	generic bool
	byID    []valueName
	orphans map[*ir.Value]valueName // of ops that are in no program
	used    map[string]bool
	taken   []string
	next    counters
}

type counters struct{ value, argument, conflict int32 }

func (n *namer) of(value *ir.Value) valueName {
	switch {
	case value == nil:
		return valueName{}
	case value.ID() == 0:
		return n.orphans[value]
	case int(value.ID()) < len(n.byID):
		return n.byID[value.ID()]
	}
	return valueName{}
}

func (n *namer) set(value *ir.Value, name valueName) {
	id := int(value.ID())
	if id == 0 {
		n.orphans[value] = name
		return
	}
	if id >= len(n.byID) {
		n.byID = append(n.byID, make([]valueName, id+1-len(n.byID))...)
	}
	n.byID[id] = name
}

func newNamer(root *ir.Op, generic bool) *namer {
	n := &namer{generic: generic, orphans: map[*ir.Value]valueName{}, used: map[string]bool{}}
	n.results(root)
	n.regionsOf(root)
	return n
}

func (n *namer) regionsOf(op *ir.Op) {
	for i := len(op.Regions()) - 1; i >= 0; i-- {
		n.region(op.Region(i))
	}
}

func (n *namer) region(region *ir.Region) {
	outer, taken := n.next, len(n.taken)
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
		n.next, n.taken = outer, n.taken[:taken]
	}
}

func (n *namer) arguments(block *ir.Block) {
	for _, argument := range block.Args() {
		suggestion := ""
		if suggest := argNamers[block.Parent().Name()]; suggest != nil && !n.generic {
			suggestion = suggest(argument)
		}
		if suggestion == "" && block.IsEntry() {
			suggestion = "arg" + strconv.Itoa(int(n.next.argument))
			n.next.argument++
		}
		n.group([]*ir.Value{argument}, suggestion)
	}
}

func (n *namer) results(op *ir.Op) {
	results := op.Results()
	if len(results) == 0 {
		return
	}
	first, name := 0, ""
	if suggest := resultNamers[op.Name()]; suggest != nil && !n.generic {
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

func (n *namer) group(values []*ir.Value, suggestion string) {
	name := valueName{size: int32(len(values))}
	if suggestion == "" {
		name.number = n.next.value
		n.next.value++
	} else {
		for name.text = suggestion; n.used[name.text]; n.next.conflict++ {
			name.text = suggestion + "_" + strconv.Itoa(int(n.next.conflict))
		}
		n.used[name.text], n.taken = true, append(n.taken, name.text)
	}
	for i, value := range values {
		name.member = int32(i)
		n.set(value, name)
	}
}

func (name valueName) appendGroup(text []byte) []byte {
	switch {
	case name.size == 0:
		return append(text, "<<UNKNOWN SSA VALUE>>"...)
	case name.text == "":
		return strconv.AppendInt(append(text, '%'), int64(name.number), 10)
	}
	return append(append(text, '%'), name.text...)
}

func (name valueName) append(text []byte) []byte {
	if text = name.appendGroup(text); name.size > 1 {
		text = strconv.AppendInt(append(text, '#'), int64(name.member), 10)
	}
	return text
}
