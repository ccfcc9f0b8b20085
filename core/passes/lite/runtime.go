package lite

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// kernelTypes lists element types, and the ops for which the runtime has kernels of those. They are those of operand 0,
// or of the operand after a "#". An op that is not listed takes any.
const kernelTypes = `
f32: ceil cos elu exp floor log log_softmax relu relu6 round rsqrt sqrt square logistic sin softmax tanh leaky_relu resize_bilinear
f32: resize_nearest_neighbor max_pool_2d average_pool_2d local_response_normalization fully_connected conv_3d multinomial rfft2d
f32: transpose_conv#2 conv_3d_transpose#2 quantize
f32 i16 i32: abs
f32 f64: atan2
f32 f64 i32: sign
f32 i32 i64: neg zeros_like sub maximum minimum less_equal greater cumsum range
f32 i16 i32 i64: add less greater_equal
f32 i16 i32 i64 ui32 complex<f32>: mul
f32 i32: div pow squared_difference add_n segment_sum
f32 i32: unsorted_segment_sum unsorted_segment_max unsorted_segment_min unsorted_segment_prod
f32 i8 i16 i32: floor_div
f32 i8 i16 i32 i64: floor_mod
i8 i16 i32 ui8 ui16 ui32: bitwise_xor right_shift
f32 i1 i16 i32 i64 ui8 string: equal
f32 i1 i32 i64 string quint8: not_equal
f32 i1 i8 i16 i32 i64 ui32 quint8: select#1 select_v2#1
f32 i32 i64 quint8: sum reduce_max reduce_min reduce_prod pad space_to_depth space_to_batch_nd reverse_sequence
f32 i32 i64 ui8: mean batch_to_space_nd
i32: mean#1 split_v#1 resize_bilinear#1 resize_nearest_neighbor#1 transpose_conv random_uniform random_standard_normal
f32 i1 i16 i32 i64 ui8: reverse_v2
f32 i1 i32 i64 ui8 string: tile
f32 i1 i4 i8 i16 i32 i64 ui8 string: gather gather_nd
f32 i1 i8 i32 i64 ui8 quint8: transpose
f32 i1 i8 i16 i32 i64 ui8 ui32 complex<f32>: broadcast_to
f32 i1 i8 i32 ui8: arg_max arg_min
f32 i8 i32 i64 ui8: mirror_pad
f32 i32 i64 ui8 quint8: padv2
f32 i1 i8 i32 i64 ui8 ui32 string quint8: slice
f32 i1 i8 i16 i32 i64 ui8 ui32 string quint8: strided_slice
f16 f32 i1 i32 i64 string: fill#1
f32 i8 i16 i32 i64 ui8 ui32 quint8: pack
f32 i1 i8 i16 i32 ui8: unpack
f32 i8 i16 i32 ui8: split#1
f32 i8 i16 i32 i64 ui8: split_v topk_v2 unique
f32 i1 i8 i32 i64 ui8 ui32: where
f16 bf16 f32 f64 i1 i4 i8 i16 i32 i64 ui8 ui16 ui32 complex<f32> quint8: cast
f32 i1 i8 i32 i64 ui8: one_hot#2 scatter_nd#1
f32 i8 i32 i64 ui8 quint8: sparse_to_dense#2 depth_to_space
f32 i8 i16 i32 i64 ui8 quint8: matrix_diag matrix_set_diag
f32 i8: batch_matmul
f16 f32 i1 i8 i32 i64: dynamic_update_slice
f32 i1 i8 i16 i32 i64 ui8 ui32: concatenation
`

type operandTypes struct {
	operand int
	elems   []string
}

var typesByOp = map[string][]operandTypes{}

func init() {
	for row := range strings.Lines(kernelTypes) {
		elems, names, _ := strings.Cut(row, ":")
		for entry := range strings.FieldsSeq(names) {
			name, number, _ := strings.Cut(entry, "#")
			operand, _ := strconv.Atoi(number) // No number is 0.
			typesByOp["tfl."+name] = append(typesByOp["tfl."+name], operandTypes{operand, strings.Fields(elems)})
		}
	}
}

// maxRanks limits operand 0, and broadcastRanks the operands of ops that have to broadcast.
var (
	maxRanks = map[string]int{
		"slice": 5, "strided_slice": 5, "pad": 5, "padv2": 5, "broadcast_to": 8, "batch_matmul": 5,
		"batch_to_space_nd": 4, "space_to_batch_nd": 4, "sparse_to_dense": 2, "space_to_depth": 4, "depth_to_space": 4,
	}
	broadcastRanks = map[string]int{
		"add": 6, "sub": 6, "mul": 6, "div": 5, "maximum": 5, "minimum": 5, "select_v2": 5, "floor_div": 4, "floor_mod": 4, "pow": 4,
		"squared_difference": 4, "less": 4, "less_equal": 4, "greater": 4, "greater_equal": 4, "equal": 4, "not_equal": 4,
	}
)

// unsupported tells what the runtime's kernel for op lacks, as the end of a sentence, or returns "".
func unsupported(op *ir.Op) string {
	for _, want := range typesByOp[op.Name()] {
		if elem := op.Operand(want.operand).Type().Elem(); !slices.Contains(want.elems, strings.TrimPrefix(elem.String(), "!tf_type.")) {
			return fmt.Sprintf("takes %s as operand #%d, but not %s", strings.Join(want.elems, ", "), want.operand, elem)
		}
	}
	name, first := strings.TrimPrefix(op.Name(), "tfl."), op.Operand(0).Type()
	rank := first.Rank() + bits.OnesCount64(uint64(op.Attr("new_axis_mask").Int()))
	switch {
	case maxRanks[name] > 0 && rank > maxRanks[name]:
		return fmt.Sprintf("takes at most %d dimensions", maxRanks[name])
	case broadcastRanks[name] > 0 && mayBroadcast(op) && slices.Max(ir.Map(op.OperandTypes(), (*ir.Type).Rank)) > broadcastRanks[name]:
		return fmt.Sprintf("broadcasts in at most %d dimensions", broadcastRanks[name])
	case name == "strided_slice" && first.HasRank() && op.Operand(1).Type().Dim(0) > int64(first.Rank()):
		return "takes no more indexes than its input has dimensions"
	case name == "sparse_to_dense" && first.Dim(1) > 4:
		return "fills at most 4 dimensions"
	case name == "broadcast_to" && op.Operand(1).Type().Dim(0) > int64(maxRanks[name]):
		return "gives at most 8 dimensions"
	case name == "rfft2d" && op.Result(0).Type().Elem() != ir.ComplexType(ir.F32):
		return "gives only complex<f32>"
	case strings.HasPrefix(name, "random_") && op.Result(0).Type().Elem() != ir.F32:
		return "gives only f32"
	}
	return ""
}

// mayBroadcast reports whether the operands may differ in shape.
func mayBroadcast(op *ir.Op) bool {
	first := op.Operand(0)
	return slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool {
		if v.Def().Is("tfl.broadcast_to") && first.Def().Is("tfl.broadcast_to") && v.Def().Operand(1) == first.Def().Operand(1) {
			return false
		}
		return !v.Type().IsStatic() || !slices.Equal(v.Type().Shape(), first.Type().Shape())
	})
}
