package linalg

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var packOps = []opspec.Op{
	{
		Name: "linalg.pack", NameResult: array.Named("pack"), Custom: slicing.Directives,
		Verify: array.Verify(tiles("source", "dest"), verifyPadding), Eval: array.Eval(pack),
		Traps: tilesMayNotFit,
	},
	{
		Name: "linalg.unpack", NameResult: array.Named("unpack"), Custom: slicing.Directives,
		Verify: array.Verify(tiles("dest", "source")), Eval: array.Eval(unpack),
		Traps: tilesMayNotFit,
	},
}

// tiling relates a plain tensor to a packed one, whose dimensions count the tiles and then go through one of them.
type tiling struct {
	// axes are the plain dimensions that are cut, into tiles of these sizes.
	axes, sizes []int64
	// order gives the plain dimension of each of the first packed ones.
	order []int64
}

func tilingOf(op *ir.Op, sizes []int64, rank int) tiling {
	t := tiling{op.Attr("inner_dims_pos").Ints(), sizes, op.Attr("outer_dims_perm").Ints()}
	if len(t.order) == 0 {
		t.order = tensor.Count(int64(rank))
	}
	return t
}

// check returns an error unless a packed shape has room for a plain one. It passes over what is dynamic.
func (t tiling) check(plain, packed []int64) error {
	counts := slices.Clone(plain)
	for i, axis := range t.axes {
		size, declared := t.sizes[i], packed[len(plain)+i]
		switch {
		case size == slicing.Dynamic:
			counts[axis] = ir.Dynamic
		case size <= 0 || declared != size && declared != ir.Dynamic:
			return fmt.Errorf("has tiles of size %d, but the packed shape is %v", size, packed)
		case plain[axis] != ir.Dynamic:
			counts[axis] = (plain[axis] + size - 1) / size
		}
	}
	for i, count := range array.Pick(counts, t.order) {
		if packed[i] != ir.Dynamic && packed[i] < count {
			return fmt.Errorf("has a shape mismatch: the tiles of %v do not fit in %v", plain, packed)
		}
	}
	return nil
}

func tiles(plainName, packedName string) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		plain, packed := op.Input(plainName).Type(), op.Input(packedName).Type()
		if err := slicing.CheckList(op, "inner_tiles", "static_inner_tiles"); err != nil {
			return err
		}
		if err := array.Axes(op, "inner_dims_pos", plain.Rank()); err != nil {
			return err
		}
		if op.Attr("outer_dims_perm").Len() > 0 {
			if err := array.Permutes(op, "outer_dims_perm", plain.Rank()); err != nil {
				return err
			}
		}
		t := tilingOf(op, op.Attr("static_inner_tiles").Ints(), plain.Rank())
		if len(t.sizes) != len(t.axes) || packed.Rank() != plain.Rank()+len(t.axes) {
			const message = "needs a tile size and a dimension of %s for each of the %d that it cuts"
			return op.Errorf(message, packed, len(t.axes))
		}
		if err := t.check(plain.Shape(), packed.Shape()); err != nil {
			return op.Errorf("%v", err)
		}
		return array.SameElements(op)
	}
}

func verifyPadding(op *ir.Op) error {
	source, padding := op.Input("source").Type(), op.Input("padding_value")
	if padding != nil {
		return array.Has(op, "its padding", padding.Type(), source.Elem(), nil)
	}
	sizes := op.Attr("static_inner_tiles").Ints()
	for i, axis := range op.Attr("inner_dims_pos").Ints() {
		if size := source.Dim(int(axis)); size != ir.Dynamic && sizes[i] != slicing.Dynamic && size%sizes[i] != 0 {
			return op.Errorf("needs a padding value, since tiles of %d do not divide %d", sizes[i], size)
		}
	}
	return nil
}

func tilingIn(c *opspec.Call, plain, packed []int64) tiling {
	t := tilingOf(c.Op, slicing.ListOf(c.Op, "inner_tiles", "static_inner_tiles").In(c), len(plain))
	array.Need(t.check(plain, packed))
	return t
}

// plainPoint fills in the indexes of the element that has some indexes in the packed tensor. It is false for padding.
func (t tiling) plainPoint(plain, packed, plainShape []int64) bool {
	for i, axis := range t.order {
		plain[axis] = packed[i]
	}
	for i, axis := range t.axes {
		plain[axis] = plain[axis]*t.sizes[i] + packed[len(plain)+i]
	}
	for axis, index := range plain {
		if index >= plainShape[axis] {
			return false
		}
	}
	return true
}

func pack(c *opspec.Call) *tensor.Tensor {
	source, dest := array.Of(c, c.Input("source")), array.Input(c, "dest")
	t, padding := tilingIn(c, source.Shape, dest.Shape), c.Inputs("padding_value")
	plain := make([]int64, len(source.Shape))
	return array.Generate(c, dest.Elem, dest.Shape, func(packed []int64) opspec.Value {
		switch {
		case t.plainPoint(plain, packed, source.Shape):
			return source.Load(plain)
		case len(padding) > 0:
			return padding[0]
		}
		return c.Machine.Junk(dest.Elem)
	})
}

func unpack(c *opspec.Call) *tensor.Tensor {
	source, result := array.Of(c, c.Input("source")), array.Destination(c, c.Input("dest"))
	t := tilingIn(c, result.Shape, source.Shape)
	plain := make([]int64, len(result.Shape))
	for _, packed := range array.Points(c, source.Shape) {
		if t.plainPoint(plain, packed, result.Shape) {
			result.Store(plain, source.Load(packed))
		}
	}
	return result.Contents()
}
