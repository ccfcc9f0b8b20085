package quantize

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

const liteConstant = "tfl.pseudo_qconst"

var LiteQuantize = pass.Pass{
	Name: "tfl-quantize", Class: "QuantizePass", On: funcs.Func, Run: quantizeLite,
	Summary: "Let each op between casts work on integers",
	Doc: `An op that has an integer kernel, whose float operands all come from dequantize ops and whose results all go to
		quantize ops, takes and gives the quantized values directly. Then constants are rounded to their storage.`,
	Options: []pass.Option{
		flag("legacy-quantize", "Round constants in single precision, as TFLite's older quantizer did"),
		{Name: "ops-blocklist", Kind: pass.ListOption, Help: "Names of ops that stay in float"},
		{Name: "locs-blocklist", Kind: pass.ListOption, Help: "Names of locations whose ops stay in float"},
		flag("numeric-verify", "Keep each float op too, and compare both results in a tfl.NumericVerify"),
		{Name: "error-tolerance", Kind: pass.FloatOption, Default: "5", Help: "The difference that NumericVerify allows, in steps"},
		flag("log-if-failed", "Let NumericVerify fail beyond the tolerance"),
	},
	Example: `
!int8 = tensor<2x!quant.uniform<i8:f32, 0.05>>
func.func @main(%x: !int8) -> !int8 {
  %c = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %q = "tfl.quantize"(%c) {qtype = !int8} : (tensor<2xf32>) -> !int8
  %a = "tfl.dequantize"(%x) : (!int8) -> tensor<2xf32>
  %b = "tfl.dequantize"(%q) : (!int8) -> tensor<2xf32>
  %sum = tfl.add %a, %b {fused_activation_function = "NONE"} : tensor<2xf32>
  %0 = "tfl.quantize"(%sum) {qtype = !int8} : (tensor<2xf32>) -> !int8
  return %0 : !int8
}`,
}

type quantizer struct{ *pass.Context }

func quantizeLite(c *pass.Context, fn *ir.Op) error {
	q := quantizer{c}
	if err := rewrite.Apply(c.Trace, fn, rewrite.Index([]rewrite.Pattern{
		rewrite.On("cancel dequantize and quantize", cancelCasts, liteCasts.quantize),
		rewrite.On("work on integers", q.absorbCasts),
		rewrite.On("keep a constant in float", keepFloatConstant, liteCasts.dequantize),
		rewrite.On("take quantized weights", takeQuantizedWeights, "tfl.transpose_conv", "tfl.embedding_lookup"),
	})); err != nil {
		return err
	}
	return rewrite.Apply(c.Trace, fn, rewrite.Index([]rewrite.Pattern{rewrite.On("round a constant", q.roundConstant, liteCasts.quantize)}))
}

func cancelCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	before := op.Operand(0).Def()
	if !before.Is(liteCasts.dequantize) || paramsOf(before.Input("input")) == nil {
		return r.Decline("its operand does not come from a dequantize")
	}
	if op.Result(0).AnyUse(func(use ir.Use) bool { return use.Op.Has(ir.Terminator) }) && before.Input("input").Type() != op.Result(0).Type() {
		return r.Decline("the function must return this type")
	}
	return r.Replace(before.Input("input"))
}

func keepFloatConstant(r *rewrite.Rewriter, op *ir.Op) bool {
	before := op.Operand(0).Def()
	if !before.Is(liteCasts.quantize) || !before.Input("input").Def().Is(constant) || !holdsF32(before.Input("input").Type()) {
		return r.Decline("it does not undo the cast of a constant")
	}
	return r.ReplaceWithOp("tfl.pseudo_const", nil, ir.Named("value", opspec.Constant(before.Input("input"))))
}

func takeQuantizedWeights(r *rewrite.Rewriter, op *ir.Op) bool {
	weights := op.Operand(1).Def()
	if !weights.Is(liteCasts.dequantize) || paramsOf(weights.Input("input")) == nil {
		return r.Decline("its weights are not quantized")
	}
	op.SetOperand(1, weights.Input("input"))
	return true
}

func holdsF32(t *ir.Type) bool { return t.Elem() == ir.F32 }

func (q quantizer) absorbCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.Is(liteCasts.quantize) {
		op = op.Operand(0).Def() // now, while its unused results still have their casts
	}
	if op == nil || op.Is(liteCasts.quantize, liteCasts.dequantize, "tfl.NumericVerify") || op.Has(ir.ConstantLike|ir.Terminator) {
		return false
	}
	operands, results := op.Operands(), ir.Map(op.Results(), liteCasts.quantizedForm)
	for i, operand := range operands {
		if operand.Def().Is(liteCasts.dequantize) {
			operands[i] = operand.Def().Operand(0)
		}
	}
	types := ir.TypesOf(results)
	switch {
	case op.Attr("_output_quantized").Bool() && op.Attr("_support_output_type_float_in_quantized_op").Bool() && !slices.Equal(operands, op.Operands()):
		op.SetOperands(operands...) // such a custom op takes integers, and gives floats
		return true
	case !hasIntegerKernel(op):
		return r.Decline("it has no integer kernel")
	case slices.Contains(q.List("ops-blocklist"), op.Name()) || slices.Contains(q.List("locs-blocklist"), op.Loc().Name()):
		return r.Decline("it is on a blocklist")
	case slices.ContainsFunc(ir.TypesOf(operands), holdsF32):
		return r.Decline("operand %d has no scale", slices.IndexFunc(ir.TypesOf(operands), holdsF32))
	case slices.ContainsFunc(types, holdsF32):
		return r.Decline("result %d does not go to a quantize op alone", slices.IndexFunc(types, holdsF32))
	case slices.Equal(operands, op.Operands()) && !slices.ContainsFunc(results, func(v *ir.Value) bool { return v.Def() != op && paramsOf(v.Def().Operand(0)) == nil }):
		return r.Decline("it works on integers already")
	}
	float := op
	if q.Bool("numeric-verify") || opspec.EffectsOf(op) != 0 {
		// As in TensorFlow, the float op stays; tfl-post-quantize removes it.
		twin := ir.After(op).Clone(op, nil)
		q.verifyAgainstFloat(op, twin, results)
		op = twin
	}
	op.SetOperands(operands...)
	for i, result := range results {
		if op.Result(i).SetType(types[i]); result.Def().Is(liteCasts.quantize) {
			result.Def().Replace(op.Result(i))
		} else if result != op.Result(i) {
			result.ReplaceUses(op.Result(i))
		}
	}
	if float != op && !q.Bool("numeric-verify") {
		leaveCopies(r, float, op)
	}
	return true
}

// leaveCopies follows TensorFlow, which quantizes an op anew from each cast and removes no copy with side effects.
func leaveCopies(r *rewrite.Rewriter, float, quantized *ir.Op) {
	for _, operand := range float.Operands() {
		if operand.Def().Is(liteCasts.dequantize) {
			ir.After(float).Clone(quantized, nil)
		}
	}
	r.WarnOn(quantized, "the op may have side effects, and its unused copies stay and run too")
}

func (q quantizer) verifyAgainstFloat(float, quantized *ir.Op, results []*ir.Value) {
	for i, result := range results {
		if q.Bool("numeric-verify") && isFloat(float.Result(i)) && paramsOf(result) != nil {
			ir.After(quantized).Op("tfl.NumericVerify", ir.Values(quantized.Result(i), float.Result(i)), ir.Types(result.Type()),
				ir.Named("tolerance", ir.Float(ir.F32, q.Float("error-tolerance"))), ir.Named("log_if_failed", ir.Bool(q.Bool("log-if-failed"))))
		}
	}
}

// floatsToRound returns the constant that a quantize op takes, and the parameters that it gives it.
func floatsToRound(op *ir.Op) (*ir.Attr, *ir.Quant) {
	value, params := opspec.Constant(op.Operand(0)), quant.Of(op.Result(0).Type())
	if value.Kind() != ir.DenseAttr || !value.Type().Elem().IsFloat() || params == nil || !quant.Fits(params, value.Type()) {
		return nil, nil
	}
	return value, params
}

func (q quantizer) roundConstant(r *rewrite.Rewriter, op *ir.Op) bool {
	value, params := floatsToRound(op)
	if value == nil {
		return r.Decline("its operand is no float constant with a scale for each element")
	}
	round := quant.Quantize
	if q.Bool("legacy-quantize") {
		if round = roundInFloat32; params.Bits < 8 {
			return r.Decline("the older quantizer has no storage of fewer than 8 bits")
		}
	}
	return r.ReplaceWithOp(liteConstant, nil, ir.Named("qtype", ir.OfType(op.Result(0).Type())), ir.Named("value", round(value, params)))
}

// roundInFloat32 multiplies by a reciprocal in single precision. The older quantizer knew only symmetric weights and biases.
func roundInFloat32(value *ir.Attr, q *ir.Quant) *ir.Attr {
	inverse := ir.Map(q.Scales, func(scale float64) float32 { return float32(1 / scale) })
	if q.Bits == 8 && q.Scheme == ir.PerTensor {
		bound := float32(symmetric(rangesOf(value, -1)[0]).High)
		if inverse[0] = 127 / bound; bound == 0 || math.Abs(float64(bound/127)-q.Scales[0]) > 1e-3 {
			return quant.Quantize(value, q)
		}
	}
	if q.Bits == 8 && q.Min != -127 {
		return quant.Quantize(value, q)
	}
	return quant.QuantizeWith(value, q, func(x float64, channel int) float64 { return math.Round(float64(float32(x) * inverse[channel])) })
}
