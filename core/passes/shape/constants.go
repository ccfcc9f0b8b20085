package shape

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// source follows a value back through the ops that only hand it on.
func source(v *ir.Value) *ir.Value {
	for {
		switch def := v.Def(); {
		case def.Is("tf.Identity", "tf.IdentityN"):
			v = def.Operand(v.Index())
		case def.Is(executor.Graph, executor.Island) && v.Index() < def.Body().Last().NumOperands():
			v = def.Body().Last().Operand(v.Index())
		default:
			return v
		}
	}
}

// Constant returns what a value is known to be, or nil.
func (n *inference) Constant(v *ir.Value) *ir.Attr {
	if known := n.known[v]; known != nil || v == nil {
		return known
	}
	if !n.notesCopies {
		v = source(v)
	}
	if n.known[v] != nil {
		return n.known[v]
	}
	return opspec.Constant(v)
}

// evaluate notes what op folds to without replacing it, and reports whether it folds.
func (n *inference) evaluate(op *ir.Op) bool {
	if op.NumResults() > 0 && n.known[op.Result(0)] != nil {
		return true
	}
	results, err := opspec.FoldWith(op, ir.Map(op.Operands(), n.Constant))
	for i, folded := range results {
		value, t := folded.Attr, folded.Attr.Type()
		if folded.Value != nil {
			value, t = n.Constant(folded.Value), folded.Value.Type()
		}
		if value != nil {
			n.known[op.Result(i)], t = value, value.Type()
		}
		n.refine(op.Result(i), t)
	}
	return err == nil
}

// maxRank is TensorFlow's limit on the dimensions of a tensor.
const maxRank = 254

// AsShape returns a type with the shape that a vector spells, or nil if not even its length is known.
func (n *inference) AsShape(v *ir.Value) *ir.Type {
	if v.Type().Rank() == 0 || v == nil {
		return nil
	}
	sizes, known := n.sizesIn(v, 0)
	if !known || len(sizes) > maxRank {
		return nil
	}
	return ir.Tensor(ir.F32, ir.Map(sizes, func(size int64) int64 { return max(size, ir.Dynamic) })...)
}

// sizesIn returns the elements of a vector or a scalar, with ir.Dynamic for each that is not known.
func (n *inference) sizesIn(v *ir.Value, depth int) (sizes []int64, known bool) {
	const maxDepth = 6
	constant := n.Constant(v)
	if depth > 0 && v.Type().Rank() == 1 {
		constant = opspec.Constant(v) // TensorFlow picks no elements out of a vector that it has only evaluated
	}
	if constant.Kind() == ir.DenseAttr && constant.Len() <= maxRank {
		return constant.Ints(), true
	}
	count := v.Type().NumElements()
	if count < 0 || count > maxRank || v.Type().Rank() > 1 {
		return nil, false
	}
	switch def := v.Def(); {
	case depth == maxDepth || !tf.Owns(def):
	case def.Is("tf.Shape"):
		sizes = def.Input("input").Type().Shape()
	case def.Is("tf.Pack"):
		sizes = n.joinedSizes(def.Operands(), depth)
	case def.Is("tf.ConcatV2"):
		sizes = n.joinedSizes(def.Inputs("values"), depth)
	case def.Is("tf.GatherV2"):
		all, _ := n.sizesIn(def.Input("params"), depth+1)
		picks, _ := n.sizesIn(def.Input("indices"), depth+1)
		if len(picks) > 0 && slices.Min(picks) >= 0 && slices.Max(picks) < int64(len(all)) {
			sizes = ir.Map(picks, func(i int64) int64 { return all[i] })
		}
	}
	if int64(len(sizes)) != count {
		sizes = slices.Repeat([]int64{ir.Dynamic}, int(count))
	}
	return sizes, true
}

func (n *inference) joinedSizes(parts []*ir.Value, depth int) (sizes []int64) {
	for _, part := range parts {
		own, known := n.sizesIn(part, depth+1)
		if !known {
			return nil
		}
		sizes = append(sizes, own...)
	}
	return sizes
}
