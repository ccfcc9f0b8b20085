package tfl

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func quantizationOps(s *specs) {
	s.add("quantize", spec{Traits: ir.NoEffects, Verify: checks(checkQuantize), Eval: tensorop.Eval(tensorop.Quantize)})
	s.add("dequantize", spec{Traits: ir.NoEffects, Eval: tensorop.Eval(tensorop.Dequantize)})
	s.add("pseudo_qconst", spec{Eval: tensorop.Eval(quantizedConstant), Cost: opspec.Free})
	s.add("fake_quant", spec{Traits: ir.FakeQuantizes, Eval: eval(ops.FakeQuant)})
}

func checkQuantize(q query) error {
	if q.Out().Elem().IsFloat() {
		return q.Errorf("must give a quantized type, not %s", q.Out())
	}
	return nil
}

func quantizedConstant(c *call) *tensor.Tensor {
	stored := tensorop.Constant(c)
	if !tensor.IsQuantized(c.Elem(0)) {
		tensor.Unsupportedf("has no kernel for elements of type %s", c.Elem(0))
	}
	if tensor.IsInteger(stored.Elem) && stored.Elem.Width() == c.Elem(0).Width() && stored.Elem.Width()%8 == 0 {
		return stored.WithElem(c.Elem(0))
	}
	return tensor.Of(c.Elem(0), stored.Shape, tensor.Indexes(stored)...)
}
