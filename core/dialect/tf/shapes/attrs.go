package shapes

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// neededAttrs has the attributes that TensorFlow's shape functions read without knowing their defaults.
var neededAttrs = map[string][]string{}

func init() {
	const sliceMasks = "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask"
	for ops, attrs := range map[string]string{
		"Equal NotEqual": "incompatible_shape_error",
		"MatMul":         "transpose_a transpose_b",
		"BatchMatMul BatchMatMulV2 BatchMatMulV3":          "adj_x adj_y",
		"Sum Prod Max Min Mean All Any":                    "keep_dims",
		"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": "data_format is_training",
		"DepthToSpace SpaceToDepth":                        "data_format",
		"QuantizeAndDequantizeV2 QuantizeAndDequantizeV4":  "axis",
		"OneHot Pack Unpack":                               "axis",
		"GatherV2 ResourceGather":                          "batch_dims",
		"ReverseSequence":                                  "batch_dim",
		"Squeeze":                                          "squeeze_dims",
		"StridedSlice":                                     sliceMasks,
	} {
		for name := range strings.FieldsSeq(ops) {
			neededAttrs["tf."+name] = strings.Fields(attrs)
		}
	}
}

// MissingAttr returns an attribute for want of which TensorFlow infers no shape for op, or "".
func MissingAttr(op *ir.Op) string {
	for _, name := range neededAttrs[op.Name()] {
		if !op.HasAttr(name) {
			return name
		}
	}
	return ""
}
