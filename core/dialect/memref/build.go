package memref

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

func (l layout) typed(like *ir.Type, shape []int64) *ir.Type {
	return ir.MemRef(like.Elem(), shape, ir.Strided(l.offset, l.strides), like.MemorySpace())
}

// SubviewType returns that of a slice of a memref. The shape may lack dimensions of size 1.
func SubviewType(whole *ir.Type, s slicing.Slice, shape []int64) *ir.Type {
	kept, _ := slicing.Kept(slicing.Shape(s.Sizes), shape)
	return stridesOrAny(whole).sliced(s, kept).typed(whole, shape)
}

func stridesOrAny(t *ir.Type) layout {
	if own, isStrided := layoutOf(t); isStrided {
		return own
	}
	return anyLayout(t.Rank())
}

func anyLayout(rank int) layout {
	return layout{ir.DynamicIndex, slices.Repeat([]int64{ir.DynamicIndex}, rank)}
}

// Plain returns the memref type in a memory space whose elements lie in order, and which has the shape of a type.
func Plain(like *ir.Type, space *ir.Attr) *ir.Type {
	if !like.HasRank() {
		return ir.UnrankedMemRef(like.Elem(), space)
	}
	return ir.MemRef(like.Elem(), like.Shape(), nil, space)
}

// AnyLayout is [Plain] with an offset and strides that only a run gives.
func AnyLayout(like *ir.Type, space *ir.Attr) *ir.Type {
	plain := Plain(like, space)
	if !like.HasRank() {
		return plain
	}
	return anyLayout(like.Rank()).typed(plain, like.Shape())
}

// IsPlain reports whether the layout of a memref is the identity, which for up to one dimension strides can spell too.
func IsPlain(t *ir.Type) bool {
	return t.Layout() == nil || t.Rank() <= 1 && AlwaysCasts(t, Plain(t, nil))
}

// ExpandedType returns that of a memref which is expanded to a shape.
func ExpandedType(from *ir.Type, groups slicing.Groups, shape []int64) *ir.Type {
	if IsPlain(from) {
		return ir.MemRef(from.Elem(), shape, nil, from.MemorySpace())
	}
	own := stridesOrAny(from)
	return layout{own.offset, expanded(groups, own.strides, shape)}.typed(from, shape)
}

// CollapsedType returns that of a collapsed memref, or nil unless the layout proves that no group has gaps.
func CollapsedType(from *ir.Type, groups slicing.Groups) *ir.Type {
	shape := groups.Collapse(from.Shape())
	own := stridesOrAny(from)
	if IsPlain(from) {
		return ir.MemRef(from.Elem(), shape, nil, from.MemorySpace())
	}
	joined := layout{offset: own.offset}
	for _, group := range groups {
		stride, isJoined := groupStride(group, from.Shape(), own.strides)
		if !isJoined {
			return nil
		}
		joined.strides = append(joined.strides, stride)
	}
	return joined.typed(from, shape)
}

func groupStride(group, sizes, strides []int64) (stride int64, isJoined bool) {
	last := len(group) - 1
	for last > 0 && sizes[group[last]] == 1 {
		last--
	}
	stride = strides[group[last]]
	span := stride
	for _, axis := range slices.Backward(group[1:]) {
		span = times(span, sizes[axis])
		isKnown := sizes[axis] != ir.Dynamic && span != ir.DynamicIndex && strides[axis-1] != ir.DynamicIndex
		if !isKnown || sizes[axis-1] != 1 && span != strides[axis-1] {
			return 0, false
		}
	}
	return stride, true
}

// AlwaysCasts reports whether every buffer of one ranked type has the layout of another.
func AlwaysCasts(from, to *ir.Type) bool {
	have, isStrided := layoutOf(from)
	want, wantsStrides := layoutOf(to)
	allows := func(have, want int64) bool { return have == want || want == ir.DynamicIndex }
	return isStrided && wantsStrides && allows(have.offset, want.offset) &&
		slices.EqualFunc(have.strides, want.strides, allows)
}

// BuildLoad makes the op that loads from a place, which is a buffer and then its indexes.
func BuildLoad(b ir.Builder, place []*ir.Value) *ir.Value {
	return b.Value(load.Name, place, place[0].Type().Elem(), ir.Named("nontemporal", ir.Bool(false)))
}

// BuildStore makes the op that stores into a place.
func BuildStore(b ir.Builder, element *ir.Value, place []*ir.Value) {
	b.Op(store.Name, append(ir.Values(element), place...), nil, ir.Named("nontemporal", ir.Bool(false)))
}
