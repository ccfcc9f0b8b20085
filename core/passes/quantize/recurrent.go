package quantize

import (
	"math"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// The operands of an LSTM. Those of its four gates come in the order input, forget, cell, output.
const (
	lstmInput, lstmInputWeights, lstmRecurrentWeights, lstmPeepholes = 0, 1, 5, 9
	lstmGateBiases, lstmProjection, lstmProjectionBias               = 12, 16, 17
	lstmOutputState, lstmCellState, lstmNorms, lstmOperands          = 18, 19, 20, 24
)

var (
	lstms = []string{"tfl.lstm", "tfl.unidirectional_sequence_lstm"}
	// lstmIntermediates are the attributes with the types of values inside the kernel: one for each gate, then the hidden state.
	lstmIntermediates = []string{"input_to_input_intermediate", "input_to_forget_intermediate", "input_to_cell_intermediate",
		"input_to_output_intermediate", "effective_hidden_scale_intermediate"}
)

func isFullLSTM(op *ir.Op) bool { return op.Is(lstms...) && op.NumOperands() == lstmOperands }

func hasOperand(op *ir.Op, i int) bool { return op.Operand(i).Type() != ir.None }

func intermediate(op *ir.Op, i int) *ir.Quant {
	if !op.HasAttr(lstmIntermediates[i]) {
		return nil
	}
	return quant.Of(op.Attr(lstmIntermediates[i]).Type())
}

func lstmBiases(op *ir.Op) (biases []biasRule) {
	for gate := range 4 {
		if hasOperand(op, lstmNorms+1) {
			biases = append(biases, biasRule{lstmGateBiases + gate, []int{lstmNorms + gate}, 0x1p-10})
		} else {
			biases = append(biases, biasRule{lstmGateBiases + gate, []int{lstmInput, lstmInputWeights + gate}, 1})
		}
	}
	if hidden := intermediate(op, 4); hasOperand(op, lstmProjection) && hidden != nil && hidden.Scheme == ir.PerTensor {
		biases = append(biases, biasRule{lstmProjectionBias, []int{lstmProjection}, hidden.Scales[0]})
	}
	return biases
}

// joinStateAndOutput gives an LSTM's output and its state, which is last step's output, the range that covers both.
func joinStateAndOutput(r *rewrite.Rewriter, op *ir.Op) bool {
	if !isFullLSTM(op) || !op.Result(0).HasOneUse() {
		return r.Decline("it is no full LSTM whose output has one use")
	}
	both := []*ir.Op{op.Operand(lstmOutputState).Def(), op.Result(0).OnlyUser()}
	if !both[0].Is(statistics) || !both[1].Is(statistics) {
		return r.Decline("its state and its output do not both have a measured range")
	}
	a, b := measuredRanges(both[0], "layerStats"), measuredRanges(both[1], "layerStats")
	if len(a) == 0 || len(b) == 0 || a[0] == b[0] {
		return r.Decline("its state and its output have the same range")
	}
	for _, measured := range both {
		measured.SetAttrs(ir.MakeAttrs(ir.Named("layerStats", ir.DenseVector(ir.F32, min(a[0].Low, b[0].Low), max(a[0].High, b[0].High)))))
	}
	return true
}

// The widths that the recurrent kernels want of an operand, beside 8 and 16 bits.
const (
	// tenBits leaves an SVDF room to add up products in 16 bits.
	tenBits = 10
	// powerOfTwo is 16 bits with a scale that the kernel can apply by a shift.
	powerOfTwo = -1
)

type operandWidth struct{ operand, bits int }

func (t target) prepareSVDF(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.NumOperands() != 5 {
		return r.Decline("it does not have five operands")
	}
	return t.castOperands(r, op, []operandWidth{{0, 8}, {1, 8}, {2, tenBits}, {4, 16}})
}

func (t target) prepareLSTM(r *rewrite.Rewriter, op *ir.Op) bool {
	if !isFullLSTM(op) {
		return r.Decline("it does not have %d operands", lstmOperands)
	}
	changed, normalizes := false, hasOperand(op, lstmNorms+1)
	for i, name := range lstmIntermediates {
		switch q := intermediate(op, i); {
		case i < 4 && (!normalizes || !hasOperand(op, lstmInputWeights+i)):
		case q == nil && (i < 4 || hasOperand(op, lstmProjection)):
			return r.Fail(op.Errorf("needs a calibrated type in %s", name))
		case q != nil && q.Scheme == ir.Calibrated:
			params := t.paramsFor(quant.Storage{Bits: 8, Signed: t.signed}, q.Expressed, -1, quant.Range{Low: q.Low, High: q.High})
			if i < 4 {
				params = ir.QuantType(quant.ForRanges(symmetric16, q.Expressed, -1, symmetric(quant.Range{Low: q.Low, High: q.High})))
			}
			op.SetAttr(name, ir.OfType(op.Attr(name).Type().WithElem(params)))
			changed = true
		}
	}
	widths := []operandWidth{{lstmInput, t.bits}}
	for i := lstmInputWeights; i < lstmOperands; i++ {
		switch {
		case i < lstmPeepholes || i == lstmProjection:
			widths = append(widths, operandWidth{i, 8})
		case i < lstmGateBiases || i >= lstmNorms:
			widths = append(widths, operandWidth{i, 16})
		case i == lstmCellState:
			widths = append(widths, operandWidth{i, powerOfTwo})
		}
	}
	return t.castOperands(r, op, widths) || changed
}

var symmetric16 = quant.Storage{Bits: 16, Signed: true, Narrow: true}

// castOperands puts casts behind the weights and measured operands of a recurrent op.
func (t target) castOperands(r *rewrite.Rewriter, op *ir.Op, widths []operandWidth) (changed bool) {
	for _, w := range widths {
		operand := op.Operand(w.operand)
		producer := operand.Def()
		if value := opspec.Constant(operand); isFloat(operand) && isFinite(value) {
			op.SetOperand(w.operand, t.pair(ir.After(producer), operand, t.recurrentWeightParams(value, w.bits)))
			changed = true
		} else if producer.Is(statistics) && len(measuredRanges(producer, "layerStats")) == 1 {
			params := t.recurrentStateParams(measuredRanges(producer, "layerStats")[0], operand.Type().Elem(), w.bits)
			producer.Replace(t.pair(ir.After(producer), producer.Operand(0), params))
			changed = true
		}
	}
	return changed || r.Decline("no operand is a float constant or has a measured range")
}

func (t target) recurrentWeightParams(value *ir.Attr, bits int) *ir.Type {
	if bits != tenBits {
		return t.paramsForValues(value, quant.Storage{Bits: max(bits, 8), Signed: true, Narrow: true}, -1)
	}
	return ir.QuantType(ir.Quant{Signed: true, Bits: 16, Min: -512, Max: 512, Expressed: value.Type().Elem(),
		Scales: []float64{symmetric(rangesOf(value, -1)[0]).High / 512}, ZeroPoints: []int64{0}})
}

func (t target) recurrentStateParams(measured quant.Range, expressed *ir.Type, bits int) *ir.Type {
	switch bits {
	case powerOfTwo:
		bound := math.Exp2(math.Ceil(math.Log2(symmetric(measured).High)))
		return ir.QuantType(ir.Quant{Signed: true, Bits: 16, Min: math.MinInt16, Max: math.MaxInt16, Expressed: expressed,
			Scales: []float64{bound / -math.MinInt16}, ZeroPoints: []int64{0}})
	case 16:
		return t.paramsFor(symmetric16, expressed, -1, symmetric(measured))
	}
	return t.paramsFor(quant.Storage{Bits: bits, Signed: true}, expressed, -1, quant.Range{Low: min(measured.Low, 0), High: max(measured.High, 0)})
}
