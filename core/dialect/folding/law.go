// Package folding spells the folds of an op as a list of laws, such as x + 0 = x, which are tried in their order.
package folding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Query is an op, and what is known of its operands.
type Query struct {
	*ir.Op
	// Constants has nil for an operand that is none.
	Constants []*ir.Attr
}

// Type returns that of the first result.
func (q Query) Type() *ir.Type { return q.Result(0).Type() }

// From returns the op that gives operand i if it has one of these names, and otherwise nil.
func (q Query) From(i int, names ...string) *ir.Op { return From(q.Operand(i), names...) }

// From returns the op that gives v if it has one of these names, and otherwise nil.
func From(v *ir.Value, names ...string) *ir.Op {
	if v.Def().Is(names...) {
		return v.Def()
	}
	return nil
}

// Known returns the constants of the operands of a name.
func (q Query) Known(name string) []*ir.Attr {
	start, end := q.InputRange(name)
	return q.Constants[start:end]
}

// Law is one way in which an op folds.
type Law struct {
	// Says names the rewrite, and stands in the reason why an op does not fold.
	Says string
	// Try returns nothing if the law does not apply. It may add what keeps an op of the right form from folding.
	Try func(q Query) ([]opspec.Folded, error)
}

// Laws has those of some ops, by their names without the dialect. A key may have several names, with spaces between.
type Laws map[string][]Law

// ToValue is a law by which the result is a value that exists. The function returns nil where it does not apply.
func ToValue(says string, find func(q Query) *ir.Value) Law {
	return Law{says, func(q Query) ([]opspec.Folded, error) {
		if value := find(q); value != nil && value != q.Result(0) && value.Type() == q.Type() {
			return []opspec.Folded{{Value: value}}, nil
		}
		return nil, nil
	}}
}

// ToConstant is a law by which the result is a constant. The function returns nil where it does not apply.
func ToConstant(says string, compute func(q Query) *ir.Attr) Law {
	return Law{says, func(q Query) ([]opspec.Folded, error) {
		if constant := compute(q); constant != nil {
			return []opspec.Folded{{Attr: constant}}, nil
		}
		return nil, nil
	}}
}

// InPlace is a law by which the op stays, in a simpler form. The function returns what changes it, or nil.
func InPlace(says string, plan func(q Query) func()) Law {
	return Law{says, func(q Query) ([]opspec.Folded, error) {
		if change := plan(q); change != nil {
			return []opspec.Folded{{Change: change}}, nil
		}
		return nil, nil
	}}
}

// Keeps is the law by which the result is operand i.
func Keeps(says string, i int) Law {
	return ToValue(says, func(q Query) *ir.Value { return q.Operand(i) })
}

// If returns the law with a further condition.
func (l Law) If(holds func(q Query) bool) Law {
	return Law{l.Says, func(q Query) ([]opspec.Folded, error) {
		if !holds(q) {
			return nil, nil
		}
		return l.Try(q)
	}}
}

// IfRight returns the law with a condition on the constant of the second operand.
func (l Law) IfRight(holds func(*ir.Attr) bool) Law {
	return l.If(func(q Query) bool { return holds(q.Constants[1]) })
}

// SameOperands reports whether the first two operands are one value.
func SameOperands(q Query) bool { return q.Operand(0) == q.Operand(1) }

// By makes a folder of some laws.
func By(laws ...Law) opspec.Folder {
	return func(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
		var obstacle error
		for _, law := range laws {
			results, err := law.Try(Query{op, constants})
			if len(results) > 0 {
				results[0].Law = law.Says
				return results, nil
			}
			if obstacle == nil {
				obstacle = err
			}
		}
		if obstacle != nil {
			return nil, obstacle
		}
		return nil, &noLaw{laws}
	}
}

// noLaw spells its reason only if somebody asks.
type noLaw struct{ laws []Law }

func (n *noLaw) Error() string {
	says := ir.Map(n.laws, func(law Law) string { return law.Says })
	return fmt.Sprintf("its operands fit none of its folds (%s)", strings.Join(says, "; "))
}

// Into gives the ops of a dialect their folders, and adds a spec for an op that has none so far.
func Into(ops []opspec.Op, dialect string, tables ...Laws) []opspec.Op {
	ops = slices.Clone(ops)
	for _, table := range tables {
		for _, names := range slices.Sorted(maps.Keys(table)) {
			for name := range strings.FieldsSeq(names) {
				name = dialect + "." + name
				at := slices.IndexFunc(ops, func(spec opspec.Op) bool { return spec.Name == name })
				if at < 0 {
					at, ops = len(ops), append(ops, opspec.Op{Name: name})
				}
				ops[at].Fold = By(table[names]...)
			}
		}
	}
	return ops
}
