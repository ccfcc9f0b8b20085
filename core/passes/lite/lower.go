package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// broadcastRules are the last resort for ops whose kernels cannot broadcast in so many dimensions.
var broadcastRules = []rewrite.Pattern{rule("broadcast the operands first",
	"Add|AddV2|Sub|Mul|Div|RealDiv|FloorDiv|FloorMod|Pow|Maximum|Minimum|SquaredDifference|Less|LessEqual|Greater|GreaterEqual|Equal|NotEqual|SelectV2()",
	do(broadcastOperands))}

func broadcastOperands(m match) bool {
	operands, common := slices.Clone(m.Root.Operands()), rules.BroadcastType(m.Root.OperandTypes()...)
	if !common.HasRank() || !mayBroadcast(m.Root) {
		return m.Decline("the operands have one shape, or no known rank")
	}
	allStatic := !slices.ContainsFunc(operands, func(v *ir.Value) bool { return !v.Type().IsStatic() })
	var shape *ir.Value
	if allStatic {
		shape = m.constant(ir.DenseVector(ir.I64, common.Shape()...))
	} else {
		// A select's condition comes last.
		shapes := ir.Map(operands, m.shapeOf)
		for _, next := range slices.Concat(shapes[len(shapes)-2:], shapes[:len(shapes)-2]) {
			if shape != nil {
				next = m.build("tf.BroadcastArgs", ir.Tensor(ir.I64, max(shape.Type().Dim(0), next.Type().Dim(0))),
					ir.Values(shape, next))
			}
			shape = next
		}
	}
	for i, v := range operands {
		operands[i] = m.build("tf.BroadcastTo", common.WithElem(v.Type().Elem()), ir.Values(v, shape))
	}
	return m.replaceBy(m.Root.Name(), operands, m.Root.Attrs()...)
}

func (m match) shapeOf(x *ir.Value) *ir.Value {
	return m.build("tf.Shape", ir.Tensor(ir.I64, int64(x.Type().Rank())), ir.Values(x))
}

// summed builds a sum of the root's type.
func (m match) summed(x *ir.Value, axes []int64) *ir.Value {
	along := m.constant(ir.DenseVector(ir.I64, axes...))
	return m.build("tf.Sum", m.resultType(), ir.Values(x, along), boolAttr("keep_dims", false))
}

var halveTotal = becomes("div(total, 2)")

// loweringRules spell out ops that have no counterpart, or none for their types.
var loweringRules = []rewrite.Pattern{
	rule("use a maximum for relu", "Relu(x)", integers("x"), becomes("maximum(x, 0)")),
	rule("spell out softplus", "Softplus(x)", warn("it overflows for large numbers, from 89 on in f32"),
		becomes("log(add(exp(x), 1))")),
	rule("spell out log1p", "Log1p(x)", becomes("log(add(x, 1))")),
	rule("spell out expm1", "Expm1(x)", becomes("sub(exp(x), 1)")),
	rule("spell out the reciprocal", "Reciprocal|Inv(x)", reals("x"), becomes("div(1, x)")),
	rule("spell out the square", "Square(x)", becomes("Mul(x, x)")),
	rule("spell out the squared difference", "SquaredDifference(a, b)", becomes("Square(Sub(a, b))")),
	rule("spell out selu", "Selu(x)",
		becomes("SelectV2(greater(x, 0), mul(x, 1.0507009873554805), mul(sub(exp(x), 1), 1.7580993408473768))")),
	rule("spell out the test for NaN", "IsNan(x)", becomes("not_equal(x, x)")),
	rule("spell out the test for infinity", "IsInf(x)", becomes("equal(abs(x), inf)")),
	rule("spell out the test for finite numbers", "IsFinite(x)", becomes("equal(sub(x, x), 0)")),
	rule("spell out the guard against zero", "DivNoNan(a, b)", becomes("SelectV2(equal(b, zero=0), zero, div(a, b))")),
	rule("spell out the guard against zero", "MulNoNan(a, b)", becomes("SelectV2(equal(b, zero=0), zero, mul(a, b))")),
	rule("spell out the gradient", "SigmoidGrad(y, g)", becomes("mul(g, mul(y, sub(1, y)))")),
	rule("spell out the gradient", "TanhGrad(y, g)", becomes("mul(g, sub(1, square(y)))")),
	rule("spell out the gradient", "RsqrtGrad(y, g)", becomes("mul(mul(mul(y, y), y), div(g, -2))")),
	rule("spell out the gradient", "SqrtGrad(y, g)", becomes("div(mul(g, 0.5), y)")),
	rule("spell out the gradient", "SeluGrad(g, y)",
		becomes("SelectV2(greater(y, 0), mul(g, 1.0507009873554805), mul(g, add(y, 1.7580993408473768)))")),
	rule("spell out the gradient", "BiasAddGrad(x)", ranked("x"), do(func(m match) bool {
		channels := int64(ops.ChannelAxis(m.Root, m.typeOf("x").Rank()))
		others := slices.DeleteFunc(rules.Count(m.typeOf("x").Rank()),
			func(axis int64) bool { return axis == channels })
		return m.Replace(m.summed(m.v("x"), others))
	})),
	rule("spell out the loss", "L2Loss(x)", ranked("x"), do(func(m match) bool {
		m.Bind("total", m.summed(m.binary("tf.Mul", m.v("x"), m.v("x")), rules.Count(m.typeOf("x").Rank())))
		return m.take(halveTotal)
	})),
	rule("broadcast a constant", "result=Empty(shape)", reals("result"),
		when(func(m match) bool { return m.Root.Attr("init").Bool() }, "its elements are left undefined"),
		do(func(m match) bool {
			zero := m.constant(ir.Dense(m.resultType().WithShape(), 0))
			return m.replaceBy("tf.BroadcastTo", ir.Values(zero, m.v("shape")))
		})),
	rule("spell out the guard against zero", "Xlog1py(a, b)", becomes("SelectV2(equal(a, 0), a, mul(a, Log1p(b)))")),
	rule("spell out the guard against zero", "Xlogy(a, b)", becomes("SelectV2(equal(a, 0), a, mul(a, log(b)))")),
	rule("spell out the guard against zero", "Xdivy(a, b)", becomes("SelectV2(equal(a, 0), a, div(a, b))")),
	rule("divide integers", "TruncateDiv(a, b)", integers("a"), becomes("div(a, b)")),
	rule("mask and add instead of updating", "TensorScatterUpdate(x, indexes, updates)", ranked("x updates"),
		reals("x"), do(func(m match) bool {
			ones := m.build("tf.OnesLike", m.typeOf("updates"), ir.Values(m.v("updates")))
			shape := m.build("tf.Shape", m.typeOf("indexes").WithShape(int64(m.typeOf("x").Rank())), ir.Values(m.v("x")))
			scattered := func(v *ir.Value) *ir.Value {
				return m.build("tf.ScatterNd", m.typeOf("x"), ir.Values(m.v("indexes"), v, shape))
			}
			mask := scattered(ones)
			kept := m.binary("tf.Mul", m.binary("tf.Sub", m.constant(ir.Dense(ir.Tensor(mask.Type().Elem()), 1)), mask),
				m.v("x"))
			return m.replaceBy("tf.AddV2", ir.Values(kept, scattered(m.v("updates"))))
		})),
	rule("concatenate instead of packing", "result=Pack()", ranked("result"), do(func(m match) bool {
		shape, axis := slices.Clone(m.resultType().Shape()), m.Root.Attr("axis").Int()
		if axis < -int64(len(shape)) || axis >= int64(len(shape)) {
			return m.Decline("the axis is out of range")
		}
		shape[(int(axis)+len(shape))%len(shape)] = 1
		at := m.constant(ir.Dense(ir.Tensor(ir.I64), axis))
		parts := ir.Map(m.Root.Operands(), func(v *ir.Value) *ir.Value {
			return m.build("tf.ExpandDims", m.resultType().WithShape(shape...), ir.Values(v, at))
		})
		return m.replaceBy("tf.ConcatV2", append(parts, at))
	})),
	rule("broadcast instead of filling", "Fill(shape, value)", becomes("BroadcastTo(value, shape)")),
	rule("broadcast a constant", "ZerosLike|OnesLike(x)", reals("x"), do(func(m match) bool {
		value := ir.Dense(ir.Tensor(m.resultType().Elem()), map[string]int{"tf.OnesLike": 1}[m.Root.Name()])
		return m.replaceBy("tf.BroadcastTo", ir.Values(m.constant(value), m.shapeOf(m.v("x"))))
	})),
	rule("multiply the dimensions", "Size(x)", do(func(m match) bool {
		shape := m.build("tfl.shape", m.resultType().WithShape(int64(m.typeOf("x").Rank())), ir.Values(m.v("x")))
		return m.replaceBy("tfl.reduce_prod", ir.Values(shape, m.scalar(0)), boolAttr("keep_dims", false))
	})),
	rule("add in pairs", "AddN()", do(func(m match) bool {
		terms := slices.Clone(m.Root.Operands())
		for gap := 1; gap < len(terms); gap *= 2 {
			for i := 0; i+gap < len(terms); i += 2 * gap {
				terms[i] = m.binary("tf.AddV2", terms[i], terms[i+gap])
			}
		}
		return m.Replace(terms[0])
	})),
}
