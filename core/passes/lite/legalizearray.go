package lite

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

var arrayLegalizations = []rewrite.Pattern{
	rule("use a plain constant", "Const()", func(m *match) bool {
		value := m.root.Attr("value")
		if value.Kind() == ir.OpaqueAttr && !isResource(value) {
			return m.replaceBy("tfl.pseudo_const", nil, ir.Named("value", value))
		}
		return m.Replace(dialect.Materialize("tfl", m.Builder, value, m.resultType()).Result(0))
	}),
	rule("use tfl.reshape", "Reshape(x, #shape)", func(m *match) bool {
		return m.replaceBy("tfl.reshape", ir.Values(m.v("x"), m.vector(m.ints("shape")...)))
	}),
	rule("use tfl.reshape", "Reshape()", counterpart("reshape 1")),
	rule("use tfl.equal", "Equal()", refusesOtherShapes, counterpart("equal")),
	rule("use tfl.not_equal", "NotEqual()", refusesOtherShapes, counterpart("not_equal")),
	rule("use tfl.select", "SelectV2(p, a, b)", static("p a b"), when(func(m *match) bool { return !mayBroadcast(m.root) }, "the shapes differ"),
		counterpart("select")),
	rule("use tfl.select_v2", "SelectV2()", counterpart("select_v2")),
	rule("use tfl.gather", "Gather()", counterpart("gather axis=0:i32 batch_dims=0:i32")),
	rule("use tfl.gather", "GatherV2(x, indexes, #axis)", func(m *match) bool {
		return m.replaceBy("tfl.gather", m.root.Operands()[:2], i32Attr("axis", m.attr("axis").IntAt(0)), i32Attr("batch_dims", m.root.Attr("batch_dims").Int()))
	}),
	rule("use tfl.scatter_nd", "ScatterNd()", when(func(m *match) bool { return m.root.Attr("bad_indices_policy").Str() != "ERROR" },
		"the runtime does not report bad indexes"), counterpart("scatter_nd 0 2")),
	rule("use tfl.concatenation", "ConcatV2()", func(m *match) bool {
		last := m.root.NumOperands() - 1
		axis := dialect.Constant(m.root.Operand(last))
		if axis.Len() != 1 {
			return m.Decline("the axis is not a constant")
		}
		return m.replaceBy("tfl.concatenation", m.root.Operands()[:last], i32Attr("axis", axis.IntAt(0)))
	}),
	rule("use tfl.pack", "Pack()", func(m *match) bool {
		return m.replaceBy("tfl.pack", m.root.Operands(), i32Attr("values_count", int64(m.root.NumOperands())), i32Attr("axis", m.root.Attr("axis").Int()))
	}),
	rule("use tfl.unpack", "Unpack()", func(m *match) bool {
		return m.replaceBy("tfl.unpack", m.root.Operands(), i32Attr("num", int64(m.root.NumResults())), i32Attr("axis", m.root.Attr("axis").Int()))
	}),
	rule("use tfl.split", "Split()", splitInto("tfl.split")),
	rule("use tfl.split_v", "SplitV()", splitInto("tfl.split_v")),
	rule("use tfl.mirror_pad", "MirrorPad()", func(m *match) bool {
		return m.replaceBy("tfl.mirror_pad", m.root.Operands(), ir.Named("mode", ir.Opaque("#tfl<mirror_pad_attr "+m.root.Attr("mode").Str()+">", nil)))
	}),
	rule("use tfl.matrix_diag", "MatrixDiagV2|MatrixDiagV3(x, 0, #rows, #columns, 0)", when(func(m *match) bool {
		return isAll(m.attr("rows"), -1) && isAll(m.attr("columns"), -1)
	}, "the size of the matrix is given"), becomes("matrix_diag(x)")),
	rule("use tfl.matrix_set_diag", "MatrixSetDiagV3(x, diagonal, 0)", becomes("matrix_set_diag(x, diagonal)")),
	rule("use tfl.space_to_depth", "SpaceToDepth()", channelsLast, counterpart("space_to_depth block_size=0:i32")),
	rule("use tfl.depth_to_space", "DepthToSpace()", channelsLast, counterpart("depth_to_space block_size=0:i32")),
	rule("use tfl.topk_v2", "ApproxTopK(x)", when(func(m *match) bool {
		return m.root.Attr("is_max_k") != ir.Bool(false) && isLastAxis(ir.DenseVector(ir.I64, m.root.Attr("reduction_dimension").IntOr(-1)), m.typeOf("x"))
	}, "it does not look for the largest along the last axis"), func(m *match) bool {
		return m.replaceBy("tfl.topk_v2", ir.Values(m.v("x"), m.scalar(m.root.Attr("k").Int())))
	}),
	rule("use tfl.non_max_suppression_v4", "NonMaxSuppressionV4()", padsItsResults, counterpart("non_max_suppression_v4")),
	rule("use tfl.non_max_suppression_v5", "NonMaxSuppressionV5()", padsItsResults, counterpart("non_max_suppression_v5")),
}

func isResource(value *ir.Attr) bool { return strings.HasPrefix(value.String(), "dense_resource") }

var (
	refusesOtherShapes = when(func(m *match) bool { return m.root.Attr("incompatible_shape_error") != ir.Bool(false) },
		"it accepts shapes that do not broadcast")
	padsItsResults = when(func(m *match) bool { return m.root.Attr("pad_to_max_output_size").Bool() }, "its results are not padded")
)

func splitInto(name string) step {
	return func(m *match) bool {
		return m.replaceBy(name, m.root.Operands(), i32Attr("num_splits", int64(m.root.NumResults())))
	}
}

// broadcastRules are the last resort for ops whose kernels cannot broadcast in so many dimensions.
var broadcastRules = []rewrite.Pattern{rule("broadcast the operands first",
	"Add|AddV2|Sub|Mul|Div|RealDiv|FloorDiv|FloorMod|Pow|Maximum|Minimum|SquaredDifference|Less|LessEqual|Greater|GreaterEqual|Equal|NotEqual|SelectV2()",
	broadcastOperands)}

func broadcastOperands(m *match) bool {
	operands, common := slices.Clone(m.root.Operands()), broadcastType(m.root.OperandTypes()...)
	if !common.HasRank() || !mayBroadcast(m.root) {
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
				next = m.build("tf.BroadcastArgs", ir.Tensor(ir.I64, max(shape.Type().Dim(0), next.Type().Dim(0))), ir.Values(shape, next))
			}
			shape = next
		}
	}
	for i, v := range operands {
		operands[i] = m.build("tf.BroadcastTo", common.WithElem(v.Type().Elem()), ir.Values(v, shape))
	}
	return m.replaceBy(m.root.Name(), operands, m.root.Attrs()...)
}

func (m *match) shapeOf(x *ir.Value) *ir.Value {
	return m.build("tf.Shape", ir.Tensor(ir.I64, int64(x.Type().Rank())), ir.Values(x))
}

// loweringRules spell out ops that have no counterpart, or none for their types.
var loweringRules = []rewrite.Pattern{
	rule("use a maximum for relu", "Relu(x)", every("x", func(t *ir.Type) bool { return t.Elem().IsInt() }, "does not hold integers"), becomes("maximum(x, 0)")),
	rule("spell out softplus", "Softplus(x)", becomes("log(add(exp(x), 1))")),
	rule("spell out log1p", "Log1p(x)", becomes("log(add(x, 1))")),
	rule("spell out expm1", "Expm1(x)", becomes("sub(exp(x), 1)")),
	rule("spell out the reciprocal", "Reciprocal|Inv(x)", every("x", func(t *ir.Type) bool { return t.Elem().Kind() != ir.ComplexKind }, "is complex"),
		becomes("div(1, x)")),
	rule("spell out the square", "Square(x)", becomes("Mul(x, x)")),
	rule("spell out the squared difference", "SquaredDifference(a, b)", becomes("Mul(d=Sub(a, b), d)")),
	rule("spell out selu", "Selu(x)", becomes("SelectV2(greater(x, 0), mul(x, 1.0507009873554805), mul(sub(exp(x), 1), 1.7580993408473768))")),
	rule("spell out the test for NaN", "IsNan(x)", becomes("not_equal(x, x)")),
	rule("spell out the test for infinity", "IsInf(x)", becomes("equal(abs(x), inf)")),
	rule("spell out the test for finite numbers", "IsFinite(x)", becomes("equal(sub(x, x), 0)")),
	rule("spell out the guard against zero", "DivNoNan(a, b)", becomes("SelectV2(equal(b, zero=0), zero, div(a, b))")),
	rule("spell out the guard against zero", "MulNoNan(a, b)", becomes("SelectV2(equal(b, zero=0), zero, mul(a, b))")),
	rule("spell out the gradient", "SigmoidGrad(y, g)", becomes("mul(g, mul(y, sub(1, y)))")),
	rule("spell out the gradient", "TanhGrad(y, g)", becomes("mul(g, sub(1, square(y)))")),
	rule("broadcast instead of filling", "Fill(shape, value)", becomes("BroadcastTo(value, shape)")),
	rule("broadcast a constant", "ZerosLike|OnesLike(x)", every("x", func(t *ir.Type) bool { return t.Elem().IsInt() || t.Elem().IsFloat() },
		"holds no real numbers"), func(m *match) bool {
		value := ir.Dense(ir.Tensor(m.resultType().Elem()), map[string]int{"tf.OnesLike": 1}[m.root.Name()])
		return m.replaceBy("tf.BroadcastTo", ir.Values(m.constant(value), m.shapeOf(m.v("x"))))
	}),
	rule("multiply the dimensions", "Size(x)", func(m *match) bool {
		shape := m.build("tfl.shape", m.resultType().WithShape(int64(m.typeOf("x").Rank())), ir.Values(m.v("x")))
		return m.replaceBy("tfl.reduce_prod", ir.Values(shape, m.scalar(0)), boolAttr("keep_dims", false))
	}),
	rule("add in pairs", "AddN()", func(m *match) bool {
		terms := slices.Clone(m.root.Operands())
		for gap := 1; gap < len(terms); gap *= 2 {
			for i := 0; i+gap < len(terms); i += 2 * gap {
				terms[i] = m.binary("tf.AddV2", terms[i], terms[i+gap])
			}
		}
		return m.Replace(terms[0])
	}),
}
