package tfl

import (
	"math"
	"math/rand/v2"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const errExternal = tensor.Unsupported("has no value: its numbers are not in the model")

// valueOps are those that make a value from little, or keep one.
func valueOps(s *specs) {
	s.add("pseudo_const", spec{Eval: eval(tensorop.Constant), Cost: opspec.Free})
	s.add("external_const", spec{Eval: func(*opspec.Call) error { return errExternal }, Cost: opspec.Free})
	s.add("no_value", spec{
		Eval: tensorop.Eval(func(*call) *tensor.Tensor { return noValue() }),
		Cost: opspec.Free,
	})
	s.add("fill", spec{Eval: eval(func(c *call) *tensor.Tensor {
		return c.Broadcast(c.Input("input"), c.Ints("dims"))
	})})
	s.add("zeros_like", spec{Eval: eval(func(c *call) *tensor.Tensor {
		x := c.Input("input")
		return c.Zeros(x.Elem, x.Shape...)
	})})
	s.add("range", spec{Fold: computes(), Eval: eval(ops.Range)})
	s.add("random_uniform", drawing(tensor.Uniform))
	s.add("random_standard_normal", drawing(tensor.Normal))
	s.add("multinomial", spec{Eval: eval(multinomial)})

	s.add("shape", spec{
		Fold: folds(staticShape),
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Vector(c.Elem(0), c.Input("input").Shape...) }),
		Cost: opspec.Free,
	})
	s.add("rank", spec{
		Fold: folds(knownRank),
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Scalar(c.Elem(0), c.Input("input").Rank()) }),
		Cost: opspec.Free,
	})
	s.add("broadcast_args", spec{Eval: eval(ops.BroadcastArgs)})

	s.add("read_variable", spec{Eval: eval(func(c *call) *tensor.Tensor { return c.Load("resource_id") })})
	s.add("assign_variable", spec{
		Eval: tensorop.Do(func(c *call) { c.Variable("resource_id").Value = c.Input("value").Real() }),
	})
	s.add("var_handle", spec{Eval: tf.NamedVariable, Cost: opspec.Free})
}

func drawing(distribution tensor.Distribution) spec {
	return spec{Eval: eval(func(c *call) *tensor.Tensor {
		shape := c.Ints("shape")
		return c.Random(distribution, c.Seed(shape), c.Elem(0), shape)
	})}
}

// multinomial takes the greatest of the logits after it has added noise of Gumbel's distribution.
func multinomial(c *call) *tensor.Tensor {
	logits := tensor.NeedRank(c.Input("logits"), 2)
	shape := []int64{logits.Dim(0), c.Int("num_samples"), logits.Dim(1)}
	gumbel := func(r *rand.Rand) float64 { return -math.Log(r.ExpFloat64()) }
	noisy := c.Combine(tensor.Add, logits.Expand(1), c.Random(gumbel, c.Seed(shape), logits.Elem, shape))
	return c.ArgBest(tensor.Greater, noisy, 2, c.Elem(0))
}

func staticShape(q query) opspec.Folded {
	t := q.Type("input")
	if !t.IsStatic() {
		return opspec.Folded{}
	}
	return opspec.Folded{Attr: ir.DenseVector(q.Out().Elem(), t.Shape()...)}
}

func knownRank(q query) opspec.Folded {
	t := q.Type("input")
	if !t.HasRank() || !q.Out().IsStatic() {
		return opspec.Folded{}
	}
	return opspec.Folded{Attr: ir.Dense(q.Out(), t.Rank())}
}
