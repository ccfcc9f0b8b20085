package lite

import (
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	sixth    = "0.16666667"
	halfRoot = "0.70710678"
	// geluTanh is the factor by which the approximate GELU multiplies x / 2.
	geluTanh = "add(tanh(mul(add(x, mul(pow(x, 3)!, 0.044715)!)!, 0.79788456)!)!, 1)!"
)

var (
	hardSwish       = becomes("hard_swish(x)")
	exactGelu       = becomes("gelu(x)", boolAttr("approximate", false))
	approximateGelu = becomes("gelu(x)", boolAttr("approximate", true))
)

// functionRules recognize functions that a model has spelled out in simpler ops.
var functionRules = []rewrite.Pattern{
	rule("use relu", "maximum(x, 0)", floats("x"), keepsType("x"), becomes("relu(x)")),
	rule("use relu6", "minimum(relu(x), 6)", becomes("relu6(x)")),
	rule("use relu6", "relu(minimum(x, 6))", becomes("relu6(x)")),
	rule("use relu_n1_to_1", "minimum(maximum(x, -1), 1)", floats("x"), becomes("relu_n1_to_1(x)")),
	rule("use relu_n1_to_1", "maximum(minimum(x, 1), -1)", floats("x"), becomes("relu_n1_to_1(x)")),
	rule("use relu_0_to_1", "minimum(maximum(x, 0), 1)", floats("x"), becomes("relu_0_to_1(x)")),
	rule("use relu_0_to_1", "maximum(minimum(x, 1), 0)", floats("x"), becomes("relu_0_to_1(x)")),
	rule("use leaky_relu", "maximum(mul(x, #alpha)!, x)", f32("alpha"), when(func(m match) bool {
		return m.attr("alpha").Len() == 1 && math.Abs(m.attr("alpha").FloatAt(0)) < 1
	}, "the factor is not one number between -1 and 1"), do(leakyRelu)),
	rule("use leaky_relu", "select(greater_equal(x, 0)!, x, mul(x, #alpha)!)", f32("alpha"),
		when(func(m match) bool { return m.attr("alpha").IsSplat() }, "the factors differ"), do(leakyRelu)),
	rule("use prelu", "add(relu(x)!, mul(relu(neg(x)!)!, alpha)!)",
		when(func(m match) bool { return m.typeOf("alpha").Rank() == m.typeOf("x").Rank()-1 },
			"the factors are not those of one example"), becomes("prelu(x, neg(alpha))")),
	rule("use elu", "select(greater(x, 0), x, sub(exp(select(greater(x, 0), 0, x)!)!, 1)!)", becomes("elu(x)")),
	rule("use logistic", "div(1, add(exp(neg(x)!)!, 1)!)", floats("x"), becomes("logistic(x)")),

	rule("use hard_swish", "mul(mul(x, add:RELU6(x, 3)), "+sixth+")", hardSwish),
	rule("use hard_swish", "mul(x, mul(add:RELU6(x, 3), "+sixth+"))", hardSwish),
	rule("use hard_swish", "mul(mul(add:RELU6(x, 3), "+sixth+"), x)", hardSwish),
	rule("use hard_swish", "mul(mul(x, relu6(add(x, 3))), "+sixth+")", hardSwish),
	rule("use hard_swish", "mul(mul(relu6(add(x, 3)), "+sixth+"), x)", hardSwish),
	rule("use hard_swish", "mul(dequantize(quantize(mul(x, dequantize(quantize(add:RELU6(x, 3)))))), "+sixth+")",
		hardSwish),

	rule("use gelu", "mul(mul(x, 0.5)!, add(Erf(mul(x, "+halfRoot+")!)!, 1)!)", exactGelu),
	rule("use gelu", "mul(mul(x, 0.5)!, Erfc(mul(neg(x)!, "+halfRoot+")!)!)", exactGelu),
	rule("use gelu", "mul(mul(x, 0.5)!, "+geluTanh+")", approximateGelu),
	rule("use gelu", "mul(x, mul("+geluTanh+", 0.5)!)", approximateGelu),

	rule("use l2_normalization", "mul(x, rsqrt(sum(square(x), #axis)))", do(l2Normalization)),
	rule("use l2_normalization", "div(x, sqrt(sum(square(x), #axis)))", do(l2Normalization)),
	rule("use l2_normalization", "mul(x, rsqrt(add|maximum(sum(square(x), #axis), #epsilon)))", tinyEpsilon,
		do(l2Normalization)),
	rule("use l2_normalization", "div(x, sqrt(add|maximum(sum(square(x), #axis), #epsilon)))", tinyEpsilon,
		do(l2Normalization)),

	rule("use softmax", "div(e=exp(x), total=sum(e, #axis)!)", alongLastAxis("axis"), keepsDims("total"),
		when(func(m match) bool { return len(m.v("e").Uses()) == 2 }, "the exponentials have other users"),
		becomes("softmax(x)", ir.Named("beta", ir.Float(ir.F32, 1)))),
	rule("let softmax subtract the maximum", "softmax(sub(x, top=reduce_max(x, #axis)!)!)", alongLastAxis("axis"),
		keepsDims("top"), do(takesX)),
	rule("let softmax subtract the maximum", "softmax(sub(x, top=reshape(maximum(reduce_max(x, #axis)!, #floor)!)!)!)",
		alongLastAxis("axis"),
		when(func(m match) bool {
			return m.attr("floor").IsSplat() && m.attr("floor").FloatAt(0) <= -math.MaxFloat32
		}, "the maximum is bounded from below"),
		when(func(m match) bool { return m.typeOf("top") == withLast(m.typeOf("x"), 1) },
			"the maximum is not one for each row"), do(takesX)),
	rule("skip a softmax that keeps the order", "arg_max|arg_min(s=softmax|log_softmax(x)!, #axis)",
		alongLastAxis("axis"),
		do(skipSoftmax)),
}

func skipSoftmax(m match) bool {
	switch beta := m.op("s").Attr("beta"); {
	case beta.Float() < 0:
		return m.Decline("beta is negative")
	case beta != nil && beta.Float() == 0:
		m.Warn("with a beta of 0 all probabilities were equal")
	}
	return takesX(m)
}

// takesX gives the root x as its first operand.
func takesX(m match) bool {
	m.Root.SetOperand(0, m.v("x"))
	return true
}

func leakyRelu(m match) bool {
	return m.replaceBy("tfl.leaky_relu", ir.Values(m.v("x")),
		ir.Named("alpha", ir.Float(ir.F32, m.attr("alpha").FloatAt(0))))
}

var tinyEpsilon = when(func(m match) bool {
	return m.attr("epsilon").Len() == 1 && math.Abs(m.attr("epsilon").FloatAt(0)) < 1e-3
}, "the constant is too large to be there only against a division by zero")

func l2Normalization(m match) bool {
	if x := m.typeOf("x"); !isLastAxis(m.attr("axis"), x) && !slices.Equal(m.ints("axis"), rules.Count(x.Rank())) {
		return m.Decline("the sum is neither along the last axis nor along all")
	} else if !isLastAxis(m.attr("axis"), x) && x.Rank() > 1 && x.NumElements() != x.Dim(-1) {
		m.Warn("each row is divided by its own norm, not by that of the whole")
	}
	return m.replaceBy("tfl.l2_normalization", ir.Values(m.v("x")))
}

// alongLastAxis is the condition that each of some constants names the last axis of x.
func alongLastAxis(labels string) pattern.Step {
	return when(func(m match) bool {
		return !slices.ContainsFunc(strings.Fields(labels),
			func(label string) bool { return !isLastAxis(m.attr(label), m.typeOf("x")) })
	}, "the axis is not the last").Using(labels)
}

func keepsDims(labels string) pattern.Step {
	return when(func(m match) bool {
		return !slices.ContainsFunc(strings.Fields(labels),
			func(label string) bool { return !m.op(label).Attr("keep_dims").Bool() })
	}, "a reduction drops its axis").Using(labels)
}

var arithmeticRules = []rewrite.Pattern{
	rule("add the constants first", "add:*(add(x, #a)!, #b)", lowRank("x a b"), do(func(m match) bool {
		return m.replaceBy("tfl.add", ir.Values(m.v("x"), m.binary("tfl.add", m.v("a"), m.v("b"))),
			activationLike(m.Root))
	})),
	rule("multiply by the reciprocal", "div:*(x, #divisor)", f32("divisor"), do(func(m match) bool {
		divisors := m.attr("divisor")
		if divisors.IsSplat() {
			divisors = divisors.Reshaped(ir.Tensor(ir.F32))
		}
		reciprocals := ir.Dense(m.typeOf("divisor"),
			ir.Map(divisors.Floats(), func(x float64) float64 { return 1 / x })...)
		return m.replaceBy("tfl.mul", ir.Values(m.v("x"), m.constant(reciprocals)), activationLike(m.Root))
	})),
	rule("drop a factor of 1", "mul(x, 1)", keepsType("x"), becomes("x")),
	rule("drop a power of 1", "pow(x, n=1)", f32Scalar("n"), keepsType("x"), becomes("x")),
	rule("multiply instead of squaring", "pow(x, n=2)", f32Scalar("n"), becomes("mul(x, x)")),
	rule("use sqrt", "pow(x, n=0.5)", f32Scalar("n"), becomes("sqrt(x)")),
	rule("use rsqrt", "pow(x, n=-0.5)", f32Scalar("n"), becomes("rsqrt(x)")),
	rule("drop a relu of a square", "relu(x=squared_difference())", keepsType("x"), becomes("x")),
	rule("drop a reduction of nothing", "sum|mean|reduce_max|reduce_min|reduce_prod|reduce_any|reduce_all(x, #axes)",
		ranked("x"), keepsType("x"), becomes("x")),
	rule("drop a running sum of one", "cumsum(x, #axis)", keepsType("x"), when(func(m match) bool {
		return !m.Root.Attr("exclusive").Bool() && m.attr("axis").Len() == 1 &&
			m.typeOf("x").Dim(int(m.attr("axis").IntAt(0))) == 1
	}, "it is exclusive, or the axis is longer than 1"), becomes("x")),
	rule("drop a cast of the shape", "cast(x)", when(func(m match) bool {
		return m.typeOf("x").Elem() == m.resultType().Elem() && usedOnlyIn("tfl", m.Root)
	}, "it changes the elements, or a user needs its type"), becomes("x")),
	rule("drop a round trip", "quantize(dequantize(x))", when(func(m match) bool {
		return m.typeOf("x") == m.resultType() ||
			m.typeOf("x").Elem() == m.resultType().Elem() && usedOnlyIn("tfl", m.Root)
	}, "it quantizes to another type"), becomes("x")),
}
