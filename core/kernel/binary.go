package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// binary is an elementwise function of two operands that broadcast. Either form may be missing.
type binary struct {
	onFloat func(a, b float64) float64
	onInt   func(a, b int64) int64
}

var (
	add      = binary{func(a, b float64) float64 { return a + b }, func(a, b int64) int64 { return a + b }}
	subtract = binary{func(a, b float64) float64 { return a - b }, func(a, b int64) int64 { return a - b }}
	multiply = binary{func(a, b float64) float64 { return a * b }, func(a, b int64) int64 { return a * b }}
	divide   = binary{func(a, b float64) float64 { return a / b }, func(a, b int64) int64 { return a / nonzero(b) }}
	maximum  = binary{func(a, b float64) float64 { return max(a, b) }, func(a, b int64) int64 { return max(a, b) }}
	minimum  = binary{func(a, b float64) float64 { return min(a, b) }, func(a, b int64) int64 { return min(a, b) }}
	replace  = binary{func(_, b float64) float64 { return b }, func(_, b int64) int64 { return b }}
	modulo   = binary{math.Mod, func(a, b int64) int64 { return a % nonzero(b) }}
	and      = binary{onInt: func(a, b int64) int64 { return a & b }}
	or       = binary{onInt: func(a, b int64) int64 { return a | b }}
)

var binaries = map[string]binary{
	"Add": add, "AddV2": add, "Sub": subtract, "Mul": multiply, "Div": divide, "RealDiv": divide,
	"Maximum": maximum, "Minimum": minimum, "Mod": modulo, "TruncateMod": modulo,
	"LogicalAnd": and, "BitwiseAnd": and, "LogicalOr": or, "BitwiseOr": or,
	"BitwiseXor":  {onInt: func(a, b int64) int64 { return a ^ b }},
	"LeftShift":   {onInt: func(a, b int64) int64 { return a << max(b, 0) }},
	"RightShift":  {onInt: func(a, b int64) int64 { return a >> max(b, 0) }},
	"TruncateDiv": {func(a, b float64) float64 { return math.Trunc(a / b) }, divide.onInt},
	"FloorDiv":    {func(a, b float64) float64 { return math.Floor(a / b) }, func(a, b int64) int64 { return (a - floorMod(a%nonzero(b), b)) / b }},
	"FloorMod":    {func(a, b float64) float64 { return floorMod(math.Mod(a, b), b) }, func(a, b int64) int64 { return floorMod(a%nonzero(b), b) }},
	"Pow":         {math.Pow, intPow},
	"Atan2":       {onFloat: math.Atan2},
	"DivNoNan":    {onFloat: func(a, b float64) float64 { return onlyIf(b != 0, a/b) }},
	"MulNoNan":    {onFloat: func(a, b float64) float64 { return onlyIf(b != 0, a*b) }},
	"Xdivy":       {onFloat: func(a, b float64) float64 { return onlyIf(a != 0, a/b) }},
	"Xlogy":       {onFloat: func(a, b float64) float64 { return onlyIf(a != 0, a*math.Log(b)) }},
	"Xlog1py":     {onFloat: func(a, b float64) float64 { return onlyIf(a != 0, a*math.Log1p(b)) }},

	"SquaredDifference": {func(a, b float64) float64 { return (a - b) * (a - b) }, func(a, b int64) int64 { return (a - b) * (a - b) }},

	// These gradients take the forward result y first, and the others the incoming gradient g.
	"TanhGrad":       {onFloat: func(y, g float64) float64 { return g * (1 - y*y) }},
	"SigmoidGrad":    {onFloat: func(y, g float64) float64 { return g * y * (1 - y) }},
	"SqrtGrad":       {onFloat: func(y, g float64) float64 { return g * 0.5 / y }},
	"RsqrtGrad":      {onFloat: func(y, g float64) float64 { return g * -0.5 * y * y * y }},
	"ReciprocalGrad": {onFloat: func(y, g float64) float64 { return -g * y * y }},
	"ReluGrad":       {onFloat: func(g, x float64) float64 { return onlyIf(x > 0, g) }},
	"Relu6Grad":      {onFloat: func(g, x float64) float64 { return onlyIf(x > 0 && x < 6, g) }},
	"EluGrad":        {onFloat: func(g, y float64) float64 { return g * (1 + min(y, 0)) }},
	"SeluGrad": {onFloat: func(g, y float64) float64 {
		return g * (onlyIf(y < 0, y+seluScale*seluAlpha) + onlyIf(y >= 0, seluScale))
	}},
	"SoftplusGrad": {onFloat: func(g, x float64) float64 { return g * sigmoid(x) }},
	"SoftsignGrad": {onFloat: func(g, x float64) float64 { return g / math.Pow(1+math.Abs(x), 2) }},
}

// comparisons give the answer where a is less than, equal to, and greater than b, and where either is NaN.
var comparisons = map[string][4]int64{
	"Less": {1, 0, 0, 0}, "LessEqual": {1, 1, 0, 0}, "Equal": {0, 1, 0, 0},
	"Greater": {0, 0, 1, 0}, "GreaterEqual": {0, 1, 1, 0}, "NotEqual": {1, 0, 1, 1},
}

func init() {
	for name, f := range binaries {
		define(func(c *Call) *Tensor { return c.combine(f, c.Inputs[0], c.Inputs[1]) }, name)
	}
	for name, answers := range comparisons {
		define(func(c *Call) *Tensor { return c.compare(answers) }, name)
	}
	define(addN, "AddN")
	define(selectElements, "Select", "SelectV2")
	define(func(c *Call) *Tensor {
		return c.combine(maximum, c.combine(minimum, c.Inputs[0], c.Inputs[2]), c.Inputs[1])
	}, "ClipByValue")
	define(func(c *Call) *Tensor {
		alpha := c.floatAttr("alpha", 0.2)
		gradient := func(g, x float64) float64 { return onlyIf(x > 0, g) + onlyIf(x <= 0, alpha*g) }
		return c.combine(binary{onFloat: gradient}, c.Inputs[0], c.Inputs[1])
	}, "LeakyReluGrad")
}

func onlyIf(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

func nonzero(divisor int64) int64 {
	if divisor == 0 {
		fail("divides an integer by zero")
	}
	return divisor
}

// floorMod gives a truncating remainder the sign of the divisor.
func floorMod[N int64 | float64](remainder, divisor N) N {
	if remainder != 0 && (remainder < 0) != (divisor < 0) {
		return remainder + divisor
	}
	return remainder
}

func intPow(base, exponent int64) int64 {
	if exponent < 0 {
		fail("raises an integer to a negative power")
	}
	result := int64(1)
	for ; exponent > 0; base, exponent = base*base, exponent/2 {
		if exponent%2 == 1 {
			result *= base
		}
	}
	return result
}

// update sets each element of a view to f of itself and the matching element of another view.
func (v view) update(f binary, with view) {
	switch needElem(with.of, v.of.Elem); {
	case v.of.Elem.IsFloat() && f.onFloat != nil:
		updateElements(v.of.Floats, with.of.Floats, v, with, f.onFloat)
	case v.of.Elem.IsInt() && f.onInt != nil:
		updateElements(v.of.Ints, with.of.Ints, v, with, f.onInt)
	default:
		unsupported("has no kernel for elements of type %s", v.of.Elem)
	}
}

func updateElements[N int64 | float64](to, from []N, toView, fromView view, f func(a, b N) N) {
	eachRow(toView, fromView, func(atTo, atFrom, length, stepTo, stepFrom int64) {
		for range length {
			to[atTo] = f(to[atTo], from[atFrom])
			atTo, atFrom = atTo+stepTo, atFrom+stepFrom
		}
	})
}

func (c *Call) combine(f binary, a, b *Tensor) *Tensor {
	shape := broadcastShape(a.Shape, b.Shape)
	result := c.broadcast(a, shape)
	if result == a {
		result = a.clone()
	}
	whole(result).update(f, whole(b).stretched(shape))
	return result
}

func (c *Call) compare(answers [4]int64) *Tensor {
	a, b := c.Inputs[0], needElem(c.Inputs[1], c.Inputs[0].Elem)
	if _, ok := ir.BroadcastShapes(a.Shape, b.Shape); !ok && c.Attrs.Get("incompatible_shape_error") == ir.Bool(false) {
		return scalarOf(ir.I1, answers[3])
	}
	result := c.zeros(ir.I1, broadcastShape(a.Shape, b.Shape)...)
	a, b = c.broadcast(a, result.Shape), c.broadcast(b, result.Shape)
	for i := range result.Ints {
		order := 2
		switch {
		case a.Elem == stringType:
			order = cmp.Compare(a.Strings[i], b.Strings[i])
		case a.Elem == ir.UI64:
			order = cmp.Compare(uint64(a.Ints[i]), uint64(b.Ints[i]))
		case a.Elem.IsInt():
			order = cmp.Compare(a.Ints[i], b.Ints[i])
		case !math.IsNaN(a.Floats[i]) && !math.IsNaN(b.Floats[i]):
			order = cmp.Compare(a.Floats[i], b.Floats[i])
		}
		result.Ints[i] = answers[order+1]
	}
	return result
}

func addN(c *Call) *Tensor {
	sum := c.Inputs[0]
	for _, term := range c.Inputs[1:] {
		sum = c.sum(sum, term)
	}
	return sum
}

// sum adds two tensors of one shape, or two lists item by item. A missing item counts as zero.
func (c *Call) sum(a, b *Tensor) *Tensor {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.List == nil:
		return c.combine(add, a, needShape(b, a.Shape)).narrow()
	}
	items := slices.Clone(a.List.Items)
	for i := range items {
		items[i] = c.sum(items[i], b.List.Items[i])
	}
	return listOf(items, a.List.ItemShape)
}

func selectElements(c *Call) *Tensor {
	condition, a, b := c.Inputs[0], c.Inputs[1], needElem(c.Inputs[2], c.Inputs[1].Elem)
	if c.Name == "tf.Select" && condition.rank() == 1 && a.rank() > 1 {
		condition = alongAxis(condition, 0, a.rank())
	}
	shape := broadcastShape(condition.Shape, broadcastShape(a.Shape, b.Shape))
	result, a := c.copyOf(whole(b).stretched(shape)), c.broadcast(a, shape)
	for i, holds := range c.broadcast(needElem(condition, ir.I1), shape).Ints {
		if holds != 0 {
			result.copySpan(int64(i), a, int64(i), 1)
		}
	}
	return result
}

// alongAxis shapes a vector so that it broadcasts along one axis of a tensor of this rank.
func alongAxis(t *Tensor, axis, rank int64) *Tensor {
	return t.reshaped(withDim(slices.Repeat([]int64{1}, int(rank)), axis, t.Len())...)
}
