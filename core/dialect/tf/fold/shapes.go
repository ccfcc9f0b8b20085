package fold

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
	"github.com/passlens/passlens/core/opspec"
)

func shapeSpecs() (specs specList) {
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) { return shapeOf(op, op.Operand(0).Type()) }, "tf.Shape")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
		if held := tf.Subtypes(op.Operand(0).Type()); len(held) == 1 {
			return shapeOf(op, held[0])
		}
		return decline(notStatic)
	}, "tf.VariableShape", "tf.TensorListElementShape")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
		return count(op, int64(op.Operand(0).Type().Rank()))
	}, "tf.Rank")
	specs.add(func(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
		return count(op, op.Operand(0).Type().NumElements())
	}, "tf.Size")
	specs.add(sliceOfShape, "tf.StridedSlice")
	specs.add(repackedShape, "tf.Pack")
	specs.add(ensureShape, "tf.EnsureShape")
	specs.add(fill, "tf.Fill")
	specs.add(empty, "tf.Empty")
	// These have rules of their own in TensorFlow, so its limit on the size of constants does not hold for them.
	specs.addFolder(func(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
		if slices.Contains(constants, nil) {
			return nil, notConstant
		}
		return run(op, constants)
	}, "tf.Range", "tf.ConcatOffset", "tf.BroadcastGradientArgs")
	return specs
}

func shapeOf(op *ir.Op, t *ir.Type) (opspec.Folded, error) {
	if !t.IsStatic() || !resultType(op).Elem().IsInt() {
		return decline(notStatic)
	}
	return toConstant(ir.DenseVector(resultType(op).Elem(), t.Shape()...))
}

func count(op *ir.Op, n int64) (opspec.Folded, error) {
	if n < 0 || !resultType(op).IsStatic() {
		return decline(notStatic)
	}
	return toConstant(ir.Dense(resultType(op), n))
}

// sliceOfShape folds a slice of a tf.Shape that takes only known dimensions.
func sliceOfShape(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	shape := op.Operand(0).Def()
	switch {
	case !shape.Is("tf.Shape") || !shape.Operand(0).Type().HasRank():
		return decline(opspec.Declined("the operand is not the shape of a tensor of known rank"))
	case slices.ContainsFunc(constants[1:], func(a *ir.Attr) bool { return a.Len() != 1 }):
		return decline(notConstant)
	case op.Attr("ellipsis_mask").Int() != 0 || op.Attr("new_axis_mask").Int() != 0:
		return decline(opspec.Declined("the slice has an ellipsis or a new axis"))
	}
	dims := shape.Operand(0).Type().Shape()
	s, err := kernel.ResolveSlicing([]int64{int64(len(dims))}, constants[1].Ints(), constants[2].Ints(), constants[3].Ints(), op.Attrs())
	if err != nil {
		return decline(opspec.Declined("the slice is out of bounds"))
	}
	var taken []int64
	for i := range s.Count[0] {
		taken = append(taken, dims[s.First[0]+i*s.Step[0]])
	}
	t := resultType(op)
	if !t.IsStatic() {
		t = t.WithShape(s.Shape...)
	}
	if slices.Contains(taken, ir.Dynamic) || t.NumElements() != int64(len(taken)) {
		return decline(notStatic)
	}
	return toConstant(ir.Dense(t, taken...))
}

// repackedShape folds pack(shape(x)[0], d1, d2, ...) to shape(x), where those are the other dimensions of x.
func repackedShape(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	const other = opspec.Declined("the operands are not the first dimension of a tensor's shape and then its other, known ones")
	slice := op.Operand(0).Def()
	if op.NumOperands() < 2 || op.Attr("axis").Int() != 0 || !slice.Is("tf.StridedSlice") || !slice.Operand(0).Def().Is("tf.Shape") {
		return decline(other)
	}
	for i, want := range []float64{0, 1, 1} {
		if bound := opspec.Constant(slice.Operand(i + 1)); bound.Len() != 1 || !IsSplatOf(bound, want) {
			return decline(other)
		}
	}
	t := slice.Operand(0).Def().Operand(0).Type()
	masks := slice.Attr("begin_mask").Int() | slice.Attr("end_mask").Int() | slice.Attr("ellipsis_mask").Int() | slice.Attr("new_axis_mask").Int()
	if masks != 0 || slice.Attr("shrink_axis_mask").Int() != 1 || t.Rank() != op.NumOperands() || t.Dim(0) != ir.Dynamic ||
		!slices.EqualFunc(constants[1:], t.Shape()[1:], func(a *ir.Attr, size int64) bool { return size >= 0 && a.Len() == 1 && a.IntAt(0) == size }) {
		return decline(other)
	}
	return toValue(slice.Operand(0))
}

func ensureShape(op *ir.Op, _ []*ir.Attr) (opspec.Folded, error) {
	want, have := op.Attr("shape").Type(), op.Operand(0).Type()
	if !have.HasRank() || !want.HasRank() || !slices.EqualFunc(want.Shape(), have.Shape(), func(a, b int64) bool { return a == ir.Dynamic || a == b }) {
		return decline(opspec.Declined("the operand's type does not prove the shape"))
	}
	return toValue(op.Operand(0))
}

func fill(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	t := resultType(op)
	if !t.IsStatic() && constants[0].Kind() == ir.DenseAttr && kernel.Fits(constants[0].Ints(), 1<<62) == nil {
		t = t.WithShape(constants[0].Ints()...)
	}
	if !t.IsStatic() || !constants[1].IsSplat() || !isNumber(t.Elem().Part()) || constants[1].Type().Elem() != t.Elem() {
		return decline(notConstant)
	}
	return toConstant(constants[1].Reshaped(t))
}

func empty(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error) {
	if t := resultType(op); constants[0] != nil && t.IsStatic() && isNumber(t.Elem()) {
		return toConstant(ir.Dense(ir.Tensor(t.Elem()), 0).Reshaped(t))
	}
	return decline(notStatic)
}
