package lite

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// selectionRules simplify ops that pick elements: by a condition, by indexes or by a range.
var selectionRules = []rewrite.Pattern{
	rule("take the side that is chosen", "select|select_v2(1, x)", keepsType("x"), becomes("x")),
	rule("take the side that is chosen", "select|select_v2(0, _, x)", keepsType("x"), becomes("x")),
	rule("swap the sides instead of negating", "select|select_v2(logical_not(p), a, b)", do(func(m match) bool {
		return m.replaceBy(m.Root.Name(), ir.Values(m.v("p"), m.v("b"), m.v("a")))
	})),
	rule("drop a constant condition", "logical_and(x, 1)", keepsType("x"), becomes("x")),
	rule("drop a constant condition", "logical_or(x, 0)", keepsType("x"), becomes("x")),
	rule("take the constant that decides", "logical_and(_, x=0)", keepsType("x"), becomes("x")),
	rule("take the constant that decides", "logical_or(_, x=1)", keepsType("x"), becomes("x")),
	rule("drop a gather of all rows", "gather_nd(x, #indexes)", keepsType("x"), allRowsInOrder, becomes("x")),
	rule("drop a scatter to all rows", "scatter_nd(#indexes, x)", keepsType("x"), allRowsInOrder, becomes("x")),
	rule("drop a slice of everything", "slice(x, 0, #size)", keepsType("x"), when(func(m match) bool {
		return slices.EqualFunc(m.ints("size"), m.typeOf("x").Shape(),
			func(size, whole int64) bool { return size == -1 || size == whole })
	}, "it leaves something out"), becomes("x")),
	rule("use a plain slice", "strided_slice(x, #begin, #end, 1)", do(usePlainSlice)),
	rule("cast after gathering", "gather(cast(x)!, indexes)", do(func(m match) bool {
		return m.replaceBy("tfl.cast",
			ir.Values(m.like(m.Root, m.resultType().WithElem(m.typeOf("x").Elem()), withOperand(m.Root, 0, m.v("x")))))
	})),
	rule("pack nothing that was sliced", "pack(reshape(slice(x, 0, 1)))",
		keepsType("x"), do(allElementsInOrder), becomes("x")),
	rule("use one_hot", "equal(x, #series)", do(useOneHot)),
	rule("let one_hot give floats", "cast(hot=one_hot(indexes, depth, #on, #off))",
		when(func(m match) bool { return m.resultType().Elem() == ir.F32 },
			"the cast is not to f32"), do(func(m match) bool {
			asFloat := func(label string) *ir.Value {
				return m.constant(ir.Dense(m.typeOf(label).WithElem(ir.F32), m.attr(label).FloatAt(0)))
			}
			return m.Replace(m.like(m.op("hot"), m.resultType(),
				ir.Values(m.v("indexes"), m.v("depth"), asFloat("on"), asFloat("off"))))
		})),
	late("use resize_nearest_neighbor",
		"transpose(gather_nd(transpose(gather_nd(x, #indexes), #swap), indexes), #order)", static("x"), do(useResize)),
}

var allRowsInOrder = when(func(m match) bool {
	rows := m.typeOf("x").Dim(0)
	return slices.Equal(m.typeOf("indexes").Shape(), []int64{rows, 1}) &&
		slices.Equal(m.ints("indexes"), rules.Count(int(rows)))
}, "the indexes are not those of all rows in order")

// allElementsInOrder holds for a pack of each element of x. TensorFlow looks for this only in vectors of three or four.
func allElementsInOrder(m match) bool {
	if parts := m.Root.NumOperands(); m.typeOf("x").Rank() != 1 || parts != 3 && parts != 4 {
		return m.Decline("it does not pack three or four numbers")
	}
	for i := range m.Root.NumOperands() {
		if !m.OperandIs(i, fmt.Sprintf("reshape(slice(x, %d, 1))", i)) {
			return false
		}
	}
	return true
}

func usePlainSlice(m match) bool {
	begin, size := m.ints("begin"), m.ints("end")
	if m.Root.Attr("offset").Bool() ||
		slices.ContainsFunc(maskNames, func(name string) bool { return m.Root.Attr(name).Int() != 0 }) {
		return m.Decline("it has a mask or an offset")
	}
	if len(begin) != m.typeOf("x").Rank() || len(size) != len(begin) {
		return m.Decline("it does not index every dimension")
	}
	for axis, first := range begin {
		if whole := m.typeOf("x").Dim(axis); first < 0 || size[axis] < first ||
			size[axis] > whole && whole != ir.Dynamic {
			return m.Decline("an index counts from the end, or lies beyond it")
		}
		size[axis] -= first
	}
	return m.replaceBy("tfl.slice", ir.Values(m.v("x"), m.v("begin"), m.vector(size...)))
}

func sliceByOffset(m match) bool {
	if m.Root.Attr("offset").Bool() || m.mask("begin")|m.mask("end")|m.mask("ellipsis") != 0 ||
		!m.typeOf("begin").IsStatic() {
		return m.Decline("it has an offset already, or ignores some of its indexes")
	}
	if m.Root.Input("end").Def().Is("tfl.sub") {
		m.Warn("the offset is added to the beginning, not taken from it")
	}
	offset := m.attr("offset")
	if offset.IsSplat() {
		offset = offset.Reshaped(m.typeOf("begin"))
	}
	return m.Replace(m.like(m.Root, m.resultType(), withOperand(m.Root, 2, m.constant(offset)),
		boolAttr("offset", true)))
}

func useOneHot(m match) bool {
	x, depth := m.typeOf("x"), m.attr("series").Len()
	if x.Elem() != ir.I32 || x.Rank() < 2 || x.Dim(-1) != 1 || rules.DynamicDims(x.Shape()) > 1 ||
		!isRow(m.typeOf("series")) || !slices.Equal(m.ints("series"), rules.Count(depth)) {
		return m.Decline("it does not compare a column of i32 with 0, 1, 2 and so on")
	}
	indexes, truth := m.reshaped("tfl.reshape", m.v("x"), x.Shape()[:x.Rank()-1]...), ir.Tensor(ir.I1)
	return m.replaceBy("tfl.one_hot",
		ir.Values(indexes, m.scalar(int64(depth)), m.constant(ir.Dense(truth, 1)),
			m.constant(ir.Dense(truth, 0))), i32Attr("axis", -1))
}

// useResize recognizes an image, with its width first, whose columns and rows are each gathered twice.
func useResize(m match) bool {
	x := m.typeOf("x")
	doubled := ir.Map(rules.Count(2*int(x.Dim(0))), func(i int64) int64 { return i / 2 })
	if x.Rank() != 4 || x.Dim(0) != x.Dim(2) || !slices.Equal(m.ints("indexes"), doubled) ||
		!slices.Equal(m.ints("swap"), []int64{2, 1, 0, 3}) || !slices.Equal(m.ints("order"), []int64{1, 2, 0, 3}) {
		return m.Decline("the ops do not double the height and width of a square image")
	}
	return m.replaceBy("tfl.resize_nearest_neighbor",
		ir.Values(m.transposed("tfl.transpose", m.v("x"), 1, 0, 2, 3), m.vector(2*x.Dim(0), 2*x.Dim(0))),
		boolAttr("align_corners", false), boolAttr("half_pixel_centers", false))
}

// shrinkTopK lowers k to what the slices of the results keep.
func shrinkTopK(m match) bool {
	var shape []int64
	for _, result := range m.Root.Results() {
		if result.Unused() {
			continue
		}
		slice := result.OnlyUser()
		if !slice.Is("tfl.slice") || !rules.IsAll(opspec.Constant(slice.Input("begin")), 0) {
			return m.Decline("a result is not just sliced from its start")
		}
		size := opspec.Constant(slice.Input("size")).Ints()
		if len(size) == 0 || !slices.Equal(withLast(result.Type(), size[len(size)-1]).Shape(), size) ||
			slices.Min(size) < 0 || shape != nil && !slices.Equal(shape, size) {
			return m.Decline("the slices differ, or cut another dimension than the last")
		}
		shape = size
	}
	if shape == nil {
		return m.Decline("the results are unused")
	}
	types := ir.Map(m.Root.ResultTypes(), func(t *ir.Type) *ir.Type { return t.WithShape(shape...) })
	shrunk := m.Op("tfl.topk_v2", ir.Values(m.v("x"), m.constant(ir.Dense(m.typeOf("k"), shape[len(shape)-1]))), types)
	for i, result := range m.Root.Results() {
		if slice := result.OnlyUser(); slice != nil {
			slice.Replace(shrunk.Result(i))
		}
	}
	return m.Erase()
}
