package lite

import (
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var arrayLegalizations = []rewrite.Pattern{
	rule("use a plain constant", "Const()", do(func(m match) bool {
		value := m.Root.Attr("value")
		if value.Kind() == ir.OpaqueAttr && !rules.IsResource(value) {
			return m.replaceBy("tfl.pseudo_const", nil, ir.Named("value", value))
		}
		return m.Replace(opspec.Materialize("tfl", m.Builder, value, m.resultType()).Result(0))
	})),
	rule("use tfl.reshape", "Reshape(x, #shape)", do(func(m match) bool {
		return m.replaceBy("tfl.reshape", ir.Values(m.v("x"), m.vector(m.ints("shape")...)))
	})),
	rule("use tfl.reshape", "Reshape()", counterpart("tfl.reshape", toI32("shape"))),
	rule("use tfl.equal", "Equal()", refusesOtherShapes, counterpart("tfl.equal")),
	rule("use tfl.not_equal", "NotEqual()", refusesOtherShapes, counterpart("tfl.not_equal")),
	rule("use tfl.select", "SelectV2(p, a, b)", static("p a b"),
		when(func(m match) bool { return !mayBroadcast(m.Root) }, "the shapes differ"),
		counterpart("tfl.select")),
	rule("use tfl.select_v2", "SelectV2()", counterpart("tfl.select_v2")),
	rule("use tfl.gather", "Gather()",
		counterpart("tfl.gather", keeping("axis", "0:i32"), keeping("batch_dims", "0:i32"))),
	rule("use tfl.gather", "GatherV2(x, indexes, #axis)", do(func(m match) bool {
		return m.replaceBy("tfl.gather", ir.Values(m.v("x"), m.v("indexes")),
			i32Attr("axis", m.attr("axis").IntAt(0)), i32Attr("batch_dims", m.Root.Attr("batch_dims").Int()))
	})),
	rule("use tfl.scatter_nd", "ScatterNd()",
		when(func(m match) bool { return m.Root.Attr("bad_indices_policy").Str() != "ERROR" },
			"the runtime does not report bad indexes"), counterpart("tfl.scatter_nd", toI32("indices", "shape"))),
	rule("use tfl.concatenation", "ConcatV2()", do(func(m match) bool {
		axis := opspec.Constant(m.Root.Input("axis"))
		if axis.Len() != 1 {
			return m.Decline("the axis is not a constant")
		}
		return m.replaceBy("tfl.concatenation", m.Root.Inputs("values"), i32Attr("axis", axis.IntAt(0)))
	})),
	rule("use tfl.pack", "Pack()", do(func(m match) bool {
		return m.replaceBy("tfl.pack", m.Root.Operands(), i32Attr("values_count", int64(m.Root.NumOperands())),
			i32Attr("axis", m.Root.Attr("axis").Int()))
	})),
	rule("use tfl.unpack", "Unpack()", do(func(m match) bool {
		return m.replaceBy("tfl.unpack", m.Root.Operands(), i32Attr("num", int64(m.Root.NumResults())),
			i32Attr("axis", m.Root.Attr("axis").Int()))
	})),
	rule("use tfl.split", "Split()", splitInto("tfl.split")),
	rule("use tfl.split_v", "SplitV()", splitInto("tfl.split_v")),
	rule("use tfl.mirror_pad", "MirrorPad()", do(func(m match) bool {
		return m.replaceBy("tfl.mirror_pad", m.Root.Operands(),
			ir.Named("mode", ir.Opaque("#tfl<mirror_pad_attr "+m.Root.Attr("mode").Str()+">", nil)))
	})),
	rule("use tfl.matrix_diag", "MatrixDiagV2|MatrixDiagV3(x, 0, #rows, #columns, 0)", when(func(m match) bool {
		return rules.IsAll(m.attr("rows"), -1) && rules.IsAll(m.attr("columns"), -1)
	}, "the size of the matrix is given"), becomes("matrix_diag(x)")),
	rule("use tfl.matrix_set_diag", "MatrixSetDiagV3(x, diagonal, 0)", becomes("matrix_set_diag(x, diagonal)")),
	rule("use tfl.space_to_depth", "SpaceToDepth()", channelsLast,
		counterpart("tfl.space_to_depth", keeping("block_size", "0:i32"))),
	rule("use tfl.depth_to_space", "DepthToSpace()", channelsLast,
		counterpart("tfl.depth_to_space", keeping("block_size", "0:i32"))),
	rule("use tfl.topk_v2", "ApproxTopK(x)", when(func(m match) bool {
		return m.Root.Attr("is_max_k") != ir.Bool(false) &&
			isLastAxis(ir.DenseVector(ir.I64, m.Root.Attr("reduction_dimension").IntOr(-1)), m.typeOf("x"))
	}, "it does not look for the largest along the last axis"), do(func(m match) bool {
		return m.replaceBy("tfl.topk_v2", ir.Values(m.v("x"), m.scalar(m.Root.Attr("k").Int())))
	})),
}

var refusesOtherShapes = when(func(m match) bool { return m.Root.Attr("incompatible_shape_error") != ir.Bool(false) },
	"it accepts shapes that do not broadcast")

func splitInto(name string) pattern.Step {
	return do(func(m match) bool {
		return m.replaceBy(name, m.Root.Operands(), i32Attr("num_splits", int64(m.Root.NumResults())))
	})
}
