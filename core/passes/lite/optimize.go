package lite

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

func init() {
	pass.Register(pass.Pass{
		Name: "tfl-optimize", Class: "OptimizePass", On: pass.Func, Run: optimize,
		Summary: "Fuse and simplify TensorFlow Lite's ops",
		Doc: `Folds biases, scales and activations into the convolutions and fully connected layers before them, recognizes
			functions such as hard_swish and softmax that a model has spelled out, and removes reshapes and transposes. This must
			happen before quantization: each op that is left will round its result.`,
		Example: `
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %bias = arith.constant dense<[0.5, -0.5]> : tensor<2xf32>
  %none = "tfl.no_value"() {value} : () -> none
  %0 = "tfl.fully_connected"(%x, %weights, %none) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x2xf32>, tensor<2x2xf32>, none) -> tensor<1x2xf32>
  %1 = "tfl.add"(%0, %bias) {fused_activation_function = "NONE"} : (tensor<1x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %2 = "tfl.relu6"(%1) : (tensor<1x2xf32>) -> tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}`,
	})
	rewrite.RegisterCanonical(canonicalRules...)
}

// optimize has three rounds. Reshapes merge into layers before other rules move them away, and spelled-out functions are
// recognized before the layer after them absorbs their last op.
func optimize(c *pass.Context, fn *ir.Op) error {
	always := slices.Concat(activationRules, convolutionFusions, denseFusions, functionRules, arithmeticRules, layoutRules,
		batchMatmulRules, selectionRules, rewrite.CanonicalFor())
	for _, round := range [][][]rewrite.Pattern{
		{denseReshapeRules, earlyReshapeRules},
		{always},
		{always, followingLayerRules, denseReshapeRules, lastRules},
	} {
		if err := rewrite.Apply(c.Trace, fn, rewrite.Index(round...)); err != nil {
			return err
		}
	}
	return nil
}

var lastRules = []rewrite.Pattern{
	late("use log_softmax", "sub(d=sub(x, top=reduce_max(x, #axis)!), log(total=sum(exp(d)!, #again)!)!)",
		alongLastAxis("axis again"), keepsDims("top total"), becomes("log_softmax(x)")),
	late("scale the quantized filter",
		"mul:*(conv=conv_2d|depthwise_conv_2d(x, dequantize(q=quantize(#filter)), bias)!, #factor)", scaleQuantizedFilter),
	late("reshape instead of transposing", "transpose(x, #order)", static("x"), reshapeInsteadOfTransposing),
	late("reshape instead of unpacking", "result=concatenation(part=unpack(x))", static("result"),
		reshapeInsteadOfUnpacking),
	late("find only what is used", "topk_v2(x, #k)", shrinkTopK),
	late("slice by an offset", "strided_slice(x, begin, add|sub(begin, #offset), #strides)", sliceByOffset),
	late("multiply without transposing", "transpose(reshape(p=batch_matmul(w, reshape(transpose(x, #in)))), #out)", static("x"), multiplyWithoutTransposing),
	late("let the matmul transpose", "batch_matmul(a, r=reshape(transpose(x, #order)))", static("x r"), transposeReshapedOperand),
	late("reshape before the layer", "reshape(fc=fully_connected:*(x=reshape())!)", static("x fc"), reshapeBeforeLayer),
	late("keep the layer's dimensions", "reshape(fc=fully_connected:*(x)!)", static("x fc"), keepLayerDimensions),
	late("broadcast by multiplying", "broadcast_to(x, shape)", broadcastByMultiplying),
}

var canonicalRules = []rewrite.Pattern{
	rule("use a plain constant", "pseudo_const()", when(func(m *match) bool {
		value := m.root.Attr("value")
		return value.Type() == m.resultType() && (value.Kind() != ir.OpaqueAttr || isResource(value))
	}, "arith.constant cannot hold it"), func(m *match) bool { return m.Replace(m.constant(m.root.Attr("value"))) }),
	rule("reshape once", "reshape(reshape(x), shape)", becomes("reshape(x, shape)")),
	rule("flatten the shape", "reshape(x, #shape)", when(func(m *match) bool { return m.typeOf("shape").Rank() > 1 }, "the shape is a vector"),
		func(m *match) bool {
			return m.replaceBy("tfl.reshape", ir.Values(m.v("x"), m.constant(flattened(m.attr("shape")))))
		}),
	rule("drop a bias of zeros", "fully_connected:*(x, weights, 0)", floats("x"), func(m *match) bool {
		m.root.SetOperand(2, m.none())
		return true
	}),
	rule("pack nothing that was unpacked", "pack(part=unpack(x))", keepsType("x"), when(func(m *match) bool {
		return slices.Equal(m.root.Operands(), m.op("part").Results()) && m.root.Attr("axis") == m.op("part").Attr("axis")
	}, "it does not put the same parts back along the same axis"), becomes("x")),
	rule("reshape instead of packing one", "pack(x)", static("x"), when(func(m *match) bool { return m.root.NumOperands() == 1 }, "it has several operands"), reshapeToResult),
	rule("reshape instead of broadcasting", "broadcast_to(x)", static("x"), when(func(m *match) bool {
		return m.typeOf("x").NumElements() == m.resultType().NumElements()
	}, "it repeats elements"), reshapeToResult),
	rule("drop empty parts", "concatenation()", func(m *match) bool {
		parts := slices.DeleteFunc(slices.Clone(m.root.Operands()), func(part *ir.Value) bool { return part.Type().NumElements() == 0 })
		if len(parts) == 0 || len(parts) == m.root.NumOperands() {
			return m.Decline("no part is empty, or all are")
		}
		m.root.SetOperands(parts...)
		return true
	}),
	rule("transpose fewer dimensions", "transpose(x, #order)", static("x"), squeezeAroundTranspose),
	rule("narrow the indexes", "slice|pad()", narrowIndexes),
	rule("drop a range that is recorded", "fake_quant(x)", when(func(m *match) bool {
		return m.root.HasAttr("minmax") && !slices.ContainsFunc(m.root.Users(), func(user *ir.Op) bool { return !user.HasAttr("minmax") })
	}, "an op has no minmax"), becomes("x")),
}

// reshapeToResult replaces the root by a reshape of x.
func reshapeToResult(m *match) bool {
	if !m.resultType().HasRank() || dynamicDims(m.resultType().Shape()) > 1 {
		return m.Decline("too little is known of the result's shape")
	}
	return m.replaceBy("tfl.reshape", ir.Values(m.v("x"), m.vector(m.resultType().Shape()...)))
}

func narrowIndexes(m *match) (changed bool) {
	for i, operand := range m.root.Operands() {
		if value := opspec.Constant(operand); i > 0 && value.Kind() == ir.DenseAttr && value.Type().Elem() == ir.I64 {
			m.root.SetOperand(i, m.constant(ir.Dense(value.Type().WithElem(ir.I32), value.Ints()...)))
			changed = true
		}
	}
	return changed || m.Decline("no index is a constant of 64 bits")
}
