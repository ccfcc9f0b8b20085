package opspec

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/ir"
)

// Constraint is a set of types.
type Constraint struct {
	text    string
	choices []choice
}

// choice is a container of some elements.
type choice struct {
	container container
	classes   []class
	// names are the texts of exact types, or the names of dialect types.
	names []string
}

// container tests the shape of a type, and returns its element.
type container struct {
	words string
	holds func(*ir.Type) bool
}

type class struct {
	words string
	has   func(*ir.Type) bool
}

func ofKind(kind ir.TypeKind) func(*ir.Type) bool {
	return func(t *ir.Type) bool { return t.Kind() == kind }
}

func ofRank(rank int) container {
	holds := func(t *ir.Type) bool { return t.IsTensor() && t.Rank() == rank }
	return container{fmt.Sprintf("a tensor of rank %d of ", rank), holds}
}

func isBare(t *ir.Type) bool { return t.Elem() == t }

var containers = map[string]container{
	"":       {"", isBare},
	"tensor": {"a tensor of ", (*ir.Type).IsTensor},
	"ranked": {"a ranked tensor of ", func(t *ir.Type) bool { return t.IsTensor() && t.HasRank() }},
	"vector": {"a vector of ", ofKind(ir.VectorKind)},
	"memref": {"a memref of ", (*ir.Type).IsMemRef},
	"shaped": {"a shaped type of ", (*ir.Type).IsShaped},
	"like": {"a scalar, vector or tensor of ", func(t *ir.Type) bool {
		return isBare(t) || t.IsTensor() || t.Kind() == ir.VectorKind
	}},
	"rank0": ofRank(0), "rank1": ofRank(1), "rank2": ofRank(2), "rank3": ofRank(3), "rank4": ofRank(4), "rank5": ofRank(5),
}

var classes = map[string]class{
	"any":      {"any type", func(*ir.Type) bool { return true }},
	"float":    {"a float type", (*ir.Type).IsFloat},
	"int":      {"a signless integer type", isSignless},
	"sint":     {"a signed integer type", func(t *ir.Type) bool { return t.IsInt() && t.String()[0] == 's' }},
	"uint":     {"an unsigned integer type", (*ir.Type).IsUnsigned},
	"complex":  {"a complex type", ofKind(ir.ComplexKind)},
	"quant":    {"a quantized type", ofKind(ir.QuantKind)},
	"tuple":    {"a tuple", ofKind(ir.TupleKind)},
	"function": {"a function", ofKind(ir.FunctionKind)},
}

// isSignless leaves out i1, which a constraint names by itself.
func isSignless(t *ir.Type) bool { return t.Kind() == ir.IntKind && t != ir.I1 && t.String()[0] == 'i' }

// constraints has one for each text, since the tables repeat a few hundred.
var constraints sync.Map

func constraintOf(text string) *Constraint {
	if text == "" {
		return nil
	}
	if known, has := constraints.Load(text); has {
		return known.(*Constraint)
	}
	c := &Constraint{text: text}
	for alternative := range strings.SplitSeq(text, "|") {
		c.choices = append(c.choices, choiceOf(alternative))
	}
	constraints.Store(text, c)
	return c
}

func choiceOf(text string) choice {
	head, elements := splitCall(text)
	if elements == "" {
		head, elements = "", head
	}
	c := choice{container: containers[head]}
	if c.container.holds == nil {
		panic(fmt.Sprintf("the constraint %q has an unknown container", text))
	}
	for word := range strings.SplitSeq(elements, ",") {
		if class, isClass := classes[word]; isClass {
			c.classes = append(c.classes, class)
		} else {
			c.names = append(c.names, word)
		}
	}
	return c
}

// Allows reports whether the set has t. A nil set has all types.
func (c *Constraint) Allows(t *ir.Type) bool { return c == nil || c.allows(t, t.Elem()) }

// allows reports whether the set has t, if the elements of t count as elem.
func (c *Constraint) allows(t, elem *ir.Type) bool {
	for i := range c.choices {
		if choice := &c.choices[i]; choice.container.holds(t) && choice.hasElement(elem) {
			return true
		}
	}
	return false
}

func (c *choice) hasElement(elem *ir.Type) bool {
	for _, class := range c.classes {
		if class.has(elem) {
			return true
		}
	}
	if name := elem.Name(); name != "" {
		return slices.ContainsFunc(c.names, func(word string) bool { return word[1:] == name })
	}
	text := elem.String()
	if text[0] == '!' {
		text, _, _ = strings.Cut(text, "<")
	}
	return slices.Contains(c.names, text)
}

// Only returns the text of the set's one type, or "" if it has several.
func (c *Constraint) Only() string {
	if c == nil || strings.ContainsAny(c.text, "|(") || len(c.choices[0].names) != 1 || len(c.choices[0].classes) > 0 {
		return ""
	}
	return c.text
}

// String describes the set in words.
func (c *Constraint) String() string {
	describe := func(c choice) string {
		words := append(ir.Map(c.classes, func(c class) string { return c.words }), c.names...)
		return c.container.words + oneOf(words)
	}
	return strings.Join(ir.Map(c.choices, describe), ", or ")
}

func oneOf(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
