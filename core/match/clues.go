package match

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// A clue is one thing that can be said of an op, as a hash. Anchors store these hashes, so what goes into a clue must
// never change: give a better clue a new name.
type clue int

const (
	// place is the op's line and column in the input, and site that with its symbols and attributes.
	place clue = iota
	site
	// lineBefore and lineAfter are the text of the lines around its own.
	lineBefore
	lineAfter
	// location is its loc(...), line the text of its line in the input, and label what that calls its results.
	location
	line
	label
	// content is its attributes; producers and users are the names of its nearest neighbours.
	content
	producers
	users
	// The rest also hash its symbols: it with its neighbours' attributes, then all that leads to it or follows from it.
	near
	above
	below
	aboveNames
	belowNames
	around
	clueCount
)

var clueNames = [clueCount]string{
	"place", "site", "lineBefore", "lineAfter", "location", "line", "label", "content", "producers", "users",
	"near", "above", "below", "aboveNames", "belowNames", "around",
}

// clues has 0 for a clue that an op lacks.
type clues [clueCount]hash

const storedBits = 1<<48 - 1

func (h hash) String() string { return fmt.Sprintf("%x", uint64(h&storedBits)) }

func hashText(text string) hash {
	if text == "" {
		return 0
	}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text)) // a hash takes any bytes
	return hash(sum.Sum64())
}

// lastingNumbers numbers names and attributes by their text, so that they are the same in every run.
func lastingNumbers(snapshot *ir.Snapshot) numbers {
	n := numbers{map[string]hash{}, map[*ir.Attr]hash{}}
	for node := range snapshot.Root.Walk() {
		n.names[node.Name()] = hashText(node.Name())
		for _, attr := range node.Attrs {
			n.names[attr.Name] = hashText(attr.Name)
			if _, known := n.attrs[attr.Value]; !known {
				n.attrs[attr.Value] = hashText(attr.Value.Brief())
			}
		}
	}
	return n
}

// subject returns the op whose flow speaks for v. A wrapper and its terminator have none, and go by the op inside.
func (x *Index) subject(v *vertex) *vertex {
	if v.parent != nil && v.parent.terminator == v && isWrapper(v.parent) {
		v = v.parent
	}
	for isWrapper(v) {
		v = x.flow[v.index+1]
	}
	return v
}

func isWrapper(v *vertex) bool {
	hasOneBlock := len(v.Regions) == 1 && len(v.Regions[0]) == 1
	return hasOneBlock && len(v.Results) > 0 && v.terminator != nil && len(v.Regions[0][0].Args) == 0
}

// position returns where the input has an op, or the op that it was made from.
func (x *Index) position(v *vertex) hash {
	if v.Loc.Line == 0 {
		return 0
	}
	return hash(v.Loc.Line).and(0).and(hash(v.Loc.Col))
}

func (x *Index) inputLine(number int32) string {
	if number < 1 || int(number) > len(x.lines) {
		return ""
	}
	return strings.TrimSpace(x.lines[number-1])
}

// labelOf returns the names that a line of the input defines: its results, or a symbol.
func labelOf(line string) string {
	if results, _, assigns := strings.Cut(line, "="); assigns && strings.HasPrefix(line, "%") {
		return results
	}
	head, _, _ := strings.Cut(line, "(")
	return head
}

func (x *Index) cluesOf(v *vertex) (c clues) {
	s, text := x.subject(v), x.inputLine(v.Loc.Line)
	scope := hashText(symbolsOf(v))
	c[place], c[line], c[label] = x.position(v), hashText(text), hashText(labelOf(text))
	if text != "" {
		c[lineBefore], c[lineAfter] = hashText(x.inputLine(v.Loc.Line-1)), hashText(x.inputLine(v.Loc.Line+1))
	}
	if v.Loc.Attr != nil && v.Loc.Attr != unknownLocation {
		c[location] = hashText(v.Loc.Text())
	}
	c[content] = v.content.and(0).and(s.content) // equal hashes would cancel
	if c[place] != 0 {
		c[site] = c[place].and(scope).and(c[content])
	}
	c[producers], c[users] = s.name, s.name
	c[near] = scope.and(c[content])
	for _, input := range s.inputs {
		c[producers] = c[producers].and(input.name).and(hash(input.port))
		if input.port >= 0 {
			c[near] = c[near].and(input.content)
		}
	}
	for _, user := range s.users { // they have no order
		c[users] += user.name.and(hash(user.port))
		c[near] += user.content.and(hash(user.port))
	}
	c[near] = c[near].and(c[producers])
	c[aboveNames], c[above] = scope.and(s.above[0]), scope.and(s.above[1])
	c[belowNames], c[below] = scope.and(s.below[0]), scope.and(s.below[1])
	c[around] = c[above].and(c[below])
	for i := range c {
		c[i] &= storedBits
	}
	return c
}

// symbolsOf returns the symbols that hold an op, and its own, as in "@outer::@main".
func symbolsOf(v *vertex) string {
	var path []string
	for ; v != nil; v = v.parent {
		if symbol := v.Attrs.Get("sym_name"); symbol != nil {
			path = append(path, "@"+symbol.Str())
		}
	}
	slices.Reverse(path)
	return strings.Join(path, "::")
}

// fingerprint hashes a program's ops, attributes and wiring, whatever their IDs.
func fingerprint(flow []*vertex) (sum hash) {
	ordinals := map[ir.ID]hash{}
	for _, v := range flow {
		for _, value := range Values(v.Node) {
			ordinals[value.ID] = hash(len(ordinals) + 1)
		}
	}
	for _, v := range flow {
		sum = sum.and(v.content).and(hash(len(v.Results)))
		if v.parent != nil {
			sum = sum.and(hash(v.parent.index))
		}
		for _, operand := range v.Operands {
			sum = sum.and(ordinals[operand])
		}
	}
	return sum
}

// Values returns what an op defines: its results, then the arguments of its blocks.
func Values(node *ir.Node) []ir.Definition {
	values := slices.Clip(node.Results)
	for _, block := range slices.Concat(node.Regions...) {
		values = append(values, block.Args...)
	}
	return values
}
