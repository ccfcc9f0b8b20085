package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func (c *compiler) custom() element {
	c.expect("<")
	name := c.next()
	c.expect(">")
	switch directive := c.spec.Directive(name).(type) {
	case Part:
		c.wantsSpace, c.afterPunctuation = true, false
		return element{Part: directive, present: c.anyPresent(directive.Shows)}
	case PartOf:
		names, filled := c.arguments()
		part := directive(names...)
		isNoAttr := func(name string) bool { return c.spec.Attr(name) == nil }
		part.Shows = slices.Concat(part.Shows, slices.DeleteFunc(slices.Clone(filled), isNoAttr))
		return c.spaced(element{Part: part, present: c.anyPresent(filled)})
	}
	c.fail("names the directive %s, which the spec lacks", name)
	return element{}
}

// arguments reads `($a, type($b), ref($c))`, and returns all the names, and those that are in no ref.
func (c *compiler) arguments() (names, filled []string) {
	c.expect("(")
	isReference := false
	for depth := 1; depth > 0; {
		switch token := c.next(); {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "ref" || token == ",":
			isReference = token == "ref"
		case token[0] == '$' && isReference:
			names = append(names, token[1:])
		case token[0] == '$':
			names, filled = append(names, token[1:]), append(filled, token[1:])
		}
	}
	return names, filled
}

// anyPresent returns a test for whether an op has an attribute or operand of one of these names.
func (c *compiler) anyPresent(names []string) func(*ir.Op) bool {
	var tests []func(*ir.Op) bool
	for _, name := range names {
		if r, found := runNamed(c.spec, name); found {
			tests = append(tests, r.isPresent)
		} else if attr := c.spec.Attr(name); attr != nil {
			tests = append(tests, isSet(attr))
		}
	}
	return func(op *ir.Op) bool {
		return slices.ContainsFunc(tests, func(test func(*ir.Op) bool) bool { return test(op) })
	}
}
