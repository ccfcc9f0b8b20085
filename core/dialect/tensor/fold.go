package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// fold is that of all ops of the dialect.
func fold(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	var to opspec.Folded
	switch {
	case op.Is("tensor.dim"):
		to = foldDim(op, constants[1])
	case op.Is("tensor.rank") && op.Operand(0).Type().HasRank():
		to.Attr = ir.Int(ir.Index, int64(op.Operand(0).Type().Rank()))
	case op.Is("tensor.extract"):
		to = foldExtract(op, constants)
	case op.Is("tensor.from_elements", "tensor.splat"):
		to.Attr = denseOf(op.Result(0).Type(), constants)
	case op.Is("tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape"):
		to = foldReshape(op, constants[0])
	case op.Is("tensor.extract_slice"):
		to = foldExtractSlice(op, constants[0])
	case op.Is("tensor.insert_slice"):
		if earlier := op.Input("dest").Def(); overwrites(op, earlier) {
			return []opspec.Folded{{Change: func() { op.SetInput("dest", earlier.Input("dest")) }}}, nil
		}
		to.Value = foldInsertSlice(op)
	case op.Is("tensor.insert") && constants[0] != nil && constants[0] == folding.Scalar(constants[1]):
		to.Value = op.Input("dest")
	case op.Is("tensor.cast", "tensor.bitcast", "tensor.concat") && op.NumOperands() == 1 && keepsType(op),
		op.Is("tensor.pad") && keepsStaticType(op) && !op.HasAttr("nofold"):
		to.Value = op.Operand(0)
	default:
		return nil, opspec.ErrNoFolder
	}
	if to.Value != nil || to.Attr != nil {
		return []opspec.Folded{to}, nil
	}
	if op.Is("tensor.dim") && losesSizes(op.Operand(0).Def()) {
		return []opspec.Folded{{Change: func() { op.SetOperand(0, op.Operand(0).Def().Operand(0)) }}}, nil
	}
	return nil, opspec.Declined("its result follows neither from constants nor from the op before it")
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	return opspec.Materialize("arith", b, value, t)
}

func keepsType(op *ir.Op) bool { return op.Operand(0).Type() == op.Result(0).Type() }

func keepsStaticType(op *ir.Op) bool { return keepsType(op) && op.Result(0).Type().IsStatic() }

// losesSizes reports whether an op is a cast that tells nothing which its operand does not.
func losesSizes(op *ir.Op) bool {
	return op.Is("tensor.cast") && slicing.Refines(op.Operand(0).Type(), op.Result(0).Type())
}

func foldDim(op *ir.Op, index *ir.Attr) (to opspec.Folded) {
	t, def := op.Operand(0).Type(), op.Operand(0).Def()
	axis := int(index.IntOr(-1))
	if axis < 0 || axis >= t.Rank() {
		return to
	}
	earlier := slicing.Count(t.Shape()[:axis], ir.Dynamic)
	switch {
	case t.Dim(axis) != ir.Dynamic:
		to.Attr = ir.Int(ir.Index, t.Dim(axis))
	case def.Is("tensor.generate"):
		to.Value = def.Operand(earlier)
	case def.Is("tensor.extract_slice") && def.Operand(0).Type().Rank() == t.Rank():
		if sizes := def.Inputs("sizes"); len(sizes) == slicing.Count(t.Shape(), ir.Dynamic) {
			to.Value = sizes[earlier]
		}
	}
	return to
}

func foldExtract(op *ir.Op, constants []*ir.Attr) (to opspec.Folded) {
	elements, def := constants[0], op.Operand(0).Def()
	isDense := elements.Kind() == ir.DenseAttr
	if isDense && elements.IsSplat() {
		return opspec.Folded{Attr: elements.At(0)}
	}
	if def.Is("tensor.insert") && slices.Equal(def.Inputs("indices"), op.Inputs("indices")) {
		return opspec.Folded{Value: def.Input("scalar")}
	}
	position := int64(0)
	for axis, index := range constants[1:] {
		size := op.Operand(0).Type().Dim(axis)
		if index.IntOr(-1) < 0 || index.Int() >= size {
			return to
		}
		position = position*size + index.Int()
	}
	if def.Is("tensor.from_elements") {
		to.Value = def.Operand(int(position))
	} else if isDense {
		to.Attr = elements.At(int(position))
	}
	return to
}

// denseOf returns the tensor of some scalars, or of one for all, or nil unless they are constants.
func denseOf(t *ir.Type, scalars []*ir.Attr) *ir.Attr {
	if !t.IsStatic() || !t.Elem().HasValues() || len(scalars) == 0 {
		return nil
	}
	var raw []byte
	for _, scalar := range scalars {
		switch scalar.Kind() {
		case ir.IntAttr:
			raw = ir.AppendElement(raw, t.Elem(), uint64(scalar.Int()))
		case ir.FloatAttr:
			raw = ir.AppendElement(raw, t.Elem(), t.Elem().FloatToBits(scalar.Float()))
		default:
			return nil
		}
	}
	return ir.DenseRaw(t, string(raw))
}

func foldReshape(op *ir.Op, elements *ir.Attr) (to opspec.Folded) {
	t := op.Result(0).Type()
	regroups := !op.Is("tensor.reshape")
	switch {
	case keepsType(op) && (regroups || t.Rank() == 1):
		to.Value = op.Operand(0)
	case elements.Kind() == ir.DenseAttr && t.IsStatic() && (regroups || elements.IsSplat()):
		to.Attr = elements.Reshaped(t)
	case regroups:
		to.Value = slicing.Undone(op)
	}
	return to
}

// sameSlice reports whether two ops name the same offsets, sizes and strides.
func sameSlice(a, b *ir.Op) bool {
	return !slices.ContainsFunc([]string{"offsets", "sizes", "strides"}, func(list string) bool {
		return a.Attr("static_"+list) != b.Attr("static_"+list) || !slices.Equal(a.Inputs(list), b.Inputs(list))
	})
}

// isWhole reports whether an op's slice is all of a tensor.
func isWhole(op *ir.Op) bool {
	all := func(list string, number int64) bool {
		entries := op.Attr(list).Ints()
		return slicing.Count(entries, number) == len(entries)
	}
	return keepsStaticType(op) && all("static_offsets", 0) && all("static_strides", 1)
}

func foldExtractSlice(op *ir.Op, elements *ir.Attr) (to opspec.Folded) {
	t, def := op.Result(0).Type(), op.Operand(0).Def()
	switch {
	case elements.Kind() == ir.DenseAttr && elements.IsSplat() && t.IsStatic():
		to.Attr = elements.Reshaped(t)
	case isWhole(op):
		to.Value = op.Operand(0)
	case def.Is("tensor.insert_slice") && def.Operand(0).Type() == t && sameSlice(def, op):
		to.Value = def.Operand(0)
	}
	return to
}

// overwrites reports whether one insertion leaves nothing of an earlier one.
func overwrites(op, earlier *ir.Op) bool {
	return earlier.Is(op.Name()) && earlier.Operand(0).Type() == op.Operand(0).Type() && sameSlice(earlier, op)
}

func foldInsertSlice(op *ir.Op) *ir.Value {
	source, dest := op.Input("source"), op.Input("dest")
	def := source.Def()
	switch {
	case isWhole(op):
		return source
	case def.Is("tensor.extract_slice") && def.Operand(0) == dest && sameSlice(def, op),
		slices.Contains(op.Attr("static_sizes").Ints(), 0):
		return dest
	}
	return nil
}
