package kernel

import (
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// twins gives, for an op of TensorFlow Lite, the op of TensorFlow that computes the same from the same operands and attributes.
var twins = map[string]string{}

func init() {
	for name := range strings.FieldsSeq(`abs add:AddV2 add_n arg_max arg_min atan2 batch_matmul:BatchMatMulV3 batch_to_space_nd:BatchToSpaceND
		bitcast bitwise_xor broadcast_args broadcast_to cast ceil cos cumsum depth_to_space div dynamic_update_slice:XlaDynamicUpdateSlice elu
		equal exp expand_dims fill floor floor_div floor_mod gather_nd greater greater_equal leaky_relu less less_equal log log_softmax
		logical_and logical_not logical_or logistic:Sigmoid matrix_diag matrix_set_diag maximum mean minimum mul neg not_equal one_hot
		pack pad padv2:PadV2 pow pseudo_const:Const random_standard_normal random_uniform range rank reduce_all:All reduce_any:Any
		reduce_max:Max reduce_min:Min reduce_prod:Prod relu relu6 reshape resize_bilinear resize_nearest_neighbor reverse_sequence reverse_v2
		right_shift round rsqrt scatter_nd segment_sum select select_v2 shape sign sin slice space_to_batch_nd:SpaceToBatchND space_to_depth
		split split_v sqrt square squared_difference squeeze sub sum tanh tile topk_v2:TopKV2 transpose unique unpack unsorted_segment_max
		unsorted_segment_min unsorted_segment_prod unsorted_segment_sum where zeros_like read_variable:ReadVariableOp
		assign_variable:AssignVariableOp fake_quant:FakeQuantWithMinMaxArgs`) {
		name, twin, renamed := strings.Cut(name, ":")
		if !renamed {
			twin = strings.Join(ir.Map(strings.Split(name, "_"), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }), "")
		}
		twins["tfl."+name] = "tf." + twin
		defineLite(name, func(c *Call) []*Tensor { return c.as(twin, c.Attrs, c.Inputs...) })
	}
	for name, kernel := range map[string]func(*Call) *Tensor{
		"conv_2d":           func(c *Call) *Tensor { return c.liteConvolution("Conv2D", c.transpose(c.floats(1), 1, 2, 3, 0)) },
		"depthwise_conv_2d": liteDepthwise,
		"transpose_conv":    liteTransposeConv,
		"fully_connected":   liteFullyConnected,
		"max_pool_2d":       func(c *Call) *Tensor { return c.as("MaxPool", c.liteWindow(), c.Inputs[0])[0] },
		"average_pool_2d":   func(c *Call) *Tensor { return c.as("AvgPool", c.liteWindow(), c.Inputs[0])[0] },
		"concatenation":     func(c *Call) *Tensor { return c.concat(c.Inputs, c.Attrs.Get("axis").Int()) },
		"gather":            func(c *Call) *Tensor { return c.gather(c.Inputs[0], c.Attrs.Get("axis").Int()) },
		"embedding_lookup":  func(c *Call) *Tensor { return c.as("Gather", nil, c.Inputs[1], c.Inputs[0])[0] },
		"strided_slice":     liteStridedSlice,
		"relu_n1_to_1":      func(c *Call) *Tensor { return c.clamp(c.Inputs[0], -1, 1) },
		"relu_0_to_1":       func(c *Call) *Tensor { return c.clamp(c.Inputs[0], 0, 1) },
		"hard_swish":        func(c *Call) *Tensor { return c.mapFloats(c.Inputs[0], hardSwish) },
		"gelu":              gelu,
		"l2_normalization":  l2Normalization,
		"no_value":          func(*Call) *Tensor { return &Tensor{Elem: ir.None} },
		"prelu": func(c *Call) *Tensor {
			return c.combine(binary{onFloat: func(x, alpha float64) float64 { return max(x, 0) + alpha*min(x, 0) }}, c.Inputs[0], c.Inputs[1])
		},
		"softmax": func(c *Call) *Tensor {
			beta := c.floatAttr("beta", 1)
			return c.as("Softmax", nil, c.mapFloats(c.Inputs[0], func(x float64) float64 { return beta * x }))[0]
		},
		"mirror_pad": func(c *Call) *Tensor {
			_, mode, _ := strings.Cut(strings.TrimSuffix(c.Attrs.Get("mode").String(), ">"), " ")
			return c.as("MirrorPad", c.Attrs.With("mode", ir.String(mode)), c.Inputs...)[0]
		},
		"local_response_normalization": func(c *Call) *Tensor {
			return c.as("LRN", c.Attrs.With("depth_radius", c.Attrs.Get("radius")), c.Inputs...)[0]
		},
	} {
		defineLite(name, func(c *Call) []*Tensor { return []*Tensor{kernel(c)} })
	}
}

// defineLite gives an op of TensorFlow Lite its kernel for plain numbers, from which the one for quantized numbers follows.
func defineLite(name string, plain func(*Call) []*Tensor) {
	kernels["tfl."+name] = func(c *Call) []*Tensor {
		if slices.ContainsFunc(c.Results, isQuantized) || slices.ContainsFunc(c.Inputs, func(t *Tensor) bool { return isQuantized(t.Elem) }) {
			return c.quantized(plain)
		}
		return c.activated(plain(c))
	}
}

// as runs the kernel of one of TensorFlow's ops.
func (c *Call) as(name string, attrs ir.Attrs, inputs ...*Tensor) []*Tensor {
	call := *c
	call.Name, call.Attrs, call.Inputs = "tf."+name, attrs, inputs
	return kernels[call.Name](&call)
}

// activationRange returns the range to which the op's fused activation clamps its result.
func (c *Call) activationRange() (low, high float64) {
	switch name := c.Attrs.Get("fused_activation_function").Str(); name {
	case "RELU":
		return 0, math.Inf(1)
	case "RELU6":
		return 0, 6
	case "RELU_N1_TO_1":
		return -1, 1
	case "NONE", "":
	default:
		unsupported("has no kernel for the fused activation %s", name)
	}
	return math.Inf(-1), math.Inf(1)
}

func (c *Call) activated(results []*Tensor) []*Tensor {
	if low, high := c.activationRange(); !math.IsInf(low, -1) {
		results[0] = c.clamp(results[0], low, high)
	}
	return results
}

func (c *Call) clamp(x *Tensor, low, high float64) *Tensor {
	return c.combine(minimum, c.combine(maximum, x, c.filled(x.Elem, nil, low)), c.filled(x.Elem, nil, high))
}

// liteWindow spells the window of a convolution or a pooling as TensorFlow does.
func (c *Call) liteWindow() ir.Attrs {
	spatial := func(height, width string) *ir.Attr {
		return ir.IntArray(1, c.Attrs.Get(height).IntOr(1), c.Attrs.Get(width).IntOr(1), 1)
	}
	return c.Attrs.With("strides", spatial("stride_h", "stride_w")).With("ksize", spatial("filter_height", "filter_width")).
		With("dilations", spatial("dilation_h_factor", "dilation_w_factor"))
}

// biased adds operand i, if there is one, to x.
func (c *Call) biased(x *Tensor, i int) *Tensor {
	if i >= len(c.Inputs) || c.Inputs[i].Elem == ir.None {
		return x
	}
	return c.combine(add, x, c.Inputs[i])
}

func (c *Call) liteConvolution(name string, filter *Tensor) *Tensor {
	return c.biased(c.as(name, c.liteWindow(), c.Inputs[0], filter)[0], 2)
}

func liteDepthwise(c *Call) *Tensor {
	filter, channels := needRank(c.floats(1), 4), needRank(c.Inputs[0], 4).Shape[3]
	return c.liteConvolution("DepthwiseConv2dNative", c.regrouped(filter, []int64{filter.Shape[1], filter.Shape[2], channels, filter.Shape[3] / channels}, 0, 1, 2, 3))
}

func liteTransposeConv(c *Call) *Tensor {
	filter := c.transpose(needRank(c.floats(1), 4), 1, 2, 0, 3)
	return c.biased(c.as("Conv2DBackpropInput", c.liteWindow(), c.Inputs[0], filter, c.Inputs[2])[0], 3)
}

func liteFullyConnected(c *Call) *Tensor {
	x, weights := c.Inputs[0], needRank(c.Inputs[1], 2)
	if c.Attrs.Get("weights_format").Str() != "DEFAULT" {
		unsupported("has no kernel for shuffled weights")
	}
	rows := c.as("Reshape", nil, x, vector(ir.I64, -1, weights.Shape[1]))[0]
	result := c.biased(c.matmul(rows, weights, false, true), 2)
	if c.flag("keep_num_dims") {
		return c.as("Reshape", nil, result, vector(ir.I64, withDim(x.Shape, x.rank()-1, weights.Shape[0])...))[0]
	}
	return result
}

func liteStridedSlice(c *Call) *Tensor {
	end := c.Inputs[2]
	if c.flag("offset") {
		end = c.combine(add, end, c.Inputs[1])
	}
	return c.as("StridedSlice", c.Attrs, c.Inputs[0], c.Inputs[1], end, c.Inputs[3])[0]
}

func hardSwish(x float64) float64 { return x * min(max(x+3, 0), 6) / 6 }

func gelu(c *Call) *Tensor {
	if c.flag("approximate") {
		return c.mapFloats(c.Inputs[0], func(x float64) float64 { return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) })
	}
	return c.mapFloats(c.Inputs[0], func(x float64) float64 { return x / 2 * math.Erfc(-x/math.Sqrt2) })
}

func l2Normalization(c *Call) *Tensor {
	squares := c.reduce(summation, c.apply(unaries["Square"], c.floats(0)), -1)
	return c.combine(divide, c.Inputs[0], c.mapFloats(squares, func(sum float64) float64 { return max(math.Sqrt(sum), 1e-6) }))
}
