// Package hlo has the passes that ready a StableHLO model for quantization.
package hlo

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var StableHLONCHWConvolutionToNHWC = pass.Pass{
	Name: "stablehlo-nchw-convolution-to-nhwc", Class: "NchwConvolutionToNhwcPass", On: funcs.Func,
	Run:     pass.Applying([]rewrite.Pattern{rewrite.On("put channels last", putChannelsLast, "stablehlo.convolution")}),
	Summary: "Give float convolutions their channels last",
	Doc:     `The quantizer's patterns know NHWC only. A convolution in PyTorch's order gets transposes before and after it.`,
	Example: `
func.func @main(%x: tensor<1x3x5x5xf32>, %w: tensor<8x3x2x2xf32>) -> tensor<1x8x4x4xf32> {
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x5x5xf32>, tensor<8x3x2x2xf32>) -> tensor<1x8x4x4xf32>
  return %0 : tensor<1x8x4x4xf32>
}`,
}

var StableHLOUnwrapXLACallModuleOp = pass.Pass{
	Name: "stablehlo-unwrap-xla-call-module-op", Class: "UnwrapXlaCallModuleOpPass",
	On: pass.Module, Run: unwrapModules,
	Roots:   []string{"tf.XlaCallModule"},
	Summary: "Inline the StableHLO modules that are not to be quantized",
	Doc: `For calibration, StableHLO ops were wrapped in tf.XlaCallModule so that TensorFlow could run them. Afterwards
		only the wrappers of quantizable patterns are still needed.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.XlaCallModule"(%x) {Sout = [#tf_type.shape<4>], module = "", version = 9 : i64, _entry_function = @part} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @part(%x: tensor<4xf32>) -> tensor<4xf32> attributes {_from_xla_call_module} {
  %0 = stablehlo.tanh %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

var StableHLOCustomCallLegalizeComposite = pass.Pass{
	Name: "stablehlo-custom-call-legalize-composite", Class: "LegalizeStablehloCustomCallToCompositePass",
	On:      pass.Module,
	Run:     pass.Applying([]rewrite.Pattern{rewrite.On("restore composite", restoreComposite, "stablehlo.custom_call")}),
	Summary: "Turn the custom calls that stand for composites into composites",
	Doc:     `Older versions of StableHLO have no composite op, so exporters write one as a custom call of stablehlo.composite.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @stablehlo.composite(%x) {called_computations = [@same], composite.backend_config = {attributes = {}, name = "my.same"}} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @same(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}`,
}

func permuted(t *ir.Type, order ...int64) *ir.Type {
	return t.WithShape(ir.Map(order, func(axis int64) int64 { return t.Dim(int(axis)) })...)
}

func transposed(b ir.Builder, value *ir.Value, order ...int64) *ir.Value {
	return b.Value("stablehlo.transpose", ir.Values(value), permuted(value.Type(), order...), ir.Named("permutation", ir.DenseArray(ir.I64, order...)))
}

func putChannelsLast(r *rewrite.Rewriter, op *ir.Op) bool {
	const layoutAttr = "dimension_numbers"
	types := append(op.OperandTypes(), op.ResultTypes()...)
	switch {
	case op.Attr(layoutAttr) != ir.Opaque("#stablehlo.conv<[b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1]>", nil):
		return r.Decline("its dimensions are not NCHW with an OIHW kernel")
	case len(types) != 3 || slices.ContainsFunc(types, func(t *ir.Type) bool { return quant.Of(t) != nil || !t.HasRank() || t.Rank() != 4 }):
		return r.Decline("it is quantized, or not of rank 4")
	}
	operands := ir.Values(transposed(r.Builder, op.Input("lhs"), 0, 2, 3, 1), transposed(r.Builder, op.Input("rhs"), 2, 3, 1, 0))
	attrs := op.Attrs().With(layoutAttr, ir.Opaque("#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>", nil))
	return r.Replace(transposed(r.Builder, r.Value(op.Name(), operands, permuted(types[2], 0, 2, 3, 1), attrs...), 0, 3, 1, 2))
}

func unwrapModules(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find("tf.XlaCallModule") {
		fn := symbols.Lookup(call.Attr("_entry_function").Str())
		if call.HasAttr("_tfl_quant_trait") || fn.Body() == nil || !fn.HasAttr("_from_xla_call_module") {
			c.Decline(call, "unwrap module", "it is to be quantized, or its function was not made by wrapping")
			continue
		}
		body, b, operands := fn.Body(), ir.Before(call), call.Operands()
		takesPlatform := len(call.Attr("platforms").Elems()) > 1 && len(body.Args()) == len(operands)+1
		if len(body.Args()) != len(operands) && !takesPlatform || body.Last().NumOperands() != call.NumResults() || fn.Contains(call) {
			return call.Errorf("does not fit the function %s", call.Attr("_entry_function"))
		}
		c.Rewrite("unwrap module", call)
		if takesPlatform {
			operands = slices.Insert(operands, 0, tf.Const(b, ir.Dense(ir.Tensor(ir.I32), 0)))
		}
		mapping := ir.Mapping{}
		mapping.Set(body.Args(), operands)
		for _, op := range body.WithoutTerminator() {
			b.Clone(op, mapping)
		}
		call.Replace(mapping.GetAll(body.Last().Operands())...)
	}
	return nil
}

func restoreComposite(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.Attr("call_target_name").Str() != "stablehlo.composite" {
		return r.Decline("it calls something else")
	}
	config, called := op.Attr("composite.backend_config"), op.Attr("called_computations").Elems()
	if config.Get("name").Str() == "" || len(called) != 1 {
		return r.Fail(op.Errorf("needs a name in composite.backend_config, and one of called_computations"))
	}
	return r.ReplaceWithOp("stablehlo.composite", op.Operands(), ir.Named("name", config.Get("name")), ir.Named("decomposition", called[0]),
		ir.Named("composite_attributes", cmp.Or(config.Get("attributes"), ir.Dict())), ir.Named("version", ir.Int32(0)))
}
