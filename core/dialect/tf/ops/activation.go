package ops

import (
	"math"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const (
	seluScale = 1.0507009873554804934193349852946
	seluAlpha = 1.6732632423543772848170429916717
)

// activationOps are the functions between the layers of a network. Their gradients take the incoming one as g, and
// either the function's operand x or its result y.
func activationOps(s *specs) {
	sigmoid, selu := tensor.Logistic.Float, tensor.Elu(seluAlpha).Float
	s.add("Relu", unary(tensor.Relu))
	s.add("ReluGrad", onFloatPairs(func(g, x float64) float64 { return onlyIf(x > 0, g) }))
	s.add("Relu6", unary(tensor.Relu6))
	s.add("Relu6Grad", onFloatPairs(func(g, x float64) float64 { return onlyIf(x > 0 && x < 6, g) }))
	s.add("LeakyRelu", folding(elementwise(LeakyRelu), foldLeakyRelu))
	s.add("LeakyReluGrad", elementwise(leakyReluGrad))
	s.add("Elu", unary(tensor.Elu(1)))
	s.add("EluGrad", onFloatPairs(func(g, y float64) float64 { return g * (1 + min(y, 0)) }))
	s.add("Selu", onFloats(func(x float64) float64 { return seluScale * selu(x) }))
	s.add("SeluGrad", onFloatPairs(seluGrad))
	s.add("Sigmoid", unary(tensor.Logistic))
	s.add("SigmoidGrad", onFloatPairs(func(y, g float64) float64 { return g * y * (1 - y) }))
	s.add("Softplus", onFloats(func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }))
	s.add("SoftplusGrad", onFloatPairs(func(g, x float64) float64 { return g * sigmoid(x) }))
	s.add("Softsign", elementwise(softsign))
	s.add("SoftsignGrad", onFloatPairs(func(g, x float64) float64 { return g / math.Pow(1+math.Abs(x), 2) }))

	s.add("Softmax", spec{
		Verify: checks(tensorop.RankAtLeast("logits", 1)),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Softmax(c.Input("logits"), 1) }),
	})
	s.add("LogSoftmax", spec{Eval: eval(func(c *call) *tensor.Tensor { return c.LogSoftmax(c.Input("logits")) })})
	s.add("SoftmaxCrossEntropyWithLogits", spec{Infer: inferAll(inferCrossEntropy), Eval: evalAll(crossEntropy)})
	s.add("SparseSoftmaxCrossEntropyWithLogits", spec{
		Infer: inferAll(inferSparseCrossEntropy),
		Eval:  evalAll(sparseCrossEntropy),
	})
}

// leakySlope returns the attribute alpha, which is an f32, in the type of the result.
func leakySlope(c *call) float64 {
	alpha := tensor.Scalar(ir.F32, c.FloatAttr("alpha", 0.2))
	return tensor.Scalar(c.Elem(0), alpha.At(0)).At(0)
}

// LeakyRelu scales what is below zero by the attribute alpha.
func LeakyRelu(c *tensorop.Call) *tensor.Tensor {
	alpha := leakySlope(c)
	return c.Map(c.Only(), func(x float64) float64 { return tensor.Leaky(x, alpha) })
}

func foldLeakyRelu(q query) (opspec.Folded, error) {
	if q.Attr("alpha").Float() != 1 {
		return tensorop.Decline("alpha is not 1")
	}
	return q.Bypass(q.Value("features"))
}

func leakyReluGrad(c *call) *tensor.Tensor {
	alpha := leakySlope(c)
	gradient := func(g, x float64) float64 {
		if x > 0 {
			return g
		}
		return alpha * g
	}
	return c.Combine(tensor.Binary{Float: gradient}, c.Input("gradients"), c.Input("features"))
}

func softsign(c *call) *tensor.Tensor {
	x := c.Input("features")
	return c.Combine(tensor.Divide, x, c.Map(x, func(x float64) float64 { return 1 + math.Abs(x) }))
}

func seluGrad(g, y float64) float64 {
	if y < 0 {
		return g * (y + seluScale*seluAlpha)
	}
	return g * seluScale
}

func inferCrossEntropy(q query) []*ir.Type {
	sizes := dim.List(meetAll(broadcastShape(q), q.Type("features"), q.Type("labels")), 2)
	return ir.Types(dim.Of(sizes[0]), dim.Join(sizes))
}

func crossEntropy(c *call) []*tensor.Tensor {
	return tensorop.Pair(c.CrossEntropy(c.Input("features"), c.Input("labels")))
}

func inferSparseCrossEntropy(q query) []*ir.Type {
	logits := q.Type("features")
	batch := max(logits.Dim(0), q.Type("labels").Dim(0))
	return ir.Types(dim.Of(batch), dim.Of(batch, logits.Dim(1)))
}

func sparseCrossEntropy(c *call) []*tensor.Tensor {
	logits := tensor.NeedRank(c.Input("features"), 2)
	rows, classes := logits.Shape[0], logits.Shape[1]
	labels := c.Zeros(logits.Elem, rows, classes)
	for row, label := range tensor.Indexes(tensor.NeedShape(c.Input("labels"), rows)) {
		labels.SetFloat(int64(row)*classes+tensor.NeedIndex(label, classes), 1)
	}
	return tensorop.Pair(c.CrossEntropy(logits, labels))
}
