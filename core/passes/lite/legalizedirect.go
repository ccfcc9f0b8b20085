package lite

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
)

// counterparts has a row for each op that becomes one other with the same operands. After the two names come the operands
// that are cast to i32, and the attributes that are kept, each with the value that it has where it is left out.
const counterparts = `
Abs abs
Add|AddV2 add
AddN add_n
All reduce_all 1 keep_dims=false
Any reduce_any 1 keep_dims=false
ArgMax arg_max
ArgMin arg_min
Atan2 atan2
BatchToSpaceND batch_to_space_nd 1 2
Bitcast bitcast
BitwiseXor bitwise_xor
BroadcastArgs broadcast_args
BroadcastTo broadcast_to
Bucketize bucketize boundaries=[]
Cast cast
Ceil ceil
ComplexAbs complex_abs
Cos cos
Cumsum cumsum 1 exclusive=false reverse=false
Div|RealDiv div
Elu elu
Exp exp
ExpandDims expand_dims
Fill fill
Floor floor
FloorDiv floor_div
FloorMod floor_mod
GatherNd gather_nd
Greater greater
GreaterEqual greater_equal
Imag imag
LeakyRelu leaky_relu alpha=0.2:f32
Less less
LessEqual less_equal
Log log
LogSoftmax log_softmax
LogicalAnd logical_and
LogicalNot logical_not
LogicalOr logical_or
MatrixDiag matrix_diag
Max reduce_max 1 keep_dims=false
Maximum maximum
Mean mean keep_dims=false
Min reduce_min 1 keep_dims=false
Minimum minimum
Mul mul
Multinomial multinomial seed=0 seed2=0
Neg neg
NonMaxSuppressionV4 non_max_suppression_v4
NonMaxSuppressionV5 non_max_suppression_v5
OneHot one_hot axis=-1:i32
Pad pad
PadV2 padv2
Pow pow
Prod reduce_prod 1 keep_dims=false
RFFT2D rfft2d
RandomStandardNormal random_standard_normal seed=0 seed2=0
RandomUniform random_uniform seed=0 seed2=0
Range range
Rank rank
Real real
Relu relu
Relu6 relu6
ResizeBilinear resize_bilinear align_corners=false half_pixel_centers=false
ResizeNearestNeighbor resize_nearest_neighbor align_corners=false half_pixel_centers=false
ReverseSequence reverse_sequence seq_dim=0:i32 batch_dim=0:i32
ReverseV2 reverse_v2 1
RightShift right_shift
Round|Rint round
Rsqrt rsqrt
SegmentSum segment_sum 1
Select select
Shape shape
Sigmoid logistic
Sign sign
Sin sin
Slice slice
Softmax softmax beta=1.0:f32
SpaceToBatchND space_to_batch_nd 1 2
SparseToDense sparse_to_dense
Sqrt sqrt
Square square
SquaredDifference squared_difference
Squeeze squeeze squeeze_dims=[]
StridedSlice strided_slice 1 2 3 begin_mask=0:i32 end_mask=0:i32 ellipsis_mask=0:i32 new_axis_mask=0:i32 shrink_axis_mask=0:i32 offset=false
Sub sub
Sum sum 1 keep_dims=false
Tanh tanh
Tile tile
TopKV2 topk_v2
Transpose transpose 1
Unique unique
UnsortedSegmentMax unsorted_segment_max 1 2
UnsortedSegmentMin unsorted_segment_min 1 2
UnsortedSegmentProd unsorted_segment_prod 1 2
UnsortedSegmentSum unsorted_segment_sum 1 2
Where where
XlaDynamicUpdateSlice dynamic_update_slice
ZerosLike zeros_like`

var directRules = ir.Map(strings.Split(counterparts, "\n")[1:], func(row string) rewrite.Pattern {
	from, to, _ := strings.Cut(row, " ")
	return rule("use tfl."+strings.Fields(to)[0], from+"()", counterpart(to))
})

// counterpart is the action for the rest of a row of counterparts.
func counterpart(text string) step {
	words := strings.Fields(text)
	return func(m *match) bool {
		operands := slices.Clone(m.root.Operands())
		var attrs []ir.NamedAttr
		for _, word := range words[1:] {
			if name, fallback, isAttr := strings.Cut(word, "="); isAttr {
				attrs = append(attrs, ir.Named(name, attrOr(m.root, name, fallback)))
			} else if i := int(word[0] - '0'); i < len(operands) {
				operands[i] = m.asI32(operands[i])
			}
		}
		return m.replaceBy("tfl."+words[0], operands, attrs...)
	}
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

func (m *match) asI32(v *ir.Value) *ir.Value {
	return tf.CastTo(m.Builder, v, v.Type().WithElem(ir.I32))
}
