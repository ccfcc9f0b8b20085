package quantize

import (
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var QuantPreprocessOp = pass.Pass{
	Name: "quant-preprocess-op", Class: "mlir::quant::{anonymous}::PreprocessOpPass",
	On: pass.Module, Run: preprocess,
	Summary: "Reshape depthwise weights so that their channels lie along one axis",
	Doc: `The output channels of a depthwise convolution are spread over its weight's last two dimensions, but a scale can
		vary along one only. The weight becomes H×W×1×(channels·multiplier), in a copy of the composite function.`,
	Options: []pass.Option{
		{Name: "target-opset", Default: "UNIFORM_QUANTIZED", Help: "TF, XLA or UNIFORM_QUANTIZED"},
		{Name: "quantization-method", Default: "ptq", Help: "ptq, drq or weight_only"},
		flag("enable-per-channel-quantization", "Weights will have a scale for each channel"),
	},
	Example: `
!image = tensor<1x4x4x2xf32>
func.func @main(%x: !image) -> !image {
  %w = arith.constant dense<0.5> : tensor<3x3x2x1xf32>
  %0 = "tf.PartitionedCall"(%x, %w) {f = @composite_depthwise_conv2d_fn, _tfl_quant_trait = "fully_quantizable", config = "", config_proto = "", executor_type = ""} : (!image, tensor<3x3x2x1xf32>) -> !image
  return %0 : !image
}
func.func private @composite_depthwise_conv2d_fn(%x: !image, %w: tensor<3x3x2x1xf32>) -> !image {
  %0 = "tf.DepthwiseConv2dNative"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} : (!image, tensor<3x3x2x1xf32>) -> !image
  return %0 : !image
}`,
}

func preprocess(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "flatten a depthwise weight", "it is not inside a func.func")
	symbols := analysis.SymbolsOf(module)
	perChannel := c.String("target-opset") == "UNIFORM_QUANTIZED" ||
		c.String("target-opset") == "XLA" && c.String("quantization-method") == "weight_only" && c.Bool("enable-per-channel-quantization")
	flatten := func(r *rewrite.Rewriter, call *ir.Op) bool {
		fn := symbols.Callee(call)
		if !hasIntegerKernel(call) || fn.Body() == nil || call.NumOperands() < 2 || !strings.HasPrefix(funcs.Name(fn), "composite_depthwise_conv2d") {
			return r.Decline("it is no depthwise convolution that is to be quantized")
		}
		weight := opspec.Constant(call.Operand(1))
		switch {
		case !perChannel:
			return r.Decline("the weight will have one scale")
		case weight.Kind() != ir.DenseAttr || weight.Type().Rank() != 4 || weight.Type().Dim(2) == 1:
			return r.Decline("its weight is no constant of rank 4 with several input channels")
		}
		shape := weight.Type().Shape()
		flat := weight.Type().WithShape(shape[0], shape[1], 1, shape[2]*shape[3])
		call.SetOperand(1, r.Value(constant, nil, flat, ir.Named("value", weight.Reshaped(flat))))
		own := symbols.Insert(fn.Clone(nil))
		own.Body().Arg(1).SetType(flat)
		funcs.SyncType(own)
		call.SetAttr("f", funcs.Ref(own))
		return true
	}
	apply := pass.Applying([]rewrite.Pattern{plainConstants("tf.Const"), rewrite.On("flatten a depthwise weight", flatten, "tf.PartitionedCall")})
	for _, fn := range funcs.In(module) {
		if err := apply(c, fn); err != nil {
			return err
		}
	}
	return nil
}
