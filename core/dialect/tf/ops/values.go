package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// valueOps are those that make a value from little, or pass one on.
func valueOps(s *specs) {
	s.add("Const", spec{
		NameResult: func(*ir.Op, int) string { return "cst" },
		Verify:     checks(checkConst),
		Infer:      infer(func(q query) *ir.Type { return q.Attr("value").Type() }),
		Eval:       eval(tensorop.Constant),
		Cost:       opspec.Free,
	})
	s.add("Placeholder", spec{Infer: byShapeAttr, Eval: placeholder, Cost: opspec.Free})
	s.addUnregistered("PlaceholderV2", "", spec{Eval: placeholder, Cost: opspec.Free})
	s.add("FakeParam", spec{Infer: byShapeAttr, Eval: eval(fakeParam)})
	s.add("GlobalIterId ReadFile Timestamp", spec{Infer: scalar})

	passOn := eval((*call).Only)
	passAllOn := evalAll(func(c *call) []*tensor.Tensor { return c.Operands })
	s.add("Identity", spec{Traits: ir.Elementwise, Eval: passOn, Cost: opspec.Free})
	s.add("StopGradient XlaSharding", spec{Eval: passOn, Cost: opspec.Free})
	s.add("PreventGradient Snapshot", spec{Infer: like("input"), Eval: passOn, Cost: opspec.Free})
	s.add("DebugIdentityV2", spec{Infer: like("input"), Eval: passOn})
	s.addUnregistered("GuaranteeConst", "input", spec{Infer: like("input"), Eval: passOn})
	s.add("Conj", spec{Eval: passOn})
	s.add("PlaceholderWithDefault", spec{Infer: byShapeAttr, Eval: passOn})
	s.add("XlaClusterOutput _EagerConst MakeUnique", spec{Infer: like("input")})
	s.add("IdentityN", spec{Eval: passAllOn, Cost: opspec.Free})
	s.add("XlaOptimizationBarrier", spec{Infer: likeEach, Eval: passAllOn})
	s.add("NoOp DisableCopyOnRead", spec{Eval: tensorop.Do(func(*call) {}), Cost: opspec.Free})
	s.add("Assert", spec{Eval: tensorop.Do(assert)})

	s.add("Fill", spec{
		Verify: checks(tensorop.Rank("dims", 1), tensorop.Rank("value", 0)),
		Infer:  spelledBy("dims"),
		Fold:   fold(foldFill),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Broadcast(c.Input("value"), c.Ints("dims")) }),
	})
	s.add("Empty", spec{
		Infer: spelledBy("shape"),
		Fold:  fold(foldEmpty),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Zeros(c.Elem(0), c.Ints("shape")...) }),
	})
	s.add("ZerosLike", spec{Eval: eval(zerosLike)})
	s.add("OnesLike", spec{Eval: eval(func(c *call) *tensor.Tensor {
		x := c.Input("x")
		return c.Broadcast(tensor.Scalar(x.Elem, 1), x.Shape)
	})})
	// TensorFlow folds a range by a rule of its own, so its limit on the size of constants does not hold.
	s.add("Range", spec{Infer: infer(inferRange), Fold: tensorop.Compute, Eval: eval(Range)})
	s.add("LinSpace", spec{Infer: infer(func(q query) *ir.Type { return dim.Of(q.Size("num")) }), Eval: eval(linSpace)})
}

func checkConst(q query) error {
	if t := q.Attr("value").Type(); t != nil && !tf.BroadcastCompatible(t, q.Out()) {
		return q.Errorf("has a value of type %s, but gives %s", t, q.Out())
	}
	return nil
}

// fakeParam stands for a value that one branch of a conditional does not compute, and that nothing will read.
func fakeParam(c *call) *tensor.Tensor {
	if !tensor.Holds(c.Elem(0)) {
		return tf.List(nil, nil)
	}
	return c.Zeros(c.Elem(0), smallest(c.Attr("shape").Type())...)
}

func assert(c *call) {
	if c.Float("condition") == 0 {
		tensor.Failf("failed: its condition is false")
	}
}

func foldFill(q query) (opspec.Folded, error) {
	t, value := q.Out(), q.Constant("value")
	sizes, known := q.Ints("dims")
	if !t.IsStatic() && known && tensor.Fits(sizes, 1<<62) == nil {
		t = t.WithShape(sizes...)
	}
	if !t.IsStatic() || !value.IsSplat() || !tensorop.IsNumber(t.Elem().Part()) || value.Type().Elem() != t.Elem() {
		return tensorop.Decline(tensorop.NotConstant)
	}
	return tensorop.ToConstant(value.Reshaped(t))
}

func foldEmpty(q query) (opspec.Folded, error) {
	t := q.Out()
	if q.Constant("shape") == nil || !t.IsStatic() || !tensorop.IsNumber(t.Elem()) {
		return tensorop.Decline(tensorop.NotStatic)
	}
	return tensorop.ToConstant(ir.Dense(ir.Tensor(t.Elem()), 0).Reshaped(t))
}

func zerosLike(c *call) *tensor.Tensor {
	x := c.Input("x")
	if x.List != nil {
		return tf.List(make([]*tensor.Tensor, len(x.List.Items)), x.List.ItemShape)
	}
	return c.Zeros(x.Elem, x.Shape...)
}

func inferRange(q query) *ir.Type {
	var bounds []*tensor.Tensor
	for _, bound := range []*ir.Attr{q.Constant("start"), q.Constant("limit"), q.Constant("delta")} {
		if bound.Len() != 1 || !tensorop.IsNumber(bound.Type().Elem()) {
			return dim.OfRank(1)
		}
		bounds = append(bounds, tensor.FromAttr(bound))
	}
	if count, ok := tensor.RangeLength(bounds[0], bounds[1], bounds[2]); ok {
		return dim.Of(count)
	}
	return dim.OfRank(1)
}

// Range counts from the operand start to limit, in steps of delta.
func Range(c *tensorop.Call) *tensor.Tensor {
	return c.Range(c.Scalar("start"), c.Scalar("limit"), c.Scalar("delta"))
}

func linSpace(c *call) *tensor.Tensor {
	start, stop, count := c.Float("start"), c.Float("stop"), c.Int("num")
	c.Reserve(count)
	values := make([]float64, count)
	for i := range values {
		values[i] = start + (stop-start)*float64(i)/float64(max(1, count-1))
	}
	return c.Rounded(c.Input("start").Elem, []int64{count}, values)
}
