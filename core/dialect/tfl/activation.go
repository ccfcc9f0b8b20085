package tfl

import (
	"math"

	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// activationOps are the functions between the layers of a network.
func activationOps(s *specs) {
	s.add("relu", computed(clamping(0, math.Inf(1))))
	s.add("relu6", clamping(0, 6))
	s.add("relu_n1_to_1", clamping(-1, 1))
	s.add("relu_0_to_1", clamping(0, 1))
	s.add("leaky_relu", elementwise(ops.LeakyRelu))
	s.add("prelu", binary(tensor.Binary{Float: tensor.Leaky}))
	s.add("elu", unary(tensor.Elu(1)))
	s.add("gelu", elementwise(gelu))
	s.add("hard_swish", onFloats(func(x float64) float64 { return x * min(max(x+3, 0), 6) / 6 }))
	s.add("logistic", unary(tensor.Logistic))
	s.add("tanh", onFloats(math.Tanh))

	s.add("softmax", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return c.Softmax(c.Input("input"), c.FloatAttr("beta", 1)) }),
	})
	s.add("log_softmax", spec{Eval: eval(func(c *call) *tensor.Tensor { return c.LogSoftmax(c.Input("input")) })})
	s.add("l2_normalization", spec{Eval: eval(l2Normalization)})
	s.add("local_response_normalization", spec{Eval: eval(ops.LocalResponse("radius"))})
}

func clamping(low, high float64) spec {
	plain := func(c *call) *tensor.Tensor { return c.Within(c.Input("x"), low, high) }
	integer := func(c *call, _ stepper) *tensor.Tensor { return c.Requantized(c.Input("x"), low, high) }
	return spec{Traits: ir.Elementwise, Eval: evalEither(plain, integer)}
}

func gelu(c *call) *tensor.Tensor {
	if !c.Flag("approximate") {
		return c.Map(c.Input("input"), func(x float64) float64 { return x / 2 * math.Erfc(-x/math.Sqrt2) })
	}
	return c.Map(c.Input("input"), func(x float64) float64 {
		inner := math.Sqrt(2/math.Pi) * (x + 0.044715*x*x*x)
		return x / 2 * (1 + math.Tanh(inner))
	})
}

func l2Normalization(c *call) *tensor.Tensor {
	const leastNorm = 1e-6
	x := c.Input("input")
	norms := c.Map(ops.EuclideanNorm(c.Math, x, -1), func(norm float64) float64 { return max(norm, leastNorm) })
	return c.Combine(tensor.Divide, x, norms)
}
