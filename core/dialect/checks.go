package dialect

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Count is a number of operands, results or regions that an op may have.
type Count struct{ Least, Most int }

// Exactly allows n.
func Exactly(n int) Count { return Count{n, n} }

// AtLeast allows n or more.
func AtLeast(n int) Count { return Count{n, 1<<31 - 1} }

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

// Counts checks the numbers of operands and results.
func Counts(operands, results Count) Check {
	return func(_ *Verifier, op *ir.Op) error {
		if err := operands.Check(op, "operands", op.NumOperands()); err != nil {
			return err
		}
		return results.Check(op, "results", op.NumResults())
	}
}

// Bodies checks that the op has so many regions, each one block that ends in terminator.
func Bodies(count Count, terminator string) Check {
	return func(_ *Verifier, op *ir.Op) error {
		for i, region := range op.Regions() {
			if region.Entry() == nil {
				return op.Errorf("needs a block in region #%d", i)
			}
			if last := region.Entry().Last(); !last.Is(terminator) {
				return last.Errorf("cannot end a region of '%s', which needs '%s'", op.Name(), terminator)
			}
		}
		return count.Check(op, "regions", len(op.Regions()))
	}
}

// Inside checks that the op's parent has one of these names.
func Inside(parents ...string) Check {
	return func(_ *Verifier, op *ir.Op) error {
		if !op.Parent().Is(parents...) {
			return op.Errorf("must be directly inside '%s'", strings.Join(parents, "' or '"))
		}
		return nil
	}
}

var kindNames = map[ir.AttrKind]string{
	ir.IntAttr: "an integer", ir.StringAttr: "a string", ir.SymbolAttr: "a symbol", ir.TypeAttr: "a type",
	ir.ArrayAttr: "an array", ir.DictAttr: "a dictionary", ir.FloatAttr: "a float",
}

// Needs checks that the op has attributes of one kind; with ir.NoAttr any kind will do.
func Needs(kind ir.AttrKind, names ...string) Check {
	return func(_ *Verifier, op *ir.Op) error {
		for _, name := range names {
			if !op.HasAttr(name) {
				return op.Errorf("needs the attribute '%s'", name)
			}
			if kind != ir.NoAttr && op.Attr(name).Kind() != kind {
				return op.Errorf("needs %s as '%s'", kindNames[kind], name)
			}
		}
		return nil
	}
}

// Calls checks that these attributes name functions, each by a symbol or by an array of them.
func Calls(names ...string) Check {
	return func(v *Verifier, op *ir.Op) error {
		for _, name := range names {
			references := []*ir.Attr{op.Attr(name)}
			if op.Attr(name).Kind() == ir.ArrayAttr {
				references = op.Attr(name).Elems()
			}
			for _, reference := range references {
				if reference.Kind() != ir.SymbolAttr {
					return op.Errorf("needs a symbol as '%s'", name)
				}
				if !v.Symbol(op, reference).Is("func.func") {
					return op.Errorf("refers to %s as '%s', but there is no such function", reference, name)
				}
			}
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
