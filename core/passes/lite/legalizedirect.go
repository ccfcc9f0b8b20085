package lite

import (
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
)

// directRules are for the ops that become one other, with the same operands.
var directRules = []rewrite.Pattern{
	direct("Abs", "tfl.abs"),
	direct("Add|AddV2", "tfl.add"),
	direct("AddN", "tfl.add_n"),
	direct("All", "tfl.reduce_all", toI32("reduction_indices"), keeping("keep_dims", "false")),
	direct("Any", "tfl.reduce_any", toI32("reduction_indices"), keeping("keep_dims", "false")),
	direct("ArgMax", "tfl.arg_max"),
	direct("ArgMin", "tfl.arg_min"),
	direct("Atan2", "tfl.atan2"),
	direct("BatchToSpaceND", "tfl.batch_to_space_nd", toI32("block_shape", "indices")),
	direct("Bitcast", "tfl.bitcast"),
	direct("BitwiseXor", "tfl.bitwise_xor"),
	direct("BroadcastArgs", "tfl.broadcast_args"),
	direct("BroadcastTo", "tfl.broadcast_to"),
	direct("Bucketize", "tfl.bucketize", keeping("boundaries", "[]")),
	direct("Cast", "tfl.cast"),
	direct("Ceil", "tfl.ceil"),
	direct("ComplexAbs", "tfl.complex_abs"),
	direct("Cos", "tfl.cos"),
	direct("Cumsum", "tfl.cumsum", toI32("axis"), keeping("exclusive", "false"), keeping("reverse", "false")),
	direct("Div|RealDiv", "tfl.div"),
	direct("Elu", "tfl.elu"),
	direct("Exp", "tfl.exp"),
	direct("ExpandDims", "tfl.expand_dims"),
	direct("Fill", "tfl.fill"),
	direct("Floor", "tfl.floor"),
	direct("FloorDiv", "tfl.floor_div"),
	direct("FloorMod", "tfl.floor_mod"),
	direct("GatherNd", "tfl.gather_nd"),
	direct("Greater", "tfl.greater"),
	direct("GreaterEqual", "tfl.greater_equal"),
	direct("Imag", "tfl.imag"),
	direct("LeakyRelu", "tfl.leaky_relu", keeping("alpha", "0.2:f32")),
	direct("Less", "tfl.less"),
	direct("LessEqual", "tfl.less_equal"),
	direct("Log", "tfl.log"),
	direct("LogSoftmax", "tfl.log_softmax"),
	direct("LogicalAnd", "tfl.logical_and"),
	direct("LogicalNot", "tfl.logical_not"),
	direct("LogicalOr", "tfl.logical_or"),
	direct("MatrixDiag", "tfl.matrix_diag"),
	direct("Max", "tfl.reduce_max", toI32("axes"), keeping("keep_dims", "false")),
	direct("Maximum", "tfl.maximum"),
	direct("Mean", "tfl.mean", keeping("keep_dims", "false")),
	direct("Min", "tfl.reduce_min", toI32("axes"), keeping("keep_dims", "false")),
	direct("Minimum", "tfl.minimum"),
	direct("Mul", "tfl.mul"),
	direct("Multinomial", "tfl.multinomial", keeping("seed", "0"), keeping("seed2", "0")),
	direct("Neg", "tfl.neg"),
	direct("NonMaxSuppressionV4", "tfl.non_max_suppression_v4"),
	direct("NonMaxSuppressionV5", "tfl.non_max_suppression_v5"),
	direct("OneHot", "tfl.one_hot", keeping("axis", "-1:i32")),
	direct("Pad", "tfl.pad"),
	direct("PadV2", "tfl.padv2"),
	direct("Pow", "tfl.pow"),
	direct("Prod", "tfl.reduce_prod", toI32("axes"), keeping("keep_dims", "false")),
	direct("RFFT2D", "tfl.rfft2d"),
	direct("RandomStandardNormal", "tfl.random_standard_normal", keeping("seed", "0"), keeping("seed2", "0")),
	direct("RandomUniform", "tfl.random_uniform", keeping("seed", "0"), keeping("seed2", "0")),
	direct("Range", "tfl.range"),
	direct("Rank", "tfl.rank"),
	direct("Real", "tfl.real"),
	direct("Relu", "tfl.relu"),
	direct("Relu6", "tfl.relu6"),
	direct("ResizeBilinear", "tfl.resize_bilinear", keeping("align_corners", "false"),
		keeping("half_pixel_centers", "false")),
	direct("ResizeNearestNeighbor", "tfl.resize_nearest_neighbor", keeping("align_corners", "false"),
		keeping("half_pixel_centers", "false")),
	direct("ReverseSequence", "tfl.reverse_sequence", keeping("seq_dim", "0:i32"), keeping("batch_dim", "0:i32")),
	direct("ReverseV2", "tfl.reverse_v2", toI32("axis")),
	direct("RightShift", "tfl.right_shift"),
	direct("Round|Rint", "tfl.round"),
	direct("Rsqrt", "tfl.rsqrt"),
	direct("SegmentSum", "tfl.segment_sum", toI32("segment_ids")),
	direct("Select", "tfl.select"),
	direct("Shape", "tfl.shape"),
	direct("Sigmoid", "tfl.logistic"),
	direct("Sign", "tfl.sign"),
	direct("Sin", "tfl.sin"),
	direct("Slice", "tfl.slice"),
	direct("Softmax", "tfl.softmax", keeping("beta", "1.0:f32")),
	direct("SpaceToBatchND", "tfl.space_to_batch_nd", toI32("block_shape", "paddings")),
	direct("SparseToDense", "tfl.sparse_to_dense"),
	direct("Sqrt", "tfl.sqrt"),
	direct("Square", "tfl.square"),
	direct("SquaredDifference", "tfl.squared_difference"),
	direct("Squeeze", "tfl.squeeze", keeping("squeeze_dims", "[]")),
	direct("StridedSlice", "tfl.strided_slice", toI32("begin", "end", "strides"), keeping("begin_mask", "0:i32"),
		keeping("end_mask", "0:i32"), keeping("ellipsis_mask", "0:i32"), keeping("new_axis_mask", "0:i32"),
		keeping("shrink_axis_mask", "0:i32"), keeping("offset", "false")),
	direct("Sub", "tfl.sub"),
	direct("Sum", "tfl.sum", toI32("axes"), keeping("keep_dims", "false")),
	direct("Tanh", "tfl.tanh"),
	direct("Tile", "tfl.tile"),
	direct("TopKV2", "tfl.topk_v2"),
	direct("Transpose", "tfl.transpose", toI32("perm")),
	direct("Unique", "tfl.unique"),
	direct("UnsortedSegmentMax", "tfl.unsorted_segment_max", toI32("segment_ids", "num_segments")),
	direct("UnsortedSegmentMin", "tfl.unsorted_segment_min", toI32("segment_ids", "num_segments")),
	direct("UnsortedSegmentProd", "tfl.unsorted_segment_prod", toI32("segment_ids", "num_segments")),
	direct("UnsortedSegmentSum", "tfl.unsorted_segment_sum", toI32("segment_ids", "num_segments")),
	direct("Where", "tfl.where"),
	direct("XlaDynamicUpdateSlice", "tfl.dynamic_update_slice"),
	direct("ZerosLike", "tfl.zeros_like"),
}

func direct(from, to string, changes ...change) rewrite.Pattern {
	return rule("use "+to, from+"()", counterpart(to, changes...))
}

// draft is an op that is about to replace the root.
type draft struct {
	def      *ir.OpDef
	operands []*ir.Value
	attrs    []ir.NamedAttr
}

// change is one way in which an op differs from its counterpart.
type change func(m match, d *draft)

// counterpart is the action that replaces the root by an op with the same operands.
func counterpart(name string, changes ...change) pattern.Step {
	return do(func(m match) bool {
		d := &draft{def: ir.Lookup(name), operands: m.Root.Operands()}
		for _, apply := range changes {
			apply(m, d)
		}
		return m.replaceBy(name, d.operands, d.attrs...)
	})
}

// toI32 casts some operands, by the names that the counterpart has for them.
func toI32(names ...string) change {
	return func(m match, d *draft) {
		for _, name := range names {
			i := ir.RunIndex(d.def.Operands, name)
			d.operands[i] = m.asI32(d.operands[i])
		}
	}
}

// keeping takes over an attribute, which has the value of fallback where it is left out.
func keeping(name, fallback string) change {
	return func(m match, d *draft) { d.attrs = append(d.attrs, ir.Named(name, attrOr(m.Root, name, fallback))) }
}

// attrOr returns a property of op in the type of a fallback, or else the fallback.
func attrOr(op *ir.Op, name, fallbackText string) *ir.Attr {
	fallback, err := syntax.ParseAttr(fallbackText)
	switch value := op.Attr(name); {
	case err != nil:
		panic(err)
	case value == nil || !op.Def().IsProperty(name):
		return fallback
	case fallback.Type() == ir.I32:
		return ir.Int32(value.Int())
	default:
		return value
	}
}

func (m match) asI32(v *ir.Value) *ir.Value {
	return tf.CastTo(m.Builder, v, v.Type().WithElem(ir.I32))
}
