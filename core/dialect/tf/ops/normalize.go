package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// normalizationOps are those that shift and scale each channel.
func normalizationOps(s *specs) {
	bias := spec{Infer: infer(inferBiasAdd), Eval: eval(biasAdd)}
	s.add("BiasAddV1", bias)
	bias.Verify = checks(tensorop.RankAtLeast("value", 2), tensorop.Rank("bias", 1), checkBiasAdd)
	s.add("BiasAdd", bias)
	s.add("BiasAddGrad", spec{Infer: infer(inferBiasAddGrad), Eval: eval(biasAddGrad)})

	s.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", spec{
		InferNeeds: "data_format is_training",
		Infer: inferAll(func(q query) []*ir.Type {
			y, channels := normalized(q, "x")
			return ir.Types(y, channels, channels, channels, channels)
		}),
		Eval: evalAll(batchNorm),
	})
	s.add("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", spec{
		Infer: inferAll(func(q query) []*ir.Type {
			dx, channels := normalized(q, "y_backprop")
			return ir.Types(dx, channels, channels, dim.Of(0), dim.Of(0))
		}),
		Eval: evalAll(batchNormGrad),
	})
	s.add("BatchNormWithGlobalNormalization", spec{Infer: like("x")})
	s.add("LRN", spec{Infer: like("input"), Eval: eval(LocalResponse("depth_radius"))})
	s.add("LRNGrad", spec{Infer: like("input_grads")})
}

func checkBiasAdd(q query) error {
	t, bias := q.Type("value"), q.Type("bias")
	if q.Attr("data_format").Str() == "NCHW" && t.Rank() == 2 {
		return q.Errorf("needs value of rank 3 or more for NCHW, but it is %s", t)
	}
	if channels := t.Dim(ChannelAxis(q.Op, t.Rank())); dim.Differ(channels, bias.Dim(0)) {
		return q.Errorf("needs a bias for each of the %d channels of %s, but has %s", channels, t, bias)
	}
	return nil
}

func inferBiasAdd(q query) *ir.Type {
	t := q.Type("value")
	return tf.Meet(t, dim.With(t, int64(ChannelAxis(q.Op, t.Rank())), q.Type("bias").Dim(0)))
}

func biasAdd(c *call) *tensor.Tensor {
	x := c.Input("value")
	axis := int64(ChannelAxis(c.Op, len(x.Shape)))
	bias := tensor.NeedShape(c.Input("bias"), x.Dim(axis))
	return c.Combine(tensor.Add, x, bias.AlongAxis(axis, x.Rank()))
}

func inferBiasAddGrad(q query) *ir.Type {
	t := q.Type("out_backprop")
	return dim.Of(t.Dim(ChannelAxis(q.Op, t.Rank())))
}

func biasAddGrad(c *call) *tensor.Tensor {
	x := c.Input("out_backprop")
	others := channelOrder(c.Op, len(x.Shape))[:x.Rank()-1]
	return c.Reduce(tensor.Sum, x, others...).Drop(others...)
}

// normalized returns the shape of an operand, and that of a vector over its channels, of which the scale is one.
func normalized(q query, name string) (whole, channels *ir.Type) {
	rank := 4
	if len(q.Attr("data_format").Str()) == len("NDHWC") {
		rank = 5
	}
	sizes := dim.List(q.Type(name), rank)
	axis := ChannelAxis(q.Op, rank)
	sizes[axis] = max(sizes[axis], q.Type("scale").Dim(0))
	return dim.Join(sizes), dim.Of(sizes[axis])
}

// statistics returns those of x when training, and otherwise those in two operands.
func statistics(c *call, x *tensor.Tensor, mean, variance string) tensor.BatchNorm {
	epsilon := c.FloatAttr("epsilon", 1e-4)
	if c.Attr("is_training") != ir.Bool(false) {
		return tensor.BatchStatistics(x, epsilon)
	}
	return tensor.BatchNorm{
		Mean:     tensor.PerChannel(c.Input(mean), x),
		Variance: tensor.PerChannel(c.Input(variance), x),
		Epsilon:  epsilon,
	}
}

func batchNorm(c *call) []*tensor.Tensor {
	x, scale := image(c, "x"), c.Input("scale")
	norm := statistics(c, x, "mean", "variance")
	y := inDataFormat(c, c.Normalize(norm, x, scale, c.Input("offset")))
	mean, variance := norm.Mean, norm.Variance
	if norm.OfBatch {
		size := tensor.BatchSize(x)
		unbiased := ir.Map(variance, func(v float64) float64 { return v * size / max(1, size-1) })
		mean, variance = running(c, "mean", x, mean), running(c, "variance", x, unbiased)
	}
	vector := func(values []float64) *tensor.Tensor { return tensor.Of(scale.Elem, scale.Shape, values...) }
	results := []*tensor.Tensor{y, vector(mean), vector(variance)}
	return withReserve(c, results, vector(norm.Mean), vector(norm.Variance), tensor.Zeros(scale.Elem))
}

// running moves the average in an operand toward the statistic of a batch.
func running(c *call, name string, x *tensor.Tensor, batch []float64) []float64 {
	factor := c.FloatAttr("exponential_avg_factor", 1)
	if factor == 1 {
		return batch
	}
	average := tensor.PerChannel(c.Input(name), x)
	for k := range average {
		average[k] = decay(average[k], batch[k], 1-factor)
	}
	return average
}

func batchNormGrad(c *call) []*tensor.Tensor {
	x, scale := image(c, "x"), c.Input("scale")
	norm := statistics(c, x, "reserve_space_1", "reserve_space_2")
	byX, byScale, byOffset := c.NormalizeGradients(norm, x, scale, image(c, "y_backprop"))
	empty := tensor.Zeros(scale.Elem, 0)
	return withReserve(c, []*tensor.Tensor{inDataFormat(c, byX), byScale, byOffset}, empty, empty)
}

// withReserve appends the results that are scratch space. Their shapes differ from device to device, so one that is
// declared otherwise is zeros.
func withReserve(c *call, results []*tensor.Tensor, reserve ...*tensor.Tensor) []*tensor.Tensor {
	for i, declared := range c.Results[len(results):] {
		space := reserve[i]
		if dim.Clash(declared, space.Type()) {
			space = c.Zeros(space.Elem, smallest(declared)...)
		}
		results = append(results, space)
	}
	return results
}

// smallest returns the shape of a type, with 0 for each dynamic dimension.
func smallest(t *ir.Type) []int64 {
	return ir.Map(t.Shape(), func(size int64) int64 { return max(size, 0) })
}

// LocalResponse is the kernel that normalizes the operand input by its neighbors within an attribute's radius.
func LocalResponse(radius string) tensorop.Kernel {
	return func(c *call) *tensor.Tensor {
		return c.NormalizeLocally(c.Input("input"), tensor.LocalResponse{
			Radius: c.Attr(radius).IntOr(5),
			Bias:   c.FloatAttr("bias", 1),
			Alpha:  c.FloatAttr("alpha", 1),
			Beta:   c.FloatAttr("beta", 0.5),
		})
	}
}
