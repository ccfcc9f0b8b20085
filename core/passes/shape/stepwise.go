package shape

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/tensor"
)

// Stepwise infers ops one by one, as a reader makes them. It evaluates only what can be a shape, and so no weights.
type Stepwise struct{ n *inference }

// NewStepwise returns one that knows no values yet.
func NewStepwise() Stepwise {
	return Stepwise{&inference{Trace: &rewrite.Trace{}, known: map[*ir.Value]*ir.Attr{}, notesCopies: true}}
}

// Constant is that of [opspec.Facts].
func (s Stepwise) Constant(v *ir.Value) *ir.Attr {
	if constant := s.n.Constant(v); isSmall(constant.Type()) {
		return constant
	}
	return nil
}

// AsShape is that of [opspec.Facts].
func (s Stepwise) AsShape(v *ir.Value) *ir.Type { return s.n.AsShape(v) }

type noSymbols struct{}

func (noSymbols) Symbol(_ *ir.Op, _ *ir.Attr) *ir.Op { return nil }

// Infer refines the results of an op that has no users yet. It leaves one alone that does not fit its spec.
func (s Stepwise) Infer(op *ir.Op) {
	if slices.Contains(op.OperandTypes(), ir.Unknown) || opspec.Conforms(noSymbols{}, op) != nil {
		return
	}
	// A file may have any attributes at all, such as a stride of 0. The rule then says nothing.
	types, _ := tensor.Try(func() []*ir.Type {
		types, _ := ops.Infer(op, s)
		return types
	})
	if op.Is("tf.Identity", "tf.IdentityN", "tf.StopGradient", "tf.XlaSharding", "tf.Cast") {
		types = op.OperandTypes()
	}
	s.n.refineAll(op.Results(), types)
	if op.Is("tf.Identity", "tf.IdentityN") {
		for i, result := range op.Results() {
			s.n.known[result] = s.Constant(op.Operand(i))
		}
		return
	}
	isNoShape := func(t *ir.Type) bool { return !isSmall(t) || !t.Elem().IsInt() }
	if slices.ContainsFunc(op.ResultTypes(), isNoShape) {
		return
	}
	results, _ := opspec.FoldWith(op, ir.Map(op.Operands(), s.Constant))
	for i, folded := range results {
		if folded.Attr != nil {
			s.n.known[op.Result(i)] = folded.Attr
		}
	}
}

func isSmall(t *ir.Type) bool { return t.IsStatic() && t.NumElements() <= 2*maxRank }
