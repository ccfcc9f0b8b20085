package quantize

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

func flag(name, help string) pass.Option {
	return pass.Option{Name: name, Kind: pass.BoolOption, Default: "false", Help: help}
}

var postTraining = flag("post-training-quantize", "Take ranges from calibration, not from training")

var LitePrepareQuantize = pass.Pass{
	Name: "tfl-prepare-quantize", Class: "PrepareQuantizePass", On: funcs.Func, Run: prepareLite,
	Dialects: []string{"tfl"},
	Summary:  "Give every value a scale and a zero point",
	Doc: `Starts from the ranges that training or calibration left, and infers the rest: weights from their values, a bias
		from the product of input and weight scales, and both sides of an op that only moves data from each other. Each
		choice is written as a quantize and a dequantize op. Where two choices collide, a requantization is added.`,
	Options: []pass.Option{
		flag("quantize-signed", "Store values as int8, not uint8"),
		{Name: "activation-number-of-bits", Kind: pass.IntOption, Default: "8", Help: "8, or 16 if signed"},
		postTraining,
		flag("legacy-float-scale", "Compute scales in single precision"),
		flag("disable-per-channel", "Give each weight one scale"),
		flag("disable-set-input-nodes-quantization-params", "Leave the arguments of functions without a range alone"),
		flag("is-qdq-conversion", "The model's casts are final: do not impose fixed output ranges"),
		{Name: "quantize-allowlist", Kind: pass.ListOption, Help: "Functions whose float arguments get the range 0 to 255"},
		{Name: "input-ranges", Kind: pass.ListOption, Help: "`LOW|HIGH` for each argument of @main"},
	},
	ExampleOptions: "quantize-signed=true",
	Example: `
!int8 = tensor<1x2x!quant.uniform<i8:f32, 0.05>>
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[0.5, -1.0], [0.25, 0.125]]> : tensor<2x2xf32>
  %b = arith.constant dense<[0.1, -0.2]> : tensor<2xf32>
  %q = "tfl.quantize"(%x) {qtype = !int8} : (tensor<1x2xf32>) -> !int8
  %in = "tfl.dequantize"(%q) : (!int8) -> tensor<1x2xf32>
  %0 = "tfl.fully_connected"(%in, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %1 = "tfl.logistic"(%0) : (tensor<1x2xf32>) -> tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}`,
}

var QuantPrepareQuantize = pass.Pass{
	Name: "quant-prepare-quantize", Class: "mlir::quant::{anonymous}::PrepareQuantizePass",
	On: funcs.Func, Run: prepareComposites,
	Summary: "Give every value of a TensorFlow model a scale and a zero point",
	Doc: `The counterpart of tfl-prepare-quantize for models that stay in the tf dialect, in int8. The ops to be quantized
		have been wrapped in functions named composite_*, and the name tells which operands are weight and bias.`,
	Options:        []pass.Option{postTraining, flag("enable-per-channel-quantization", "Give a weight a scale for each output channel")},
	ExampleOptions: "post-training-quantize=true",
	Example: `
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = "quantfork.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "tf.Identity"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}`,
}

func prepareLite(c *pass.Context, fn *ir.Op) error {
	calibrated := c.Bool(postTraining.Name)
	t := target{casts: liteCasts, rulesOf: liteRules, signed: c.Bool("quantize-signed"), bits: int(c.Int("activation-number-of-bits")),
		perChannel: !c.Bool("disable-per-channel"), float32Scales: c.Bool("legacy-float-scale")}
	if t.bits != 8 && (t.bits != 16 || !t.signed) {
		return fn.Errorf("cannot be quantized to %d bits; activations have 8, or 16 with quantize-signed", t.bits)
	}
	var first, second []rewrite.Pattern
	if calibrated {
		t.dropRedundantStatistics(c, fn)
		first = append(first, rewrite.On("join the ranges of state and output", joinStateAndOutput, lstms...))
		second = append(second, rewrite.On("prepare LSTM", t.prepareLSTM, lstms...), rewrite.On("prepare SVDF", t.prepareSVDF, "tfl.svdf"))
	} else if goOn, err := t.castLiteArguments(c, fn); !goOn {
		return err
	}
	for _, cast := range fn.Find(t.quantize) {
		c.Rewrite("take a cast as given", cast)
		cast.SetAttrs(ir.MakeAttrs(ir.Named("qtype", ir.OfType(cast.Result(0).Type()))))
	}
	t.inferRanges = calibrated || t.signed || len(fn.Find(t.quantize, t.dequantize)) > 0 || len(c.List("quantize-allowlist")) > 0
	t.inferOutputs = t.inferRanges && !c.Bool("is-qdq-conversion")
	return t.prepare(c, fn, append(first, plainConstants("tfl.pseudo_const")), second)
}

func prepareComposites(c *pass.Context, fn *ir.Op) error {
	t := target{casts: forkCasts, rulesOf: compositeRules, signed: true, bits: 8, inferRanges: true,
		perChannel: c.Bool("enable-per-channel-quantization")}
	if c.Bool(postTraining.Name) {
		t.dropRedundantStatistics(c, fn)
	} else {
		t.castArguments(c, fn, slices.Repeat([]quant.Range{byteRange}, len(fn.Body().Args())))
	}
	if err := t.prepare(c, fn, []rewrite.Pattern{plainConstants("tf.Const")}, nil); err != nil {
		return err
	}
	for _, cast := range fn.Find(t.quantize) {
		if first := cast.Operand(0).Def(); first.Is(t.quantize) {
			c.Rewrite("quantize the floats instead of requantizing", cast)
			cast.SetOperand(0, first.Operand(0))
			cast.SetAttr(volatileAttr, ir.Unit)
			if first.Unused() {
				first.Erase()
			}
		}
	}
	return nil
}

func (t target) prepare(c *pass.Context, fn *ir.Op, first, second []rewrite.Pattern) error {
	second = append(second, rewrite.On("turn a range into casts", t.statisticsToCasts, statistics))
	if t.signed {
		second = append(second, rewrite.On("store as signed", t.storeSigned, t.quantize))
	}
	for _, patterns := range [][]rewrite.Pattern{first, second} {
		if err := rewrite.Apply(c.Trace, fn, rewrite.Index(patterns)); err != nil {
			return err
		}
	}
	t.returnQuantized(c, fn)
	propagate(c, fn, t)
	return nil
}

// plainConstants turns a dialect's constants into the ones that propagation knows.
func plainConstants(name string) rewrite.Pattern {
	return rewrite.On("use arith.constant", func(r *rewrite.Rewriter, op *ir.Op) bool {
		if value := op.Attr("value"); value.Kind() != ir.DenseAttr || value.Type() != op.Result(0).Type() {
			return r.Decline("its value is no dense tensor of numbers of the result's type")
		}
		return r.ReplaceWithOp(constant, nil, ir.Named("value", op.Attr("value")))
	}, name)
}

var byteRange = quant.Range{High: 255}

func (t target) lacksParams(argument *ir.Value) bool {
	return isFloat(argument) && t.quantizedForm(argument) == argument
}

// castLiteArguments reports false for a @main that has float arguments of unknown range, which is left as it is.
func (t target) castLiteArguments(c *pass.Context, fn *ir.Op) (goOn bool, err error) {
	arguments, isMain := fn.Body().Args(), funcs.Name(fn) == "main"
	if c.Bool("disable-set-input-nodes-quantization-params") || !slices.ContainsFunc(arguments, t.lacksParams) ||
		!isMain && !slices.Contains(c.List("quantize-allowlist"), funcs.Name(fn)) {
		return true, nil
	}
	ranges := slices.Repeat([]quant.Range{byteRange}, len(arguments))
	if given := c.List("input-ranges"); isMain && len(given) != len(arguments) {
		const reason = "a float argument of the function has no range, and input-ranges does not list one for each"
		c.Otherwise(fn, "give arguments a scale", reason)
		return c.Decline(fn, "give arguments a scale", reason), nil
	} else if isMain {
		for i, text := range given {
			lowText, highText, _ := strings.Cut(text, "|")
			low, lowErr := strconv.ParseFloat(lowText, 64)
			high, highErr := strconv.ParseFloat(highText, 64)
			if lowErr != nil || highErr != nil || low > high {
				return false, fn.Errorf("cannot take the input range %q, which is not LOW|HIGH", text)
			}
			ranges[i] = quant.Range{Low: low, High: high}
		}
	}
	t.castArguments(c, fn, ranges)
	return true, nil
}

func (t target) castArguments(c *pass.Context, fn *ir.Op, ranges []quant.Range) {
	for i, argument := range fn.Body().Args() {
		if !t.lacksParams(argument) {
			continue
		}
		// TensorFlow puts the casts of argument i in front of op i.
		anchor := fn.Body().First()
		for skipped := 0; skipped < i && anchor.Next() != nil && !argument.AnyUse(func(use ir.Use) bool { return anchor.Contains(use.Op) }); skipped++ {
			anchor = anchor.Next()
		}
		c.Rewrite("give an argument a scale", fn)
		q := quant.ForRanges(quant.Storage{Bits: t.bits, Signed: t.signed}, argument.Type().Elem(), -1, ranges[i])
		t.interpose(ir.Before(anchor).From(fn), argument, ir.QuantType(q))
	}
}

func (t target) storeSigned(r *rewrite.Rewriter, op *ir.Op) bool {
	params := quant.Of(op.Result(0).Type())
	if params == nil || params.Signed || len(params.Scales) == 0 {
		return r.Decline("it does not give an unsigned type")
	}
	// Training may have used fewer bits than the storage has.
	q, offset := *params, int64(1)<<(params.Bits-1)
	if q.Bits == 8 {
		offset = 1 << max(0, bits.Len64(uint64(q.Max-1))-1)
	}
	q.Signed, q.Min, q.Max = true, q.Min-offset, q.Max-offset
	q.ZeroPoints = ir.Map(q.ZeroPoints, func(zero int64) int64 { return zero - offset })
	op.Result(0).SetType(op.Result(0).Type().WithElem(ir.QuantType(q)))
	if op.RemoveAttr(volatileAttr); op.HasAttr("qtype") {
		op.SetAttr("qtype", ir.OfType(op.Result(0).Type()))
	}
	return true
}

// returnQuantized returns what comes out of a value's casts in place of the value, so that its producer can be quantized.
func (t target) returnQuantized(c *pass.Context, fn *ir.Op) {
	for _, end := range fn.Find(funcs.Return) {
		for i, returned := range end.Operands() {
			pairs := slices.DeleteFunc(returned.Users(), func(user *ir.Op) bool {
				return !user.Is(t.quantize) || user.Unused() || !user.Users()[0].Is(t.dequantize) || user.Users()[0].Block() != end.Block()
			})
			if len(pairs) == 1 {
				c.Rewrite("return the quantized value", end)
				end.SetOperand(i, pairs[0].Users()[0].Result(0))
			}
		}
	}
}
