package fusion

import (
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var GPUOpFusion = pass.Pass{
	Name: "tf-gpu-op-fusion", Class: "TensorflowGPUFusion", On: funcs.Func,
	Run:     pass.Applying([]rewrite.Pattern{rewrite.On("fuse batch norm and Relu", fuseBatchNorm, "tf.Relu")}),
	Summary: "Fuse a batch norm with the addition and Relu after it",
	Doc: `A GPU has one kernel for a residual block's end: normalize, add the side input, and apply Relu. For inference
		those ops become a _FusedBatchNormEx.`,
	Example: `
!image = tensor<1x4x4x8xf32>
!row = tensor<8xf32>
func.func @main(%x: !image, %p: !row) -> !image {
  %0:6 = "tf.FusedBatchNormV3"(%x, %p, %p, %p, %p) {is_training = false} : (!image, !row, !row, !row, !row) -> (!image, !row, !row, !row, !row, !row)
  %1 = "tf.AddV2"(%0#0, %x) : (!image, !image) -> !image
  %2 = "tf.Relu"(%1) : (!image) -> !image
  return %2 : !image
}`,
}

const batchNorm = "tf.FusedBatchNormV3"

func fuseBatchNorm(r *rewrite.Rewriter, relu *ir.Op) bool {
	input := relu.Input("features").Def()
	norm, side := input, ir.Values()
	for i := 1; i >= 0 && input.Is("tf.AddV2"); i-- {
		if input.Operand(i).Def().Is(batchNorm) {
			norm, side = input.Operand(i).Def(), ir.Values(input.Operand(1-i))
		}
	}
	switch {
	case !norm.Is(batchNorm):
		return r.Decline("its input is no batch norm, and no sum with one")
	case !norm.HasAttr("is_training") || norm.Attr("is_training").Bool():
		return r.Decline("the batch norm is for training")
	case !norm.Result(0).HasOneUse():
		return r.Decline("the batch norm's result has other users")
	}
	for _, result := range norm.Results()[1:] {
		if result.AnyUse(func(use ir.Use) bool { return !input.IsBefore(input.Block().Ancestor(use.Op)) }) {
			return r.Decline("the batch norm's statistics are needed before the sum")
		}
	}
	takesRelu := relu.Input("features").HasOneUse()
	fused := ir.Before(input).From(norm).Op("tf._FusedBatchNormEx", append(norm.Operands(), side...),
		norm.ResultTypes(), norm.Attrs()...)
	if input != norm {
		input.Replace(fused.Result(0))
	}
	norm.Replace(fused.Results()...)
	if takesRelu {
		fused.SetAttr("activation_mode", ir.String("Relu"))
		relu.Replace(fused.Result(0))
	}
	return true
}
