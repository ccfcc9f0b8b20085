package tensors

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var shapeOps = []opspec.Op{
	{
		Name: "tensor.dim", NameResult: array.Named("dim"), Traps: slicing.AsksBeyondRank,
		Verify: array.Verify(verifyDim), Eval: array.Do(dim), Cost: opspec.Free,
	},
	{Name: "tensor.rank", NameResult: array.Named("rank"), Eval: array.Do(rank), Cost: opspec.Free},
	{
		Name: "tensor.cast", NameResult: array.Named("cast"),
		Verify: array.Verify(array.SameElements, verifyShapes), Eval: array.Eval(cast), Cost: opspec.Free,
	},
	{
		Name:   "tensor.bitcast",
		Verify: array.Verify(verifyWidths, verifyShapes), Eval: array.Eval(bitcast), Cost: opspec.Free,
	},
	{
		Name: "tensor.reshape", NameResult: array.Named("reshape"),
		Verify: array.Verify(array.SameElements, verifyReshape), Eval: array.Eval(reshape), Cost: opspec.Free,
	},
	{
		Name: "tensor.collapse_shape", NameResult: array.Named("collapsed"),
		Verify: array.Verify(verifyCollapse), Eval: array.Eval(collapse), Cost: opspec.Free,
	},
	{
		Name: "tensor.expand_shape", NameResult: array.Named("expanded"), Custom: slicing.Directives,
		Verify: array.Verify(verifyExpand), Eval: array.Eval(expand), Cost: opspec.Free,
	},
}

func verifyDim(op *ir.Op) error {
	if t := op.Input("source").Type(); t.Rank() == 0 {
		return op.Errorf("needs a tensor that has dimensions, not %s", t)
	}
	return nil
}

func dim(c *opspec.Call) {
	source := array.Input(c, "source")
	c.Out[0] = interp.Int(ir.Index, source.Shape[tensor.NeedIndex(c.Input("index").Int(), source.Rank())])
}

func rank(c *opspec.Call) { c.Out[0] = interp.Int(ir.Index, array.Input(c, "tensor").Rank()) }

func verifyShapes(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); !ir.CompatibleShapes(from, to) {
		return op.Errorf("cannot cast %s to %s, which has another shape", from, to)
	}
	return nil
}

func cast(c *opspec.Call) *tensor.Tensor {
	return array.NeedType(array.Input(c, "source"), array.Out(c))
}

func verifyWidths(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); from.Elem().Width() != to.Elem().Width() {
		return op.Errorf("needs elements of one width, but has %s and %s", from, to)
	}
	return nil
}

func bitcast(c *opspec.Call) *tensor.Tensor { return c.Bitcast(cast(c), array.Out(c).Elem()) }

func verifyReshape(op *ir.Op) error {
	from, shape, to := op.Input("source").Type(), op.Input("shape").Type(), op.Result(0).Type()
	switch {
	case shape.Rank() != 1:
		return op.Errorf("needs a shape of rank 1, not %s", shape)
	case from.IsStatic() && to.IsStatic() && from.NumElements() != to.NumElements():
		return op.Errorf("cannot make the %d elements of %s into %s", from.NumElements(), from, to)
	case to.HasRank() && shape.Dim(0) != int64(to.Rank()):
		return op.Errorf("needs a shape of %d sizes for %s, not %s", to.Rank(), to, shape)
	}
	return nil
}

func reshape(c *opspec.Call) *tensor.Tensor {
	shape := array.Input(c, "shape").Ints()
	c.Reserve(shape...)
	return array.NeedType(array.Input(c, "source").Reshape(shape...), array.Out(c))
}

func verifyCollapse(op *ir.Op) error {
	return slicing.CheckGroups(op, op.Result(0).Type(), op.Input("src").Type())
}

func collapse(c *opspec.Call) *tensor.Tensor {
	source := array.Input(c, "src")
	return source.WithShape(slicing.GroupsOf(c.Op).Collapse(source.Shape)...)
}

// verifyExpand leaves it to a run to hold the output shape against the type, since MLIR does not.
func verifyExpand(op *ir.Op) error {
	expanded := op.Result(0).Type()
	if err := slicing.CheckList(op, "output_shape", "static_output_shape"); err != nil {
		return err
	}
	if sizes := op.Attr("static_output_shape").Len(); expanded.HasRank() && sizes != expanded.Rank() {
		return op.Errorf("needs a size in its output shape for each dimension of %s, but has %d", expanded, sizes)
	}
	return slicing.CheckGroups(op, op.Input("src").Type(), expanded)
}

func expand(c *opspec.Call) *tensor.Tensor {
	source := array.Input(c, "src")
	shape := slicing.ListOf(c.Op, "output_shape", "static_output_shape").In(c)
	array.Need(slicing.GroupsOf(c.Op).Expands(source.Shape, shape))
	return array.NeedType(source.WithShape(shape...), array.Out(c))
}
