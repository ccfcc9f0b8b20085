package syntax

import (
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// keeper gives values the names that they have in the source, wherever the parser would read them back so. Passes can
// bring two of one name together; then the first keeps it.
type keeper struct {
	*namer
	isolated *ir.Op
	kept     keptNames
	stack    []spelling
}

// keptNames has those that are kept inside one isolated op. While they are being found, it says which are visible.
type keptNames map[spelling]bool

func (k keptNames) has(name spelling) bool {
	if k == nil {
		return false // without hashing the name
	}
	_, isKept := k[name]
	return isKept
}

func (n *namer) keepNames(root *ir.Op) {
	n.keptIn = map[*ir.Op]keptNames{}
	n.keepInside(root)
}

func (n *namer) keepInside(isolated *ir.Op) {
	k := &keeper{namer: n, isolated: isolated, kept: keptNames{}}
	n.keptIn[isolated] = k.kept
	k.regions(isolated)
}

func (k *keeper) regions(op *ir.Op) {
	for _, region := range op.Regions() {
		outer := len(k.stack)
		for _, block := range region.Blocks() {
			k.keep(block.Args())
			for inner := block.First(); inner != nil; inner = inner.Next() {
				if inner.Has(ir.IsolatedFromAbove) || inner.HasAttr(FormAttr) && inner.HasAttr("sym_name") {
					k.keepInside(inner)
				} else {
					k.regions(inner)
				}
				k.keep(inner.Results())
			}
		}
		if op == k.isolated && len(op.Regions()) == 1 {
			return // no name comes after these
		}
		for _, name := range k.stack[outer:] {
			k.kept[name] = false
		}
		k.stack = k.stack[:outer]
	}
}

func (k *keeper) keep(values []*ir.Value) {
	for len(values) > 0 {
		group, size := k.groupName(values[0]), 1
		for size < len(values) && k.groupName(values[size]) == group {
			size++
		}
		if name := spell(group); group != "" && !k.kept[name] {
			k.kept[name] = true
			k.stack = append(k.stack, name)
			k.setGroup(values[:size], name)
		}
		values = values[size:]
	}
}

// groupName returns the name of a value in the source, without its % and its #member, or "".
func (n *namer) groupName(value *ir.Value) string {
	group, _, _ := strings.Cut(n.source.Name(value.ID()), "#")
	return strings.TrimPrefix(group, "%")
}

// chosenName returns the name of a value of an op in unknown syntax, unless that is only a number. Its dialect chose
// the name, and may read a meaning into it.
func (n *namer) chosenName(owner *ir.Op, value *ir.Value) string {
	if n.generic || owner.Def().Known || !owner.HasAttr(FormAttr) {
		return ""
	}
	if name := n.groupName(value); name != "" && !isDigit(name[0]) && !numberedName.MatchString("%"+name) {
		return name
	}
	return ""
}

// chosenResultName is the [ResultNamer] of ops in unknown syntax.
func (n *namer) chosenResultName(op *ir.Op, i int) string {
	if i > 0 && n.groupName(op.Result(i)) == n.groupName(op.Result(i-1)) {
		return ""
	}
	return n.chosenName(op, op.Result(i))
}

// labels returns those of a region's blocks: as in the source if names are kept and no two are alike.
func (n *namer) labels(region *ir.Region) []string {
	numbered := make([]string, len(region.Blocks()))
	var kept ir.Set[string]
	for i, block := range region.Blocks() {
		numbered[i] = "^bb" + strconv.Itoa(i)
		if n.keptIn == nil {
			continue
		}
		if label := n.source.Name(block.ID()); label != "" {
			kept.Add(label)
		} else {
			kept.Add(numbered[i])
		}
	}
	if kept.Len() == len(numbered) {
		return kept.Items()
	}
	return numbered
}

// Names returns a function that gives the names of the values and blocks in a text that is printed with AsRead.
func Names(root *ir.Op) func(ir.ID) string {
	if notation := notationFor(root); notation != nil {
		return listIn(notation, root, Options{AsRead: true, Elide: 1}).ValueName
	}
	n := newNamer(root, Options{AsRead: true})
	labels := map[ir.ID]string{}
	for op := range root.Walk() {
		for _, region := range op.Regions() {
			if len(region.Blocks()) < 2 {
				continue
			}
			for i, label := range n.labels(region) {
				labels[region.Blocks()[i].ID()] = label
			}
		}
	}
	byID, stems := n.byID, n.stemTexts.Items()
	return func(id ir.ID) string {
		if int(id) >= len(byID) || byID[id].size == 0 {
			return labels[id]
		}
		return string(byID[id].with(stems).append(nil))
	}
}
