package quantize

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// rules are what the integer kernel of an op demands of the parameters around it.
type rules struct {
	// sameScale is set if the kernel only moves or picks numbers, so that operands and results share their parameters.
	sameScale bool
	// weightAxes has, for each operand that is a weight, the dimension along which its scale may vary, or -1.
	weightAxes map[int]int
	biases     []biasRule
	// fixedOutput gives the scale and zero point, for signed storage, of an op whose range is known.
	fixedOutput func(bits int) (scale float64, zeroPoint int64)
}

// biasRule says that an operand is added to a product of others, and so must have the product of their scales.
type biasRule struct {
	operand int
	factors []int
	// multiplier is a further factor, unless it is 0. A scale that has one stays in double precision.
	multiplier float64
}

func (r rules) isBias(operand int) bool {
	for _, bias := range r.biases {
		if bias.operand == operand {
			return true
		}
	}
	return false
}

// affine returns the rules of an op whose operand 1 is a weight that multiplies input.
func affine(axis, input, bias int) rules {
	return rules{weightAxes: map[int]int{1: axis}, biases: []biasRule{{operand: bias, factors: []int{input, 1}}}}
}

func zeroToOne(bits int) (float64, int64) { return 1 / float64(int64(1)<<bits), -1 << (bits - 1) }

// probabilities leaves the negative half of 16 bits unused, since that kernel of softmax has no zero point.
func probabilities(bits int) (float64, int64) {
	if bits == 16 {
		return minusOneToOne(bits)
	}
	return zeroToOne(bits)
}

func minusOneToOne(bits int) (float64, int64) { return 1 / float64(int64(1)<<(bits-1)), 0 }

var liteRuleTable = map[string]rules{
	"tfl.conv_2d":           affine(0, 0, 2),
	"tfl.depthwise_conv_2d": affine(3, 0, 2),
	"tfl.fully_connected":   affine(0, 0, 2),
	"tfl.transpose_conv":    affine(0, 2, 3),
	"tfl.prelu":             {weightAxes: map[int]int{1: -1}},
	"tfl.svdf":              {biases: []biasRule{{operand: 3, factors: []int{2, 4}}}},
	"tfl.softmax":           {fixedOutput: probabilities},
	"tfl.logistic":          {fixedOutput: zeroToOne},
	"tfl.tanh":              {fixedOutput: minusOneToOne},
	"tfl.l2_normalization":  {fixedOutput: minusOneToOne},
	"tfl.log_softmax":       {fixedOutput: func(int) (float64, int64) { return 16.0 / 256, 127 }},
}

func liteRules(op *ir.Op) rules {
	if isFullLSTM(op) {
		return rules{biases: lstmBiases(op)}
	}
	r := liteRuleTable[op.Name()]
	r.sameScale = op.Has(ir.SameScales)
	return r
}

// compositeRules serves TensorFlow's quantizer, which first wraps each quantizable pattern in a function named for it.
func compositeRules(op *ir.Op) rules {
	r := rules{sameScale: op.Is("tf.AvgPool", "tf.Concat", "tf.ConcatV2", "tf.ExpandDims", "tf.Identity", "tf.IdentityN",
		"tf.MaxPool", "tf.PadV2", "tf.Rank", "tf.Reshape", "tf.Select", "tf.SelectV2", "tf.Shape", "tf.ShapeN", "tf.Size",
		"tf.Squeeze", "tf.Transpose")}
	name, isComposite := strings.CutPrefix(op.Attr("f").Str(), "composite_")
	if !isComposite || !op.Is("tf.PartitionedCall") {
		return r
	}
	for _, kind := range []struct {
		word string
		axis int
	}{{"conv2d", 3}, {"conv3d", 4}, {"matmul", -1}, {"einsum", -1}} {
		if strings.Contains(name, kind.word) {
			if r = affine(kind.axis, 0, 2); !strings.Contains(name, "with_bias") {
				r.biases = nil
			}
			break
		}
	}
	if strings.Contains(name, "gather") {
		r.weightAxes = map[int]int{0: -1}
	}
	return r
}

func hasIntegerKernel(op *ir.Op) bool {
	return op.Is(constant, statistics) || op.Has(ir.Quantizable) && !op.Has(ir.Terminator) ||
		op.Attr("_tfl_quant_trait").Str() == "fully_quantizable"
}
