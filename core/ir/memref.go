package ir

import (
	"math"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/affine"
)

// DynamicIndex is an offset, a stride or an index that only an operand or a run gives. Unlike a size, those may be -1.
const DynamicIndex int64 = math.MinInt64

// MemRef returns a ranked memref type. The layout and the memory space may be nil.
func MemRef(elem *Type, shape []int64, layout, space *Attr) *Type {
	if layout.Kind() == AffineMapAttr && layout.AffineMap().IsIdentity() {
		layout = nil
	}
	return shapedType(Type{kind: MemRefKind, elem: elem, shape: shape, encoding: layout, space: ownSpace(space)})
}

// UnrankedMemRef returns memref<*xelem, space>.
func UnrankedMemRef(elem *Type, space *Attr) *Type {
	return shapedType(Type{kind: MemRefKind, elem: elem, unranked: true, space: ownSpace(space)})
}

// ownSpace leaves out the default memory space, which is 0.
func ownSpace(space *Attr) *Attr {
	if space.Kind() == IntAttr && space.Int() == 0 {
		return nil
	}
	return space
}

// IsMemRef reports whether t is a memref type, ranked or not.
func (t *Type) IsMemRef() bool { return t.Kind() == MemRefKind }

// Layout returns that of a memref. It is nil for the identity.
func (t *Type) Layout() *Attr {
	if !t.IsMemRef() {
		return nil
	}
	return t.encoding
}

// MemorySpace returns that of a memref, or nil.
func (t *Type) MemorySpace() *Attr { return t.orNone().space }

// Strides returns where the elements of a ranked memref lie. It is false if its layout has no strides.
func (t *Type) Strides() (offset int64, strides []int64, ok bool) {
	switch layout := t.Layout(); {
	case !t.HasRank():
	case layout == nil:
		return 0, RowMajor(t.shape), true
	case layout.Kind() == StridedAttr:
		offset, strides = layout.Strides()
		return offset, strides, true
	case layout.Kind() == AffineMapAttr:
		return stridesOf(layout.AffineMap())
	}
	return 0, nil, false
}

// RowMajor returns the strides of a shape whose elements lie in order.
func RowMajor(shape []int64) []int64 {
	strides, stride := make([]int64, len(shape)), int64(1)
	for axis, size := range slices.Backward(shape) {
		strides[axis] = stride
		if size == Dynamic || stride == DynamicIndex {
			stride = DynamicIndex
		} else {
			stride *= size
		}
	}
	return strides
}

// stridesOf reads a layout that is a sum of dimensions, each times a factor.
func stridesOf(layout affine.Map) (offset int64, strides []int64, ok bool) {
	if len(layout.Results) != 1 {
		return 0, nil, false
	}
	// The last of the sums is the offset.
	sums := slices.Repeat([]*affine.Expr{affine.Const(0)}, layout.Dims+1)
	var collect func(e, factor *affine.Expr) bool
	collect = func(e, factor *affine.Expr) bool {
		switch {
		case !e.HasDimension():
			sums[layout.Dims] = sums[layout.Dims].Plus(e.Times(factor))
		case e.Kind == affine.Dimension:
			sums[e.Value] = sums[e.Value].Plus(factor)
		case e.Kind == affine.Add:
			return collect(e.Left, factor) && collect(e.Right, factor)
		default:
			return e.Kind == affine.Mul && !e.Right.HasDimension() && collect(e.Left, factor.Times(e.Right))
		}
		return true
	}
	if !collect(layout.Results[0], affine.Const(1)) {
		return 0, nil, false
	}
	values := Map(sums, func(sum *affine.Expr) int64 {
		if sum.Kind != affine.Constant {
			return DynamicIndex
		}
		return sum.Value
	})
	return values[layout.Dims], values[:layout.Dims], true
}

// Strided returns the layout strided<[strides...], offset: offset>.
func Strided(offset int64, strides []int64) *Attr {
	text := "strided<["
	for i, stride := range strides {
		if i > 0 {
			text += ", "
		}
		text += SpellIndex(stride)
	}
	text += "]"
	if offset != 0 {
		text += ", offset: " + SpellIndex(offset)
	}
	return internAttr(attrKey{kind: StridedAttr, str: text + ">", bits: uint64(offset)}, Map(strides, Int64), nil)
}

// SpellIndex returns a number, or "?" for DynamicIndex.
func SpellIndex(index int64) string {
	if index == DynamicIndex {
		return "?"
	}
	return strconv.FormatInt(index, 10)
}

// Strides returns the parts of a strided layout.
func (a *Attr) Strides() (offset int64, strides []int64) {
	if a.Kind() != StridedAttr {
		return 0, nil
	}
	return int64(a.bits), Map(a.elems, (*Attr).Int)
}

// AffineMap returns affine_map<m>.
func AffineMap(m affine.Map) *Attr {
	return affineAttr(AffineMapAttr, "affine_map<"+m.String()+">", affine.Set{Map: m})
}

// AffineSet returns affine_set<s>.
func AffineSet(s affine.Set) *Attr { return affineAttr(AffineSetAttr, "affine_set<"+s.String()+">", s) }

func affineAttr(kind AttrKind, text string, content affine.Set) *Attr {
	a := leafAttr(attrKey{kind: kind, str: text})
	a.affine.CompareAndSwap(nil, &content)
	return a
}

// AffineMap returns the map of an AffineMapAttr.
func (a *Attr) AffineMap() affine.Map { return a.AffineSet().Map }

// AffineSet returns the set of an AffineSetAttr.
func (a *Attr) AffineSet() affine.Set {
	if content := a.orNone().affine.Load(); content != nil {
		return *content
	}
	return affine.Set{}
}
