package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// logSoftmax returns the logarithm of the softmax of each row of x times beta.
func logSoftmax(x *Tensor, beta float64) []float64 {
	values := NeedFloats(x).Floats()
	for row := range slices.Chunk(values, int(max(1, x.Dim(-1)))) {
		for i := range row {
			row[i] *= beta
		}
		top := slices.Max(row)
		sum := 0.0
		for _, value := range row {
			sum += math.Exp(value - top)
		}
		logSum := math.Log(sum)
		for i := range row {
			row[i] = row[i] - top - logSum
		}
	}
	return values
}

// LogSoftmax returns the logarithm of the softmax of each row.
func (m *Math) LogSoftmax(x *Tensor) *Tensor { return m.Rounded(x.Elem, x.Shape, logSoftmax(x, 1)) }

// Softmax returns the softmax of each row of x times beta.
func (m *Math) Softmax(x *Tensor, beta float64) *Tensor {
	values := logSoftmax(x, beta)
	for i, value := range values {
		values[i] = math.Exp(value)
	}
	return m.Rounded(x.Elem, x.Shape, values)
}

// CrossEntropy returns the loss of each row of logits against one of probabilities, and its gradient by the logits.
func (m *Math) CrossEntropy(logits, labels *Tensor) (losses, gradient *Tensor) {
	logits, labels = m.broadcastBoth(logits, labels)
	rows, classes := NeedRank(logits, 2).Shape[0], int(logits.Shape[1])
	sums := m.scratch(rows)
	values := logSoftmax(logits, 1)
	for i, p := range labels.Floats() {
		if p != 0 {
			sums[i/classes] -= p * values[i]
		}
		values[i] = math.Exp(values[i]) - p
	}
	return m.Rounded(logits.Elem, []int64{rows}, sums), m.Rounded(logits.Elem, logits.Shape, values)
}

// LocalResponse divides by (Bias + Alpha × s)^Beta, where s sums the squares of the channels within Radius.
type LocalResponse struct {
	Radius            int64
	Bias, Alpha, Beta float64
}

// NormalizeLocally normalizes each element by its neighbors along the last axis.
func (m *Math) NormalizeLocally(x *Tensor, by LocalResponse) *Tensor {
	values, results := NeedFloats(x).Floats(), m.scratch(x.Shape...)
	depth := x.Dim(-1)
	for i := range x.Len() {
		channel := i % depth
		sum := 0.0
		for _, neighbor := range values[i-min(by.Radius, channel) : i+min(by.Radius+1, depth-channel)] {
			sum += neighbor * neighbor
		}
		results[i] = values[i] / math.Pow(by.Bias+by.Alpha*sum, by.Beta)
	}
	return m.Rounded(x.Elem, x.Shape, results)
}

// BatchNorm normalizes each channel of a tensor, whose channels are last, by a mean and a variance.
type BatchNorm struct {
	Mean, Variance []float64
	Epsilon        float64
	// OfBatch says that the statistics are those of the tensor itself, so that gradients flow through them.
	OfBatch bool
}

// channelSums adds up a term for each of count elements, by channel.
func channelSums(count, channels int, term func(i, channel int) float64) []float64 {
	sums := make([]float64, channels)
	for start := 0; start < count; start += channels {
		for channel := range sums {
			sums[channel] += term(start+channel, channel)
		}
	}
	return sums
}

// PerChannel returns the elements of a vector that must have a float for each channel of x.
func PerChannel(vector, x *Tensor) []float64 {
	return NeedShape(NeedFloats(vector), x.Dim(-1)).Floats()
}

// BatchSize returns how many elements of x each channel has.
func BatchSize(x *Tensor) float64 { return float64(ir.Product(x.Shape[:x.Rank()-1])) }

// BatchStatistics returns the normalization of x by its own mean and variance.
func BatchStatistics(x *Tensor, epsilon float64) BatchNorm {
	values := NeedFloats(x).Floats()
	channels, size := int(x.Dim(-1)), BatchSize(x)
	mean := channelSums(len(values), channels, func(i, _ int) float64 { return values[i] / size })
	variance := channelSums(len(values), channels, func(i, k int) float64 { return square(values[i]-mean[k]) / size })
	return BatchNorm{mean, variance, epsilon, true}
}

// factors returns that by which each channel is scaled.
func (n BatchNorm) factors() []float64 {
	return ir.Map(n.Variance, func(variance float64) float64 { return 1 / math.Sqrt(variance+n.Epsilon) })
}

// standardized returns the normalized elements of x, and the factors.
func (n BatchNorm) standardized(x *Tensor) (values, factors []float64) {
	values, factors = NeedFloats(x).Floats(), n.factors()
	for row := range slices.Chunk(values, max(1, len(factors))) {
		for k := range row {
			row[k] = (row[k] - n.Mean[k]) * factors[k]
		}
	}
	return values, factors
}

// Normalize normalizes x, and then scales and shifts each channel.
func (m *Math) Normalize(n BatchNorm, x, scale, offset *Tensor) *Tensor {
	scales, offsets, factors := PerChannel(scale, x), PerChannel(offset, x), n.factors()
	result, row := m.blank(NeedFloats(x).Elem, x.Shape...), make([]float64, len(scales))
	for at, count := int64(0), x.Len(); at < count; at += int64(len(row)) {
		x.loadFloats(at, row)
		for k, mean := range n.Mean[:len(row)] {
			row[k] = unfused((row[k]-mean)*factors[k], scales[k]) + offsets[k]
		}
		m.round(result, at, row)
	}
	return result
}

// NormalizeGradients returns the gradients of Normalize, given that by its result.
func (m *Math) NormalizeGradients(n BatchNorm, x, scale, gradient *Tensor) (byX, byScale, byOffset *Tensor) {
	scales, size := PerChannel(scale, x), BatchSize(x)
	values, factors := n.standardized(x)
	g := NeedShape(NeedFloats(gradient), x.Shape...).Floats()
	sums := channelSums(len(g), len(scales), func(i, _ int) float64 { return g[i] })
	products := channelSums(len(g), len(scales), func(i, _ int) float64 { return g[i] * values[i] })
	for i := range g {
		k := i % len(scales)
		if n.OfBatch {
			g[i] -= (sums[k] + values[i]*products[k]) / size
		}
		g[i] *= scales[k] * factors[k]
	}
	byX = m.Rounded(gradient.Elem, x.Shape, g)
	return byX, m.Rounded(scale.Elem, scale.Shape, products), m.Rounded(scale.Elem, scale.Shape, sums)
}
