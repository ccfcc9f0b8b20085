// Package shapes holds the rules that give the shapes of an op's results from those of its operands.
package shapes

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// Facts is what is known of the values in a program.
type Facts interface {
	// Constant returns the elements of a value, or nil.
	Constant(v *ir.Value) *ir.Attr
	// AsShape returns a type whose shape a vector of integers spells, as far as that is known.
	AsShape(v *ir.Value) *ir.Type
}

// Infer returns a type for each of op's first results, or nil for one of which nothing is known. Only the shapes and
// the subtypes of these types count, and not their elements. It is false if the op has no rule.
func Infer(op *ir.Op, facts Facts) ([]*ir.Type, bool) {
	return query{op, op.Operands(), facts}.answer()
}

func (q query) answer() ([]*ir.Type, bool) {
	switch op, rule := q.Op, rules[q.Name()]; {
	case op.NumResults() == 0:
		return nil, false
	case rule != nil:
		return rule(q), true
	case makesDataset(op):
		return ir.Types(sized()), true
	case op.Has(ir.SameType | ir.SameTypeResolveRef | ir.SameShape):
		return q.forAll(merged(q)), true
	case op.Has(ir.Broadcastable):
		return ir.Types(broadcast(q)), true
	}
	return nil, false
}

func makesDataset(op *ir.Op) bool {
	name := strings.TrimRight(op.Name(), "V0123456789")
	return op.Def().Known && strings.HasSuffix(name, "Dataset") && tf.IsVariant(op.Result(0).Type())
}

var rules = map[string]func(query) []*ir.Type{}

// defineMany gives a rule to ops, named with spaces between them. A name without a dialect is TensorFlow's.
func defineMany(names string, rule func(query) []*ir.Type) {
	for name := range strings.FieldsSeq(names) {
		if !strings.Contains(name, ".") {
			name = "tf." + name
		}
		rules[name] = rule
	}
}

func define(names string, rule func(query) *ir.Type) {
	defineMany(names, func(q query) []*ir.Type { return ir.Types(rule(q)) })
}

const dynamic = ir.Dynamic

// maxRank keeps a rule from making a shape of absurd length out of the size of a vector.
const maxRank = 254

// query is an op whose results are asked for. Its methods give nil, or false, for what is not known.
type query struct {
	*ir.Op
	// operands are the op's own, or those that an op around it passes in.
	operands []*ir.Value
	facts    Facts
}

func (q query) operand(i int) *ir.Value {
	if i < 0 || i >= len(q.operands) {
		return nil
	}
	return q.operands[i]
}

func (q query) in(i int) *ir.Type { return q.operand(i).Type() }

func (q query) inputs() []*ir.Type { return ir.TypesOf(q.operands) }

func (q query) ints(i int) ([]int64, bool) {
	a := q.facts.Constant(q.operand(i))
	if a.Kind() != ir.DenseAttr || a.Len() > 1<<16 {
		return nil, false
	}
	return a.Ints(), true
}

func (q query) int(i int) (int64, bool) {
	if values, _ := q.ints(i); len(values) == 1 {
		return values[0], true
	}
	return 0, false
}

// size returns a scalar operand as a dimension.
func (q query) size(i int) int64 {
	if n, known := q.int(i); known && n >= 0 {
		return n
	}
	return dynamic
}

// asShape returns the shape that an operand spells.
func (q query) asShape(i int) *ir.Type {
	if t := q.facts.AsShape(q.operand(i)); t != nil {
		return t
	}
	if q.in(i).Rank() == 1 {
		return ofRank(int(q.in(i).Dim(0)))
	}
	return nil
}

// held returns the type of what a resource or variant operand holds.
func (q query) held(i int) *ir.Type {
	if subtypes := tf.Subtypes(q.in(i)); len(subtypes) > 0 {
		return subtypes[0]
	}
	return nil
}

func (q query) forAll(t *ir.Type) []*ir.Type { return slices.Repeat(ir.Types(t), q.NumResults()) }

// of returns a type of this shape. Any negative size counts as dynamic.
func of(parts ...[]int64) *ir.Type {
	return ir.Tensor(ir.F32, ir.Map(slices.Concat(parts...), func(size int64) int64 { return max(size, dynamic) })...)
}

func sized(dims ...int64) *ir.Type { return of(dims) }

func ofRank(rank int) *ir.Type {
	if rank < 0 || rank > maxRank {
		return nil
	}
	return of(slices.Repeat([]int64{dynamic}, rank))
}

// dimsOf returns a copy of the dimensions of a type that must have this rank.
func dimsOf(t *ir.Type, rank int) []int64 {
	if t.Rank() != rank {
		return slices.Repeat([]int64{dynamic}, rank)
	}
	return slices.Clone(t.Shape())
}

// axisOf resolves an axis, which counts from the end if it is negative.
func axisOf(axis int64, rank int) (int, bool) {
	if axis < 0 {
		axis += int64(rank)
	}
	return int(axis), axis >= 0 && axis < int64(rank)
}

func withDim(t *ir.Type, axis int64, size int64) *ir.Type {
	at, ok := axisOf(axis, t.Rank())
	if !ok {
		return nil
	}
	return of(t.Shape()[:at], []int64{size}, t.Shape()[at+1:])
}

func insertDim(t *ir.Type, axis int64, size int64) *ir.Type {
	at, ok := axisOf(axis, t.Rank()+1)
	if !ok {
		return nil
	}
	return of(t.Shape()[:at], []int64{size}, t.Shape()[at:])
}

func removeDim(t *ir.Type, axis int64) *ir.Type {
	at, ok := axisOf(axis, t.Rank())
	if !ok {
		return nil
	}
	return of(t.Shape()[:at], t.Shape()[at+1:])
}

func plus(a, b int64) int64 {
	if a < 0 || b < 0 {
		return dynamic
	}
	return a + b
}

func times(a, b int64) int64 {
	if (a < 0 || b < 0) && a != 0 && b != 0 {
		return dynamic
	}
	return a * b
}

func over(a, b int64) int64 {
	if a < 0 || b <= 0 {
		return dynamic
	}
	return a / b
}

// Meet returns have with all that known adds to its shape and its subtype. Where they disagree, have wins.
func Meet(have, known *ir.Type) *ir.Type {
	if have == known || !have.IsTensor() || !known.IsTensor() || have.HasRank() && known.HasRank() && have.Rank() != known.Rank() {
		return have
	}
	if own, other := tf.Subtypes(have), tf.Subtypes(known); len(other) == 1 && len(own) <= 1 && have.Elem().Name() == known.Elem().Name() {
		subtype := other[0]
		// A list whose items are declared as bare variants says nothing about them.
		if len(own) == 1 && (own[0].HasRank() || own[0].Elem() != tf.Variant()) {
			subtype = Meet(own[0], subtype)
		}
		have = have.WithElem(ir.DialectType(have.Elem().Name(), subtype))
	}
	if !known.HasRank() || have.IsStatic() {
		return have
	}
	dims := dimsOf(have, known.Rank())
	for axis, size := range known.Shape() {
		if dims[axis] == dynamic {
			dims[axis] = size
		}
	}
	return ir.EncodedTensor(have.Elem(), dims, have.Encoding())
}

// meetAll returns all that is known of types that must be the same.
func meetAll(types ...*ir.Type) (all *ir.Type) {
	for _, t := range types {
		if all == nil {
			all = t
		}
		all = Meet(all, t)
	}
	return all
}

func merged(q query) *ir.Type { return meetAll(q.inputs()...) }

// like is the rule of an op whose result has the shape of one operand.
func like(i int) func(query) *ir.Type { return func(q query) *ir.Type { return q.in(i) } }

// spelledBy is the rule of an op that is given the shape of its result.
func spelledBy(i int) func(query) *ir.Type { return func(q query) *ir.Type { return q.asShape(i) } }

func broadcastOf(a, b *ir.Type) *ir.Type {
	if dims, ok := ir.BroadcastShapes(a.Shape(), b.Shape()); ok && a.HasRank() && b.HasRank() {
		return of(dims)
	}
	return nil
}

func broadcast(q query) *ir.Type {
	all := sized()
	for _, t := range q.inputs() {
		all = broadcastOf(all, t)
	}
	return all
}
