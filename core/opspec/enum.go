package opspec

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Enum gives words to numbers.
type Enum struct {
	Cases []Case
	// Separator is set if the cases are bits that can be combined, and stands between their words.
	Separator string
}

// Case is one value of an enum.
type Case struct {
	Word  string
	Value int64
}

// enums has those that the tables name.
var enums = map[string]*Enum{}

// EnumNamed returns the enum of a dialect's attribute, such as "#arith.fastmath", or nil.
func EnumNamed(name string) *Enum { return enums[name] }

func casesOf(text string) (cases []Case) {
	for i, entry := range strings.Split(text, ",") {
		word, number, _ := strings.Cut(entry, "=")
		value := int64(i)
		if number != "" {
			value, _ = strconv.ParseInt(number, 10, 64)
		}
		cases = append(cases, Case{word, value})
	}
	return cases
}

// Words lists the words of the cases.
func (e *Enum) Words() []string { return ir.Map(e.Cases, func(c Case) string { return c.Word }) }

// Value returns the number that a word stands for.
func (e *Enum) Value(word string) (value int64, found bool) {
	for _, c := range e.Cases {
		if c.Word == word {
			return c.Value, true
		}
	}
	return 0, false
}

func (e *Enum) has(value int64) bool {
	left := value
	for _, c := range e.Cases {
		if c.Value == value {
			return true
		}
		left &^= c.Value
	}
	return e.Separator != "" && left == 0
}

// Spell returns the word for a value, or "". Bits are spelt as MLIR does it: first the groups, then the rest.
func (e *Enum) Spell(value int64) string {
	if i := slices.IndexFunc(e.Cases, func(c Case) bool { return c.Value == value }); i >= 0 {
		return e.Cases[i].Word
	}
	if !e.has(value) {
		return ""
	}
	var words []string
	for _, wantsGroups := range []bool{true, false} {
		for _, c := range e.Cases {
			isGroup := bits.OnesCount64(uint64(c.Value)) > 1
			if isGroup == wantsGroups && c.Value != 0 && value&c.Value == c.Value {
				words, value = append(words, c.Word), value&^c.Value
			}
		}
	}
	return strings.Join(words, e.Separator)
}

// Word returns what a value of an enum is called, however it is stored: `slt` for the integer 2, and `add` for
// #vector.kind<add>. It is "" if the attribute is no enum.
func (a *Attr) Word(value *ir.Attr) string {
	switch text := value.Str(); {
	case a.Enum != nil && value.Kind() == ir.IntAttr:
		return a.Enum.Spell(value.Int())
	case a.Enum != nil:
		return text
	case a.Kind[0] != '#' || value.Kind() != ir.OpaqueAttr || !a.Allows(value):
		return ""
	case strings.HasSuffix(a.Kind, ">") || enums[a.Kind] != nil:
		return strings.Trim(text[min(len(a.Kind), len(text)):], "< >")
	}
	return ""
}

// EnumWord is [Attr.Word] for an attribute of the ops of a name. It is "" if either is unknown.
func EnumWord(opName, attrName string, value *ir.Attr) string {
	spec := Find(opName)
	if spec == nil || spec.Attr(attrName) == nil {
		return ""
	}
	return spec.Attr(attrName).Word(value)
}
