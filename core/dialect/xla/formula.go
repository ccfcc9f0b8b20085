package xla

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// formula is what an elementwise instruction does to one element. It serves whole tensors and scalar computations.
type formula struct {
	arity int
	// A float has one of these two, by the arity.
	unary  func(x float64) float64
	binary tensor.Binary
	// integer gets extended words, of which the second is 0 if there is one operand. Its result is wrapped.
	integer func(t intType, a, b uint64) uint64
	// custom is for what depends on attributes, mixes types or works on the bits of floats. If it gives nil, the
	// others apply.
	custom func(s signature) tensor.WordFunc
	// floats, if set, gives the same for whole tensors of floats, and faster.
	floats func(m *tensor.Math, operands []*tensor.Tensor) *tensor.Tensor
}

// signature is an instruction with the element types that it turned out to have.
type signature struct {
	*Instruction
	jitter   tensor.Jitter
	operands []*ir.Type
	result   *ir.Type
}

// onWords returns the formula for the types of a signature.
func (f formula) onWords(s signature) tensor.WordFunc {
	if len(s.operands) != f.arity {
		tensor.Failf("needs %d operands, but has %d", f.arity, len(s.operands))
	}
	for _, elem := range append(s.operands, s.result) {
		if !tensor.Holds(elem) || tensor.IsText(elem) {
			noKernelFor(elem)
		}
	}
	if f.custom != nil {
		if words := f.custom(s); words != nil {
			return words
		}
	}
	elem := s.sameType(append(s.operands, s.result)...)
	decode, encode := tensor.Decoder(elem), s.jitter.Encoder(elem)
	switch {
	case elem.IsFloat() && f.unary != nil:
		return func(a, _, _ uint64) uint64 { return encode(f.unary(decode(a))) }
	case elem.IsFloat() && f.binary.Float != nil:
		return func(a, b, _ uint64) uint64 { return encode(f.binary.Float(decode(a), decode(b))) }
	case !tensor.IsInteger(elem) || f.integer == nil:
		noKernelFor(elem)
	}
	t, wrap := intTypeOf(elem), tensor.Wrapper(elem)
	return func(a, b, _ uint64) uint64 { return wrap(f.integer(t, a, b)) }
}

func noKernelFor(elem *ir.Type) { tensor.Unsupportedf("has no kernel for elements of type %s", elem) }

// sameType returns the one type that some must have.
func (s signature) sameType(types ...*ir.Type) *ir.Type {
	for _, t := range types {
		if t != types[0] {
			tensor.Failf("needs one element type, but has %s and %s", types[0], t)
		}
	}
	return types[0]
}

// sameFloat is sameType for floats.
func (s signature) sameFloat(types ...*ir.Type) *ir.Type {
	if !s.sameType(types...).IsFloat() {
		noKernelFor(types[0])
	}
	return types[0]
}

func elemsOf(tensors []*tensor.Tensor) []*ir.Type {
	return ir.Map(tensors, func(t *tensor.Tensor) *ir.Type { return t.Elem })
}

// apply computes a formula of tensors that have one shape, or are scalars.
func (c *call) apply(f formula, elem *ir.Type, operands ...*tensor.Tensor) *tensor.Tensor {
	words := f.onWords(signature{c.Instruction, c.Jitter, elemsOf(operands), elem})
	var shape []int64
	for _, x := range operands {
		if x.Rank() > 0 && len(shape) > 0 {
			tensor.NeedShape(x, shape...)
		} else if x.Rank() > 0 {
			shape = x.Shape
		}
	}
	// Floats have faster loops of their own.
	switch {
	case elem.IsFloat() && f.unary != nil:
		return c.Map(operands[0], f.unary)
	case elem.IsFloat() && f.binary.Float != nil:
		return c.Combine(f.binary, operands[0], operands[1])
	case elem.IsFloat() && f.floats != nil:
		return f.floats(c.Math, operands)
	}
	return c.MapWords(elem, shape, words, operands...)
}

func elementwise(f formula) routine {
	return single(func(c *call) *tensor.Tensor { return c.apply(f, c.elem(0), c.operands...) })
}

// broadcasting are the formulas of which CHLO has a variant whose operands broadcast.
const broadcasting = `add and atan2 compare divide maximum minimum multiply next_after or polygamma power remainder
	select shift_left shift_right_arithmetic shift_right_logical subtract xor zeta`

func elementwiseKernels() map[string]kernel {
	found := map[string]kernel{}
	for name, f := range formulas {
		found[name] = computing(elementwise(f))
	}
	for name := range strings.FieldsSeq(broadcasting) {
		found["broadcast_"+name] = computing(single(func(c *call) *tensor.Tensor {
			return c.apply(formulas[name], c.elem(0), c.broadcastOperands()...)
		}))
	}
	return found
}

// broadcastOperands gives the operands one shape, as NumPy does unless broadcast_dimensions places the lower rank.
func (c *call) broadcastOperands() []*tensor.Tensor {
	operands := slices.Clone(c.operands)
	var rank int64
	for _, x := range operands {
		rank = max(rank, x.Rank())
	}
	var shape []int64
	for i, x := range operands {
		if x.Rank() < rank && len(c.list("broadcast_dimensions")) > 0 {
			operands[i] = c.placed(x, c.list("broadcast_dimensions"), rank)
		}
		shape = tensor.BroadcastShape(shape, operands[i].Shape)
	}
	return ir.Map(operands, func(x *tensor.Tensor) *tensor.Tensor { return c.Broadcast(x, shape) })
}
