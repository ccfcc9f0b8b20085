package lite

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

var arrayLegalizations = []rewrite.Pattern{
	rule("use a plain constant", "Const()", func(m *match) bool {
		value := m.root.Attr("value")
		if value.Kind() == ir.OpaqueAttr && !isResource(value) {
			return m.replaceBy("tfl.pseudo_const", nil, ir.Named("value", value))
		}
		return m.Replace(opspec.Materialize("tfl", m.Builder, value, m.resultType()).Result(0))
	}),
	rule("use tfl.reshape", "Reshape(x, #shape)", func(m *match) bool {
		return m.replaceBy("tfl.reshape", ir.Values(m.v("x"), m.vector(m.ints("shape")...)))
	}),
	rule("use tfl.reshape", "Reshape()", counterpart("reshape 1")),
	rule("use tfl.equal", "Equal()", refusesOtherShapes, counterpart("equal")),
	rule("use tfl.not_equal", "NotEqual()", refusesOtherShapes, counterpart("not_equal")),
	rule("use tfl.select", "SelectV2(p, a, b)", static("p a b"), when(func(m *match) bool { return !mayBroadcast(m.root) }, "the shapes differ"),
		counterpart("select")),
	rule("use tfl.select_v2", "SelectV2()", counterpart("select_v2")),
	rule("use tfl.gather", "Gather()", counterpart("gather axis=0:i32 batch_dims=0:i32")),
	rule("use tfl.gather", "GatherV2(x, indexes, #axis)", func(m *match) bool {
		return m.replaceBy("tfl.gather", m.root.Operands()[:2], i32Attr("axis", m.attr("axis").IntAt(0)), i32Attr("batch_dims", m.root.Attr("batch_dims").Int()))
	}),
	rule("use tfl.scatter_nd", "ScatterNd()", when(func(m *match) bool { return m.root.Attr("bad_indices_policy").Str() != "ERROR" },
		"the runtime does not report bad indexes"), counterpart("scatter_nd 0 2")),
	rule("use tfl.concatenation", "ConcatV2()", func(m *match) bool {
		last := m.root.NumOperands() - 1
		axis := opspec.Constant(m.root.Operand(last))
		if axis.Len() != 1 {
			return m.Decline("the axis is not a constant")
		}
		return m.replaceBy("tfl.concatenation", m.root.Operands()[:last], i32Attr("axis", axis.IntAt(0)))
	}),
	rule("use tfl.pack", "Pack()", func(m *match) bool {
		return m.replaceBy("tfl.pack", m.root.Operands(), i32Attr("values_count", int64(m.root.NumOperands())), i32Attr("axis", m.root.Attr("axis").Int()))
	}),
	rule("use tfl.unpack", "Unpack()", func(m *match) bool {
		return m.replaceBy("tfl.unpack", m.root.Operands(), i32Attr("num", int64(m.root.NumResults())), i32Attr("axis", m.root.Attr("axis").Int()))
	}),
	rule("use tfl.split", "Split()", splitInto("tfl.split")),
	rule("use tfl.split_v", "SplitV()", splitInto("tfl.split_v")),
	rule("use tfl.mirror_pad", "MirrorPad()", func(m *match) bool {
		return m.replaceBy("tfl.mirror_pad", m.root.Operands(), ir.Named("mode", ir.Opaque("#tfl<mirror_pad_attr "+m.root.Attr("mode").Str()+">", nil)))
	}),
	rule("use tfl.matrix_diag", "MatrixDiagV2|MatrixDiagV3(x, 0, #rows, #columns, 0)", when(func(m *match) bool {
		return isAll(m.attr("rows"), -1) && isAll(m.attr("columns"), -1)
	}, "the size of the matrix is given"), becomes("matrix_diag(x)")),
	rule("use tfl.matrix_set_diag", "MatrixSetDiagV3(x, diagonal, 0)", becomes("matrix_set_diag(x, diagonal)")),
	rule("use tfl.space_to_depth", "SpaceToDepth()", channelsLast, counterpart("space_to_depth block_size=0:i32")),
	rule("use tfl.depth_to_space", "DepthToSpace()", channelsLast, counterpart("depth_to_space block_size=0:i32")),
	rule("use tfl.topk_v2", "ApproxTopK(x)", when(func(m *match) bool {
		return m.root.Attr("is_max_k") != ir.Bool(false) && isLastAxis(ir.DenseVector(ir.I64, m.root.Attr("reduction_dimension").IntOr(-1)), m.typeOf("x"))
	}, "it does not look for the largest along the last axis"), func(m *match) bool {
		return m.replaceBy("tfl.topk_v2", ir.Values(m.v("x"), m.scalar(m.root.Attr("k").Int())))
	}),
}

func isResource(value *ir.Attr) bool { return strings.HasPrefix(value.String(), "dense_resource") }

var refusesOtherShapes = when(func(m *match) bool { return m.root.Attr("incompatible_shape_error") != ir.Bool(false) },
	"it accepts shapes that do not broadcast")

func splitInto(name string) step {
	return func(m *match) bool {
		return m.replaceBy(name, m.root.Operands(), i32Attr("num_splits", int64(m.root.NumResults())))
	}
}
