package lite

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	fakeQuantArgs       = "tf.FakeQuantWithMinMaxArgs"
	fakeQuantVars       = "tf.FakeQuantWithMinMaxVars"
	fakeQuantPerChannel = "tf.FakeQuantWithMinMaxVarsPerChannel"
)

// minRange is the width to which a narrower range is widened, so that its scale does not vanish.
const minRange = 1e-6

func fakeQuantRanges(op *ir.Op) (ranges []quant.Range) {
	var lows, highs *ir.Attr
	switch {
	case op.Is(fakeQuantArgs):
		lows = ir.DenseVector(ir.F32, attrOr(op, "min", "-6.0").Float())
		highs = ir.DenseVector(ir.F32, attrOr(op, "max", "6.0").Float())
	case op.Is(fakeQuantVars, fakeQuantPerChannel):
		lows, highs = opspec.Constant(op.Input("min")), opspec.Constant(op.Input("max"))
	default:
		lows, highs = opspec.Constant(op.Input("input_min")), opspec.Constant(op.Input("input_max"))
	}
	if lows.Kind() != ir.DenseAttr || highs.Kind() != ir.DenseAttr || lows.Len() != highs.Len() {
		return nil
	}
	for i := range lows.Len() {
		r := quant.Range{Low: lows.FloatAt(i), High: highs.FloatAt(i)}
		if r.High-r.Low <= minRange {
			r = quant.Range{Low: min(r.Low, -minRange/2), High: max(r.High, minRange/2)}
		}
		ranges = append(ranges, r)
	}
	return ranges
}

// fakeQuantType returns the quantized type that a fake quantization stands for, or why there is none. It uses the
// whole of
// its storage, unless exactBits limits it to the op's num_bits.
func fakeQuantType(op *ir.Op, exactBits bool) (*ir.Type, string) {
	t, ranges, axis := op.Result(0).Type(), fakeQuantRanges(op), -1
	storage := quant.Storage{Bits: int(op.Attr("num_bits").IntOr(8)), Narrow: op.Attr("narrow_range").Bool()}
	if op.Is(fakeQuantPerChannel) {
		axis = t.Rank() - 1
	}
	switch {
	case len(ranges) == 0:
		return nil, "the range is not a constant"
	case len(ranges) > 1 && t.Dim(-1) != int64(len(ranges)) || storage.Bits < 2 || storage.Bits > 32:
		return nil, "the ranges or the bits do not fit the result's type"
	}
	q := quant.ForRanges(storage, t.Elem(), axis, ranges...)
	if high := int64(1)<<storage.Bits - 1; exactBits && storage.Bits < 8 && high < q.Max {
		coarser := float64(q.Max-q.Min) / float64(high-q.Min)
		for i := range q.Scales {
			q.Scales[i], q.ZeroPoints[i] = q.Scales[i]*coarser, high-int64(math.Round(float64(q.Max-q.ZeroPoints[i])/coarser))
		}
		q.Max = high
	}
	return t.WithElem(ir.QuantType(q)), ""
}

// roundTrip quantizes x to a type, and dequantizes it again.
func roundTrip(b ir.Builder, x *ir.Value, quantized *ir.Type) *ir.Value {
	stored := b.Value("tfl.quantize", ir.Values(x), quantized, ir.Named("qtype", ir.OfType(quantized)))
	return b.Value("tfl.dequantize", ir.Values(stored), quantized.WithElem(x.Type().Elem()))
}

// beforeRoundTrip returns the value that was quantized and dequantized to give v, or else v.
func beforeRoundTrip(v *ir.Value) *ir.Value {
	if v.Def().Is("tfl.dequantize") && v.Def().Input("input").Def().Is("tfl.quantize") {
		return v.Def().Input("input").Def().Input("input")
	}
	return v
}

// unwrapCustomOps takes ops out of the tfl.custom_tf that have kept them from being folded.
func unwrapCustomOps(trace *rewrite.Trace, fn *ir.Op) {
	for _, wrapper := range fn.Find("tfl.custom_tf") {
		if body := wrapper.Body(); body != nil && body.Len() > 1 {
			trace.Rewrite("unwrap a custom op", wrapper)
			inner := body.First()
			wrapper.Replace(ir.Before(wrapper).From(inner).Op(inner.Name(), wrapper.Operands(), wrapper.ResultTypes(),
				inner.Attrs()...).Results()...)
		}
	}
}

// recordRange puts a fake quantization's range into a type after it, where it survives if the op is folded.
func recordRange(trace *rewrite.Trace, op *ir.Op, exactBits bool) {
	const name = "record the range in a type"
	result := op.Result(0)
	t, reason := fakeQuantType(op, exactBits)
	switch {
	case !result.HasOneUse():
		trace.Decline(op, name, "the result does not have exactly one user")
	case result.OnlyUser().Is("tfl.quantize"):
		trace.Decline(op, name, "the result is quantized already")
	case t == nil:
		trace.Decline(op, name, "%s", reason)
	default:
		trace.Rewrite(name, op)
		result.Uses()[0].Set(roundTrip(ir.After(op), result, t))
	}
}

// rangeRules give a range to the results of two ops whose kernels need one, and which training leaves without.
func rangeRules(exactBits bool) []rewrite.Pattern {
	return []rewrite.Pattern{rule("take the range from the operands", "ConcatV2|Mean()", do(func(m match) bool {
		result := m.Root.Result(0)
		if slices.ContainsFunc(result.Users(),
			func(user *ir.Op) bool { return user.Is(fakeQuantVars, "tfl.quantize") }) {
			return m.Decline("the result has a range")
		}
		var source *ir.Op // ends as that of the first operand, whose bits count
		low, high := math.Inf(1), math.Inf(-1)
		for _, operand := range slices.Backward(m.Root.Operands()[:m.Root.NumOperands()-1]) {
			source = beforeRoundTrip(operand).Def()
			if source == operand.Def() || !source.Is(fakeQuantVars) || len(fakeQuantRanges(source)) != 1 {
				return m.Decline("an operand has no recorded range")
			}
			low = min(low, opspec.Constant(source.Input("min")).FloatAt(0))
			high = max(high, opspec.Constant(source.Input("max")).FloatAt(0))
		}
		after := ir.After(m.Root)
		bound := func(x float64) *ir.Value { return rules.ConstantAt(after, ir.Dense(ir.Tensor(ir.F32), x)) }
		fake := after.Op(fakeQuantVars, ir.Values(result, bound(low), bound(high)), ir.Types(result.Type()),
			source.Attrs()...)
		result.ReplaceUsesExcept(fake.Result(0), fake)
		recordRange(&rewrite.Trace{}, fake, exactBits)
		return true
	}))}
}

// quantizationMoves bring reshapes and transposes of weights in front of their quantization, where they can be folded.
var quantizationMoves = []rewrite.Pattern{
	rule("move in front of the fake quantization", "Reshape|Transpose(fake=FakeQuantWithMinMaxVars(x)!)",
		do(func(m match) bool {
			moved := m.like(m.Root, m.resultType(), withOperand(m.Root, 0, m.v("x")))
			return m.Replace(m.like(m.op("fake"), m.resultType(), withOperand(m.op("fake"), 0, moved),
				ir.Named("num_bits", attrOr(m.op("fake"), "num_bits", "8")), boolAttr("narrow_range",
					m.op("fake").Attr("narrow_range").Bool())))
		})).WithBenefit(1),
	rule("move in front of the quantization", "Reshape|Transpose(dequantize(q=quantize(x)), shape)",
		do(moveBeforeQuantization)),
	rule("take the rank before the quantization", "Rank(dequantize(quantize(x)))", becomes("Rank(x)")),
}

func moveBeforeQuantization(m match) bool {
	q, order := *m.typeOf("q").Quant(), m.ints("shape")
	shaped := m.resultType()
	if q.Scheme == ir.PerAxis {
		user := m.Root.Result(0).OnlyUser()
		switch {
		case m.Root.Is("tf.Transpose") && slices.Contains(order, int64(q.Axis)) &&
			user.Is("tfl.conv_2d", "tfl.depthwise_conv_2d"):
			q.Axis = slices.Index(order, int64(q.Axis))
		case m.Root.Is("tf.Reshape") && user.Is("tfl.depthwise_conv_2d") && shaped.Rank() == 4 &&
			shaped.Dim(3)%int64(len(q.Scales)) == 0:
			repeats := int(shaped.Dim(3)) / len(q.Scales)
			q.Axis, q.Scales, q.ZeroPoints = 3, slices.Repeat(q.Scales, max(repeats, 1)), slices.Repeat(q.ZeroPoints,
				max(repeats, 1))
		default:
			return m.Decline("there is a scale for each channel, and the result is not just the filter of a convolution")
		}
	}
	moved := m.like(m.Root, shaped, withOperand(m.Root, 0, m.v("x")))
	if known := rules.PermutedType(m.typeOf("x"), order); m.Root.Is("tf.Transpose") && known.HasRank() {
		moved.SetType(known)
	}
	return m.Replace(roundTrip(m.Builder, moved, shaped.WithElem(ir.QuantType(q))))
}
