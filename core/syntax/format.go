package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// A format is a list of these:
//
//	`word`  `(`              fixed text; `` stops the next space, ` ` is one, and `\n` starts a line
//	$name                    an operand, attribute, region or successor; qualified($name) keeps an attribute's prefix
//	operands  regions        all of them
//	type(X)                  the types of $name, operands or results
//	functional-type(X, Y)    (types) -> types
//	attr-dict                the other attributes; attr-dict-with-keyword puts `attributes` before them
//	( ... ^ ... )?           there only if the element before the ^ is; (...):(...)? has the other case too
//	oilist(`a` X | `b` Y)    optional clauses, in any order
//	custom<Name>             a [Part] of the spec; custom<Name>($a, ...) is a [PartOf]
//
// A directive is the op's or its dialect's. A PartOf gets the name in each of its arguments, so that
// custom<X>($a, type($a), ref($b)) gives it a, a and b, and the dictionary leaves out the attributes among them that
// are in no ref. It fills in the draft with Bind, SetTypes and Set.
//
// A type that the text leaves out comes from a tie, from a trait that makes all types one, from a constraint that
// allows only one, or for a result from the spec's Infer, which then sees an op that stands in no program.
var formatToken = regexp.MustCompile("`[^`]*`|\\$?[\\w-]+|\\S")

// element is a part, with what an optional group needs to know of it.
type element struct {
	Part
	// present reports whether an op has what the element shows.
	present func(*ir.Op) bool
	// tokens are those of a literal.
	tokens []string
	// flag is the name of the unit attribute that the element is.
	flag string
	// skip notes in a draft that the element was left out.
	skip func(*Draft)
}

// compiler reads one format.
type compiler struct {
	*form
	tokens [][]int
	// wantsSpace and afterPunctuation decide on the space before the next element.
	wantsSpace, afterPunctuation bool
}

type formatError struct{ error }

func compileFormat(f *form) (whole Part, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case formatError:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	c := &compiler{form: f, tokens: formatToken.FindAllStringIndex(f.spec.Format, -1), wantsSpace: true}
	elements, anchor := c.elements()
	if c.peek() != "" || anchor >= 0 {
		c.fail("has a stray ')', '|' or '^'")
	}
	whole = sequenceOf(elements)
	whole.Shows = append(whole.Shows, ir.OperandSegmentsAttr)
	return whole, nil
}

func sequenceOf(elements []element) Part {
	return Sequence(ir.Map(elements, func(e element) Part { return e.Part })...)
}

func (c *compiler) fail(format string, arguments ...any) {
	column := len(c.spec.Format)
	if len(c.tokens) > 0 {
		column = c.tokens[0][0]
	}
	problem := fmt.Sprintf(format, arguments...)
	panic(formatError{fmt.Errorf("the format of %s %s, before column %d", c.spec.Name, problem, column+1)})
}

func (c *compiler) peek() string {
	if len(c.tokens) == 0 {
		return ""
	}
	return c.spec.Format[c.tokens[0][0]:c.tokens[0][1]]
}

func (c *compiler) next() string {
	token := c.peek()
	if token == "" {
		c.fail("ends early")
	}
	c.tokens = c.tokens[1:]
	return token
}

func (c *compiler) accept(token string) bool { return c.peek() == token && c.next() == token }

func (c *compiler) expect(tokens ...string) {
	for _, token := range tokens {
		if !c.accept(token) {
			c.fail("needs %q", token)
		}
	}
}

// elements reads a list, and returns the index of the one with a ^, or -1.
func (c *compiler) elements() (elements []element, anchor int) {
	anchor = -1
	for !slices.Contains([]string{"", ")", "|"}, c.peek()) {
		elements = append(elements, c.element())
		if c.accept("^") {
			anchor = len(elements) - 1
		}
	}
	return elements, anchor
}

func (c *compiler) element() element {
	token := c.next()
	switch token[0] {
	case '`':
		return c.literal(strings.Trim(token, "`"))
	case '$':
		return c.variable(token[1:], false)
	}
	switch token {
	case "(":
		return c.group()
	case "oilist":
		return c.clauses()
	case "custom":
		return c.custom()
	case "attr-dict", "attr-dict-with-keyword":
		c.afterPunctuation = false
		return element{Part: c.dictionary(token != "attr-dict")}
	case "operands":
		return c.spaced(operandsElement(wholeList))
	case "regions":
		return c.spaced(c.regionsElement(0, ir.Variadic))
	case "type":
		c.expect("(")
		defer c.expect(")")
		return c.spaced(typesElement(c.typed()))
	case "qualified":
		c.expect("(")
		defer c.expect(")")
		if c.peek() == "type" {
			return c.element()
		}
		return c.variable(c.next()[1:], true)
	case "functional-type":
		c.expect("(")
		inputs := c.typed()
		c.expect(",")
		defer c.expect(")")
		return c.spaced(functionalElement(inputs, c.typed()))
	}
	c.fail("has the unknown directive %q", token)
	return element{}
}

// typed reads what a directive for types is about.
func (c *compiler) typed() run {
	token := c.next()
	switch token {
	case "operands":
		return wholeList
	case "results":
		return run{index: all, arity: ir.Variadic, isResult: true}
	default:
		r, found := runNamed(c.spec, strings.TrimPrefix(token, "$"))
		if !found {
			c.fail("names %s, which is no operand or result", token)
		}
		return r
	}
}

func (c *compiler) variable(name string, qualified bool) element {
	spec := c.spec
	if r, found := runNamed(spec, name); found && !r.isResult {
		return c.spaced(operandsElement(r))
	}
	if attr := spec.Attr(name); attr != nil {
		if (attr.Kind == "unit" || attr.Kind == "flag") && c.peek() == "^" {
			return element{Part: literalPart("", nil, name), present: isSet(attr), flag: name}
		}
		return c.spaced(attrElement(attr, qualified))
	}
	if i := opspec.SlotIndex(spec.Regions, name); i >= 0 {
		return c.spaced(c.regionsElement(i, spec.Regions[i].Arity))
	}
	if i := opspec.SlotIndex(spec.Successors, name); i >= 0 {
		return c.spaced(successorsElement(i, spec.Successors[i].Arity))
	}
	c.fail("names $%s, which the spec lacks", name)
	return element{}
}

// spaced puts a space before an element where MLIR does.
func (c *compiler) spaced(e element) element {
	if show := e.Print; c.wantsSpace || !c.afterPunctuation {
		e.Print = func(p *Printer, op *ir.Op) { show(p.Text(" "), op) }
	}
	c.wantsSpace, c.afterPunctuation = true, false
	return e
}

func (c *compiler) literal(text string) element {
	switch text {
	case "", " ":
		c.wantsSpace, c.afterPunctuation = false, text == ""
		return element{Part: literalPart(text, nil)}
	case `\n`:
		c.wantsSpace = false
		return element{Part: Part{Parse: func(*Parser, *Draft) {}, Print: func(p *Printer, _ *ir.Op) { p.Newline() }}}
	}
	tight := "<>(){}[],"
	if c.afterPunctuation {
		tight = ">)}],"
	}
	printed := text
	if c.wantsSpace && (len(text) > 1 && text != "->" || !strings.Contains(tight, text[:1])) {
		printed = " " + text
	}
	c.wantsSpace = len(text) > 1 || !strings.Contains("<({[", text)
	c.afterPunctuation = !isWordStart(text[0])
	tokens := []string{text}
	return element{Part: literalPart(printed, tokens), tokens: tokens}
}

func isWordStart(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func literalPart(printed string, tokens []string, shows ...string) Part {
	return Part{
		Parse: func(p *Parser, _ *Draft) { p.Expect(tokens...) },
		Print: func(p *Printer, _ *ir.Op) { p.Text(printed) },
		Shows: shows,
	}
}

func (c *compiler) group() element {
	elements, anchor := c.elements()
	c.expect(")")
	var otherwise []element
	if c.accept(":") {
		c.expect("(")
		otherwise, _ = c.elements()
		c.expect(")")
	}
	c.expect("?")
	if anchor < 0 || elements[anchor].present == nil {
		c.fail("has an optional group without an anchor that can be missing")
	}
	starts := startOf(elements)
	if starts == nil {
		c.fail("has an optional group whose start cannot be told")
	}
	return optionalElement(elements, elements[anchor], starts, sequenceOf(otherwise))
}

func (c *compiler) clauses() element {
	c.expect("(")
	var clauses [][]element
	for more := true; more; more = c.accept("|") {
		c.wantsSpace, c.afterPunctuation = true, false
		clause, _ := c.elements()
		if len(clause) == 0 || clause[0].tokens == nil {
			c.fail("has a clause that starts with no word")
		}
		clauses = append(clauses, clause)
	}
	c.expect(")")
	return clausesElement(clauses)
}
