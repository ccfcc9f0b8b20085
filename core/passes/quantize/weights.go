package quantize

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
)

// tinyRange is the least width of a range. Below it, scales would get too small for the kernels.
const tinyRange = 1e-6

func isFinite(value *ir.Attr) bool {
	return value.Kind() == ir.DenseAttr && value.Type().NumElements() > 0 && !math.IsNaN(value.FloatAt(0)) && !math.IsInf(value.FloatAt(0), 0)
}

func symmetric(r quant.Range) quant.Range {
	bound := max(math.Abs(r.Low), math.Abs(r.High))
	return quant.Range{Low: -bound, High: bound}
}

// rangesOf returns the range, zero included, of each slice of a constant along an axis, or of the whole for -1.
func rangesOf(value *ir.Attr, axis int) []quant.Range {
	ranges, channelOf := make([]quant.Range, 1), quant.Channels(axis, value.Type().Shape())
	count := int(value.Type().NumElements())
	if value.IsSplat() {
		count = 1
	} else if axis >= 0 {
		ranges = make([]quant.Range, value.Type().Dim(axis))
	}
	for i := range count {
		r := &ranges[channelOf(i)]
		r.Low, r.High = min(r.Low, value.FloatAt(i)), max(r.High, value.FloatAt(i))
	}
	if value.IsSplat() && axis >= 0 {
		return slices.Repeat(ranges, int(value.Type().Dim(axis)))
	}
	return ranges
}

func (t target) paramsFor(s quant.Storage, expressed *ir.Type, axis int, ranges ...quant.Range) *ir.Type {
	q := quant.ForRanges(s, expressed, axis, ranges...)
	if t.float32Scales {
		q = quant.InFloat32(q, ranges...)
	}
	return ir.QuantType(q)
}

// paramsForValues returns parameters that cover a constant. Signed, narrow storage gets a zero point of 0.
func (t target) paramsForValues(value *ir.Attr, s quant.Storage, axis int) *ir.Type {
	return t.paramsFor(s, value.Type().Elem(), axis, ir.Map(rangesOf(value, axis), func(r quant.Range) quant.Range {
		if s.Signed && s.Narrow {
			r = symmetric(r)
		}
		if r.High-r.Low <= tinyRange {
			r = quant.Range{Low: min(r.Low, -tinyRange/2), High: max(r.High, tinyRange/2)}
		}
		return r
	})...)
}

func (p *propagation) weightParams(op *ir.Op) *ir.Type {
	axis, isWeight := p.axes[op]
	if !isWeight || !p.signed || !p.perChannel {
		axis = -1
	}
	if axis >= op.Result(0).Type().Rank() {
		return nil
	}
	return p.paramsForValues(op.Attr("value"), quant.Storage{Bits: 8, Signed: p.signed, Narrow: isWeight}, axis)
}

// setBias gives a bias its parameters, and reports whether those of its factors were known.
func (p *propagation) setBias(op *ir.Op, rule biasRule) bool {
	if rule.operand >= op.NumOperands() || slices.Max(rule.factors) >= op.NumOperands() {
		return true
	}
	params := p.operand(op, rule.operand).params
	if params == nil {
		params = p.productOfScales(op, rule)
	}
	if params == nil {
		return p.Decline(op, "scale the bias", "the operands that it multiplies have no parameters yet, or they do not fit each other")
	}
	p.setOperand(op, rule.operand, p.makeRoomForBias(op, rule, params))
	return true
}

func (p *propagation) productOfScales(op *ir.Op, rule biasRule) *ir.Type {
	q := ir.Quant{Signed: true, Bits: 32, Min: math.MinInt32, Max: math.MaxInt32, Scales: []float64{1}}
	for _, i := range rule.factors {
		if p.operand(op, i).params == nil {
			return nil
		}
		factor := p.operand(op, i).params.Quant()
		if len(factor.Scales) > 1 && q.Scheme == ir.PerTensor {
			q.Scheme, q.Scales = ir.PerAxis, slices.Repeat(q.Scales, len(factor.Scales))
		}
		if len(factor.Scales) != 1 && len(factor.Scales) != len(q.Scales) {
			return nil
		}
		for channel := range q.Scales {
			q.Scales[channel] *= factor.Scales[channel%len(factor.Scales)]
		}
		q.Expressed = factor.Expressed
	}
	for channel, scale := range q.Scales {
		if rule.multiplier != 0 {
			q.Scales[channel] = scale * rule.multiplier
		} else if p.float32Scales {
			q.Scales[channel] = float64(float32(scale))
		}
	}
	if bias := op.Operand(rule.operand); q.Scheme == ir.PerAxis && !bias.IsArg() && bias.Type().HasRank() {
		q.Axis = max(0, bias.Type().Rank()-1)
	}
	q.ZeroPoints = make([]int64, len(q.Scales))
	return ir.QuantType(q)
}

// makeRoomForBias returns params, unless the bias would then fill more than half of the accumulator. In that case it
// returns coarser ones, and makes the weight's coarser to match.
func (p *propagation) makeRoomForBias(op *ir.Op, rule biasRule, params *ir.Type) *ir.Type {
	const limit = math.MaxInt32 / 2
	bias, weight := op.Operand(rule.operand).Def(), op.Operand(1).Def()
	if !op.Has(ir.AffineQuantized) || !bias.Is(constant) || !weight.Is(constant) || !isFinite(bias.Attr("value")) ||
		p.operand(op, 1).params == nil || p.operand(op, rule.factors[0]).params == nil {
		return params
	}
	input, w, b := p.operand(op, rule.factors[0]).params.Quant(), *p.operand(op, 1).params.Quant(), *params.Quant()
	if input.Bits != 8 || w.Bits != 8 || b.Bits != 32 || len(w.Scales) != len(b.Scales) || !quant.Fits(&b, bias.Result(0).Type()) {
		return params
	}
	w.Scales, b.Scales = slices.Clone(w.Scales), slices.Clone(b.Scales)
	for channel, r := range rangesOf(bias.Attr("value"), quant.AxisOf(&b)) {
		if bound := symmetric(r).High; bound/b.Scales[channel] > limit {
			b.Scales[channel] = bound / limit
			w.Scales[channel] = b.Scales[channel] / input.Scales[0]
		}
	}
	if ir.QuantType(b) == params {
		return params
	}
	if !weight.Result(0).HasOneUse() {
		p.Rewrite("copy a shared weight", weight)
		own := ir.After(weight).Clone(weight, nil).Result(0)
		op.SetOperand(1, own)
		p.addResult(own)
		p.operands[ir.Use{Op: op, Index: 1}] = p.results[own]
	}
	w.ZeroPoints = make([]int64, len(w.Scales))
	p.operand(op, 1).params = ir.QuantType(w)
	return ir.QuantType(b)
}
