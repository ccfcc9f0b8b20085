package lite

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var Optimize = pass.Pass{
	Name: "tfl-optimize", Class: "OptimizePass", On: funcs.Func, Run: optimize,
	Dialects: []string{"tfl"},
	Summary:  "Fuse and simplify TensorFlow Lite's ops",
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
}

// optimizeRounds are three. Reshapes merge into layers before other rules move them away, and spelled-out functions are
// recognized before the layer after them absorbs their last op.
var optimizeRounds = sync.OnceValue(func() []*rewrite.Patterns {
	always := slices.Concat(activationRules, convolutionFusions, denseFusions, functionRules, arithmeticRules,
		layoutRules, batchMatmulRules, selectionRules, dialect.Canonical())
	return []*rewrite.Patterns{
		rewrite.Index(denseReshapeRules, earlyReshapeRules),
		rewrite.Index(always),
		rewrite.Index(always, followingLayerRules, denseReshapeRules, lastRules),
	}
})

func optimize(c *pass.Context, fn *ir.Op) error {
	for _, round := range optimizeRounds() {
		if err := rewrite.Apply(c.Trace, fn, round); err != nil {
			return err
		}
	}
	return nil
}

var lastRules = []rewrite.Pattern{
	late("use log_softmax", "sub(d=sub(x, top=reduce_max(x, #axis)!), log(total=sum(exp(d)!, #again)!)!)",
		alongLastAxis("axis again"), keepsDims("top total"), becomes("log_softmax(x)")),
	late("scale the quantized filter",
		"mul:*(conv=conv_2d|depthwise_conv_2d(x, dequantize(q=quantize(#filter)), bias)!, #factor)",
		do(scaleQuantizedFilter)),
	late("reshape instead of transposing", "transpose(x, #order)", static("x"), do(reshapeInsteadOfTransposing)),
	late("reshape instead of unpacking", "result=concatenation(part=unpack(x))", static("result"),
		do(reshapeInsteadOfUnpacking)),
	late("find only what is used", "topk_v2(x, #k)", do(shrinkTopK)),
	late("slice by an offset", "strided_slice(x, begin, add|sub(begin, #offset), #strides)", do(sliceByOffset)),
	late("multiply without transposing", "transpose(reshape(p=batch_matmul(w, reshape(transpose(x, #in)))), #out)",
		static("x"), do(multiplyWithoutTransposing)),
	late("let the matmul transpose", "batch_matmul(a, r=reshape(transpose(x, #order)))", static("x r"),
		do(transposeReshapedOperand)),
	late("reshape before the layer", "reshape(fc=fully_connected:*(x=reshape())!)", static("x fc"),
		do(reshapeBeforeLayer)),
	late("keep the layer's dimensions", "reshape(fc=fully_connected:*(x)!)", static("x fc"), do(keepLayerDimensions)),
	late("broadcast by multiplying", "broadcast_to(x, shape)", do(broadcastByMultiplying)),
}
