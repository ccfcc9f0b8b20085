package memref

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

func laws() folding.Laws {
	keepsType := func(q folding.Query) bool { return q.Operand(0).Type() == q.Type() }
	changesNothing := folding.Keeps("a view of the same type is the buffer itself", 0).If(keepsType)
	keepsOrder := func(q folding.Query) bool { return q.Attr("permutation").AffineMap().IsIdentity() }
	undone := func(q folding.Query) *ir.Value { return slicing.Undone(q.Op) }
	return folding.Laws{
		"cast": {changesNothing, LooksThroughCasts()},
		"load store dealloc prefetch dma_start dma_wait atomic_rmw": {LooksThroughCasts()},

		"copy": {folding.InPlace(skipsCasts, copyWithoutCasts)},
		"rank": {folding.ToConstant("the type has the rank", knownRank)},
		"dim": {
			folding.ToConstant("the type has the size", knownSize),
			folding.ToValue("the op that made the buffer was given the size", givenSize), LooksThroughCasts(),
		},
		"collapse_shape expand_shape": {folding.ToValue("it undoes the reshape before it", undone)},
		"subview":                     {folding.Keeps("a view of everything is the buffer itself", 0).If(viewsAll)},
		"transpose":                   {changesNothing.If(keepsOrder)},
		"memory_space_cast":           {changesNothing},
		"assume_alignment":            {folding.Keeps("that is assumed already", 0).If(repeatsAlignment)},
		"reinterpret_cast":            {folding.InPlace("only the start of the memory matters", skipViews)},

		"extract_strided_metadata": {folding.InPlace("the type has some of the numbers", knownMetadata)},
	}
}

const skipsCasts = "it can use the buffer as that was before a cast"

// LooksThroughCasts is the law of [SkipCasts].
func LooksThroughCasts() folding.Law {
	return folding.InPlace(skipsCasts, func(q folding.Query) func() { return SkipCasts(q.Op) })
}

// SkipCasts returns what gives an op the buffers that it works on as they were before a cast, or nil.
func SkipCasts(op *ir.Op) func() {
	return skipCastsIf(op, func(use ir.Use, from *ir.Type) bool {
		isStored := use.Index == 0 && op.Is("memref.store", "affine.store", "memref.atomic_rmw")
		return from.HasRank() && !isStored
	})
}

func skipCastsIf(op *ir.Op, test func(use ir.Use, from *ir.Type) bool) func() {
	operands := op.Operands()
	for i, operand := range operands {
		if def := operand.Def(); def.Is("memref.cast") && test(ir.Use{Op: op, Index: i}, def.Operand(0).Type()) {
			operands[i] = def.Operand(0)
		}
	}
	if slices.Equal(operands, op.Operands()) {
		return nil
	}
	return func() { op.SetOperands(operands...) }
}

// copyWithoutCasts skips only the casts that tell nothing new.
func copyWithoutCasts(q folding.Query) func() {
	return skipCastsIf(q.Op, func(use ir.Use, from *ir.Type) bool {
		to := use.Value().Type()
		return slicing.Refines(from, to) && AlwaysCasts(from, to)
	})
}

func knownRank(q folding.Query) *ir.Attr {
	if t := q.Operand(0).Type(); t.HasRank() {
		return ir.Int(ir.Index, int64(t.Rank()))
	}
	return nil
}

// askedAxis returns the dimension that a memref.dim asks for, or -1 unless that is known and there.
func askedAxis(q folding.Query) int {
	if axis := q.Constants[1].IntOr(-1); axis < int64(q.Operand(0).Type().Rank()) {
		return int(max(axis, -1))
	}
	return -1
}

func knownSize(q folding.Query) *ir.Attr {
	if axis := askedAxis(q); axis >= 0 && q.Operand(0).Type().Dim(axis) != ir.Dynamic {
		return ir.Int(ir.Index, q.Operand(0).Type().Dim(axis))
	}
	return nil
}

func givenSize(q folding.Query) *ir.Value {
	var sizes []*ir.Value
	switch def := q.Operand(0).Def(); {
	case def.Is("memref.alloc", "memref.alloca"):
		sizes = def.Inputs("dynamicSizes")
	case def.Is("memref.view", "memref.subview", "memref.reinterpret_cast"):
		sizes = def.Inputs("sizes")
	}
	shape, axis := q.Operand(0).Type().Shape(), askedAxis(q)
	if axis < 0 || len(sizes) != slicing.Count(shape, ir.Dynamic) {
		return nil
	}
	return slicing.Mix(shape, ir.Dynamic, sizes)[axis].Value
}

func viewsAll(q folding.Query) bool {
	if q.Operand(0).Type() != q.Type() {
		return false
	}
	cut := slicing.CutOf(q.Op)
	if outer := q.From(0, "memref.subview"); outer != nil {
		sizes := slicing.CutOf(outer).Sizes
		if cut.Equal(slicing.Box(make([]slicing.Entry, len(sizes)), sizes)) {
			return true
		}
	}
	offset, strides, isStrided := q.Type().Strides()
	return isStrided && q.Type().IsStatic() && !slices.Contains(append(strides, offset), ir.DynamicIndex)
}

func repeatsAlignment(q folding.Query) bool {
	return q.From(0, q.Name()).Attr("alignment") == q.Attr("alignment")
}

func skipViews(q folding.Query) func() {
	view := q.From(0, q.Name(), "memref.cast", "memref.subview")
	isOffset := func(e slicing.Entry) bool { return !e.Is(0) }
	if view == nil || view.Is("memref.subview") && slices.ContainsFunc(slicing.CutOf(view).Offsets, isOffset) {
		return nil
	}
	return func() { q.SetOperand(0, view.Operand(0)) }
}

// knownMetadata replaces the offset, sizes and strides that the buffer's type has by constants.
func knownMetadata(q folding.Query) func() {
	t := q.Operand(0).Type()
	offset, strides, isStrided := t.Strides()
	_, sizes := slicing.Split(slicing.Mix(t.Shape(), ir.Dynamic, q.Outputs("sizes")))
	numbers, results := slices.Concat([]int64{offset}, sizes, strides), q.Results()[1:]
	isKnown := func(v *ir.Value) bool { return !v.Unused() && numbers[v.Index()-1] != ir.DynamicIndex }
	if !isStrided || !slices.ContainsFunc(results, isKnown) {
		return nil
	}
	return func() {
		for i, result := range results {
			if isKnown(result) {
				result.ReplaceUses(slicing.Index(ir.Before(q.Op), numbers[i]))
			}
		}
	}
}

// ConstantContents returns the elements of a buffer that is a constant global, or nil.
func ConstantContents(buffer *ir.Value) *ir.Attr {
	if !buffer.Def().Is("memref.get_global") {
		return nil
	}
	name := buffer.Def().Attr("name").Str()
	for global := range ir.SymbolTableOf(buffer.Def()).Body().Ops() {
		if ir.SymbolName(global) == name && global.HasAttr("constant") {
			return global.Attr("initial_value")
		}
	}
	return nil
}
