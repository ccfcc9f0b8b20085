package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var UpdateEmbeddingEnqueueOpInputs = pass.Pass{
	Name: "tf-tpu-update-embedding-enqueue-op-inputs", Class: "TPUUpdateEmbeddingEnqueueOpInputsPass",
	On: funcs.Func, Run: setEnqueueModes,
	Summary: "Tell each embedding enqueue whether it serves training",
	Doc: `An embedding layer trains exactly if gradients are sent for it. The mode of its enqueue op becomes the
		constant "train" or "inference" accordingly.`,
	Example: `
func.func @main(%ids: tensor<8xi32>, %weights: tensor<8xf32>, %mode: tensor<!tf_type.string>) -> tensor<8x4xf32> {
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %weights, %mode) {_tpu_embedding_layer = "words"}
    : (tensor<8xi32>, tensor<8xi32>, tensor<8xf32>, tensor<!tf_type.string>) -> ()
  %0 = "tf.RecvTPUEmbeddingActivations"() {config = "", _tpu_embedding_layer = "words"} : () -> tensor<8x4xf32>
  return %0 : tensor<8x4xf32>
}`,
}

var RewriteTPUEmbeddingOps = pass.Pass{
	Name: "tf-rewrite-tpu-embedding-ops", Class: "RewriteTPUEmbeddingOpsPass",
	On: funcs.Func, Run: rewriteEmbeddingOps,
	Roots:   []string{"tf.RecvTPUEmbeddingActivations", "tf.SendTPUEmbeddingGradients"},
	Summary: "Turn embedding transfers into the forms that XLA compiles",
	Doc: `XLA's ops for receiving activations and sending gradients share the data that says which lookups were
		duplicates. One op receives that data, and both take it as an operand.`,
	Example: `
func.func @main() -> tensor<8x4xf32> {
  %0 = "tf.RecvTPUEmbeddingActivations"() {config = ""} : () -> tensor<8x4xf32>
  return %0 : tensor<8x4xf32>
}`,
}

const (
	receiveActivations = "tf.RecvTPUEmbeddingActivations"
	sendGradients      = "tf.SendTPUEmbeddingGradients"
)

func setEnqueueModes(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "set mode", "it is no embedding op with a _tpu_embedding_layer")
	const layerAttr = "_tpu_embedding_layer"
	type use struct{ op, layer string }
	var enqueues []*ir.Op
	found := map[use]bool{}
	for op := range fn.WalkPost() {
		kind, layer := op.Name(), op.Attr(layerAttr).Str()
		if op.Is(tensorEnqueues...) {
			kind = "enqueue"
		} else if !op.Is(receiveActivations, sendGradients) {
			continue
		}
		if layer == "" {
			continue
		} else if found[use{kind, layer}] {
			return op.Errorf("is the second op of its kind for the layer %q", layer)
		}
		if found[use{kind, layer}] = true; kind == "enqueue" {
			enqueues = append(enqueues, op)
		}
	}
	for _, op := range fn.Find(receiveActivations) {
		if layer := op.Attr(layerAttr).Str(); layer != "" && len(enqueues) == 0 {
			return op.Errorf("has no enqueue op for its layer %q", layer)
		}
	}
	for _, op := range enqueues {
		layer, mode := op.Attr(layerAttr).Str(), "inference"
		if !found[use{receiveActivations, layer}] {
			return op.Errorf("has no %s for its layer %q", receiveActivations, layer)
		} else if found[use{sendGradients, layer}] {
			mode = "train"
		}
		c.Rewrite("set mode", op)
		constant := tf.Const(ir.Before(op), ir.DenseStrings(ir.Tensor(tf.String), mode))
		constant.Def().SetAttr(tf.OutsideAttr, op.Attr(tf.OutsideAttr))
		op.SetOperand(op.NumOperands()-1, constant)
	}
	for _, op := range append(enqueues, fn.Find(receiveActivations, sendGradients)...) {
		op.RemoveAttr(layerAttr)
	}
	return nil
}

var tensorEnqueues = []string{
	"tf.EnqueueTPUEmbeddingArbitraryTensorBatch", "tf.EnqueueTPUEmbeddingRaggedTensorBatch",
	"tf.EnqueueTPUEmbeddingSparseTensorBatch",
}

var xlaTransfers = map[string]string{
	receiveActivations: "tf.XlaRecvTPUEmbeddingActivations", sendGradients: "tf.XlaSendTPUEmbeddingGradients",
}

func rewriteEmbeddingOps(c *pass.Context, fn *ir.Op) error {
	var blocks ir.Set[*ir.Block]
	transfers := fn.Find(receiveActivations, sendGradients)
	blocks.AddAll(ir.Map(transfers, (*ir.Op).Block)...)
	for _, block := range blocks.Items() {
		own := slices.DeleteFunc(slices.Clone(transfers), func(op *ir.Op) bool { return op.Block() != block })
		if len(own) > 2 || len(own) == 2 && own[0].Name() == own[1].Name() {
			return own[len(own)-1].Errorf("is the second op of its kind in its block")
		}
		c.Rewrite("share deduplication data", own...)
		config := ir.Named("config", own[0].Attr("config"))
		shared := ir.AtStart(block).From(own[0]).Value("tf.XlaRecvTPUEmbeddingDeduplicationData", nil,
			ir.Tensor(tf.Variant()), config)
		for _, op := range own {
			made := ir.Before(op).Op(xlaTransfers[op.Name()], append(op.Operands(), shared), op.ResultTypes(),
				op.Attrs()...)
			if op.Is(sendGradients) {
				made.SetAttr(ir.OperandSegmentsAttr,
					ir.Segments(len(op.Inputs("inputs")), len(op.Inputs("learning_rates")), 1))
			}
			op.Replace(made.Results()...)
		}
	}
	return nil
}
