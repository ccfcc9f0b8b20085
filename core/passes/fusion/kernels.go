// Package fusion has the passes that join several ops into one of the fused kernels of a CPU or GPU.
package fusion

import (
	"cmp"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var FusedKernelMatcher = pass.Pass{
	Name: "tf-fused-kernel-matcher", Class: "FusedKernelMatcherPass", On: funcs.Func,
	Run: pass.Applying([]rewrite.Pattern{rewrite.On("fuse bias and activation", fuseContraction, "tf.MatMul",
		"tf.Conv2D")}),
	Summary: "Fuse a MatMul or Conv2D with its bias and activation",
	Doc: `A contraction, the BiasAdd after it and a Relu, Relu6 or Elu become one _FusedMatMul or _FusedConv2D, whose
		kernel goes over the result once. Only combinations that have a kernel are fused.`,
	Example: `
func.func @main(%x: tensor<8x4xf32>, %w: tensor<4x4xf32>, %bias: tensor<4xf32>) -> tensor<8x4xf32> {
  %0 = "tf.MatMul"(%x, %w) : (tensor<8x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  %1 = "tf.BiasAdd"(%0, %bias) : (tensor<8x4xf32>, tensor<4xf32>) -> tensor<8x4xf32>
  %2 = "tf.Relu"(%1) : (tensor<8x4xf32>) -> tensor<8x4xf32>
  %3 = "tf.MatMul"(%2, %w) {grad_a = true} : (tensor<8x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  %4 = "tf.BiasAdd"(%3, %bias) : (tensor<8x4xf32>, tensor<4xf32>) -> tensor<8x4xf32>
  return %4 : tensor<8x4xf32>
}`,
}

// activations has the ops that can be fused, with what fused_ops calls them.
var activations = map[string]string{"tf.Relu": "Relu", "tf.Relu6": "Relu6", "tf.Elu": "Elu"}

func fuseContraction(r *rewrite.Rewriter, op *ir.Op) bool {
	bias := op.Result(0).OnlyUser()
	switch {
	case op.Enclosing("tf_device.cluster") != nil:
		return r.Decline("XLA does its own fusion in a cluster")
	case !op.Result(0).HasOneUse():
		return r.Decline("its result has %d uses, and must have one", len(op.Result(0).Users()))
	case !bias.Is("tf.BiasAdd"):
		return r.Decline("its result goes to %s, and not to a BiasAdd", bias.Name())
	case bias.Input("value") != op.Result(0):
		return r.Decline("its result is the bias of the BiasAdd")
	}
	fused, last := []string{"BiasAdd"}, bias
	if next := bias.Result(0).OnlyUser(); activations[next.Name()] != "" {
		fused, last = append(fused, activations[next.Name()]), next
	}
	operands := append(op.Operands(), bias.Input("bias"))
	attrs := op.Attrs().With("fused_ops", ir.StringArray(fused...)).With("epsilon", ir.Float(ir.F32, 0))
	name, whyNot := "tf._FusedMatMul", whyNoMatMulKernel
	if op.Is("tf.Conv2D") {
		name, whyNot = "tf._FusedConv2D", whyNoConvolutionKernel
		attrs = attrs.With("num_args", ir.Int64(1)).With(ir.OperandSegmentsAttr, ir.Segments(1, 1, 1, 0)).
			With("TArgs", ir.Array(ir.OfType(op.Result(0).Type().Elem())))
	}
	if reason := whyNot(op, bias, last); reason != "" {
		return r.Decline("%s", reason)
	}
	last.Replace(ir.Before(bias).From(op).Value(name, operands, last.Result(0).Type(), attrs...))
	return true
}

func onGPU(op *ir.Op) bool { return tf.DeviceType(tf.Device(op)) == "GPU" }

func whyNoMatMulKernel(op, _, _ *ir.Op) string {
	switch elem := op.Result(0).Type().Elem(); {
	case op.Attr("grad_a").Bool():
		return "MatMul has grad_a set"
	case op.Attr("grad_b").Bool():
		return "MatMul has grad_b set"
	case elem != ir.F32 && elem != ir.BF16:
		return "_FusedMatMul has kernels for f32 and bf16 only"
	case onGPU(op):
		return "_FusedMatMul has no kernel for a GPU"
	}
	return ""
}

func whyNoConvolutionKernel(op, bias, last *ir.Op) string {
	format := func(op *ir.Op) string { return cmp.Or(op.Attr("data_format").Str(), "NHWC") }
	switch elem := op.Result(0).Type().Elem(); {
	case format(op) != format(bias):
		return "the Conv2D and the BiasAdd differ in their data_format"
	case elem != ir.F32 && elem != ir.F64:
		return "_FusedConv2D has kernels for f32 and f64 only"
	case onGPU(op) && !last.Is("tf.Relu"):
		return "on a GPU, _FusedConv2D needs a Relu"
	}
	return ""
}
