package opspec

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Check says what is wrong with one op, as an error from [ir.Op.Errorf], or returns nil. For a pure op that
// neither has regions nor ends one, it may look only at the op, symbols, the name of the parent, and the types and
// constant values of the operands.
type Check func(symbols Symbols, op *ir.Op) error

// Symbols resolves references.
type Symbols interface {
	// Symbol returns the op that a reference means when seen from an op, or nil.
	Symbol(from *ir.Op, reference *ir.Attr) *ir.Op
}

// Checks lists checks for a spec.
func Checks(checks ...Check) []Check { return checks }

// Locally makes a check of a function that needs no symbols.
func Locally(check func(op *ir.Op) error) Check {
	return func(_ Symbols, op *ir.Op) error { return check(op) }
}

// Count is a number of operands, results or regions that an op may have.
type Count struct{ Least, Most int }

// many is more than any op has.
const many = 1 << 26

// Exactly allows n.
func Exactly(n int) Count { return Count{n, n} }

// AtLeast allows n or more.
func AtLeast(n int) Count { return Count{n, many} }

// Check returns an error on op unless have is within the count.
func (c Count) Check(op *ir.Op, what string, have int) error {
	switch {
	case c.Least <= have && have <= c.Most:
		return nil
	case c.Least == c.Most:
		return op.Errorf("needs %d %s, but has %d", c.Least, what, have)
	case have < c.Least:
		return op.Errorf("needs at least %d %s, but has %d", c.Least, what, have)
	}
	return op.Errorf("takes at most %d %s, but has %d", c.Most, what, have)
}

// Bodies checks that the op has regions, each one block that ends in terminator.
func Bodies(terminator string) Check {
	return func(_ Symbols, op *ir.Op) error {
		for i, region := range op.Regions() {
			if region.Entry() == nil {
				return op.Errorf("needs a block in region #%d", i)
			}
			if last := region.Entry().Last(); !last.Is(terminator) {
				return last.Errorf("cannot end a region of '%s', which needs '%s'", op.Name(), terminator)
			}
		}
		return AtLeast(1).Check(op, "regions", len(op.Regions()))
	}
}

// Inside checks that the op's parent has one of these names.
func Inside(parents ...string) Check {
	return func(_ Symbols, op *ir.Op) error {
		if !op.Parent().Is(parents...) {
			return op.Errorf("must be directly inside '%s'", strings.Join(parents, "' or '"))
		}
		return nil
	}
}

// SameTypes returns an error on op unless two lists of types are equal.
func SameTypes(op *ir.Op, what string, have []*ir.Type, whose string, want []*ir.Type) error {
	if !slices.Equal(have, want) {
		return op.Errorf("has %s of type (%s), but %s are (%s)", what, ir.JoinTypes(have), whose, ir.JoinTypes(want))
	}
	return nil
}
