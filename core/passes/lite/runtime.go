package lite

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// kernelTypes says for which element types of one operand the runtime has kernels of some ops.
type kernelTypes struct {
	// operand is "" for the first.
	operand    string
	elems, ops []string
}

func takes(elems string, ops ...string) kernelTypes { return takesAs("", elems, ops...) }

func takesAs(operand, elems string, ops ...string) kernelTypes {
	return kernelTypes{operand, strings.Fields(elems), ops}
}

// kernels leaves out the ops that take any type.
var kernels = []kernelTypes{
	takes("f32", "tfl.ceil", "tfl.cos", "tfl.elu", "tfl.exp", "tfl.floor", "tfl.log", "tfl.log_softmax",
		"tfl.relu", "tfl.relu6", "tfl.round", "tfl.rsqrt", "tfl.sqrt", "tfl.square", "tfl.logistic", "tfl.sin",
		"tfl.softmax", "tfl.tanh", "tfl.leaky_relu", "tfl.resize_bilinear", "tfl.resize_nearest_neighbor",
		"tfl.max_pool_2d", "tfl.average_pool_2d", "tfl.local_response_normalization", "tfl.fully_connected",
		"tfl.conv_3d", "tfl.multinomial", "tfl.rfft2d", "tfl.quantize"),
	takesAs("input", "f32", "tfl.transpose_conv", "tfl.conv_3d_transpose"),
	takes("f32 i16 i32", "tfl.abs"),
	takes("f32 f64", "tfl.atan2"),
	takes("f32 f64 i32", "tfl.sign"),
	takes("f32 i32 i64", "tfl.neg", "tfl.zeros_like", "tfl.sub", "tfl.maximum", "tfl.minimum", "tfl.less_equal",
		"tfl.greater", "tfl.cumsum", "tfl.range"),
	takes("f32 i16 i32 i64", "tfl.add", "tfl.less", "tfl.greater_equal"),
	takes("f32 i16 i32 i64 ui32 complex<f32>", "tfl.mul"),
	takes("f32 i32", "tfl.div", "tfl.pow", "tfl.squared_difference", "tfl.add_n", "tfl.segment_sum",
		"tfl.unsorted_segment_sum", "tfl.unsorted_segment_max", "tfl.unsorted_segment_min",
		"tfl.unsorted_segment_prod"),
	takes("f32 i8 i16 i32", "tfl.floor_div"),
	takes("f32 i8 i16 i32 i64", "tfl.floor_mod"),
	takes("i8 i16 i32 ui8 ui16 ui32", "tfl.bitwise_xor", "tfl.right_shift"),
	takes("f32 i1 i16 i32 i64 ui8 string", "tfl.equal"),
	takes("f32 i1 i32 i64 string quint8", "tfl.not_equal"),
	takesAs("x", "f32 i1 i8 i16 i32 i64 ui32 quint8", "tfl.select", "tfl.select_v2"),
	takes("f32 i32 i64 quint8", "tfl.sum", "tfl.reduce_max", "tfl.reduce_min", "tfl.reduce_prod", "tfl.pad",
		"tfl.space_to_depth", "tfl.space_to_batch_nd", "tfl.reverse_sequence"),
	takes("f32 i32 i64 ui8", "tfl.mean", "tfl.batch_to_space_nd"),
	takesAs("axis", "i32", "tfl.mean"),
	takesAs("size_splits", "i32", "tfl.split_v"),
	takesAs("size", "i32", "tfl.resize_bilinear", "tfl.resize_nearest_neighbor"),
	takes("i32", "tfl.transpose_conv", "tfl.random_uniform", "tfl.random_standard_normal"),
	takes("f32 i1 i16 i32 i64 ui8", "tfl.reverse_v2"),
	takes("f32 i1 i32 i64 ui8 string", "tfl.tile"),
	takes("f32 i1 i4 i8 i16 i32 i64 ui8 string", "tfl.gather", "tfl.gather_nd"),
	takes("f32 i1 i8 i32 i64 ui8 quint8", "tfl.transpose"),
	takes("f32 i1 i8 i16 i32 i64 ui8 ui32 complex<f32>", "tfl.broadcast_to"),
	takes("f32 i1 i8 i32 ui8", "tfl.arg_max", "tfl.arg_min"),
	takes("f32 i8 i32 i64 ui8", "tfl.mirror_pad"),
	takes("f32 i32 i64 ui8 quint8", "tfl.padv2"),
	takes("f32 i1 i8 i32 i64 ui8 ui32 string quint8", "tfl.slice"),
	takes("f32 i1 i8 i16 i32 i64 ui8 ui32 string quint8", "tfl.strided_slice"),
	takesAs("input", "f16 f32 i1 i32 i64 string", "tfl.fill"),
	takes("f32 i8 i16 i32 i64 ui8 ui32 quint8", "tfl.pack"),
	takes("f32 i1 i8 i16 i32 ui8", "tfl.unpack"),
	takesAs("value", "f32 i8 i16 i32 ui8", "tfl.split"),
	takes("f32 i8 i16 i32 i64 ui8", "tfl.split_v", "tfl.topk_v2", "tfl.unique"),
	takes("f32 i1 i8 i32 i64 ui8 ui32", "tfl.where"),
	takes("f16 bf16 f32 f64 i1 i4 i8 i16 i32 i64 ui8 ui16 ui32 complex<f32> quint8", "tfl.cast"),
	takesAs("on_value", "f32 i1 i8 i32 i64 ui8", "tfl.one_hot"),
	takesAs("updates", "f32 i1 i8 i32 i64 ui8", "tfl.scatter_nd"),
	takesAs("sparse_values", "f32 i8 i32 i64 ui8 quint8", "tfl.sparse_to_dense"),
	takes("f32 i8 i32 i64 ui8 quint8", "tfl.depth_to_space"),
	takes("f32 i8 i16 i32 i64 ui8 quint8", "tfl.matrix_diag", "tfl.matrix_set_diag"),
	takes("f32 i8", "tfl.batch_matmul"),
	takes("f16 f32 i1 i8 i32 i64", "tfl.dynamic_update_slice"),
	takes("f32 i1 i8 i16 i32 i64 ui8 ui32", "tfl.concatenation"),
}

// unsupportedType is the part of unsupported that is about element types.
func unsupportedType(op *ir.Op) string {
	for _, want := range kernels {
		if !op.Is(want.ops...) {
			continue
		}
		i := 0
		if want.operand != "" {
			i, _ = op.InputRange(want.operand)
		}
		elem := op.Operand(i).Type().Elem()
		if !slices.Contains(want.elems, strings.TrimPrefix(elem.String(), "!tf_type.")) {
			return fmt.Sprintf("takes %s as operand #%d, but not %s", strings.Join(want.elems, ", "), i, elem)
		}
	}
	return ""
}

// maxRanks limits operand 0, and broadcastRanks the operands of ops that have to broadcast.
var (
	maxRanks = map[string]int{
		"tfl.slice": 5, "tfl.strided_slice": 5, "tfl.pad": 5, "tfl.padv2": 5, "tfl.broadcast_to": 8,
		"tfl.batch_matmul": 5, "tfl.batch_to_space_nd": 4, "tfl.space_to_batch_nd": 4, "tfl.sparse_to_dense": 2,
		"tfl.space_to_depth": 4, "tfl.depth_to_space": 4,
	}
	broadcastRanks = map[string]int{
		"tfl.add": 6, "tfl.sub": 6, "tfl.mul": 6, "tfl.div": 5, "tfl.maximum": 5, "tfl.minimum": 5,
		"tfl.select_v2": 5, "tfl.floor_div": 4, "tfl.floor_mod": 4, "tfl.pow": 4, "tfl.squared_difference": 4,
		"tfl.less": 4, "tfl.less_equal": 4, "tfl.greater": 4, "tfl.greater_equal": 4, "tfl.equal": 4,
		"tfl.not_equal": 4,
	}
)

// unsupported tells what the runtime's kernel for op lacks, as the end of a sentence, or returns "".
func unsupported(op *ir.Op) string {
	if reason := unsupportedType(op); reason != "" {
		return reason
	}
	name, first := op.Name(), op.Operand(0).Type()
	rank := first.Rank() + bits.OnesCount64(uint64(op.Attr("new_axis_mask").Int()))
	switch {
	case maxRanks[name] > 0 && rank > maxRanks[name]:
		return fmt.Sprintf("takes at most %d dimensions", maxRanks[name])
	case broadcastRanks[name] > 0 && mayBroadcast(op) && highestRank(op) > broadcastRanks[name]:
		return fmt.Sprintf("broadcasts in at most %d dimensions", broadcastRanks[name])
	case name == "tfl.strided_slice" && first.HasRank() && op.Input("begin").Type().Dim(0) > int64(first.Rank()):
		return "takes no more indexes than its input has dimensions"
	case name == "tfl.sparse_to_dense" && first.Dim(1) > 4:
		return "fills at most 4 dimensions"
	case name == "tfl.broadcast_to" && op.Input("shape").Type().Dim(0) > int64(maxRanks[name]):
		return "gives at most 8 dimensions"
	case name == "tfl.rfft2d" && op.Result(0).Type().Elem() != ir.ComplexType(ir.F32):
		return "gives only complex<f32>"
	case op.Is("tfl.random_uniform", "tfl.random_standard_normal") && op.Result(0).Type().Elem() != ir.F32:
		return "gives only f32"
	}
	return ""
}

func highestRank(op *ir.Op) int { return slices.Max(ir.Map(op.OperandTypes(), (*ir.Type).Rank)) }

// mayBroadcast reports whether the operands may differ in shape.
func mayBroadcast(op *ir.Op) bool {
	first := op.Operand(0)
	return slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool {
		if v.Def().Is("tfl.broadcast_to") && first.Def().Is("tfl.broadcast_to") &&
			v.Def().Input("shape") == first.Def().Input("shape") {
			return false
		}
		return !v.Type().IsStatic() || !slices.Equal(v.Type().Shape(), first.Type().Shape())
	})
}
