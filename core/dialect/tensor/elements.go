package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var elementOps = []opspec.Op{
	{Name: "tensor.empty", Verify: array.Verify(sized("dynamicSizes")), Eval: array.Eval(empty), Cost: opspec.Free},
	{
		Name: "tensor.splat", NameResult: array.Named("splat"),
		Verify: array.Verify(sized("dynamicSizes")), Eval: array.Eval(splat),
	},
	{
		Name: "tensor.from_elements", NameResult: array.Named("from_elements"),
		Verify: array.Verify(verifyFromElements), Eval: array.Eval(fromElements),
	},
	{
		Name: "tensor.generate", NameResult: array.Named("generated"),
		Verify: array.Verify(sized("dynamicExtents"), verifyBody), Eval: array.Eval(generate),
	},
	{
		Name: "tensor.extract", NameResult: array.Named("extracted"),
		Verify: array.Verify(array.Indexed("tensor")), Eval: opspec.Prepared(extract), Cost: opspec.Free,
	},
	{
		Name: "tensor.insert", NameResult: array.Named("inserted"),
		Verify: array.Verify(array.Indexed("dest")), Eval: array.Do(insert),
	},
}

// sized checks that a run of operands gives the sizes that the result's type leaves open.
func sized(name string) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		open := slicing.Count(op.Result(0).Type().Shape(), ir.Dynamic)
		return opspec.Exactly(open).Check(op, "dynamic sizes", len(op.Inputs(name)))
	}
}

// shapeFrom returns the result's shape, with the sizes that a run of operands gives.
func shapeFrom(c *opspec.Call, name string) []int64 {
	shape, sizes := slices.Clone(array.Out(c).Shape()), c.Inputs(name)
	for axis, size := range shape {
		if size == ir.Dynamic {
			shape[axis], sizes = sizes[0].Int(), sizes[1:]
		}
	}
	return shape
}

func empty(c *opspec.Call) *tensor.Tensor {
	elem := array.Out(c).Elem()
	return array.Splat(c, elem, shapeFrom(c, "dynamicSizes"), c.Machine.Junk(elem))
}

func splat(c *opspec.Call) *tensor.Tensor {
	return array.Splat(c, array.Out(c).Elem(), shapeFrom(c, "dynamicSizes"), c.Input("input"))
}

func verifyFromElements(op *ir.Op) error {
	t := op.Result(0).Type()
	if !t.IsStatic() {
		return op.Errorf("needs a static shape, but gives %s", t)
	}
	return opspec.Exactly(int(t.NumElements())).Check(op, "elements", op.NumOperands())
}

func fromElements(c *opspec.Call) *tensor.Tensor { return array.Listing(c, array.Out(c), c.In) }

// verifyBody checks a region that gives an element of the result for its indexes.
func verifyBody(op *ir.Op) error {
	t, body := op.Result(0).Type(), op.Body()
	if body == nil || !body.Last().Is("tensor.yield") {
		return op.Errorf("needs a body that ends in 'tensor.yield'")
	}
	indexes := slices.Repeat(ir.Types(ir.Index), t.Rank())
	if err := opspec.SameTypes(op, "arguments", ir.TypesOf(body.Args()), "the indexes", indexes); err != nil {
		return err
	}
	if yielded := body.Last().Operand(0).Type(); ir.TypesDiffer(yielded, t.Elem()) {
		return op.Errorf("needs its body to yield %s, not %s", t.Elem(), yielded)
	}
	return nil
}

// bodyOf returns the function that runs such a region.
func bodyOf(c *opspec.Call) func(point []int64) opspec.Value {
	arguments := make([]opspec.Value, array.Out(c).Rank())
	return func(point []int64) opspec.Value {
		for axis, index := range point {
			arguments[axis] = interp.Int(ir.Index, index)
		}
		return tensor.Must(c.Machine.Region(c.Op.Region(0), arguments))[0]
	}
}

func generate(c *opspec.Call) *tensor.Tensor {
	return array.Generate(c, array.Out(c).Elem(), shapeFrom(c, "dynamicExtents"), bodyOf(c))
}

func extract(op *ir.Op) (opspec.Evaluator, error) {
	first, _ := op.InputRange("indices")
	point := make([]int64, op.NumOperands()-first)
	return array.Do(func(c *opspec.Call) {
		for axis := range point {
			point[axis] = c.In[first+axis].Int()
		}
		c.Out[0] = array.Of(c, c.In[0]).Load(point)
	}), nil
}

func insert(c *opspec.Call) {
	result := array.Destination(c, c.Input("dest"))
	result.Store(array.Ints(c, "indices"), c.Input("scalar"))
	c.Out[0] = result.Value()
}
