package quantize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

// measuredRanges returns the pairs of lowest and highest values that calibration recorded in an attribute.
func measuredRanges(op *ir.Op, name string) (ranges []quant.Range) {
	if pairs := op.Attr(name); pairs.Kind() == ir.DenseAttr {
		for i := 0; i+1 < int(pairs.Type().NumElements()); i += 2 {
			ranges = append(ranges, quant.Range{Low: pairs.FloatAt(i), High: pairs.FloatAt(i + 1)})
		}
	}
	return ranges
}

func (t target) statisticsToCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	axis, ranges := -1, measuredRanges(op, "layerStats")
	if op.HasAttr("axisStats") {
		axis, ranges = int(op.Attr("axis").Int()), measuredRanges(op, "axisStats")
	}
	if len(ranges) == 0 || !isFloat(op.Result(0)) {
		return r.Decline("it holds no range of floats")
	}
	for i, measured := range ranges {
		if t.bits == 16 {
			measured = symmetric(measured) // the 16-bit kernels have no zero point
		}
		if ranges[i] = (quant.Range{Low: min(measured.Low, 0), High: max(measured.High, 0)}); ranges[i].High-ranges[i].Low < tinyRange {
			ranges[i] = quant.Range{Low: ranges[i].Low - tinyRange, High: ranges[i].High + tinyRange}
		}
	}
	params := t.paramsFor(quant.Storage{Bits: t.bits, Signed: t.signed}, op.Result(0).Type().Elem(), axis, ranges...)
	return r.Replace(t.pair(r.Builder, op.Input("arg"), params, volatile))
}

// dropRedundantStatistics removes the ranges that an op's rules will overrule, so that they cause no requantization.
func (t target) dropRedundantStatistics(c *pass.Context, fn *ir.Op) {
	for _, cast := range fn.Find(t.quantize) {
		if measured := cast.Operand(0).Def(); measured.Is(statistics) {
			c.Rewrite("prefer the trained range", cast, measured)
			if cast.SetOperand(0, measured.Input("arg")); measured.Unused() {
				measured.Erase()
			}
		}
	}
	// An op that joins several floats takes its scale from its result; any other hands its operand's on.
	handsOn := func(op *ir.Op) bool {
		return t.rulesOf(op).sameScale && len(slices.DeleteFunc(op.Operands(), func(v *ir.Value) bool { return !isFloat(v) })) <= 1
	}
	var redundant, deciding ir.Set[*ir.Op]
	for _, measured := range fn.Find(statistics) {
		producer := measured.Input("arg").Def()
		inherits := producer != nil && handsOn(producer) && measured.Input("arg").HasOneUse() &&
			slices.ContainsFunc(producer.Operands(), func(operand *ir.Value) bool { return operand.Def().Is(statistics) })
		if inherits || producer != nil && t.rulesOf(producer).fixedOutput != nil {
			redundant.Add(measured)
		} else {
			deciding.Add(measured)
		}
	}
	for i := 0; i < deciding.Len(); i++ {
		if producer := deciding.Items()[i].Operand(0).Def(); producer != nil && t.rulesOf(producer).sameScale {
			for _, operand := range producer.Operands() {
				if operand.Def().Is(statistics) {
					redundant.Add(operand.Def())
					deciding.Add(operand.Def())
				}
			}
		}
	}
	for _, measured := range redundant.Items() {
		c.Rewrite("drop a redundant range", measured)
		measured.Replace(measured.Input("arg"))
	}
}
