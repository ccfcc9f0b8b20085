package tensorop

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Query is an op of which something is asked before it runs. Its methods give nil, or false, for what is not known.
type Query struct {
	*ir.Op
	// Values are the op's operands, or those that an op around it passes in.
	Values []*ir.Value
	facts  opspec.Facts
	// constants has an entry for each operand while the op is folded.
	constants []*ir.Attr
}

// Passing is facts for an op whose operands stand for other values.
type Passing struct {
	opspec.Facts
	Values []*ir.Value
}

// Ask returns the query of an op.
func Ask(op *ir.Op, facts opspec.Facts) Query {
	if passing, isPassing := facts.(Passing); isPassing {
		return Query{Op: op, Values: passing.Values, facts: passing.Facts}
	}
	return Query{Op: op, Values: op.Operands(), facts: facts}
}

// evident knows what the IR says outright.
type evident struct{}

func (evident) Constant(v *ir.Value) *ir.Attr { return opspec.Constant(v) }

func (evident) AsShape(*ir.Value) *ir.Type { return nil }

// Look returns the query of an op whose operands are known only if they are constants.
func Look(op *ir.Op) Query { return Ask(op, evident{}) }

// InferAll makes an inferrer of a rule. Only the shapes and the subtypes of what it gives count, and not the elements.
func InferAll(rule func(Query) []*ir.Type) opspec.Inferrer {
	return func(op *ir.Op, facts opspec.Facts) []*ir.Type { return rule(Ask(op, facts)) }
}

// Infer is InferAll for a rule that gives one shape for all results.
func Infer(rule func(Query) *ir.Type) opspec.Inferrer {
	return InferAll(func(q Query) []*ir.Type { return q.ForAll(rule(q)) })
}

// ForAll repeats a type for each result.
func (q Query) ForAll(t *ir.Type) []*ir.Type { return slices.Repeat(ir.Types(t), q.NumResults()) }

// Out returns the type of the first result.
func (q Query) Out() *ir.Type { return q.Result(0).Type() }

// Value returns the operand of a name.
func (q Query) Value(name string) *ir.Value {
	if start, end := q.InputRange(name); start < end {
		return q.Values[start]
	}
	return nil
}

// Type returns the type of an operand.
func (q Query) Type(name string) *ir.Type { return q.Value(name).Type() }

// Types returns the types of a run of operands.
func (q Query) Types(name string) []*ir.Type {
	start, end := q.InputRange(name)
	return ir.TypesOf(q.Values[start:end])
}

// Constants returns the elements of each of a run of operands.
func (q Query) Constants(name string) []*ir.Attr {
	start, end := q.InputRange(name)
	if q.constants != nil {
		return q.constants[start:end]
	}
	return ir.Map(q.Values[start:end], q.facts.Constant)
}

// Constant returns the elements of an operand.
func (q Query) Constant(name string) *ir.Attr {
	if constants := q.Constants(name); len(constants) > 0 {
		return constants[0]
	}
	return nil
}

// IntsOf returns the elements of a constant, unless there are too many to be about shapes.
func IntsOf(a *ir.Attr) ([]int64, bool) {
	if a.Kind() != ir.DenseAttr || a.Len() > 1<<16 {
		return nil, false
	}
	return a.Ints(), true
}

// Ints returns the elements of an operand as integers.
func (q Query) Ints(name string) ([]int64, bool) { return IntsOf(q.Constant(name)) }

// Int returns the one integer of an operand.
func (q Query) Int(name string) (int64, bool) {
	if values, _ := q.Ints(name); len(values) == 1 {
		return values[0], true
	}
	return 0, false
}

// Size returns a scalar operand as a dimension.
func (q Query) Size(name string) int64 {
	if n, known := q.Int(name); known && n >= 0 {
		return n
	}
	return ir.Dynamic
}

// AsShape returns the shape that an operand spells.
func (q Query) AsShape(name string) *ir.Type {
	if t := q.facts.AsShape(q.Value(name)); t != nil {
		return t
	}
	if t := q.Type(name); t.Rank() == 1 {
		return dim.OfRank(int(t.Dim(0)))
	}
	return nil
}
