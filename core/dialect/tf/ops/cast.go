package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func castOps(s *specs) {
	s.add("Cast", spec{
		Traits: ir.Elementwise,
		Infer:  like("x"),
		Fold:   fold(func(q query) (opspec.Folded, error) { return q.Bypass(q.Value("x")) }),
		Eval:   eval(cast),
	})
	s.add("Bitcast", spec{
		Infer: infer(inferBitcast),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Bitcast(c.Input("input"), c.Elem(0)) }),
	})
	s.add("ToBool", spec{Infer: scalar, Eval: eval(toBool), Cost: opspec.Free})
	s.add("Complex", spec{Fold: fold(foldComplex)})
}

func cast(c *call) *tensor.Tensor {
	x, elem := c.Input("x"), c.Elem(0)
	switch {
	case !tensor.Holds(x.Elem) && x.Elem.Name() == elem.Name():
		// Only the subtypes of a handle or a list change.
		return x
	case c.Flag("Truncate"):
		return c.CastTruncating(x, elem)
	}
	return c.Cast(x, elem)
}

func inferBitcast(q query) *ir.Type {
	t := q.Type("input")
	from, to := int64(t.Elem().ByteWidth()), int64(q.Out().Elem().ByteWidth())
	switch {
	case from == 0 || to == 0:
		return nil
	case from > to:
		return dim.Insert(t, -1, from/to)
	case from < to:
		return dim.Remove(t, -1)
	}
	return t
}

func toBool(c *call) *tensor.Tensor {
	x := c.Input("input")
	if x.Rank() > 0 {
		return tensor.Bool(x.Len() > 0)
	}
	return tensor.Bool(x.IsTrue())
}

// foldComplex works on attributes, since tensors hold no complex numbers.
func foldComplex(q query) (opspec.Folded, error) {
	t, re, im := q.Out(), q.Constant("real"), q.Constant("imag")
	if re.Kind() != ir.DenseAttr || im.Kind() != ir.DenseAttr {
		return tensorop.Decline(tensorop.NotConstant)
	}
	part := t.Elem().Part()
	if part == t.Elem() || re.Type() != t.WithElem(part) || im.Type() != re.Type() {
		return tensorop.Decline("the parts do not both have the shape and precision of the result")
	}
	count := re.Len()
	if re.IsSplat() && im.IsSplat() {
		count = 1
	}
	var raw []byte
	for i := range count {
		raw = ir.AppendElement(raw, part, part.FloatToBits(re.FloatAt(i)))
		raw = ir.AppendElement(raw, part, part.FloatToBits(im.FloatAt(i)))
	}
	return tensorop.ToConstant(ir.DenseRaw(t, string(raw)))
}
