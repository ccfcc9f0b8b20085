package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(biasAdd, "BiasAdd", "BiasAddV1")
	define(func(c *Call) *Tensor {
		x := c.channelsLast(0)
		return channelSums(x, func(i int, _ int) float64 { return x.Floats[i] })
	}, "BiasAddGrad")
	define(func(c *Call) *Tensor { return c.logSoftmax() }, "LogSoftmax")
	define(func(c *Call) *Tensor { return c.mapFloats(c.logSoftmax(), math.Exp) }, "Softmax")
	defineMany(func(c *Call) []*Tensor { return c.crossEntropy(c.floats(1)) }, "SoftmaxCrossEntropyWithLogits")
	defineMany(sparseCrossEntropy, "SparseSoftmaxCrossEntropyWithLogits")
	defineMany(batchNorm, "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
	defineMany(batchNormGrad, "FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
}

func biasAdd(c *Call) *Tensor {
	x := c.Inputs[0]
	axis := int64(ChannelAxis(c.Attrs, len(x.Shape)))
	return c.combine(add, x, alongAxis(needShape(c.Inputs[1], x.Shape[axis:axis+1]), axis, x.rank()))
}

func (c *Call) logSoftmax() *Tensor {
	result := c.floats(0).clone()
	for row := range slices.Chunk(result.Floats, int(max(1, result.Shape[result.rank()-1]))) {
		top, sum := slices.Max(row), 0.0
		for _, x := range row {
			sum += math.Exp(x - top)
		}
		logSum := math.Log(sum)
		for i := range row {
			row[i] = row[i] - top - logSum
		}
	}
	return result
}

func (c *Call) crossEntropy(labels *Tensor) []*Tensor {
	logs := needRank(c.logSoftmax(), 2)
	losses := c.reduce(summation, c.combine(binary{onFloat: func(log, p float64) float64 { return onlyIf(p != 0, -p*log) }}, logs, labels), 1)
	return []*Tensor{losses.reshaped(losses.Len()), c.combine(subtract, c.mapFloats(logs, math.Exp), labels)}
}

func sparseCrossEntropy(c *Call) []*Tensor {
	labels := c.like(needRank(c.floats(0), 2))
	for row, label := range needShape(c.Inputs[1], labels.Shape[:1]).Ints {
		labels.Floats[int64(row)*labels.Shape[1]+needIndex(label, labels.Shape[1])] = 1
	}
	return c.crossEntropy(labels)
}

// channelSums adds up a term for each element of x, by channel. The channels of x are last.
func channelSums(x *Tensor, term func(i, channel int) float64) *Tensor {
	sums := Zeros(x.Elem, x.Shape[x.rank()-1])
	for start := 0; start < len(x.Floats); start += len(sums.Floats) {
		for channel := range sums.Floats {
			sums.Floats[channel] += term(start+channel, channel)
		}
	}
	return sums
}

// byChannel returns a tensor like x, whose channels are last, with the elements that f gives.
func (c *Call) byChannel(x *Tensor, f func(i, channel int) float64) *Tensor {
	result, channels := c.like(x), int(x.Shape[x.rank()-1])
	for start := 0; start < len(x.Floats); start += channels {
		for channel := range channels {
			result.Floats[start+channel] = f(start+channel, channel)
		}
	}
	return c.inDataFormat(result)
}

// normalization is what the forward and the backward batch norm share.
type normalization struct {
	x                       *Tensor
	mean, variance, inverse []float64
	count                   float64
	training                bool
}

// normalize takes the statistics of operand i when training, and those of operands 3 and 4 otherwise.
func (c *Call) normalize(i int) normalization {
	x := c.channelsLast(i)
	n := normalization{x: x, count: float64(ir.Product(x.Shape[:x.rank()-1])), training: c.Attrs.Get("is_training") != ir.Bool(false)}
	if n.training {
		n.mean = channelSums(x, func(i, _ int) float64 { return x.Floats[i] / n.count }).Floats
		n.variance = channelSums(x, func(i, k int) float64 { d := x.Floats[i] - n.mean[k]; return d * d / n.count }).Floats
	} else {
		n.mean, n.variance = c.channelVector(3, x), c.channelVector(4, x)
	}
	epsilon := c.floatAttr("epsilon", 1e-4)
	n.inverse = ir.Map(n.variance, func(v float64) float64 { return 1 / math.Sqrt(v+epsilon) })
	return n
}

func (n normalization) at(i, channel int) float64 {
	return (n.x.Floats[i] - n.mean[channel]) * n.inverse[channel]
}

func (c *Call) channelVector(i int, x *Tensor) []float64 {
	return needShape(c.floats(i), x.Shape[x.rank()-1:]).Floats
}

func batchNorm(c *Call) []*Tensor {
	n := c.normalize(0)
	scale, offset := c.channelVector(1, n.x), c.channelVector(2, n.x)
	y := c.byChannel(n.x, func(i, k int) float64 { return n.at(i, k)*scale[k] + offset[k] })
	statistic := func(values []float64) *Tensor { return Of(c.Inputs[1].Elem, c.Inputs[1].Shape, values...) }
	mean, variance := slices.Clone(n.mean), slices.Clone(n.variance)
	if factor := c.floatAttr("exponential_avg_factor", 1); n.training {
		for k := range mean {
			if variance[k] *= n.count / max(1, n.count-1); factor != 1 {
				mean[k] = factor*mean[k] + (1-factor)*c.channelVector(3, n.x)[k]
				variance[k] = factor*variance[k] + (1-factor)*c.channelVector(4, n.x)[k]
			}
		}
	}
	return []*Tensor{y, statistic(mean), statistic(variance), statistic(n.mean), statistic(n.variance), Zeros(c.Inputs[1].Elem)}[:len(c.Results)]
}

func batchNormGrad(c *Call) []*Tensor {
	n := c.normalize(1)
	g, scale := needShape(c.channelsLast(0), n.x.Shape), c.channelVector(2, n.x)
	byOffset := channelSums(g, func(i, _ int) float64 { return g.Floats[i] })
	byScale := channelSums(g, func(i, k int) float64 { return g.Floats[i] * n.at(i, k) })
	byInput := c.byChannel(g, func(i, k int) float64 {
		throughStatistics := onlyIf(n.training, (byOffset.Floats[k]+n.at(i, k)*byScale.Floats[k])/n.count)
		return (g.Floats[i] - throughStatistics) * scale[k] * n.inverse[k]
	})
	elem := c.Inputs[2].Elem
	return []*Tensor{byInput, c.cast(byScale, elem), c.cast(byOffset, elem), Zeros(elem, 0), Zeros(elem, 0)}
}
