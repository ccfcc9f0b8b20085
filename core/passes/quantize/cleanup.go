package quantize

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/tensor"
)

const leftoverExample = `
!int8 = tensor<2x!quant.uniform<i8:f32, 0.05>>
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, !int8) {
  %q = "quantfork.qcast"(%x) {volatile} : (tensor<2xf32>) -> !int8
  %0 = "quantfork.dcast"(%q) : (!int8) -> tensor<2xf32>
  %c = stablehlo.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %1 = "quantfork.qcast"(%c) : (tensor<2xf32>) -> !int8
  return %0, %1 : tensor<2xf32>, !int8
}`

var leftovers = []rewrite.Pattern{
	rewrite.On("requantize in the producer", requantizeInProducer, forkCasts.quantize),
	rewrite.On("remove inferred casts", forkCasts.removeInferred, forkCasts.dequantize),
}

var LitePostQuantize = pass.Pass{
	Name: "tfl-post-quantize", Class: "PostQuantizePass", On: funcs.Func, Run: cleanUpLite,
	Summary: "Remove the casts that quantization left behind",
	Doc: `The casts at a function's arguments and results go, so that it takes and gives integers. So do inferred casts
		around ops that stayed in float, and requantizations that the op before them can do itself. A remark names
		the layers that stayed in float.`,
	Options: []pass.Option{
		flag("emit-quant-adaptor-ops", "Keep float arguments and results"),
		{Name: "enable-no-side-effect", Help: "`CODE=true,...`: custom ops that may go when unused"},
	},
	Example: `
!int8 = tensor<2x!quant.uniform<i8:f32, 0.05>>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %q = "tfl.quantize"(%x) {qtype = !int8} : (tensor<2xf32>) -> !int8
  %sum = tfl.add %q, %q {fused_activation_function = "NONE"} : !int8
  %0 = "tfl.dequantize"(%sum) : (!int8) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}`,
}

var QuantPostQuantize = pass.Pass{
	Name: "quant-post-quantize", Class: "mlir::quant::{anonymous}::PostQuantizePass",
	On: funcs.Func, Run: pass.Applying(leftovers),
	Summary: "Remove the inferred casts around TensorFlow ops that stayed in float",
	Doc:     `A pair of casts that was only inferred, and that no integer op absorbed, would lose precision for nothing.`,
	Example: leftoverExample,
}

var StableHLOPostQuantize = pass.Pass{
	Name: "stablehlo-post-quantize", Class: "PostQuantizePass", On: funcs.Func,
	Run: func(c *pass.Context, fn *ir.Op) error {
		if err := pass.Applying(leftovers)(c, fn); err != nil {
			return err
		}
		return pass.Applying([]rewrite.Pattern{rewrite.On("use StableHLO's casts", castInStableHLO, forkCasts.quantize, forkCasts.dequantize)})(c, fn)
	},
	Summary: "Remove inferred casts, and write the others in StableHLO",
	Doc: `Does what quant-post-quantize does. The casts that remain become uniform_quantize and uniform_dequantize, and one
		of a constant becomes a constant of integers.`,
	Example: leftoverExample,
}

func cleanUpLite(c *pass.Context, fn *ir.Op) error {
	requantize := rewrite.On("requantize in the producer", requantizeInProducer, liteCasts.quantize)
	prune := rewrite.On("remove an unused stateful op", func(r *rewrite.Rewriter, op *ir.Op) bool {
		if op.Is("tfl.custom") && !slices.Contains(strings.Split(c.String("enable-no-side-effect"), ","), op.Attr("custom_code").Str()+"=true") {
			return r.Decline("it may have side effects")
		}
		return op.Unused() && r.Erase() || r.Decline("its result is used")
	}, append([]string{"tfl.svdf", "tfl.custom"}, lstms...)...)
	if err := pass.Applying([]rewrite.Pattern{requantize, prune})(c, fn); err != nil {
		return err
	}
	if !c.Bool("emit-quant-adaptor-ops") && !isCalled(c, fn) {
		quantizeSignature(c, fn)
	}
	err := pass.Applying([]rewrite.Pattern{
		requantize,
		rewrite.On("remove inferred casts", liteCasts.removeInferred, liteCasts.dequantize),
		rewrite.On("rearrange a quantized constant", rearrangeConstant, "tfl.transpose", "tfl.reshape"),
	})(c, fn)
	remarkOnFloatLayers(c, fn)
	return err
}

// remarkOnFloatLayers keeps a model that quantization has passed by from being taken for one on integers.
func remarkOnFloatLayers(c *pass.Context, fn *ir.Op) {
	var floats []*ir.Op
	anyQuantized := false
	for op := range fn.Walk() {
		for _, operand := range op.Operands() {
			anyQuantized = anyQuantized || paramsOf(operand) != nil
		}
		isLayer := op.Has(ir.Quantizable) && !op.Has(ir.ConstantLike) && !op.Is(liteCasts.dequantize)
		if isLayer && slices.ContainsFunc(op.Results(), isFloat) {
			floats = append(floats, op)
		}
	}
	if len(floats) > 0 && !anyQuantized {
		c.Remark(floats[0], "all layers of @%s stayed in float: none had ranges for all its values, which come from "+
			"FakeQuant ops or from calibration in quantfork.stats", funcs.Name(fn))
		return
	}
	for _, op := range floats {
		c.Remark(op, "%s stayed in float; for integers, all its operands and results need ranges", op.Name())
	}
}

// isCalled tells of a function whose callers would not fit a new signature, such as the body of a loop.
func isCalled(c *pass.Context, fn *ir.Op) bool {
	if fn.Parent() == nil || fn.Attr("sym_visibility").Str() != "private" {
		return false
	}
	return len(c.SymbolUses(fn.Parent())[funcs.Name(fn)]) > 0
}

func quantizeSignature(c *pass.Context, fn *ir.Op) {
	for _, argument := range fn.Body().Args() {
		if quantized := liteCasts.quantizedForm(argument); quantized != argument {
			c.Rewrite("take integers", quantized.Def())
			argument.SetType(quantized.Type())
			quantized.Def().Replace(argument)
			funcs.SyncType(fn)
		}
	}
	for _, returned := range fn.Body().Last().Operands() {
		if cast := returned.Def(); cast.Is(liteCasts.dequantize) && returned.HasOneUse() && len(fn.Region(0).Blocks()) == 1 {
			c.Rewrite("return integers", cast)
			cast.Replace(cast.Input("input"))
			funcs.SyncType(fn)
		}
	}
}

func requantizeInProducer(r *rewrite.Rewriter, op *ir.Op) bool {
	value := op.Operand(0)
	switch producer := value.Def(); {
	case paramsOf(value) == nil || producer == nil:
		return r.Decline("it does not requantize the result of an op")
	case !producer.Has(ir.Quantizable) || producer.Has(ir.SameScales|ir.FixedOutputRange):
		return r.Decline("%s is not free to choose its result's scale", producer.Name())
	case !value.HasOneUse():
		return r.Decline("others use the value with its present scale")
	}
	value.SetType(op.Result(0).Type())
	return r.Replace(value)
}

func (c casts) removeInferred(r *rewrite.Rewriter, op *ir.Op) bool {
	before := op.Operand(0).Def()
	if !before.Is(c.quantize) || !before.HasAttr(volatileAttr) {
		return r.Decline("its operand does not come from an inferred quantize op")
	}
	source, user := before.Operand(0), op.Result(0).OnlyUser()
	if c == liteCasts && (source.IsArg() || op.Result(0).HasOneUse() && user.Has(ir.Terminator)) {
		return r.Decline("the casts at arguments and results say how to convert them")
	}
	if paramsOf(source) != nil {
		op.SetOperand(0, source)
		return true
	}
	return r.Replace(source)
}

func rearrangeConstant(r *rewrite.Rewriter, op *ir.Op) bool {
	source, t := op.Input("input").Def(), op.Result(0).Type()
	if !source.Is(liteConstant) || source.Attr("value").Kind() != ir.DenseAttr || !t.IsStatic() {
		return r.Decline("it does not take a quantized constant to a static shape")
	}
	value := source.Attr("value")
	if op.Is("tfl.transpose") {
		order := opspec.Constant(op.Input("perm"))
		if order == nil {
			return r.Decline("its permutation is not constant")
		}
		transposed, err := tensor.Try(func() *tensor.Tensor {
			m := tensor.Math{MaxElements: t.NumElements()}
			return m.Transpose(tensor.FromAttr(value), order.Ints()...)
		})
		if err != nil {
			return r.Decline("the op %s", err)
		}
		value = transposed.Attr()
	}
	if value.Type().NumElements() != t.NumElements() {
		return r.Decline("its result has another number of elements")
	}
	return r.ReplaceWithOp(liteConstant, nil, ir.Named("qtype", ir.OfType(t)), ir.Named("value", value.Reshaped(t.WithElem(value.Type().Elem()))))
}

func castInStableHLO(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.Is(forkCasts.dequantize) {
		return r.ReplaceWithOp("stablehlo.uniform_dequantize", op.Operands())
	}
	if value, params := floatsToRound(op); value != nil {
		return r.ReplaceWithOp("stablehlo.constant", nil, ir.Named("value", quant.Quantize(value, params)))
	}
	return r.ReplaceWithOp("stablehlo.uniform_quantize", op.Operands())
}
